//! What replicas have one of between them: the database's layout, and the platform's rates.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use test_servers::Server;

use super::cluster;

on_each_server!(many_start_at_once_on_an_empty_database, telegrams_rate_is_shared);

async fn many_start_at_once_on_an_empty_database(server: &mut Server) {
    let replicas: [_; 6] = cluster::start(server, &[]).await;
    for (replica, count) in replicas.iter().zip(1..) {
        assert_eq!(replica.get("/readyz").await.0, 200);
        replica.say(7, "count").await;
        replica.expect(7, &[&format!("count {count}")]).await;
        assert!(!replica.process().log().contains("ERROR"));
    }
}

async fn telegrams_rate_is_shared(server: &mut Server) {
    const SENDS: usize = 60;
    let replicas: [_; 3] = cluster::start(server, &[("RATE_LIMIT", "on")]).await;
    let began = Instant::now();
    join_all((1..=SENDS).map(|chat| replicas[chat % 3].say(chat as i64, "/ping"))).await;

    // Thirty a second each would take a third of this. A slow machine only makes it longer.
    let took = replicas[0].telegram.wait_for_sent(SENDS).await[SENDS - 1].at - began;
    assert!(took >= Duration::from_secs(SENDS as u64 - 1) / 30, "{took:?}");
}
