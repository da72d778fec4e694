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

use std::{sync::Arc, time::Duration};

use botmesh_spi::{
    Rate,
    store::{Coordinator, Roster, StoreError},
};
pub(super) use leader::receive;
pub(super) use notices::Notice;
use notices::Notices;
pub(super) use tenure::Tenure;
use tokio::time::Instant;

use super::{Engine, outage, read};

/// How far the bot's clock may be from the coordinator's, besides what a round trip leaves in doubt.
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
    pub(super) async fn join(&self, engine: &Engine) -> Result<(), StoreError> {
        let (number, lease, asked) =
            (read::random_version(), engine.settings().lease, Instant::now());
        let roster = self.coordinator.join(number, lease).await?;
        self.learn(engine, &roster, asked);
        engine.chats.begin(Tenure::leased(number, asked + lease, engine));
        engine.tell(|| Notice::Joined);
        Ok(())
    }

    /// Renews a lease, and returns who is alive.
    async fn renew(&self, engine: &Engine, tenure: &Tenure) -> Result<Vec<u64>, StoreError> {
        let (number, lease, asked) =
            (tenure.number.unwrap_or_default(), engine.settings().lease, Instant::now());
        let roster = self.coordinator.renew(number, lease).await?;
        self.learn(engine, &roster, asked);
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
    fn learn(&self, engine: &Engine, roster: &Roster, asked: Instant) {
        let doubt = asked.elapsed() / 2;
        let (theirs, ours) = (roster.now + doubt, engine.now());
        if theirs.since(ours).max(ours.since(theirs)) > doubt + CLOCK_TOLERANCE {
            engine.bot.0.clock.set(theirs);
        }
        self.notices.set_wanted(roster.alive.len() > 1);
    }

    /// Keeps the lease, or gets a new one, and carries notices. It runs until it is dropped.
    pub(super) async fn run(&self, engine: &Arc<Engine>) {
        tokio::join!(self.stay(engine), self.notices.carry(engine, &*self.coordinator));
    }

    async fn stay(&self, engine: &Engine) {
        loop {
            let tenure = engine.tenure();
            tokio::select! {
                () = tenure.lapse() => {}
                () = self.keep_renewing(engine, &tenure) => {}
            }
            if engine.has_halted() {
                return;
            }
            tracing::warn!(
                "this replica's lease is over: its turns stop, and resume from the store"
            );
            engine.end_tenure(&tenure);
            outage::patiently("a new lease", || self.join(engine)).await;
            // The old lease may have been renewed unbeknown to us, and would keep its chats waiting.
            self.give_up(&tenure).await;
        }
    }

    async fn keep_renewing(&self, engine: &Engine, tenure: &Tenure) {
        let lease = engine.settings().lease;
        loop {
            tokio::time::sleep(lease / 3).await;
            while let Err(err) = self.renew(engine, tenure).await {
                tracing::warn!(%err, "cannot renew this replica's lease");
                tokio::time::sleep(lease / 10).await;
            }
        }
    }

    async fn give_up(&self, tenure: &Tenure) {
        if let Err(err) = self.coordinator.leave(tenure.number.unwrap_or_default()).await {
            tracing::warn!(%err, "cannot give up a lease; it will run out");
        }
    }
}

impl Engine {
    /// Lets other replicas take over at once. Nothing of this one may be running any more.
    pub(crate) async fn leave_cluster(&self) {
        let Some(cluster) = &self.cluster else { return };
        let tenure = self.tenure();
        tokio::join!(cluster.notices.flush(&*cluster.coordinator), cluster.give_up(&tenure));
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
