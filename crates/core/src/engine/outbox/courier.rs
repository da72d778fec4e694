//! The task that delivers one chat's outbox, in order, for as long as there is anything in it.

use std::{panic::AssertUnwindSafe, sync::Arc};

use botmesh_internal::records::{Queued, Tries, stable_hash};
use botmesh_spi::{
    Envelope, ErrorClass, Failures, Id, Purpose, Rate, Sent, Timestamp, TransportError,
};
use futures_util::FutureExt as _;
use tokio::time::Instant;
use tracing::Instrument as _;

use super::{gate::Passage, settle::Fate};
use crate::engine::{
    Engine,
    chat::{Chat, Locked, Worker},
};

/// One part on its way out.
pub(super) struct Parcel<'a> {
    pub(super) engine: &'a Arc<Engine>,
    pub(super) chat: &'a Arc<Chat>,
    /// The `seq` of its outbox record.
    pub(super) seq: u64,
    pub(super) queued: Arc<Queued>,
    /// Whether it ends its send.
    pub(super) is_last: bool,
    pub(super) tries: Tries,
    pub(super) address: Id,
    /// How fast the bot may send in its chat.
    pub(super) rate: Option<Rate>,
    purpose: Purpose,
    chat_created: Timestamp,
}

pub(in crate::engine) async fn courier(engine: Arc<Engine>, chat: Arc<Chat>) {
    // The part that a platform has accepted, until the store says so too. Any write can be the one
    // that files it, and that write's answer can be lost, so it is counted when it is seen to be gone.
    let mut accepted = None;
    loop {
        let changed = chat.changed.notified();
        let reopened = chat.account.gate.reopened.notified();
        let mut locked = chat.lock_patiently(&engine).await;
        if accepted.take_if(|it| locked.outbox().front().is_none_or(|(seq, _)| seq != it)).is_some()
        {
            chat.account.channel.counters.sends.inc();
        }
        // Nothing is awaited between this check of the lease and the send.
        if !locked.is_ours() {
            return leave(locked).await;
        }
        let Some((seq, queued)) = locked.outbox().front().cloned() else {
            *chat.delivered.lock() = None;
            // Whoever still waits had their send erased by another replica.
            chat.waiters.release_all();
            return locked.dismiss(Worker::Courier).await;
        };
        if chat.delivered.lock().as_ref().is_some_and(|(delivered, _)| *delivered == seq) {
            drop(locked);
            let _unconditional = Box::pin(chat.record(&engine, |_| ())).await;
            continue;
        }
        let next = locked.outbox().get(1);
        let parcel = Parcel {
            engine: &engine,
            chat: &chat,
            seq,
            is_last: next.is_none_or(|(_, next)| next.outbound.key != queued.outbound.key),
            purpose: locked.purpose(&queued),
            queued,
            tries: locked.head().tries.clone(),
            address: locked.address(),
            rate: locked.rate(),
            chat_created: locked.head().created,
        };
        let fate = match parcel.next_step(&mut locked) {
            Step::Send => {
                drop(locked);
                parcel.send().await
            }
            Step::Settle(fate) => {
                drop(locked);
                fate
            }
            Step::Pace { ready_at, is_probe } => {
                drop(locked);
                if Box::pin(parcel.pace(ready_at, is_probe)).await {
                    continue;
                }
                return leave(chat.lock_patiently(&engine).await).await;
            }
            Step::Wait(until) => {
                drop(locked);
                tokio::select! {
                    biased;
                    () = Box::pin(engine.sleep_until(until)) => continue,
                    () = changed => continue,
                    () = reopened => continue,
                }
            }
            Step::Leave => return leave(locked).await,
        };
        accepted = matches!(fate, Fate::Sent(_)).then_some(seq);
        parcel.settle(fate).await;
    }
}

/// The next start, or another replica, will deliver what is left.
async fn leave(locked: Locked<'_>) {
    locked.chat.waiters.release_all();
    locked.dismiss(Worker::Courier).await;
}

enum Step {
    /// Its try is recorded, so it can go.
    Send,
    /// It is settled without a try.
    Settle(Fate),
    /// It is due, and goes as soon as the rates allow.
    Pace {
        ready_at: Timestamp,
        is_probe: bool,
    },
    Wait(Timestamp),
    /// The bot is stopping.
    Leave,
}

impl Parcel<'_> {
    fn next_step(&self, locked: &mut Locked<'_>) -> Step {
        let (engine, queued, now) = (self.engine, &self.queued, locked.now);
        let is_cleared = locked.cleared_to_send.take() == Some(self.seq);
        if self.tries.in_flight && is_cleared {
            return Step::Send;
        }
        if self.tries.in_flight {
            let error =
                TransportError::new(ErrorClass::OutcomeUnknown, "the bot stopped during the send");
            return Step::Settle(self.unknown(error, now));
        }
        if let Some(fate) = locked.obstacle(queued) {
            return Step::Settle(fate);
        }
        let deadline = self.deadline();
        if now >= deadline {
            return Step::Settle(self.overdue());
        }
        let passage = match self.tries.not_before {
            later if later > now => Passage::ClosedUntil(later),
            _ => self.chat.account.gate.pass(engine, now),
        };
        let leaves = engine.leaves_work();
        match passage {
            Passage::ClosedUntil(_) if leaves => Step::Leave,
            Passage::ClosedUntil(until) => Step::Wait(until.min(deadline)),
            _ if leaves && !self.chat.waiters.is_waiting_for(&queued.outbound.key) => Step::Leave,
            _ => Step::Pace {
                ready_at: self.chat.bucket().reserve(self.rate, now),
                is_probe: passage == Passage::Probe,
            },
        }
    }

    pub(super) fn failures(&self) -> Failures {
        let Tries { error, streak, .. } = &self.tries;
        error.as_ref().map(|last| Failures::new(last.class(), *streak)).unwrap_or_default()
    }

    /// When it becomes a dead letter if it has not gone out.
    pub(super) fn deadline(&self) -> Timestamp {
        self.queued.queued + self.engine.settings().send_deadline
    }

    /// The same on every try at this part, and different for any other part in any chat.
    pub(super) fn idempotency_key(&self) -> u128 {
        let (created, part) =
            (self.chat_created.as_millis().to_le_bytes(), self.queued.part.to_le_bytes());
        stable_hash(&[
            self.chat.key.0.as_bytes(),
            &created,
            self.queued.outbound.key.as_bytes(),
            &part,
        ])
    }

    async fn send(&self) -> Fate {
        let (account, Queued { outbound, quote, answers, .. }) =
            (&self.chat.account, &*self.queued);
        let mut envelope =
            Envelope::new(&account.id, &self.address, &outbound.content, self.idempotency_key());
        (envelope.quote, envelope.answers) = (quote.as_deref(), answers.as_deref());
        (envelope.failures, envelope.purpose) = (self.failures(), self.purpose);
        let span = tracing::info_span!("send", chat = %self.chat.key, key = %outbound.key);
        let began = Instant::now();
        let send = account.channel.transport.send(&account.channel.host, envelope);
        let result: Result<Sent, _> =
            (AssertUnwindSafe(send).catch_unwind().instrument(span).await).unwrap_or_else(|_| {
                Err(TransportError::new(ErrorClass::OutcomeUnknown, "the transport panicked"))
            });
        let counters = &account.channel.counters;
        counters.send_seconds.observe(began.elapsed().as_secs_f64());
        if result.is_err() {
            counters.send_errors.inc();
        }
        self.judge(result)
    }
}
