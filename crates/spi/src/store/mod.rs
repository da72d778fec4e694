//! Where the engine keeps everything: ordered records, changed in conditional batches.
//!
//! A store does not know what its records mean. Batching, ordering, dedupe, recovery and fencing
//! are all built by the engine from two conditions: that a key is absent, and that a record is at
//! a given version. `botmesh-testing` has a suite that checks a store against this contract.

mod batch;
mod body;
mod coordinator;
mod kv;
mod memory;
mod record;

use std::{error::Error, sync::Arc};

pub use batch::{Batch, Change, Condition, Written};
pub use body::Body;
pub use coordinator::{Coordinator, MAX_NOTICE_BYTES, Roster};
pub use kv::{Kv, KvChange, KvPair, KvScan, KvStore};
pub use memory::MemoryStore;
pub use record::{Due, DueQuery, Key, Kind, Record, Scan};

use crate::{BoxFuture, Id};

/// The records of one bot.
///
/// A read sees every write that had returned when it began. Any future may be dropped; a dropped
/// write is applied whole or not at all. Keys may hold any text, NUL included. A call that gets no
/// answer has to fail within a few seconds, and none may block others while its caller is stalled.
pub trait Store: Send + Sync + 'static {
    /// Whether the records outlive the process. If not, a stopping bot first answers all that is
    /// unread.
    fn is_durable(&self) -> bool;

    /// What lets several processes use these records at once. A store that has none serves one
    /// process, and should refuse a second.
    fn coordinator(&self) -> Option<Arc<dyn Coordinator>> {
        None
    }

    /// The record at each key, in the same order.
    fn get<'a>(&'a self, keys: &'a [Key])
    -> BoxFuture<'a, Result<Vec<Option<Record>>, StoreError>>;

    /// One page of an owner's records of one kind.
    fn scan<'a>(&'a self, scan: &'a Scan) -> BoxFuture<'a, Result<Vec<Record>, StoreError>>;

    /// One page of the records of one kind that have fallen due, across all owners, soonest first.
    /// Its cost must not grow with the number of records that are not due.
    fn due<'a>(&'a self, query: &'a DueQuery) -> BoxFuture<'a, Result<Vec<Due>, StoreError>>;

    /// One page of the owners that have a [`Kind::Chat`] record: the first `limit` above `after`, in
    /// the order of their bytes.
    fn chats<'a>(
        &'a self,
        after: &'a str,
        limit: usize,
    ) -> BoxFuture<'a, Result<Vec<Id>, StoreError>>;

    /// Applies all of a batch's changes, in order, if all its conditions hold, and otherwise none.
    /// It returns only once the result would survive a crash.
    ///
    /// Concurrent batches act as if run one after another. They should share a transaction or a
    /// round trip, yet one's failed condition never affects another. After an error the batch may
    /// or may not have been applied: the engine finds out by reading.
    fn write(&self, batch: Batch) -> BoxFuture<'_, Result<Written, StoreError>>;
}

/// Lets an application choose its store at run time.
impl<S: Store + ?Sized> Store for Arc<S> {
    fn is_durable(&self) -> bool {
        S::is_durable(self)
    }

    fn coordinator(&self) -> Option<Arc<dyn Coordinator>> {
        S::coordinator(self)
    }

    fn get<'a>(
        &'a self,
        keys: &'a [Key],
    ) -> BoxFuture<'a, Result<Vec<Option<Record>>, StoreError>> {
        S::get(self, keys)
    }

    fn scan<'a>(&'a self, scan: &'a Scan) -> BoxFuture<'a, Result<Vec<Record>, StoreError>> {
        S::scan(self, scan)
    }

    fn due<'a>(&'a self, query: &'a DueQuery) -> BoxFuture<'a, Result<Vec<Due>, StoreError>> {
        S::due(self, query)
    }

    fn chats<'a>(
        &'a self,
        after: &'a str,
        limit: usize,
    ) -> BoxFuture<'a, Result<Vec<Id>, StoreError>> {
        S::chats(self, after, limit)
    }

    fn write(&self, batch: Batch) -> BoxFuture<'_, Result<Written, StoreError>> {
        S::write(self, batch)
    }
}

/// A store could not do what was asked. The text names the cause and holds no password.
#[derive(Clone, Debug, thiserror::Error)]
#[error(transparent)]
pub struct StoreError(Arc<dyn Error + Send + Sync>);

impl StoreError {
    /// Wraps an error or a message.
    pub fn new(cause: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        Self(cause.into().into())
    }
}
