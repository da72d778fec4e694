//! A chat as this process holds it: a copy of its stored state, and the tasks that work on it.
//!
//! The copy is only a cache. Every write is conditional on the version of the chat's head, so a
//! stale copy can never be committed; it is read again and the change is made afresh.

mod alarms;
mod conversations;
mod handoff;
mod holding;
mod load;
mod locked;
mod registry;
mod state;

use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicI64, Ordering::Relaxed},
};

use botmesh_internal::pace::Bucket;
use botmesh_spi::{
    Id, Said, Timestamp,
    store::{Kind, StoreError},
};
pub(super) use handoff::listing;
pub(crate) use locked::Locked;
pub(super) use locked::{Committed, count_race};
pub(super) use registry::{Chats, Freshness};
use state::State;
pub(super) use state::Unread;
use tokio::{
    sync::{Mutex, Notify, futures::Notified},
    task::AbortHandle,
};

use super::{Account, Engine, Tenure, outage, outbox::Waiters, sweeper::POLL};
use crate::ChatKey;

pub(crate) struct Chat {
    pub(crate) key: ChatKey,
    /// The platform's part of its key.
    pub(super) id: Id,
    pub(crate) account: Arc<Account>,
    /// For a thread, the chat whose rate it shares.
    pub(super) parent: Option<Arc<Chat>>,
    pub(super) tenure: Arc<Tenure>,
    /// Whether the copy has to be checked against the store before it is used again.
    is_doubted: AtomicBool,
    bucket: parking_lot::Mutex<Bucket>,
    state: Arc<Mutex<State>>,
    /// Fires whenever the state may have changed.
    pub(super) changed: Notify,
    pub(super) waiters: Waiters,
    /// The outbox record that a platform last accepted, and its row for the transcript. Whichever
    /// change is [recorded](Self::record) next files it.
    pub(super) delivered: parking_lot::Mutex<Option<(u64, Said)>>,
    /// The lane and the courier, by [`Worker`].
    workers: parking_lot::Mutex<[Option<AbortHandle>; 2]>,
    /// Whether it was asked for since the registry last evicted.
    used: AtomicBool,
    /// When the store last failed its work, in milliseconds.
    troubled_at: AtomicI64,
}

#[derive(Clone, Copy)]
pub(super) enum Worker {
    Lane,
    Courier,
}

/// A condition that a change added itself did not hold. This is the kind of its record, or
/// [`Kind::Chat`] if the chat is no longer this replica's.
pub(super) struct Conflict(pub(super) Kind);

impl Chat {
    fn new(
        key: ChatKey,
        account: Arc<Account>,
        parent: Option<Arc<Self>>,
        tenure: Arc<Tenure>,
    ) -> Self {
        Self {
            id: key.id().into(),
            key,
            state: Arc::new(Mutex::new(State::new(
                account.channel.window,
                account.channel.backlog.clone(),
            ))),
            account,
            parent,
            tenure,
            is_doubted: AtomicBool::new(false),
            bucket: Default::default(),
            changed: Notify::new(),
            waiters: Waiters::default(),
            delivered: Default::default(),
            workers: Default::default(),
            used: AtomicBool::new(false),
            troubled_at: AtomicI64::new(0),
        }
    }

    /// The store's owner for a user or a chat of its account.
    pub(super) fn owner_of(&self, id: &Id) -> Id {
        if *id == self.id { self.key.0.clone() } else { self.account.owner(id) }
    }

    /// Paces the sends of a chat together with those of its threads.
    pub(super) fn bucket(&self) -> parking_lot::MutexGuard<'_, Bucket> {
        self.parent.as_deref().unwrap_or(self).bucket.lock()
    }

    /// Waits for the chat's other users, and reads it if the copy is stale.
    pub(super) async fn lock<'e>(
        self: &Arc<Self>,
        engine: &'e Arc<Engine>,
    ) -> Result<Locked<'e>, StoreError> {
        let mut locked = Locked::new(engine, self.clone(), self.state.clone().lock_owned().await);
        locked.refresh().await?;
        Ok(locked)
    }

    pub(super) async fn lock_patiently<'e>(
        self: &Arc<Self>,
        engine: &'e Arc<Engine>,
    ) -> Locked<'e> {
        self.patiently(engine, || self.lock(engine)).await
    }

    /// Has the next lock check that the copy is current.
    pub(super) fn doubt(&self) {
        self.is_doubted.store(true, Relaxed);
    }

    /// The same, if there may be other replicas whose notices have not come.
    pub(super) fn doubt_among_replicas(&self) {
        if self.tenure.number.is_some() {
            self.doubt();
        }
    }

    /// The store has the chat at this version. Returns false if it needs no reviving: it is in use at
    /// this moment, or its lane is seeing to all its work.
    pub(super) fn compare_version(&self, version: u64) -> bool {
        let Ok(state) = self.state.try_lock() else {
            self.doubt_among_replicas();
            return false;
        };
        if state.version != Some(version) {
            self.doubt();
            return true;
        }
        let lane = &self.workers.lock()[Worker::Lane as usize];
        !state.is_fresh
            || !state.outbox().is_empty()
            || lane.as_ref().is_none_or(AbortHandle::is_finished)
    }

    /// Waits for a change that was asked for before the chat was last read. Among replicas there may
    /// be no notice of it, so this also ends at the next poll.
    pub(super) async fn wait_for(&self, change: Notified<'_>) {
        match self.tenure.number {
            None => change.await,
            Some(_) => tokio::time::timeout(POLL, change).await.unwrap_or_else(|_| self.doubt()),
        }
    }

    /// Waits for as long as `test` holds. Returns false if the bot is halted first.
    pub(super) async fn wait_while(
        self: &Arc<Self>,
        engine: &Arc<Engine>,
        test: impl Fn(&Locked<'_>) -> bool,
    ) -> Result<bool, StoreError> {
        loop {
            let changed = self.changed.notified();
            if !test(&self.lock(engine).await?) {
                return Ok(true);
            }
            if engine.has_halted() {
                return Ok(false);
            }
            self.wait_for(changed).await;
        }
    }

    /// Makes a change for a turn or a delivery: exactly once, however long the store is down, unless
    /// the chat stops being this replica's.
    ///
    /// `change` runs again whenever its write did not land, so it must act through its argument alone.
    pub(super) async fn record<R>(
        self: &Arc<Self>,
        engine: &Arc<Engine>,
        mut change: impl FnMut(&mut Locked<'_>) -> R,
    ) -> Result<R, Conflict> {
        let stamp = fastrand::u64(1..1 << 40);
        let (mut failures, mut unconfirmed, mut conflict) = (0, None, None);
        loop {
            let mut locked = self.lock_patiently(engine).await;
            if let Some(result) = unconfirmed.take()
                && locked.has_landed(stamp)
            {
                return Ok(result);
            }
            if let Some(conflict) = conflict {
                return Err(conflict);
            }
            if !locked.is_ours() {
                return Err(Conflict(Kind::Chat));
            }
            locked.file_delivered();
            let result = change(&mut locked);
            match locked.commit_stamped(stamp).await {
                Ok(Committed::Done) => return Ok(result),
                Ok(Committed::Stale) => {}
                Ok(Committed::Conflict(kind)) => conflict = Some(Conflict(kind)),
                Err(error) => {
                    drop(locked);
                    self.wait_out(engine, &error, &mut failures).await;
                }
            }
            // Even a rejection may mean only that an earlier try has landed late.
            unconfirmed = Some(result);
        }
    }

    /// Repeats a read until the store answers.
    pub(crate) async fn patiently<T, Fut>(&self, engine: &Engine, read: impl Fn() -> Fut) -> T
    where
        Fut: Future<Output = Result<T, StoreError>>,
    {
        let mut failures = 0;
        loop {
            match read().await {
                Ok(value) => return value,
                Err(error) => self.wait_out(engine, &error, &mut failures).await,
            }
        }
    }

    pub(super) async fn wait_out(&self, engine: &Engine, err: &StoreError, failures: &mut u32) {
        self.troubled_at.store(engine.now().as_millis(), Relaxed);
        outage::wait(err, &self.key.0, failures).await;
    }

    pub(super) fn troubled_at(&self) -> Timestamp {
        Timestamp::from_millis(self.troubled_at.load(Relaxed))
    }

    pub(super) fn halt(&self) {
        self.workers.lock().iter().flatten().for_each(AbortHandle::abort);
        self.waiters.release_all();
        self.changed.notify_waiters();
    }
}
