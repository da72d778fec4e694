//! A chat as this process holds it: a copy of its stored state, and the tasks that work on it.
//!
//! The copy is only a cache. Every write is conditional on the version of the chat's head, so a
//! stale copy can never be committed; it is read again and the change is made afresh.

mod alarms;
mod conversations;
mod handoff;
mod locked;
mod registry;
mod state;

use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicI64, Ordering::Relaxed},
};

use botmesh_internal::pace::Bucket;
use botmesh_spi::{
    Said, Timestamp,
    store::{Kind, StoreError},
};
pub(super) use handoff::listing;
pub(super) use locked::Committed;
pub(crate) use locked::Locked;
pub(super) use registry::Chats;
use state::State;
pub(super) use state::Unread;
use tokio::{
    sync::{Mutex, Notify},
    task::AbortHandle,
};

use super::{Account, Engine, outage, outbox::Waiters};
use crate::ChatKey;

pub(crate) struct Chat {
    pub(crate) key: ChatKey,
    pub(crate) account: Arc<Account>,
    /// The chat that this one is a thread of.
    pub(super) parent: Option<Arc<Chat>>,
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

/// A condition that a change added itself did not hold. This is the kind of its record.
pub(super) struct Conflict(pub(super) Kind);

impl Chat {
    fn new(key: ChatKey, account: Arc<Account>, parent: Option<Arc<Self>>) -> Self {
        Self {
            key,
            state: Arc::new(Mutex::new(State::new(account.channel.window))),
            account,
            parent,
            bucket: Default::default(),
            changed: Notify::new(),
            waiters: Waiters::default(),
            delivered: Default::default(),
            workers: Default::default(),
            used: AtomicBool::new(false),
            troubled_at: AtomicI64::new(0),
        }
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

    /// The store says that the chat is due at this version: makes sure that it is being worked on.
    pub(super) async fn revive(
        self: &Arc<Self>,
        engine: &Arc<Engine>,
        version: u64,
    ) -> Result<(), StoreError> {
        let Ok(state) = self.state.clone().try_lock_owned() else { return Ok(()) };
        let mut locked = Locked::new(engine, self.clone(), state);
        locked.is_fresh &= locked.version >= Some(version);
        locked.refresh().await?;
        locked.start_workers();
        Ok(())
    }

    /// Makes a change for a turn or a delivery: exactly once, however long the store is down.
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
