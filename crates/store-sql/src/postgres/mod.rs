//! The PostgreSQL store.

mod coordinator;
mod database;
mod group;
mod link;
mod locks;
mod open;
mod place;
mod script;
mod signals;

use std::{fmt, sync::Arc};

use botmesh_spi::{
    BoxFuture, Id,
    store::{Batch, Coordinator, Due, DueQuery, Key, Record, Scan, Store, StoreError, Written},
};
use coordinator::PostgresCoordinator;
use database::Postgres;
use link::{Link, PATIENCE, patience_for, within};

use crate::{
    OpenError,
    encoded::Encoded,
    queue::{Queue, Reply},
    worker::{self, Job},
};

/// A store in PostgreSQL 13 or later, which any number of replicas of a bot can share.
///
/// A write returns once its commit is flushed, even where `synchronous_commit` is off by default.
/// Writes that arrive while one commit is under way share the next. A call that gets no answer
/// fails after five seconds, and a lost connection is made again by the next call.
///
/// A store and its clones use up to five connections: for reads, for writes, for leases, for
/// notices and rates, and to listen. They work through a pooler in transaction mode, except that
/// notices are then lost, so replicas learn of each other's work by polling.
///
/// ```no_run
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let url = std::env::var("DATABASE_URL")?;
/// let store = botmesh_store_sql::PostgresStore::connect(&url).await?;
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct PostgresStore {
    reads: Queue<Job>,
    writes: Queue<Job>,
    coordinator: Arc<PostgresCoordinator>,
}

impl PostgresStore {
    /// Connects to `postgres://user:password@host/database`, and creates or migrates the tables as
    /// needed. It is refused if a later version of botmesh has migrated them.
    ///
    /// TLS is used if the server offers it. To insist on it and check the server's certificate, add
    /// `?sslmode=verify-full`, and `&sslrootcert=FILE` for a private authority.
    pub async fn connect(url: &str) -> Result<Self, OpenError> {
        Self::connect_named(url, "default").await
    }

    /// As [`connect`](Self::connect), for one of several bots that share a database. Each has the
    /// records, replicas and notices under its own name, which is up to 64 lower-case letters,
    /// digits, `-` and `_`.
    pub async fn connect_named(url: &str, bot: &str) -> Result<Self, OpenError> {
        let (options, link) = open::open(url, bot).await?;
        let spawn = |link| worker::spawn(Postgres { link, bot: bot.to_owned() });
        Ok(Self {
            reads: spawn(link),
            writes: spawn(Link::new(&options)),
            coordinator: Arc::new(PostgresCoordinator::new(&options, bot)),
        })
    }

    async fn read<T>(&self, job: impl FnOnce(Reply<T>) -> Job) -> Result<T, StoreError> {
        within(PATIENCE, self.reads.ask(job)).await
    }
}

impl Store for PostgresStore {
    fn is_durable(&self) -> bool {
        true
    }

    fn coordinator(&self) -> Option<Arc<dyn Coordinator>> {
        Some(self.coordinator.clone())
    }

    fn get<'a>(
        &'a self,
        keys: &'a [Key],
    ) -> BoxFuture<'a, Result<Vec<Option<Record>>, StoreError>> {
        Box::pin(self.read(|reply| Job::Get(keys.to_vec(), reply)))
    }

    fn scan<'a>(&'a self, scan: &'a Scan) -> BoxFuture<'a, Result<Vec<Record>, StoreError>> {
        Box::pin(self.read(|reply| Job::Scan(scan.clone(), reply)))
    }

    fn due<'a>(&'a self, query: &'a DueQuery) -> BoxFuture<'a, Result<Vec<Due>, StoreError>> {
        Box::pin(self.read(|reply| Job::Due(query.clone(), reply)))
    }

    fn chats<'a>(
        &'a self,
        after: &'a str,
        limit: usize,
    ) -> BoxFuture<'a, Result<Vec<Id>, StoreError>> {
        Box::pin(self.read(move |reply| Job::Chats(after.into(), limit, reply)))
    }

    fn write(&self, batch: Batch) -> BoxFuture<'_, Result<Written, StoreError>> {
        Box::pin(async {
            let batch = Encoded::new(batch)?;
            let patience = patience_for(group::bytes(&batch));
            within(patience, self.writes.ask(|reply| Job::Write(batch, reply))).await
        })
    }
}

impl fmt::Debug for PostgresStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PostgresStore").finish_non_exhaustive()
    }
}
