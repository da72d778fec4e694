//! Events from Discord's gateway.
//!
//! Each shard has a reader, which keeps its socket alive and never waits for the store, and an
//! intake, which admits what was read and then moves the bookmark that a later process resumes from.

mod backoff;
mod bookmark;
mod close;
mod identify;
mod intake;
mod reader;
mod shard;
mod threads;

use std::sync::Arc;

use botmesh_spi::{BoxFuture, Host};
use futures_util::future::{FutureExt as _, Shared, join_all};
use tokio::sync::mpsc;
use twilight_gateway::ShardId;

use self::{bookmark::Saved, identify::Plan, intake::Intake, reader::Reader, threads::Threads};
use crate::session::Session;

/// How many frames a shard holds while the engine takes none.
const BUFFER: usize = 10_000;

/// What the shards share.
struct Gateway<'a> {
    session: &'a Arc<Session>,
    host: &'a Arc<dyn Host>,
    plan: Plan,
    threads: Threads,
    closing: Shared<BoxFuture<'static, ()>>,
}

pub(crate) async fn receive(
    session: &Arc<Session>,
    host: &Arc<dyn Host>,
    closing: BoxFuture<'static, ()>,
) {
    // twilight names no provider, and rustls panics unless the program has exactly one.
    #[allow(
        deprecated,
        reason = "ring has no post-quantum keys, but it is the provider that reqwest uses"
    )]
    let _already_installed = rustls::crypto::ring::default_provider().install_default();
    let closing = closing.shared();
    let plan = tokio::select! {
        plan = Plan::ask(session, &**host) => plan,
        () = closing.clone() => return,
    };
    let gateway = Gateway { session, host, plan, threads: Threads::default(), closing };
    let total = gateway.plan.shards;
    let shards = (0..total).map(|number| gateway.run(ShardId::new(number, total)));
    tokio::select! {
        _ = join_all(shards) => {}
        () = session.sweep(&**host) => {}
    }
}

impl Gateway<'_> {
    async fn run(&self, shard: ShardId) {
        let Some(saved) = self.until_closing(Saved::load(self, shard)).await else { return };
        let (sender, receiver) = mpsc::channel(BUFFER);
        let reader = Reader::new(self, shard, &saved, sender);
        tokio::join!(reader.run(), Intake::new(self, shard, saved).run(receiver));
    }

    async fn until_closing<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            biased;
            () = self.closing.clone() => None,
            done = work => Some(done),
        }
    }
}
