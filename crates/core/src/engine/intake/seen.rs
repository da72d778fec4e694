//! The ids that a chat has seen. Each is written with what it names and required to be absent,
//! which makes dedupe atomic with the write.

use botmesh_spi::{
    Event, EventKind, Id,
    store::{Body, Key, Kind, Record, StoreError},
};

use crate::engine::{chat::Locked, read};

// What an id names. The number is stored, as the `seq` of its record.
pub(in crate::engine) const MESSAGE: u64 = 0;
pub(in crate::engine) const EVENT: u64 = 1;
pub(in crate::engine) const SEND: u64 = 2;

/// A message's id, with the row of its latest edit.
pub(super) const EDITED: u64 = 3;

pub(in crate::engine) const TRIGGER: u64 = 4;

pub(super) fn key(owner: &Id, space: u64, id: &Id) -> Key {
    Key { owner: owner.clone(), kind: Kind::Seen, seq: space, name: id.clone() }
}

impl Locked<'_> {
    /// Makes the next commit a conflict if this id has been seen, and else remembers it with the
    /// `seq` of its message, if any.
    pub(in crate::engine) fn remember(&mut self, space: u64, id: &Id, seq: u64) {
        if !id.is_empty() && (self.engine.settings().dedupe || matches!(space, SEND | TRIGGER)) {
            let merged = self.head().merged.iter().map(|id| self.chat.account.owner(id));
            let others: Vec<_> = merged.collect();
            for owner in others.iter().chain([&self.chat.key.0]) {
                self.batch.expect(key(owner, space, id), None);
            }
        }
        self.note(space, id, seq);
    }

    /// Looks a message up. A rejected commit says the same, but then the whole chat has to be read
    /// again.
    pub(super) async fn has_seen(&self, event: &Event) -> Result<bool, StoreError> {
        let EventKind::Message(message) = &event.kind else { return Ok(false) };
        let key = key(self.owner(), MESSAGE, &message.id);
        Ok(read::record(self.engine.store(), key).await?.is_some())
    }

    /// Remembers an id whether or not it has been seen.
    pub(super) fn note(&mut self, space: u64, id: &Id, seq: u64) {
        if !id.is_empty() {
            let expiry = self.now + self.engine.settings().dedupe_for;
            let record = Record::new(
                key(self.owner(), space, id),
                Body::from_json(itoa::Buffer::new().format(seq)),
            );
            self.batch.put(record.due(Some(expiry)));
        }
    }
}
