//! A store that tells of its writes. Where one process has the store, only those can add work.

use std::sync::Arc;

use botmesh_spi::{
    BoxFuture, Id,
    store::{Batch, Due, DueQuery, Key, Record, Scan, Store, StoreError, Written},
};
use tokio::sync::Notify;

type Answer<'a, T> = BoxFuture<'a, Result<T, StoreError>>;

pub(crate) struct Watched {
    pub(crate) store: Box<dyn Store>,
    /// Fires as each write ends, or is given up on.
    pub(crate) written: Arc<Notify>,
}

impl Store for Watched {
    fn is_durable(&self) -> bool {
        self.store.is_durable()
    }

    fn get<'a>(&'a self, keys: &'a [Key]) -> Answer<'a, Vec<Option<Record>>> {
        self.store.get(keys)
    }

    fn scan<'a>(&'a self, scan: &'a Scan) -> Answer<'a, Vec<Record>> {
        self.store.scan(scan)
    }

    fn due<'a>(&'a self, query: &'a DueQuery) -> Answer<'a, Vec<Due>> {
        self.store.due(query)
    }

    fn chats<'a>(&'a self, after: &'a str, limit: usize) -> Answer<'a, Vec<Id>> {
        self.store.chats(after, limit)
    }

    fn write(&self, batch: Batch) -> Answer<'_, Written> {
        let (write, tell) = (self.store.write(batch), TellOnDrop(&self.written));
        Box::pin(async move {
            let _tell = tell;
            write.await
        })
    }
}

/// A write that is dropped may land all the same.
struct TellOnDrop<'a>(&'a Notify);

impl Drop for TellOnDrop<'_> {
    fn drop(&mut self) {
        self.0.notify_waiters();
    }
}
