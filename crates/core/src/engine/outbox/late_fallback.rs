//! The fallback of a send that the platform accepts, and only later says was outside the reply window.
//!
//! It waits in a record under the message's ref. The receipt can overtake the answer to the send, so
//! whichever is stored second queues it.

use botmesh_internal::records::Queued;
use botmesh_spi::{
    ErrorClass, Id, Outbound, Progress, Refusal,
    store::{Body, Key, Kind, Record, StoreError},
};

use super::courier::Parcel;
use crate::engine::{Engine, chat::Locked, read};

fn key(chat: &Id, message: &Id) -> Key {
    Key::named(chat, Kind::Note, format!("botmesh.fallback:{message}"))
}

/// The fallback that this news of a message calls for, with the version of its record.
async fn called_for(
    engine: &Engine,
    key: Key,
    progress: &Progress,
) -> Result<Option<(Queued, u64)>, StoreError> {
    let closed = ErrorClass::Permanent(Refusal::WindowClosed);
    if !matches!(progress, Progress::Failed(error) if error.class() == closed) {
        return Ok(None);
    }
    let kept = read::value::<Queued>(engine.store(), key).await?;
    Ok(kept.filter(|(it, _)| engine.now() < it.queued + engine.settings().send_deadline))
}

impl Locked<'_> {
    /// Keeps the fallback of a part that was accepted under this ref, until the send's deadline.
    pub(super) fn keep_fallback(&mut self, part: &Queued, message: &Id) {
        let Some(template) = part.fallback.as_deref().filter(|_| !message.is_empty()) else {
            return;
        };
        // It is another message to the platform, so it has a key of its own.
        let send = Id::of(format_args!("{}.fallback", part.outbound.key));
        let outbound = Outbound::new(send, part.outbound.author.clone(), template.clone().into());
        let (outbound, expiry) =
            (outbound.into(), part.queued + self.engine.settings().send_deadline);
        let fallback = Queued { outbound, fallback: None, quote: None, asks: None, ..part.clone() };
        let record = Record::new(key(self.owner(), message), Body::new(fallback));
        self.batch.put(record.version(1).due(Some(expiry)));
    }

    /// Queues a message's fallback, if it has one and this news calls for it.
    pub(in crate::engine) async fn fall_back_late(
        &mut self,
        message: &Id,
        progress: &Progress,
    ) -> Result<(), StoreError> {
        let key = key(self.owner(), message);
        if let Some(kept) = called_for(self.engine, key.clone(), progress).await? {
            self.queue_kept(key, kept);
        }
        Ok(())
    }

    fn queue_kept(&mut self, key: Key, (fallback, version): (Queued, u64)) {
        self.batch.expect(key.clone(), Some(version)).delete(key);
        self.push_queued(fallback);
    }
}

impl Parcel<'_> {
    /// Queues the fallback of a part that has just been filed, if its failure came first.
    pub(super) async fn fall_back_if_overtaken(&self, message: &Id) {
        let (engine, chat) = (self.engine, self.chat);
        let key = key(&chat.key.0, message);
        let find = || async {
            let receipt = Key::named(&chat.key.0, Kind::Receipt, message);
            match read::value::<Progress>(engine.store(), receipt).await? {
                Some((progress, _)) => called_for(engine, key.clone(), &progress).await,
                None => Ok(None),
            }
        };
        if let Some(kept) = chat.patiently(engine, find).await {
            let _unless_queued =
                chat.record(engine, |locked| locked.queue_kept(key.clone(), kept.clone())).await;
        }
    }
}
