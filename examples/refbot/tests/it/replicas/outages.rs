//! The database goes away for ten seconds while chats are busy.

use std::{cell::Cell, time::Duration};

use fake_telegram::Update;
use futures_util::future::join_all;
use test_servers::Server;
use tokio::time::sleep;

use super::cluster::{self, LEASE_IS_OVER};
use crate::support::{
    Rig, eventually,
    load::{self, Chat},
};

const OUTAGE: Duration = Duration::from_secs(10);
const CHATS: i64 = 8;
/// How many messages each chat sends on average before the outage, and then after it.
const MESSAGES: usize = 8;

on_each_server!(
    all_is_answered_after_a_crash,
    all_is_answered_after_a_freeze,
    a_lease_that_was_slow_to_come_is_renewed_in_time
);

async fn all_is_answered_after_a_crash(server: &mut Server) {
    survive(server, Server::crash, Server::restart).await;
}

async fn all_is_answered_after_a_freeze(server: &mut Server) {
    survive(server, |server| server.freeze(), |server| server.thaw()).await;
}

async fn a_lease_that_was_slow_to_come_is_renewed_in_time(server: &mut Server) {
    let [replica] = cluster::start(server, &[("LEASE_MS", "4500")]).await;
    server.freeze();
    replica.process().logged(LEASE_IS_OVER).await;
    // The new lease counts from now, so it comes with less than a third of it left.
    sleep(Duration::from_millis(3100)).await;
    server.thaw();

    sleep(Duration::from_secs(2)).await;
    let losses = replica.process().log().matches(LEASE_IS_OVER).count();
    assert_eq!(losses, 1, "a lease ran out while the database was answering");
    replica.expect_only(7, &[]).await;
}

async fn survive(server: &mut Server, stop: fn(&mut Server), start: fn(&mut Server)) {
    // One replica's lease runs out during the outage, and the other's does not.
    let mut replicas: [_; 2] = cluster::prepare(server, &[]).await;
    replicas[0].set("LEASE_MS", "8000");
    cluster::resume(&mut replicas).await;
    let mut chats: Vec<_> = (1..=CHATS).map(|id| Chat::new(id, load::COUNTS_AND_ECHOES)).collect();
    let probes = [Update::text(101, "count"), Update::text(102, "count")];

    let acknowledged = Cell::new(0);
    let outage = async {
        let is_busy = || acknowledged.get() >= CHATS as usize * MESSAGES;
        eventually(async || is_busy().then_some(())).await.expect("the load is under way");
        stop(server);
        let refusals = replicas.iter().zip(&probes).map(|(it, probe)| expect_refusal(it, probe));
        tokio::join!(join_all(refusals), sleep(OUTAGE));
        start(server);
    };
    let load = chats.iter_mut().map(|chat| send_until_refused(&replicas, chat, &acknowledged));
    tokio::join!(outage, join_all(load));

    for (replica, probe) in replicas.iter().zip(&probes) {
        let ready = eventually(async || (replica.get("/readyz").await.0 == 200).then_some(()));
        ready.await.expect("the replica is ready again");
        redeliver(replica, probe).await;
    }
    join_all(chats.iter_mut().map(async |chat| {
        if let Some(update) = chat.unacknowledged.take() {
            redeliver(&replicas[0], &update).await;
        }
        for nth in 0..MESSAGES {
            redeliver(&replicas[nth % 2], &chat.next_update()).await;
        }
        chat.recover(&replicas[0]).await;
        chat.finish(&replicas[1], 1).await;
    }))
    .await;
    // A refused update may have been stored all the same, and still counts once.
    for chat in [101, 102] {
        replicas[0].expect_only(chat, &["count 1"]).await;
    }
    assert!(replicas[0].process().log().contains(LEASE_IS_OVER));
}

async fn expect_refusal(replica: &Rig, update: &Update) {
    let (webhook, ready, alive) =
        tokio::join!(replica.post(update), replica.get("/readyz"), replica.get("/healthz"));
    assert_eq!((webhook, ready.0, alive.0), (503, 503, 200));
}

async fn send_until_refused(replicas: &[Rig; 2], chat: &mut Chat, acknowledged: &Cell<usize>) {
    for replica in replicas.iter().cycle().take(10 * MESSAGES) {
        let update = chat.next_update();
        match replica.post(&update).await {
            200 => acknowledged.set(acknowledged.get() + 1),
            503 => return chat.unacknowledged = Some(update),
            status => panic!("the webhook answered {status}"),
        }
    }
}

/// A replica may have other broken connections than the one that `/readyz` used.
async fn redeliver(replica: &Rig, update: &Update) {
    let status = eventually(async || Some(replica.post(update).await).filter(|it| *it != 503));
    assert_eq!(status.await, Some(200));
}
