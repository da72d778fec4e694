//! The SQLite store.

mod open;
mod queries;
mod worker;

use std::{fmt, fs::File, path::Path, sync::Arc};

use botmesh_spi::{
    BoxFuture, Id,
    store::{Batch, Due, DueQuery, Key, Record, Scan, Store, StoreError, Written},
};
pub use open::OpenError;
use tokio::sync::{mpsc, oneshot};
use worker::{Job, Reply};

use crate::group::Encoded;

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
    jobs: mpsc::UnboundedSender<Job>,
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
    /// records under its own name, which is made of lower-case letters, digits, `-` and `_`.
    pub async fn open_named(path: impl AsRef<Path>, bot: &str) -> Result<Self, OpenError> {
        let (connection, lock) = open::open(path.as_ref(), bot).await?;
        // The engine has one write per chat under way, and bounds its chats with work.
        let (jobs, queue) = mpsc::unbounded_channel();
        tokio::spawn(worker::run(connection, bot.to_owned(), queue));
        Ok(Self { jobs, _lock: Arc::new(lock) })
    }

    async fn ask<T>(&self, job: impl FnOnce(Reply<T>) -> Job) -> Result<T, StoreError> {
        let (reply, answer) = oneshot::channel();
        // If the worker is gone, the job is dropped with its reply.
        let _ = self.jobs.send(job(reply));
        answer
            .await
            .map_err(|_| StoreError::new("the runtime that opened the store has shut down"))?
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
        Box::pin(self.ask(|reply| Job::Get(keys.to_vec(), reply)))
    }

    fn scan<'a>(&'a self, scan: &'a Scan) -> BoxFuture<'a, Result<Vec<Record>, StoreError>> {
        Box::pin(self.ask(|reply| Job::Scan(scan.clone(), reply)))
    }

    fn due<'a>(&'a self, query: &'a DueQuery) -> BoxFuture<'a, Result<Vec<Due>, StoreError>> {
        Box::pin(self.ask(|reply| Job::Due(query.clone(), reply)))
    }

    fn chats<'a>(
        &'a self,
        after: &'a str,
        limit: usize,
    ) -> BoxFuture<'a, Result<Vec<Id>, StoreError>> {
        Box::pin(self.ask(move |reply| Job::Chats(after.into(), limit, reply)))
    }

    fn write(&self, batch: Batch) -> BoxFuture<'_, Result<Written, StoreError>> {
        Box::pin(async {
            let batch = Encoded::new(batch)?;
            self.ask(|reply| Job::Write(batch, reply)).await
        })
    }
}

impl fmt::Debug for SqliteStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SqliteStore").finish_non_exhaustive()
    }
}
