//! Starting servers, and replicas on them.

use std::thread;

use futures_util::future::join_all;
use rustix::process::Signal;
use test_servers::Server;

use crate::support::Rig;

/// For tests that wait for a lease to run out. A live replica loses it by stalling for two seconds.
pub(super) const SHORT_LEASE: (&str, &str) = ("LEASE_MS", "3000");

/// A lease that no test outlasts, so that nothing passes by being taken over.
const ENDLESS_LEASE: (&str, &str) = ("LEASE_MS", "600000");

/// What a replica logs when it finds that it has lost its lease.
pub(super) const LEASE_IS_OVER: &str = "lease is over";

/// These tests mostly wait, so both servers' runs go at once. A panic names its server's thread.
pub(super) fn on_each_server(test: impl AsyncFn(&mut Server) + Sync) {
    // A crashed process loses nothing without fsync, and a busy disk then costs nobody a lease.
    let servers: [(_, fn() -> Server); 2] = [
        ("postgres", || Server::postgres(&["-c", "fsync=off"])),
        ("redis", || Server::redis(&["--appendfsync", "no"])),
    ];
    thread::scope(|scope| {
        for (name, start) in servers {
            let test = &test;
            let run = move || {
                let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
                runtime.unwrap().block_on(test(&mut start()));
            };
            thread::Builder::new().name(name.into()).spawn_scoped(scope, run).unwrap();
        }
    });
}

/// Replicas that are not yet started, so that each can be given variables of its own.
pub(super) async fn prepare<const N: usize>(
    server: &Server,
    variables: &[(&str, &str)],
) -> [Rig; N] {
    let rig =
        Rig::prepare(&[&[("STORE", &*server.url()), ENDLESS_LEASE], variables].concat()).await;
    std::array::from_fn(|_| rig.replica())
}

/// Starts them all at the same moment.
pub(super) async fn resume(replicas: impl IntoIterator<Item = &mut Rig>) {
    join_all(replicas.into_iter().map(Rig::resume)).await;
}

pub(super) async fn start<const N: usize>(server: &Server, variables: &[(&str, &str)]) -> [Rig; N] {
    let mut replicas = prepare(server, variables).await;
    resume(&mut replicas).await;
    replicas
}

/// Sends SIGTERM, and waits for a clean exit.
pub(super) async fn stop(replica: &Rig) {
    replica.process().signal(Signal::TERM);
    assert!(replica.process().exit().await.success());
}

/// A counter of this process, which has no series until it first counts.
pub(super) async fn counted(replica: &Rig, name: &str) -> u64 {
    replica.metric(name).await.unwrap_or(0)
}
