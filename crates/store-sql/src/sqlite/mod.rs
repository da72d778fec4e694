//! The SQLite store.

mod database;
mod fold;
mod open;
mod queries;

use std::{fmt, fs::File, path::Path, sync::Arc};

use botmesh_spi::{
    BoxFuture, Id,
    store::{Batch, Due, DueQuery, Key, Record, Scan, Store, StoreError, Written},
};
use database::Sqlite;

use crate::{
    OpenError,
    encoded::Encoded,
    queue::Queue,
    worker::{self, Job},
};

/// A store in one SQLite file, for a bot that runs as one process.
///
/// The file is in WAL mode with `synchronous=FULL`, so what has been acknowledged survives a crash
/// and a power cut. Writes that arrive while one commit is under way share the next.
///
/// ```
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let folder = tempfile::tempdir()?;
/// # std::env::set_current_dir(&folder)?;
/// let store = botmesh_store_sql::SqliteStore::open("bot.db").await?;
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct SqliteStore {
    jobs: Queue<Job>,
    /// Held for as long as any clone lives. The system lets go of it if the process dies.
    _lock: Arc<File>,
}

impl SqliteStore {
    /// Opens the file, creating and migrating it as needed. It is refused if another bot has it
    /// open, or if a later version of botmesh has migrated it.
    pub async fn open(path: impl AsRef<Path>) -> Result<Self, OpenError> {
        Self::open_named(path, "default").await
    }

    /// As [`open`](Self::open), for one of several bots that share a file. Each sees only the
    /// records under its own name, which is up to 64 lower-case letters, digits, `-` and `_`.
    pub async fn open_named(path: impl AsRef<Path>, bot: &str) -> Result<Self, OpenError> {
        let (connection, lock) = open::open(path.as_ref(), bot).await?;
        let jobs = worker::spawn(Sqlite { connection, bot: bot.to_owned() });
        Ok(Self { jobs, _lock: Arc::new(lock) })
    }
}

impl Store for SqliteStore {
    fn is_durable(&self) -> bool {
        true
    }

    fn get<'a>(
        &'a self,
        keys: &'a [Key],
    ) -> BoxFuture<'a, Result<Vec<Option<Record>>, StoreError>> {
        Box::pin(self.jobs.ask(|reply| Job::Get(keys.to_vec(), reply)))
    }

    fn scan<'a>(&'a self, scan: &'a Scan) -> BoxFuture<'a, Result<Vec<Record>, StoreError>> {
        Box::pin(self.jobs.ask(|reply| Job::Scan(scan.clone(), reply)))
    }

    fn due<'a>(&'a self, query: &'a DueQuery) -> BoxFuture<'a, Result<Vec<Due>, StoreError>> {
        Box::pin(self.jobs.ask(|reply| Job::Due(query.clone(), reply)))
    }

    fn chats<'a>(
        &'a self,
        after: &'a str,
        limit: usize,
    ) -> BoxFuture<'a, Result<Vec<Id>, StoreError>> {
        Box::pin(self.jobs.ask(move |reply| Job::Chats(after.into(), limit, reply)))
    }

    fn write(&self, batch: Batch) -> BoxFuture<'_, Result<Written, StoreError>> {
        Box::pin(async {
            let batch = Encoded::new(batch)?;
            self.jobs.ask(|reply| Job::Write(batch, reply)).await
        })
    }
}

impl fmt::Debug for SqliteStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SqliteStore").finish_non_exhaustive()
    }
}
