//! The records of profile, chat-state and shared values, which may expire.

use botmesh_internal::records::Json;
use botmesh_spi::{
    Id, Timestamp,
    store::{Batch, Body, Key, Kind, Record, StoreError},
};

use super::Records;
use super::read;

/// Where a value that all chats share is stored: it belongs to the bot itself.
pub(crate) fn shared_key(name: &str) -> Key {
    Key::named(&Id::EMPTY, Kind::State, name)
}

/// A value as it was read.
pub(crate) struct Stored {
    key: Key,
    version: Option<u64>,
    /// `None` if there is none, or if it has expired and the sweeper has yet to delete it.
    pub(crate) value: Option<Json>,
    pub(crate) expiry: Option<Timestamp>,
}

impl Stored {
    pub(crate) async fn read(
        store: &Records,
        key: Key,
        now: Timestamp,
    ) -> Result<Self, StoreError> {
        let record = read::record(store, key.clone()).await?;
        let version = record.as_ref().map(|record| record.version);
        let live = record.filter(|record| record.due.is_none_or(|expiry| expiry > now));
        let value = live.as_ref().map(|record| record.body.read()).transpose()?;
        Ok(Self { key, version, value, expiry: live.and_then(|record| record.due) })
    }

    /// Adds a compare-and-set to `batch`. With no `expiry`, the value keeps the one that it has.
    pub(crate) fn replace(self, batch: &mut Batch, new: Option<Json>, expiry: Option<Timestamp>) {
        batch.expect(self.key.clone(), self.version);
        write(batch, self.key, new, expiry.or(self.expiry));
    }
}

/// Adds a write to `batch`. `None` deletes.
pub(super) fn write(batch: &mut Batch, key: Key, value: Option<Json>, expiry: Option<Timestamp>) {
    match value {
        Some(json) => {
            batch.put(Record::new(key, Body::new(json)).version(read::random_version()).due(expiry))
        }
        None => batch.delete(key),
    };
}
