use std::time::Duration;

use botmesh_spi::{Rate, store::Store as _};
use tokio::time::{Instant, sleep, timeout};

use super::{key, put, session, sql, start, version};
use crate::format::until;

const LONG: Duration = Duration::from_secs(600);

#[tokio::test]
async fn what_was_acknowledged_survives_a_crash_though_the_server_would_not_flush_it() {
    let lazy = ["-c", "synchronous_commit=off", "-c", "wal_writer_delay=10s"];
    let (store, mut server) = start(&lazy).await;
    let coordinator = store.coordinator().unwrap();
    coordinator.join(1, LONG).await.unwrap();
    for version in 1..=20 {
        assert!(put(&store, "a", version).await.is_ok());
    }
    let crash = async {
        sleep(Duration::from_millis(50)).await;
        server.crash();
    };
    timeout(LONG / 20, async { tokio::join!(coordinator.listen(&|_| {}), crash) }).await.unwrap();
    assert!(put(&store, "b", 1).await.is_err());

    server.restart();
    until(async || version(&store, &key("a")).await.is_ok()).await;
    assert_eq!(version(&store, &key("a")).await.unwrap(), Some(20));
    assert!(put(&store, "b", 1).await.is_ok());
    // Its connection has been idle, and so is checked.
    sleep(Duration::from_secs(5)).await;
    assert_eq!(coordinator.renew(1, LONG).await.unwrap().alive, [1]);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn every_call_to_a_frozen_server_fails_in_time_and_works_again_afterwards() {
    let (store, server) = start(&[]).await;
    let coordinator = store.coordinator().unwrap();
    coordinator.join(1, LONG).await.unwrap();
    let succeeded = async || {
        let (key, rate) = (key("a"), Rate::new(LONG, 1));
        let (write, get, renew, publish, reserve) = tokio::join!(
            put(&store, "a", 1),
            version(&store, &key),
            coordinator.renew(1, LONG),
            coordinator.publish("hello"),
            coordinator.reserve("a", rate),
        );
        [write.is_ok(), get.is_ok(), renew.is_ok(), publish.is_ok(), reserve.is_ok()]
    };
    assert_eq!(succeeded().await, [true; 5]);

    let began = Instant::now();
    let freeze = async {
        sleep(Duration::from_millis(500)).await;
        server.freeze();
        let url = server.url();
        tokio::join!(succeeded(), botmesh_store_sql::PostgresStore::connect(&url))
    };
    let (deaf, (calls, opened)) = tokio::join!(coordinator.listen(&|_| {}), freeze);
    assert!(began.elapsed() < Duration::from_secs(8));
    assert_eq!(calls, [false; 5]);
    for error in [deaf.to_string(), opened.unwrap_err().to_string()] {
        assert!(error.contains("no answer"), "{error}");
    }
    server.thaw();
    until(async || succeeded().await == [true; 5]).await;
}

#[tokio::test]
async fn a_write_that_is_held_up_delays_no_read_or_renewal_and_is_given_up_on() {
    let (store, server) = start(&[]).await;
    let db = &mut session(&server).await;
    sql(db, "BEGIN; LOCK botmesh_records IN EXCLUSIVE MODE").await;
    let meanwhile = async {
        sleep(Duration::from_millis(200)).await;
        version(&store, &key("a")).await.unwrap();
        store.coordinator().unwrap().join(1, LONG).await.unwrap();
    };
    let (write, others) =
        tokio::join!(put(&store, "a", 1), timeout(Duration::from_secs(4), meanwhile));
    assert!(write.is_err() && others.is_ok());

    sql(db, "COMMIT").await;
    assert!(put(&store, "b", 1).await.is_ok());
    assert_eq!(version(&store, &key("a")).await.unwrap(), None);
}
