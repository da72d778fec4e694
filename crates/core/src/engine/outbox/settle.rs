//! What follows from the outcome of a try, and how that is recorded and told.

use std::sync::Arc;

use botmesh_internal::{
    pace::backoff,
    records::{DeadWork, Queued, Tries},
};
use botmesh_spi::{
    ChatKind, Connection, Content, ErrorClass, Id, Outbound, Refusal, Said, Sender, Sent, Source,
    Status, Timestamp, TransportError, store::Kind,
};

use super::courier::Parcel;
use crate::{
    DeadLetterId, Event,
    engine::{
        chat::Locked,
        cluster::Notice,
        intake::{Link, hand_over, link_chat, link_person},
    },
};

/// What becomes of a part.
pub(super) enum Fate {
    Sent(Sent),
    Retry {
        error: TransportError,
        at: Timestamp,
    },
    Refused(TransportError),
    /// A person has taken the chat.
    Silenced,
    /// Given up on, but kept for an operator.
    Dead(TransportError),
}

impl Parcel<'_> {
    pub(super) fn judge(&self, result: Result<Sent, TransportError>) -> Fate {
        let (engine, account) = (self.engine, &self.chat.account);
        let error = match result {
            Ok(sent) => {
                account.learn(engine, Connection::Connected);
                if let Some(echoes) = &engine.echoes {
                    echoes.remember(account, &self.address, &sent.id, engine.now());
                }
                return Fate::Sent(sent);
            }
            Err(error) => error,
        };
        let (settings, now) = (engine.settings(), engine.now());
        let backed_off =
            now + backoff(self.tries.failures + 1, settings.retry_min, settings.retry_max);
        let at = match error.class() {
            ErrorClass::Permanent(_) => {
                account.learn(engine, Connection::Connected);
                return Fate::Refused(error);
            }
            ErrorClass::OutcomeUnknown => return self.unknown(error, backed_off),
            ErrorClass::SlowDown(wait) if !wait.is_zero() => now + wait,
            ErrorClass::SlowDownAccount(wait) if !wait.is_zero() => {
                account.gate.close_until(now + wait);
                engine.tell(|| Notice::SlowDown(self.chat.key.clone(), now + wait));
                now + wait
            }
            ErrorClass::Unavailable => {
                account.learn(engine, Connection::Disconnected(error.clone()));
                now
            }
            _ => backed_off,
        };
        Fate::Retry { error, at }
    }

    /// The part may have been delivered, so it is repeated once at most.
    pub(super) fn unknown(&self, error: TransportError, at: Timestamp) -> Fate {
        match self.engine.settings().repeat_unknown_sends && !self.tries.maybe_delivered {
            true => Fate::Retry { error, at },
            false => Fate::Dead(error),
        }
    }

    pub(super) fn overdue(&self) -> Fate {
        let deadline = humantime::format_duration(self.engine.settings().send_deadline);
        let error = match &self.tries.error {
            Some(last) => TransportError::new(
                last.class(),
                format!("not delivered within {deadline}: {last}"),
            ),
            None => {
                TransportError::new(ErrorClass::Retry, format!("not delivered within {deadline}"))
            }
        };
        Fate::Dead(error)
    }

    pub(super) async fn settle(&self, fate: Fate) {
        match fate {
            Fate::Sent(sent) => self.delivered(sent).await,
            Fate::Retry { error, at } => Box::pin(self.postpone(error, at)).await,
            Fate::Silenced => Box::pin(self.silence()).await,
            Fate::Refused(error)
                if self.queued.fallback.is_some()
                    && error.class() == ErrorClass::Permanent(Refusal::WindowClosed) =>
            {
                Box::pin(self.record(|locked| locked.fall_back(self.seq, &self.queued))).await;
            }
            Fate::Refused(error) => Box::pin(self.fail(error, None)).await,
            Fate::Dead(error) => {
                let name = Id::of(format_args!("{:016x}", self.idempotency_key() as u64));
                Box::pin(self.fail(error, Some(DeadLetterId::new(self.engine.now(), name)))).await;
            }
        }
    }

    async fn delivered(&self, sent: Sent) {
        let (engine, chat, Queued { outbound, part, turn, .. }) =
            (self.engine, self.chat, &*self.queued);
        let said = transcribe(outbound, &sent);
        if sent.moved_to.is_some() || !sent.aliases.is_empty() {
            Box::pin(self.learn_ids(&sent, &said)).await;
        }
        *chat.delivered.lock() = Some((self.seq, said));
        // A turn that has its answer mostly writes again at once, and that write will record this
        // too.
        let has_fallback = self.queued.fallback.is_some();
        let rides_along = self.is_last
            && turn.is_some()
            && !has_fallback
            && chat.waiters.is_waiting_for(&outbound.key);
        if !rides_along {
            let _unconditional = Box::pin(chat.record(engine, |_| ())).await;
        }
        if has_fallback {
            Box::pin(self.fall_back_if_overtaken(&sent.id)).await;
        }
        engine.bot.emit(|| Event::Sent { chat: chat.key.clone(), id: sent.id.clone() });
        chat.waiters.part_sent(&outbound.key, *part, sent.id, self.is_last);
        if rides_along {
            tokio::task::yield_now().await;
        }
    }

    async fn learn_ids(&self, sent: &Sent, said: &Said) {
        let (engine, chat) = (self.engine, self.chat);
        let ids: Vec<_> = sent.aliases.iter().chain([&self.address]).cloned().collect();
        let address = sent.moved_to.as_ref().unwrap_or(&self.address);
        let locked = chat.lock_patiently(engine).await;
        if !locked.exists() || ids.iter().chain([address]).all(|id| locked.is_called(id)) {
            return;
        }
        let mut user = Sender::new(locked.user());
        let is_named_after_user =
            locked.head().kind == ChatKind::Direct && locked.is_called(&user.id);
        drop(locked);
        if is_named_after_user {
            user.aliases.clone_from(&sent.aliases);
            chat.patiently(engine, || link_person(engine, &chat.account, &user)).await;
        }
        let link = if sent.moved_to.is_some() { Link::Heard } else { Link::Reported };
        chat.patiently(engine, || link_chat(engine, &chat.account, address, &ids, link)).await;
        // It may have turned out to be an older chat, whose transcript is the one that is read.
        chat.patiently(engine, || hand_over(engine, chat, Some(said))).await;
    }

    async fn postpone(&self, err: TransportError, at: Timestamp) {
        tracing::warn!(%err, chat = %self.chat.key, "a send failed, and will be tried again");
        let tries = Tries {
            not_before: at,
            failures: self.tries.failures + 1,
            streak: self.failures().like(err.class()) + 1,
            maybe_delivered: self.tries.maybe_delivered
                || err.class() == ErrorClass::OutcomeUnknown,
            error: Some(err),
            in_flight: false,
        };
        self.record(|locked| {
            locked.edit().head.tries = tries.clone();
            locked.note_asking(&self.queued, false);
        })
        .await;
    }

    /// Makes a change, unless the part has been erased meanwhile.
    async fn record(&self, change: impl Fn(&mut Locked<'_>)) {
        let change = |locked: &mut Locked<'_>| {
            if locked.outbox().front().is_some_and(|(front, _)| *front == self.seq) {
                change(locked);
            }
        };
        let _unconditional = self.chat.record(self.engine, change).await;
    }

    async fn silence(&self) {
        let key = &self.queued.outbound.key;
        self.record(|locked| drop(locked.abandon(key, Status::Cancelled))).await;
        self.chat.waiters.stopped(key);
    }

    /// Fails this part and cancels the rest of its send.
    async fn fail(&self, err: TransportError, letter: Option<DeadLetterId>) {
        let (engine, chat, key) = (self.engine, self.chat, &self.queued.outbound.key);
        tracing::warn!(%err, chat = %chat.key, "a send failed for good");
        let record = |locked: &mut Locked<'_>| {
            let unsent = locked.abandon(key, Status::Failed(err.clone()));
            if !self.tries.maybe_delivered
                && !matches!(
                    err.class(),
                    ErrorClass::OutcomeUnknown | ErrorClass::Permanent(Refusal::Unconfirmed)
                )
            {
                unsent.iter().for_each(|part| locked.note_settled(part, None));
            }
            locked.edit().head.unreachable |=
                err.class() == ErrorClass::Permanent(Refusal::Unreachable);
            if let Some(letter) = &letter {
                locked.bury(letter, &err.to_string(), DeadWork::Send(unsent));
            }
        };
        self.record(record).await;
        if let Some(letter) = letter {
            chat.announce_dead(engine, letter);
        }
        engine.bot.emit(|| Event::SendFailed { chat: chat.key.clone(), error: err.clone() });
        chat.waiters.failed(key, err);
    }
}

impl Locked<'_> {
    /// Moves the first part of the outbox to the transcript, if the platform has accepted it.
    pub(in crate::engine) fn file_delivered(&mut self) {
        let Some((seq, queued)) = self.outbox().front() else { return };
        let delivered =
            self.chat.delivered.lock().clone().filter(|(delivered, _)| delivered == seq);
        if let Some((_, said)) = delivered {
            let (key, turn) = (queued.outbound.key.clone(), queued.turn);
            if let (Some(part), Said::Bot(sent)) = (self.pop_part(&key), &said) {
                self.note_settled(&part, Some(&sent.id));
                self.keep_fallback(&part, &sent.id);
            }
            self.append(Status::Sent, said, turn);
            self.edit().head.unreachable = false;
        }
    }

    /// Moves what is left of the send at the front of the outbox to the transcript, and returns it.
    /// The first part gets `status`, and the others are cancelled.
    fn abandon(&mut self, key: &Id, status: Status) -> Vec<Queued> {
        let unsent: Vec<_> =
            std::iter::from_fn(|| self.pop_part(key)).map(Arc::unwrap_or_clone).collect();
        let statuses = [status].into_iter().chain(std::iter::repeat(Status::Cancelled));
        for (queued, status) in unsent.iter().zip(statuses) {
            self.append(status, transcribe(&queued.outbound, &Sent::default()), queued.turn);
        }
        self.edit().head.menus.retain(|menu| menu.send != *key);
        unsent
    }

    /// Removes the part at the front of the outbox, if it belongs to this send.
    pub(super) fn pop_part(&mut self, key: &Id) -> Option<Arc<Queued>> {
        let (seq, queued) =
            self.edit().outbox.pop_front_if(|(_, queued)| queued.outbound.key == *key)?;
        let stored = self.edit();
        stored.head.tries = Tries::default();
        if stored.outbox.is_empty() {
            stored.outbox.shrink_to(4);
        }
        self.delete(Kind::Outbox, seq);
        Some(queued)
    }
}

/// A part as the transcript keeps it.
fn transcribe(outbound: &Outbound, sent: &Sent) -> Said {
    let mut outbound = outbound.clone();
    outbound.id = sent.id.clone();
    if let Some(source @ Source::Bytes(_)) = outbound.content.source_mut() {
        *source = Source::Id(sent.file.clone().unwrap_or_default());
    }
    Said::Bot(Arc::new(outbound))
}

/// Content in a form that is the same before and after [`transcribe`].
pub(in crate::engine) fn without_file(mut content: Content) -> Content {
    if let Some(source @ (Source::Bytes(_) | Source::Id(_))) = content.source_mut() {
        *source = Source::Id(Id::EMPTY);
    }
    content
}
