//! Being one of several replicas.
//!
//! A replica has one lease, under a number that it never uses again. A chat that has work names its
//! holder in its head: the write that brings the work takes the chat, and the write that finishes it
//! lets go, so holding costs no round trip. As every write is conditional on the head, a replica
//! whose chat has been taken over can store nothing more in it. Others take a chat over once the
//! coordinator says that its holder's lease is over, by when the holder has stopped by its own clock.

mod leader;
mod notices;
mod tenure;

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use botmesh_spi::{
    Rate,
    store::{Coordinator, Roster, StoreError},
};
pub(super) use leader::receive;
pub(super) use notices::Notice;
use notices::Notices;
pub(super) use tenure::Tenure;
use tokio::time::Instant;

use super::{Engine, outage, read, sweeper::POLL};

/// How far the bot's clock may drift from the coordinator's, besides what a round trip leaves in doubt.
const CLOCK_TOLERANCE: Duration = Duration::from_millis(10);

pub(super) struct Cluster {
    coordinator: Arc<dyn Coordinator>,
    notices: Notices,
}

impl Cluster {
    pub(super) fn new(coordinator: Arc<dyn Coordinator>) -> Self {
        Self { coordinator, notices: Notices::new() }
    }

    /// Begins a new lease, with no chats.
    pub(super) async fn join(
        &self,
        engine: &Engine,
        follows_outage: bool,
    ) -> Result<(), StoreError> {
        let (number, lease, asked) =
            (read::random_version(), engine.settings().lease, Instant::now());
        let roster = self.coordinator.join(number, lease).await?;
        self.learn(engine, &roster, asked, Duration::ZERO);
        engine.chats.begin(Tenure::leased(number, asked + lease, follows_outage, engine));
        self.notices.is_unsure.store(true, Relaxed);
        engine.tell(|| Notice::Joined);
        Ok(())
    }

    /// Renews a lease, and returns who is alive.
    async fn renew(&self, engine: &Engine, tenure: &Tenure) -> Result<Vec<u64>, StoreError> {
        let (number, lease, asked) =
            (tenure.number.unwrap_or_default(), engine.settings().lease, Instant::now());
        let roster = self.coordinator.renew(number, lease).await?;
        self.learn(engine, &roster, asked, CLOCK_TOLERANCE);
        match roster.alive.contains(&number) {
            true => tenure.extend(asked + lease),
            false => tenure.ended.cancel(),
        }
        Ok(roster.alive)
    }

    /// Who is alive now. A holder that was read before this call and is not among them is gone.
    pub(super) async fn alive(&self, engine: &Engine) -> Result<Vec<u64>, StoreError> {
        self.renew(engine, &engine.tenure()).await
    }

    /// Every replica keeps the coordinator's time, so the times that they store agree.
    fn learn(&self, engine: &Engine, roster: &Roster, asked: Instant, tolerance: Duration) {
        let doubt = asked.elapsed() / 2;
        let (theirs, ours) = (roster.now + doubt, engine.now());
        if theirs.since(ours).max(ours.since(theirs)) > doubt + tolerance {
            engine.bot.0.clock.set(theirs);
        }
        if roster.alive.len() > 1 {
            self.notices.want(engine.settings().lease);
        }
    }

    /// Keeps the lease, or gets a new one, and carries notices. It runs until it is dropped.
    pub(super) async fn run(&self, engine: &Arc<Engine>) {
        tokio::join!(self.stay(engine), self.notices.carry(engine, &*self.coordinator));
    }

    async fn stay(&self, engine: &Engine) {
        loop {
            let (tenure, is_renewing) = (engine.tenure(), AtomicBool::new(false));
            let is_outage = tokio::select! {
                biased;
                () = tenure.lapse() => is_renewing.load(Relaxed),
                () = self.keep_renewing(engine, &tenure, &is_renewing) => unreachable!("it never ends"),
                () = store_is_lost(engine) => true,
            };
            if engine.has_halted() {
                return;
            }
            tracing::warn!(
                "this replica's lease is over: its turns stop, and resume from the store"
            );
            engine.end_tenure(&tenure);
            let rejoin = || async {
                // The old lease may still stand, and would keep its chats waiting.
                self.coordinator.leave(tenure.number.unwrap_or_default()).await?;
                engine.refresh_access().await?;
                self.join(engine, is_outage).await
            };
            outage::patiently("a new lease", rejoin).await;
        }
    }

    async fn keep_renewing(&self, engine: &Engine, tenure: &Tenure, is_renewing: &AtomicBool) {
        let lease = engine.settings().lease;
        loop {
            // A lease counts from when it was asked for, however long the answer took.
            let left = tenure.until().saturating_duration_since(Instant::now());
            tokio::time::sleep(left.saturating_sub(lease * 2 / 3)).await;
            is_renewing.store(true, Relaxed);
            while let Err(err) = self.renew(engine, tenure).await {
                tracing::warn!(%err, "cannot renew this replica's lease");
                tokio::time::sleep(lease / 10).await;
            }
            self.notices.is_unsure.store(false, Relaxed);
            is_renewing.store(!tenure.is_valid(), Relaxed);
        }
    }
}

/// Keeps the access lists current, and resolves once the store has failed that for a whole lease. A
/// replica that can reach only the coordinator must not keep its chats from those that can work.
async fn store_is_lost(engine: &Engine) {
    let mut failing_since = None;
    loop {
        tokio::time::sleep(POLL).await;
        let asked = Instant::now();
        failing_since = engine.refresh_access().await.err().map(|_| failing_since.unwrap_or(asked));
        if failing_since.is_some_and(|since| since.elapsed() >= engine.settings().lease) {
            return;
        }
    }
}

impl Engine {
    /// Lets other replicas take over at once. Nothing of this one may be running any more.
    pub(crate) async fn leave_cluster(&self) {
        let Some(cluster) = &self.cluster else { return };
        let leave = cluster.coordinator.leave(self.tenure().number.unwrap_or_default());
        if let ((), Err(err)) = tokio::join!(cluster.notices.flush(&*cluster.coordinator), leave) {
            tracing::warn!(%err, "cannot give up the lease; it will run out");
        }
    }

    /// Tells the other replicas, if there are any.
    pub(super) fn tell(&self, notice: impl FnOnce() -> Notice) {
        if let Some(cluster) = &self.cluster {
            cluster.notices.push(notice);
        }
    }

    /// Waits for a turn at a rate that all replicas share.
    pub(super) async fn share_rate(&self, bucket: impl FnOnce() -> String, rate: Option<Rate>) {
        let Some((cluster, rate)) = self.cluster.as_ref().zip(rate) else { return };
        let bucket = bucket();
        let wait = outage::patiently("pacing", || cluster.coordinator.reserve(&bucket, rate)).await;
        if !wait.is_zero() {
            tokio::time::sleep(wait).await;
        }
    }
}
