//! What holds back all the sends of one account: its rate, a slow-down, or its being unavailable.

use botmesh_internal::pace::{Bucket, backoff};
use botmesh_spi::{Connection, Rate, Timestamp};
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::{
    Event,
    engine::{Account, Engine},
};

#[derive(Default)]
pub(in crate::engine) struct Gate {
    state: Mutex<State>,
    /// Fires when the account is available again.
    pub(super) reopened: Notify,
    /// Bulk sends queue here for the rate, so that at most one is ever ahead of a reply.
    pub(super) bulk: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct State {
    bucket: Bucket,
    recordings: Bucket,
    closed_until: Timestamp,
    /// While the account is unavailable, how many sends have been let through to find out whether
    /// it still is.
    probes: Option<u32>,
}

/// Whether a send may go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Passage {
    Open,
    /// Only this one may.
    Probe,
    ClosedUntil(Timestamp),
}

impl Gate {
    pub(in crate::engine) fn is_down(&self) -> bool {
        self.state.lock().probes.is_some()
    }

    pub(super) fn pass(&self, engine: &Engine, now: Timestamp) -> Passage {
        let state = &mut *self.state.lock();
        match &mut state.probes {
            _ if now < state.closed_until => Passage::ClosedUntil(state.closed_until),
            Some(probes) => {
                *probes += 1;
                let settings = engine.settings();
                state.closed_until =
                    now + backoff(*probes + 1, settings.retry_min, settings.retry_max);
                Passage::Probe
            }
            None => Passage::Open,
        }
    }

    /// Takes the account's next turn at its rate, and returns when that is.
    pub(super) fn reserve(&self, rate: Option<Rate>, now: Timestamp) -> Timestamp {
        self.state.lock().bucket.reserve(rate, now)
    }

    /// The same at its rate for audio and video.
    pub(super) fn reserve_recording(&self, rate: Rate, now: Timestamp) -> Timestamp {
        self.state.lock().recordings.reserve(Some(rate), now)
    }

    /// Takes a turn only if nothing holds a send back right now.
    pub(super) fn try_reserve(&self, rate: Option<Rate>, now: Timestamp) -> bool {
        let mut state = self.state.lock();
        let is_free = state.probes.is_none()
            && now >= state.closed_until
            && state.bucket.ready_at(rate, now) <= now;
        is_free && state.bucket.reserve(rate, now) <= now
    }

    pub(in crate::engine) fn close_until(&self, until: Timestamp) {
        let mut state = self.state.lock();
        state.closed_until = state.closed_until.max(until);
    }
}

impl Account {
    /// Pauses or resumes the account's sends, and returns whether that was a change.
    pub(in crate::engine) fn set_available(&self, engine: &Engine, is_available: bool) -> bool {
        let mut state = self.gate.state.lock();
        if state.probes.is_none() == is_available {
            return false;
        }
        if is_available {
            (state.probes, state.closed_until) = (None, Timestamp::default());
            self.gate.reopened.notify_waiters();
        } else {
            (state.probes, state.closed_until) =
                (Some(0), engine.now() + engine.settings().retry_min);
        }
        true
    }

    /// Acts on what the outcome of a send says about the account.
    pub(super) fn learn(&self, engine: &Engine, state: Connection) {
        if self.set_available(engine, state == Connection::Connected) {
            let (transport, account) = (self.channel.name.clone(), self.id.clone());
            if let Connection::Disconnected(err) = &state {
                tracing::error!(%err, %transport, %account, "the account is unavailable; its sends wait");
            }
            engine.bot.emit(|| Event::Connection { transport, account, state });
        }
    }
}
