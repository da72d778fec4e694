//! Which replica works on a chat, and the tasks that do the work.

use std::sync::Arc;

use botmesh_spi::{BoxFuture, Timestamp, store::StoreError};
use tokio::task::AbortHandle;

use super::{Chat, Committed, Locked, Worker};
use crate::engine::{Engine, cluster::Notice, outbox, sweeper::LOOK_AHEAD, turn};

impl Chat {
    /// Makes sure that the chat is being worked on: takes it if it has work and no holder, or if its
    /// holder is the one that is `gone`.
    pub(in crate::engine) async fn revive(
        self: &Arc<Self>,
        engine: &Arc<Engine>,
        gone: Option<u64>,
    ) -> Result<(), StoreError> {
        loop {
            let mut locked = self.lock(engine).await?;
            let holder = locked.head().holder;
            let is_free = if holder.is_some() { holder == gone } else { locked.has_work() };
            if is_free && locked.lease().is_some() {
                if holder.is_some() && self.tenure.suspects_a_crash() {
                    locked.inherited_through = Some(locked.head().last_seq);
                }
                locked.edit().head.holder = None;
            }
            if locked.commit().await? == Committed::Done {
                locked.start_workers();
                return Ok(());
            }
        }
    }
}

impl Locked<'_> {
    /// The number under which this replica may hold the chat.
    fn lease(&self) -> Option<u64> {
        self.chat.tenure.number.filter(|_| self.chat.tenure.may_hold(&self.chat.account.channel))
    }

    /// Whether this replica may run the chat's turns and make its sends. Any may watch for an alarm
    /// in one that has no other work, and the first to act on it has the chat.
    pub(in crate::engine) fn is_ours(&self) -> bool {
        self.chat.tenure.number.is_none()
            || self
                .lease()
                .is_some_and(|own| self.head().holder.map_or(!self.has_work(), |it| it == own))
    }

    /// Whether it will be, once work has been added to it.
    pub(in crate::engine) fn will_be_ours(&self) -> bool {
        self.chat.tenure.number.is_none()
            || self.lease().is_some_and(|own| self.head().holder.is_none_or(|it| it == own))
    }

    /// The holder that the next commit records.
    pub(super) fn next_holder(&self) -> Option<u64> {
        self.head()
            .holder
            .or_else(|| self.lease())
            .filter(|_| self.has_work() && !self.is_letting_go)
    }

    /// Tells the other replicas of a commit.
    pub(super) fn tell_replicas(&self) {
        self.engine.tell(|| match self.has_work() {
            true => Notice::Work(self.chat.key.clone(), self.head().holder),
            false => Notice::Idle(self.chat.key.clone()),
        });
    }

    pub(super) fn start_workers(&self) {
        let (engine, chat) = (self.engine, &self.chat);
        let mut workers = chat.workers.lock();
        if engine.has_halted() || !self.is_ours() || self.is_letting_go {
            return;
        }
        let [lane, courier] = &mut *workers;
        let is_idle =
            |worker: &Option<AbortHandle>| worker.as_ref().is_none_or(|it| it.is_finished());
        // Boxed, as spawning copies a future several times over.
        let spawn = |work: BoxFuture<'static, ()>| Some(engine.workers.spawn(work).abort_handle());
        let has_turns = !self.inbox().is_empty() || !self.head().sealed.is_empty();
        if is_idle(lane) && (has_turns || self.near_alarm().is_some()) {
            *lane = spawn(Box::pin(turn::lane(engine.clone(), chat.clone())));
        }
        if !self.outbox().is_empty() && is_idle(courier) {
            *courier = spawn(Box::pin(outbox::courier(engine.clone(), chat.clone())));
        }
    }

    /// When the next alarm rings, if that is too soon to leave to the sweeper.
    pub(in crate::engine) fn near_alarm(&self) -> Option<Timestamp> {
        let (at, _) = self.next_alarm()?;
        (at <= self.engine.now() + LOOK_AHEAD && self.engine.is_running()).then_some(at)
    }

    /// A worker calls this as it exits. Doing so under the lock means that new work starts a new one.
    pub(in crate::engine) async fn dismiss(mut self, worker: Worker) {
        let is_last = {
            let mut workers = self.chat.workers.lock();
            workers[worker as usize] = None;
            workers.iter().all(Option::is_none)
        };
        // A stopping replica lets each chat go as it is done with it, and not with its slowest one.
        if is_last && !self.engine.is_running() {
            // If this fails, the chat goes with the lease.
            let _ = Box::pin(self.let_go()).await;
        }
    }

    async fn let_go(&mut self) -> Result<(), StoreError> {
        self.is_letting_go = true;
        while self.lease().is_some() && self.head().holder == self.lease() {
            self.edit();
            if self.commit().await? != Committed::Done {
                self.refresh().await?;
            }
        }
        Ok(())
    }
}
