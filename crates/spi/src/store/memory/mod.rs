//! The store that needs no database.

mod owners;
mod shelf;
mod tables;

use std::{fmt, future::ready, sync::Arc};

use parking_lot::Mutex;
use tables::Tables;

use super::{Batch, Due, DueQuery, Key, Record, Scan, Store, StoreError, Written};
use crate::{BoxFuture, Id};

/// A store that lasts as long as the process, for tests and for bots that can afford to forget.
///
/// It keeps at least the newest 100,000 seen ids, and 10,000 each of transcript rows, turns,
/// receipts and dead letters. Clones share their records.
#[derive(Clone, Default)]
pub struct MemoryStore(Arc<Mutex<Tables>>);

impl MemoryStore {
    /// An empty store.
    pub fn new() -> Self {
        Self::default()
    }
}

impl fmt::Debug for MemoryStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MemoryStore").finish_non_exhaustive()
    }
}

impl Store for MemoryStore {
    fn is_durable(&self) -> bool {
        false
    }

    fn get<'a>(
        &'a self,
        keys: &'a [Key],
    ) -> BoxFuture<'a, Result<Vec<Option<Record>>, StoreError>> {
        let mut tables = self.0.lock();
        let found = keys.iter().map(|key| Some(tables.get(key)?.to_record(key.clone())));
        Box::pin(ready(Ok(found.collect())))
    }

    fn scan<'a>(&'a self, scan: &'a Scan) -> BoxFuture<'a, Result<Vec<Record>, StoreError>> {
        Box::pin(ready(Ok(self.0.lock().scan(scan))))
    }

    fn due<'a>(&'a self, query: &'a DueQuery) -> BoxFuture<'a, Result<Vec<Due>, StoreError>> {
        Box::pin(ready(Ok(self.0.lock().due(query))))
    }

    fn chats<'a>(
        &'a self,
        after: &'a str,
        limit: usize,
    ) -> BoxFuture<'a, Result<Vec<Id>, StoreError>> {
        Box::pin(ready(Ok(self.0.lock().chats(after, limit))))
    }

    fn write(&self, batch: Batch) -> BoxFuture<'_, Result<Written, StoreError>> {
        Box::pin(ready(Ok(self.0.lock().write(batch))))
    }
}
