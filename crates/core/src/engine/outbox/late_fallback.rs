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
use crate::engine::{chat::Locked, host::fallback_note, read};

fn calls_for_fallback(progress: &Progress) -> bool {
    let closed = ErrorClass::Permanent(Refusal::WindowClosed);
    matches!(progress, Progress::Failed(error) if error.class() == closed)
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
        let record = Record::new(fallback_note(self.owner(), message), Body::new(fallback));
        self.batch.put(record.version(1).due(Some(expiry)));
    }

    /// Queues a message's fallback, if it has one and this news calls for it.
    pub(in crate::engine) async fn fall_back_late(
        &mut self,
        message: &Id,
        progress: &Progress,
    ) -> Result<(), StoreError> {
        if !calls_for_fallback(progress) {
            return Ok(());
        }
        // It is kept by the chat that sent the message, which may since have been merged into this one.
        let merged = self.head().merged.iter().map(|id| self.chat.owner_of(id));
        for owner in Vec::from_iter(merged.chain([self.owner().clone()])) {
            let key = fallback_note(&owner, message);
            match read::value(self.engine.store(), key.clone()).await? {
                Some(kept) => self.queue_kept(key, kept),
                None => _ = self.batch.expect(key, None),
            }
        }
        Ok(())
    }

    fn queue_kept(&mut self, key: Key, (mut fallback, version): (Queued, u64)) {
        let is_overdue = self.now >= fallback.queued + self.engine.settings().send_deadline;
        // Had it been queued all along, the handoff would have cancelled it.
        let is_silenced = fallback.turn.is_some()
            && self.head().handoff.as_ref().is_some_and(|it| it.since > fallback.queued);
        // Turns' numbers are each chat's own.
        fallback.turn.take_if(|_| key.owner != *self.owner());
        self.batch.expect(key.clone(), Some(version)).delete(key);
        if !is_overdue && !is_silenced {
            self.push_queued(fallback);
        }
    }
}

impl Parcel<'_> {
    /// Queues the fallback of a part that has just been filed, if its failure came first.
    pub(super) async fn fall_back_if_overtaken(&self, message: &Id) {
        let (engine, chat) = (self.engine, self.chat);
        let (store, key) = (engine.store(), fallback_note(&chat.key.0, message));
        let find = || async {
            // If the chat has been merged into another, that is where receipts now go.
            for owner in [chat.key.0.clone(), read::head(store, &chat.key).await?.0.0] {
                let receipt = Key::named(&owner, Kind::Receipt, message);
                let progress = read::value(store, receipt).await?;
                if progress.is_some_and(|(progress, _)| calls_for_fallback(&progress)) {
                    return read::value::<Queued>(store, key.clone()).await;
                }
            }
            Ok(None)
        };
        if let Some(kept) = chat.patiently(engine, find).await {
            let _unless_queued =
                chat.record(engine, |locked| locked.queue_kept(key.clone(), kept.clone())).await;
        }
    }
}
