//! The time for which one lease lasts.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use parking_lot::Mutex;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::engine::{Channel, Engine, sweeper::POLL};

/// Whatever is done under a lease keeps its tenure, and so is shut out for good once that is over,
/// even if the replica goes on under a new one.
pub(in crate::engine) struct Tenure {
    /// The lease's number. A bot that has no coordinator has none, and holds every chat.
    pub(in crate::engine) number: Option<u64>,
    /// Counted from before the coordinator was asked, so it comes no later than the lease's end.
    until: Mutex<Instant>,
    pub(in crate::engine) ended: CancellationToken,
    /// Until when a lease that turns out to be over is put down to an outage that this replica saw too.
    excuses_until: Option<Instant>,
    /// For each transport, whether this replica has been elected to run it.
    leads: Box<[AtomicBool]>,
}

impl Tenure {
    /// That of a process that has the store to itself.
    pub(in crate::engine) fn sole(halted: &CancellationToken) -> Self {
        Self {
            number: None,
            until: Instant::now().into(),
            ended: halted.child_token(),
            excuses_until: None,
            leads: [].into(),
        }
    }

    pub(super) fn leased(
        number: u64,
        until: Instant,
        follows_outage: bool,
        engine: &Engine,
    ) -> Self {
        let leads = engine.channels.iter().map(|_| AtomicBool::new(false)).collect();
        let excuses_until = follows_outage.then(|| until + 2 * POLL);
        Self {
            excuses_until,
            number: Some(number),
            until: until.into(),
            ended: engine.halted.child_token(),
            leads,
        }
    }

    /// This reads the clock, so it is true of a process that has just woken from a stall.
    pub(in crate::engine) fn is_valid(&self) -> bool {
        self.number.is_none() || Instant::now() < *self.until.lock() && !self.ended.is_cancelled()
    }

    /// Whether it may take this transport's chats.
    pub(in crate::engine) fn may_hold(&self, channel: &Channel) -> bool {
        self.number.is_none()
            || self.is_valid() && (!channel.is_exclusive || self.leads[channel.index].load(SeqCst))
    }

    /// Whether the turns of a chat that is taken over now may be what stopped its holder.
    pub(in crate::engine) fn suspects_a_crash(&self) -> bool {
        self.excuses_until.is_none_or(|until| Instant::now() > until)
    }

    pub(super) fn lead(&self, channel: &Channel) {
        self.leads[channel.index].store(true, SeqCst);
    }

    /// A renewal that is confirmed too late counts for nothing: others may have seen the lease over.
    pub(super) fn extend(&self, to: Instant) {
        let mut until = self.until.lock();
        if Instant::now() < *until {
            *until = to.max(*until);
        }
    }

    pub(super) fn until(&self) -> Instant {
        *self.until.lock()
    }

    /// Resolves once it is no longer valid.
    pub(super) async fn lapse(&self) {
        while self.is_valid() {
            self.ended.run_until_cancelled(tokio::time::sleep_until(self.until())).await;
        }
    }
}
