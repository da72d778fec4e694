//! The task that delivers one chat's outbox, in order, for as long as there is anything in it.

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use botmesh_internal::records::{Queued, stable_hash};
use botmesh_spi::{
    Author, Envelope, ErrorClass, Id, Presence, Sent, Timestamp, TransportError,
    store::{Body, Kind},
};
use futures_util::FutureExt as _;
use tracing::Instrument as _;

use super::{gate::Passage, settle::Fate};
use crate::engine::{
    Engine,
    chat::{Chat, Locked, Worker},
};

/// How long a person takes to type one character.
const KEYSTROKE: Duration = Duration::from_millis(40);

/// One part on its way out.
pub(super) struct Parcel<'a> {
    pub(super) engine: &'a Arc<Engine>,
    pub(super) chat: &'a Arc<Chat>,
    /// The `seq` of its outbox record.
    pub(super) seq: u64,
    pub(super) queued: Queued,
    pub(super) address: Id,
    chat_created: Timestamp,
}

pub(in crate::engine) async fn courier(engine: Arc<Engine>, chat: Arc<Chat>) {
    loop {
        let changed = chat.changed.notified();
        let reopened = chat.account.gate.reopened.notified();
        let mut locked = chat.lock_patiently(&engine).await;
        let Some((seq, queued)) = locked.outbox().front().cloned() else {
            return locked.dismiss(Worker::Courier);
        };
        let (address, chat_created) = (locked.address(), locked.head().created);
        let parcel = Parcel { engine: &engine, chat: &chat, seq, queued, address, chat_created };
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
                Box::pin(parcel.pace(ready_at, is_probe)).await;
                continue;
            }
            Step::Wait(until) => {
                drop(locked);
                tokio::select! {
                    () = Box::pin(engine.sleep_until(until)) => continue,
                    () = changed => continue,
                    () = reopened => continue,
                }
            }
            Step::Leave => {
                chat.waiters.release_all();
                return locked.dismiss(Worker::Courier);
            }
        };
        parcel.settle(fate).await;
    }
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
    /// The bot is stopping, and the next start will deliver it.
    Leave,
}

impl Parcel<'_> {
    fn next_step(&self, locked: &mut Locked<'_>) -> Step {
        let (engine, queued, now) = (self.engine, &self.queued, locked.now);
        let is_cleared = locked.cleared_to_send.take() == Some(self.seq);
        if queued.in_flight && is_cleared {
            return Step::Send;
        }
        if queued.in_flight {
            let error =
                TransportError::new(ErrorClass::OutcomeUnknown, "the bot stopped during the send");
            return Step::Settle(self.unknown(error, now));
        }
        let deadline = queued.queued + engine.settings().send_deadline;
        if now >= deadline {
            return Step::Settle(self.overdue());
        }
        let passage = match queued.not_before {
            later if later > now => Passage::ClosedUntil(later),
            _ => self.chat.account.gate.pass(engine, now),
        };
        let leaves = engine.leaves_work();
        match passage {
            Passage::ClosedUntil(_) if leaves => Step::Leave,
            Passage::ClosedUntil(until) => Step::Wait(until.min(deadline)),
            _ if leaves && !self.chat.waiters.is_waiting_for(&queued.outbound.key) => Step::Leave,
            _ => Step::Pace {
                ready_at: self.chat.bucket().reserve(locked.rate(), now),
                is_probe: passage == Passage::Probe,
            },
        }
    }

    /// Waits for the chat's rate and then the account's, and records that a try begins.
    async fn pace(&self, ready_at: Timestamp, is_probe: bool) {
        let (engine, account) = (self.engine, &self.chat.account);
        self.act_human().await;
        self.wait_until(ready_at).await;
        let in_line = match self.queued.bulk {
            true => Some(account.gate.bulk.lock().await),
            false => None,
        };
        self.wait_until(
            account.gate.reserve(account.channel.capabilities.rates.account, engine.now()),
        )
        .await;
        drop(in_line);

        let now = engine.now();
        let is_overdue = now >= self.queued.queued + engine.settings().send_deadline;
        if is_overdue
            || !is_probe && matches!(account.gate.pass(engine, now), Passage::ClosedUntil(_))
        {
            return;
        }
        let begin = |locked: &mut Locked<'_>| {
            locked.cleared_to_send = Some(self.seq);
            self.replace(locked, Queued { in_flight: true, ..self.queued.clone() });
        };
        let _unconditional = self.chat.record(engine, begin).await;
    }

    async fn wait_until(&self, at: Timestamp) {
        // Even a sleep that is over waits for the timer's next tick.
        if at > self.engine.now() {
            self.engine.sleep_until(at).await;
        }
    }

    async fn act_human(&self) {
        let settings = self.engine.settings();
        let Queued { outbound, failures, .. } = &self.queued;
        if settings.human_delay_max.is_zero() || *failures > 0 || outbound.author != Author::Bot {
            return;
        }
        let characters = outbound.content.text().map_or(0, |text| text.plain.chars().count());
        let typing = KEYSTROKE.saturating_mul(characters.try_into().unwrap_or(u32::MAX));
        let delay =
            tokio::time::sleep(typing.clamp(settings.human_delay_min, settings.human_delay_max));
        tokio::join!(delay, self.chat.account.presence(&self.address, Presence::Typing("")));
    }

    /// Rewrites its outbox record.
    pub(super) fn replace(&self, locked: &mut Locked<'_>, queued: Queued) {
        if let Some((seq, front)) = locked.edit().outbox.front_mut()
            && *seq == self.seq
        {
            *front = queued.clone();
            locked.put(Kind::Outbox, self.seq, Body::new(queued));
        }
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
        let (account, Queued { outbound, quote, .. }) = (&self.chat.account, &self.queued);
        let mut envelope =
            Envelope::new(&account.id, &self.address, &outbound.content, self.idempotency_key());
        envelope.quote = quote.as_deref();
        let span = tracing::info_span!("send", chat = %self.chat.key, key = %outbound.key);
        let send = account.channel.transport.send(&account.channel.host, envelope);
        let result: Result<Sent, _> =
            (AssertUnwindSafe(send).catch_unwind().instrument(span).await).unwrap_or_else(|_| {
                Err(TransportError::new(ErrorClass::OutcomeUnknown, "the transport panicked"))
            });
        self.judge(result)
    }
}
