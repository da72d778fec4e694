//! Long polling, which Telegram allows to one connection at a time.

use std::time::Duration;

use fake_telegram::Update;
use rustix::process::Signal;
use test_servers::Server;
use tokio::time::sleep;

use super::cluster::{self, LEASE_IS_OVER, SHORT_LEASE};
use crate::support::{Rig, eventually};

const POLLING: (&str, &str) = ("TELEGRAM_WEBHOOK_SECRET", "");

on_each_server!(
    one_replica_polls_and_hands_over_at_sigterm,
    another_takes_over_after_a_kill,
    a_frozen_leader_does_not_poll_again,
);

/// Waits for an election, and takes out the one replica that has won.
pub(super) async fn leader(replicas: &mut Vec<Rig>) -> Rig {
    let has_led = |replica: &Rig| replica.process().log().contains("now runs the transport");
    let index = eventually(async || replicas.iter().position(has_led)).await.expect("a leader");
    let leader = replicas.remove(index);
    assert!(!replicas.iter().any(has_led), "two replicas were elected");
    leader
}

/// Checks that the chat's counter goes to `count`, and waits until a kill would repeat nothing.
async fn count(leader: &Rig, count: u64) {
    leader.say(7, "count").await;
    leader.expect_only(7, &[&format!("count {count}")]).await;
    leader.expect_metric("turns_total", 2).await;
}

/// A second poller would end the open poll, and both would ask again.
async fn expect_one_poller(rig: &Rig) {
    let polls = rig.telegram.calls_to("getUpdates").len();
    // Replicas stand for election every second.
    sleep(Duration::from_millis(1500)).await;
    assert_eq!(rig.telegram.calls_to("getUpdates").len(), polls);
}

async fn one_replica_polls_and_hands_over_at_sigterm(server: &mut Server) {
    let mut replicas = cluster::start::<3>(server, &[POLLING]).await.into();
    let first = leader(&mut replicas).await;
    count(&first, 1).await;
    expect_one_poller(&first).await;

    cluster::stop(&first).await;
    count(&leader(&mut replicas).await, 2).await;
}

async fn another_takes_over_after_a_kill(server: &mut Server) {
    let mut replicas = cluster::start::<3>(server, &[POLLING, SHORT_LEASE]).await.into();
    let first = leader(&mut replicas).await;
    count(&first, 1).await;

    first.kill();
    first.telegram.queue(&Update::text(7, "meanwhile"));
    first.expect(7, &["echo: meanwhile"]).await;
    let second = leader(&mut replicas).await;
    second.say(7, "count").await;
    second.expect_only(7, &["count 2"]).await;
}

async fn a_frozen_leader_does_not_poll_again(server: &mut Server) {
    let mut replicas = cluster::start::<2>(server, &[POLLING, SHORT_LEASE]).await.into();
    let first = leader(&mut replicas).await;
    count(&first, 1).await;

    first.process().signal(Signal::STOP);
    let second = leader(&mut replicas).await;
    count(&second, 2).await;
    tokio::join!(biased; expect_one_poller(&second), async {
        first.process().signal(Signal::CONT);
        first.process().logged(LEASE_IS_OVER).await;
    });
    second.expect_only(7, &[]).await;
}
