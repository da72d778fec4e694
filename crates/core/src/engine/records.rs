//! The bot's store, which tells of its writes. Where one process has it, only those can add work.

use std::ops::Deref;

use botmesh_spi::store::{Batch, Store, StoreError, Written};
use tokio::sync::Notify;

/// It derefs to the store for reading.
pub(crate) struct Records {
    store: Box<dyn Store>,
    /// Fires as each write ends, or is given up on.
    pub(super) written: Notify,
}

impl Records {
    pub(crate) fn new(store: Box<dyn Store>) -> Self {
        Self { store, written: Notify::new() }
    }

    pub(crate) async fn write(&self, batch: Batch) -> Result<Written, StoreError> {
        let _tell = TellOnDrop(&self.written);
        self.store.write(batch).await
    }
}

impl Deref for Records {
    type Target = dyn Store;

    fn deref(&self) -> &Self::Target {
        &*self.store
    }
}

/// A write that is dropped may land all the same.
struct TellOnDrop<'a>(&'a Notify);

impl Drop for TellOnDrop<'_> {
    fn drop(&mut self) {
        self.0.notify_waiters();
    }
}
