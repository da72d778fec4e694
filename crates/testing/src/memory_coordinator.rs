//! A coordinator for replicas that share a process.

use std::{collections::HashMap, sync::Arc, time::Duration};

use botmesh_spi::{
    BoxFuture, Rate, Timestamp,
    store::{Coordinator, Roster, StoreError},
};
use parking_lot::Mutex;
use tokio::{sync::broadcast, time::Instant};

/// Makes several bots in one test replicas of each other. Give each a clone of it, and a clone of one
/// [`MemoryStore`](botmesh_core::MemoryStore).
///
/// Its clock follows tokio's, and the bots take their time from it.
///
/// ```
/// use botmesh_core::prelude::*;
/// use botmesh_testing::{MemoryCoordinator, TestBot};
///
/// # #[tokio::main(flavor = "current_thread", start_paused = true)]
/// # async fn main() {
/// let (store, coordinator) = (MemoryStore::new(), MemoryCoordinator::new());
/// let replica = || {
///     let echo = async |ctx: Ctx| Ok(ctx.reply(ctx.text()).await?);
///     Bot::builder(store.clone()).coordinator(coordinator.clone()).on_message(echo)
/// };
/// let first = TestBot::start(replica()).await;
/// let second = first.replica(replica()).await;
///
/// first.user("customer").say("cancel").await;
/// second.user("customer").say("order 48812").await;
/// first.user("customer").expect("cancel\norder 48812").await;
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct MemoryCoordinator {
    shared: Arc<Shared>,
    faults: Arc<Mutex<Faults>>,
}

#[derive(Debug)]
struct Shared {
    origin: (Instant, Timestamp),
    /// When each lease ends.
    leases: Mutex<HashMap<u64, Timestamp>>,
    /// When each bucket is full again.
    buckets: Mutex<HashMap<String, Timestamp>>,
    notices: broadcast::Sender<String>,
}

#[derive(Debug, Default)]
struct Faults {
    is_down: bool,
    is_deaf: bool,
}

impl MemoryCoordinator {
    /// One whose clock starts at the system's time.
    pub fn new() -> Self {
        let since_epoch = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
        Self::at(Timestamp::default() + since_epoch)
    }

    /// One whose clock reads `now` at this moment.
    pub fn at(now: Timestamp) -> Self {
        let (leases, buckets, faults) = Default::default();
        let (origin, notices) = ((Instant::now(), now), broadcast::Sender::new(4096));
        Self { shared: Arc::new(Shared { origin, leases, buckets, notices }), faults }
    }

    /// Another connection to the same coordinator, which can fail apart from this one and its clones.
    #[must_use]
    pub fn connection(&self) -> Self {
        Self { shared: self.shared.clone(), faults: Arc::default() }
    }

    /// Makes every call on this connection fail, or work again. A replica that is cut off for a whole
    /// lease loses its chats.
    pub fn set_down(&self, is_down: bool) {
        self.faults.lock().is_down = is_down;
    }

    /// Makes this connection miss every notice, as one behind a transaction pooler does.
    pub fn set_deaf(&self, is_deaf: bool) {
        self.faults.lock().is_deaf = is_deaf;
    }

    fn call<T: Send + 'static>(
        &self,
        call: impl FnOnce(&Shared, Timestamp) -> T,
    ) -> BoxFuture<'static, Result<T, StoreError>> {
        let (began, time) = self.shared.origin;
        let answer = match self.faults.lock().is_down {
            true => Err(StoreError::new("the coordinator is down")),
            false => Ok(call(&self.shared, time + began.elapsed())),
        };
        Box::pin(async { answer })
    }

    fn lease(
        &self,
        replica: u64,
        lease: Duration,
        is_new: bool,
    ) -> BoxFuture<'static, Result<Roster, StoreError>> {
        self.call(|shared, now| {
            let mut leases = shared.leases.lock();
            leases.retain(|_, until| *until > now);
            if is_new || leases.contains_key(&replica) {
                leases.insert(replica, now + lease);
            }
            Roster::new(now, leases.keys().copied().collect())
        })
    }
}

impl Default for MemoryCoordinator {
    fn default() -> Self {
        Self::new()
    }
}

impl Coordinator for MemoryCoordinator {
    fn join(&self, replica: u64, lease: Duration) -> BoxFuture<'_, Result<Roster, StoreError>> {
        self.lease(replica, lease, true)
    }

    fn renew(&self, replica: u64, lease: Duration) -> BoxFuture<'_, Result<Roster, StoreError>> {
        self.lease(replica, lease, false)
    }

    fn leave(&self, replica: u64) -> BoxFuture<'_, Result<(), StoreError>> {
        self.call(|shared, _| _ = shared.leases.lock().remove(&replica))
    }

    fn publish<'a>(&'a self, notice: &'a str) -> BoxFuture<'a, Result<(), StoreError>> {
        self.call(|shared, _| drop(shared.notices.send(notice.to_owned())))
    }

    fn listen<'a>(&'a self, hear: &'a (dyn Fn(&str) + Send + Sync)) -> BoxFuture<'a, StoreError> {
        Box::pin(async {
            let mut notices = self.shared.notices.subscribe();
            loop {
                let notice = notices.recv().await;
                let Faults { is_down, is_deaf } = *self.faults.lock();
                match notice {
                    Ok(_) if is_down || is_deaf => {}
                    Ok(notice) => hear(&notice),
                    Err(error) => return StoreError::new(error),
                }
            }
        })
    }

    fn reserve<'a>(
        &'a self,
        bucket: &'a str,
        rate: Rate,
    ) -> BoxFuture<'a, Result<Duration, StoreError>> {
        self.call(|shared, now| {
            let mut buckets = shared.buckets.lock();
            let full = buckets.entry(bucket.to_owned()).or_default();
            let wait = full.since(now).saturating_sub(rate.interval * rate.burst.saturating_sub(1));
            *full = now.max(*full) + rate.interval;
            wait
        })
    }
}
