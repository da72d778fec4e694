//! The two writes that bound a turn: the seal, after which it cannot give way, and the commit.

use std::sync::Arc;

use botmesh_internal::{
    records::{DeadWork, Ending, Finished, Sealed},
    turns::Verdict,
};
use botmesh_spi::{
    Id, Status,
    store::{Body, Kind},
};

use super::{Attempt, attempt::Claim, effects::effect_key, menu};
use crate::{
    Activity, DeadLetterId, TurnRecord,
    engine::{
        chat::{Conflict, Locked},
        intake::hand_over,
        values,
    },
    metrics::Dropped,
};

/// The attempt can record nothing: newer input has come, the chat has changed hands, or it has ended.
#[derive(Clone, Copy, Debug)]
pub(super) struct Superseded;

impl Attempt {
    /// Changes what the next write records about the turn.
    pub(super) fn amend(&self, change: impl FnOnce(&mut Sealed)) {
        change(Arc::make_mut(&mut self.progress.lock().record));
    }

    pub(super) async fn seal(&self) -> Result<(), Superseded> {
        self.record(|_| ()).await.map(drop)
    }

    /// Makes a change on the turn's behalf, sealing it in the same write if it is not sealed yet.
    pub(super) async fn record<R>(
        &self,
        mut change: impl FnMut(&mut Locked<'_>) -> R,
    ) -> Result<Result<R, Conflict>, Superseded> {
        let change = |locked: &mut Locked<'_>| self.seal_in(locked).map(|()| change(locked));
        match self.chat.record(&self.engine, change).await {
            Ok(Ok(result)) => Ok(Ok(result)),
            // The sender's record changed, so this may not be their first turn after all; or the chat
            // is another replica's now.
            Ok(Err(Superseded)) | Err(Conflict(Kind::Contact | Kind::Chat)) => {
                self.progress.lock().is_over = true;
                Err(Superseded)
            }
            Err(conflict) => Ok(Err(conflict)),
        }
    }

    fn sealed_at(&self, locked: &Locked<'_>) -> Option<usize> {
        locked.head().sealed.iter().position(|sealed| sealed.number == self.number)
    }

    /// Resolves once newer input has made the attempt pointless, which after the seal is never.
    pub(super) async fn superseded(&self) {
        loop {
            let changed = self.chat.changed.notified();
            let locked = self.chat.lock_patiently(&self.engine).await;
            if self.sealed_at(&locked).is_none() && self.standing_claim(&locked).is_none() {
                return;
            }
            drop(locked);
            changed.await;
        }
    }

    fn standing_claim(&self, locked: &Locked<'_>) -> Option<&Claim> {
        let is_same_hands = locked.head().handoff.is_some() == self.was_handed_off;
        // A conversation ends if its question cannot be sent.
        let is_same_talk =
            self.paused.iter().all(|it| locked.conversations().get(&it.participant).is_some());
        self.claim.as_ref().filter(|claim| {
            is_same_hands && is_same_talk && locked.inbox().verdict(claim) == Verdict::Stands
        })
    }

    /// The check for newer input is made on the state that the write is conditional on, so the two
    /// are atomic.
    fn seal_in(&self, locked: &mut Locked<'_>) -> Result<(), Superseded> {
        let record = {
            let progress = self.progress.lock();
            (!progress.is_over).then(|| progress.record.clone()).ok_or(Superseded)?
        };
        if let Some(index) = self.sealed_at(locked) {
            if !Arc::ptr_eq(&locked.head().sealed[index], &record) {
                locked.edit().head.sealed[index] = record;
            }
            return Ok(());
        }

        let claim = self.standing_claim(locked).ok_or(Superseded)?;
        for (claimed, current) in claim.messages.iter().zip(locked.edit().inbox.take(claim)) {
            // The stored message is the one that has the transcripts of its files.
            if current.revision == claimed.revision {
                locked.file_unread(&current, Status::Taken, Some(self.number));
                continue;
            }
            let mut unedited = claimed.clone();
            Arc::make_mut(&mut unedited.item).message.parts.clone_from(&current.item.message.parts);
            locked.file_unread(&unedited, Status::Taken, Some(self.number));
            // The turn could not give way to this edit, so it follows as a turn of its own.
            locked.requeue_as_edit(current.item);
        }
        menu::close(locked, claim);
        if self.first_contact && self.is_admitted() {
            let mut sender = self.sender.clone();
            sender.change(&mut locked.batch, |person| person.met = true);
            // If this write fails, the reload that follows forgets it again.
            locked.people.clear();
            locked.cache_person(&claim.sender, sender);
        }
        locked.edit().head.sealed.insert(0, record);
        Ok(())
    }

    /// Ends the turn, and stores its plain writes with that fact.
    pub(super) async fn commit(&self, outcome: Ending, detail: Id) -> Result<Finished, Superseded> {
        // A send whose future the handler dropped may still be on its way to the outbox.
        drop(self.sending.lock().await);
        let now = self.engine.now();
        let letter = (outcome == Ending::Failed).then(|| DeadLetterId::new(now, self.id.clone()));
        if let Some(lost) = letter.as_ref().and_then(|_| self.lost_conversation()) {
            self.amend(|record| record.conversation = Some(lost));
        }
        let is_answered =
            self.cue.is_none() && matches!(outcome, Ending::Consumed | Ending::Unconsumed);
        let commit = |locked: &mut Locked<'_>| {
            self.commit_conversations(locked, outcome);
            if is_answered && locked.head().handoff.is_none() {
                let first = self.wiring.hooks.idle.first().map(|(after, _)| *after);
                locked.arm_idle(first, self.sender.id(), || self.detected_language());
            }
            let progress = self.progress.lock();
            let head = &mut locked.edit().head;
            head.sealed.retain(|sealed| sealed.number != self.number);
            head.suspect.take_if(|suspect| suspect.turn == self.number);
            for (name, value) in &progress.writes {
                let expiry = progress.expiries.get(name).copied();
                values::write(&mut locked.batch, self.value_key(name), value.clone(), expiry);
            }
            match &letter {
                // The effects are kept, so that a retry does not repeat them.
                Some(letter) => {
                    locked.bury(letter, &detail, DeadWork::Turn(progress.record.clone()))
                }
                None => progress.recorded.iter().for_each(|effect| {
                    locked.batch.delete(effect_key(&self.chat.key.0, self.number, effect));
                }),
            }
            let Sealed { id, sender, messages, attempts, started, .. } = &*progress.record;
            let finished = Finished {
                id: id.clone(),
                sender: sender.clone(),
                messages: messages.clone(),
                attempts: *attempts,
                started: *started,
                finished: now,
                outcome,
                detail: detail.clone(),
            };
            locked.put(Kind::Turn, self.number, Body::new(finished.clone()));
            (finished, locked.head().moved_to.is_some())
        };
        let (finished, was_merged) = self.record(commit).await?.map_err(|_| Superseded)?;
        if was_merged {
            // The next message will arrive in the other chat.
            let hand_over = || hand_over(&self.engine, &self.chat, None);
            Box::pin(self.chat.patiently(&self.engine, hand_over)).await;
        }

        if self.cue.is_none() {
            self.measure(&finished);
        }
        if let Some(letter) = letter {
            self.chat.announce_dead(&self.engine, letter);
        }
        self.engine.bot.note(|| Some(Activity::Ended(self.describe(finished.clone()))));
        Ok(finished)
    }

    fn measure(&self, Finished { outcome, finished, .. }: &Finished) {
        let counters = &self.chat.account.channel.counters;
        counters.turns.inc();
        counters.turn_messages.observe(self.messages.len() as f64);
        if self.messages.len() > 1 {
            counters.multi_message_turns.inc();
        }
        // A resumed turn has waited for a restart or an operator, not for its sender.
        if let Some(claim) = &self.claim {
            counters
                .wait_seconds
                .observe(self.began.since(claim.messages[0].arrived).as_secs_f64());
        }
        match outcome {
            Ending::HandedOff => counters.dropped(Dropped::Handoff),
            // No handler ran, and a busy group would drown the times of those that did.
            Ending::Ignored => {}
            _ => counters.handler_seconds.observe(finished.since(self.began).as_secs_f64()),
        }
    }

    pub(super) fn describe(&self, finished: Finished) -> TurnRecord {
        TurnRecord::new(&self.chat.key, self.number, finished)
    }
}
