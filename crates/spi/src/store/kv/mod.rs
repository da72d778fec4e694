//! The short way to write a store: ordered bytes, and an adapter that does the rest.

mod adapter;
mod committer;
mod group;
mod layout;
mod relay;

use std::{ops::Range, sync::Arc};

pub use adapter::KvStore;

use super::StoreError;
use crate::BoxFuture;

/// A key and its value.
pub type KvPair = (Vec<u8>, Vec<u8>);

/// A key and its new value, or `None` to remove it if it is there.
pub type KvChange = (Vec<u8>, Option<Vec<u8>>);

/// Values under byte keys, ordered as slices are. [`KvStore`] makes one a whole
/// [`Store`](super::Store).
///
/// A key is never empty, and may be several kilobytes long. A value may be empty, or several
/// megabytes long. One `KvStore` is the only writer, so a database should refuse to be opened twice.
///
/// Reads run at the same time as each other and as a write. Their futures may be dropped, or left
/// unpolled, and must not hold up other calls then. A call that gets no answer has to fail within a
/// few seconds. Arguments are owned, so that a call that blocks can be moved to another thread.
pub trait Kv: Send + Sync + 'static {
    /// Whether what is written outlives the process.
    fn is_durable(&self) -> bool;

    /// The value at each key, in the same order, after every write that has returned.
    fn get(&self, keys: Vec<Vec<u8>>) -> BoxFuture<'_, Result<Vec<Option<Vec<u8>>>, StoreError>>;

    /// One page of a range of keys, after every write that has returned. Its cost must not grow with
    /// the number of keys beyond the page.
    fn scan(&self, scan: KvScan) -> BoxFuture<'_, Result<Vec<KvPair>, StoreError>>;

    /// Makes all of the changes or none, even across a crash. It returns, and reads show the changes,
    /// only once they would survive one.
    ///
    /// The keys are distinct and in order. There is one write at a time, and its future is dropped
    /// only along with the store, though different tasks may poll it.
    ///
    /// A write that fails may have landed or not, but it has to be over: what reads do not show by
    /// then, they must never show. A database that cannot tell should fail every later write.
    fn write(&self, changes: Vec<KvChange>) -> BoxFuture<'_, Result<(), StoreError>>;
}

/// Asks a [`Kv`] for one page of a range of keys.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct KvScan {
    /// From `start` up to but not including `end`, which is above it.
    pub range: Range<Vec<u8>>,
    /// Whether to go from the highest key down.
    pub reverse: bool,
    /// The most to return, from 1 to `usize::MAX`. Fewer means that there are no more.
    pub limit: usize,
}

impl KvScan {
    /// The first `limit` keys in `range`, from the lowest up.
    pub fn new(range: Range<Vec<u8>>, limit: usize) -> Self {
        Self { range, reverse: false, limit }
    }
}

/// Lets an application choose its database at run time.
impl<K: Kv + ?Sized> Kv for Arc<K> {
    fn is_durable(&self) -> bool {
        K::is_durable(self)
    }

    fn get(&self, keys: Vec<Vec<u8>>) -> BoxFuture<'_, Result<Vec<Option<Vec<u8>>>, StoreError>> {
        K::get(self, keys)
    }

    fn scan(&self, scan: KvScan) -> BoxFuture<'_, Result<Vec<KvPair>, StoreError>> {
        K::scan(self, scan)
    }

    fn write(&self, changes: Vec<KvChange>) -> BoxFuture<'_, Result<(), StoreError>> {
        K::write(self, changes)
    }
}

/// One answer for each key. With fewer, values would be paired with the wrong keys.
async fn get_each(kv: &impl Kv, keys: Vec<Vec<u8>>) -> Result<Vec<Option<Vec<u8>>>, StoreError> {
    let asked = keys.len();
    let values = if asked == 0 { Vec::new() } else { kv.get(keys).await? };
    match values.len() {
        given if given == asked => Ok(values),
        given => Err(StoreError::new(format!("`Kv::get` gave {given} answers for {asked} keys"))),
    }
}
