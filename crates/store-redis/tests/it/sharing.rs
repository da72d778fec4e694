//! Several stores on one server.

use botmesh_spi::{
    Rate, Timestamp,
    store::{Batch, Body, DueQuery, Kind, Record, Store, Written},
};
use botmesh_store_redis::{ConnectError, RedisOptions, RedisStore};
use futures_util::future::join_all;
use test_servers::Server;

use crate::support::{LONG, Listener, ask, head, put, record, store, version};

#[tokio::test]
async fn two_stores_that_race_lose_no_update() {
    let (first, server) = store(&[]).await;
    let second = RedisStore::connect(&server.url()).await.unwrap();
    let count = async |store: &RedisStore| {
        let mut applied = 0;
        for _ in 0..100 {
            let old = version(store, head("a")).await.unwrap();
            let mut batch = Batch::default();
            batch.expect(head("a"), old).put(record(head("a"), old.unwrap_or(0) + 1));
            applied += u64::from(store.write(batch).await.unwrap() == Written::Applied);
        }
        applied
    };
    let applied = join_all([&first, &second, &first, &second].map(count)).await.iter().sum();
    assert!((100..400).contains(&applied), "{applied}");
    assert_eq!(version(&second, head("a")).await.unwrap(), Some(applied));
}

#[tokio::test]
async fn concurrent_writes_share_calls() {
    let (store, server) = store(&[]).await;
    assert_eq!(put(&store, head("a"), 0).await.unwrap(), Written::Applied);
    ask::<()>(&server, &["CONFIG", "RESETSTAT"]);
    for written in join_all((0..640).map(|n| put(&store, head("a"), n))).await {
        assert_eq!(written.unwrap(), Written::Applied);
    }
    let stats = ask::<String>(&server, &["INFO", "commandstats"]);
    let calls = stats.split("cmdstat_evalsha:calls=").nth(1).unwrap().split(',').next().unwrap();
    assert!(calls.parse::<u32>().unwrap() <= 20, "{calls} calls");
}

#[tokio::test]
async fn prefixes_and_databases_keep_bots_apart() {
    let (server, at) = (Server::redis(&[]), Timestamp::from_millis(1));
    let mut bots = Vec::new();
    for (prefix, database) in [("a", 0), ("ab", 0), ("a:owner", 0), ("a", 1)] {
        let url = format!("{}/{database}", server.url());
        let options = RedisOptions::new().prefix(prefix);
        let store = RedisStore::connect_with(&url, options).await.unwrap();
        bots.push((Listener::start(&store.coordinator().unwrap()).await, store));
    }
    for (n, (listener, store)) in (0..).zip(&mut bots) {
        let (name, coordinator) = (n.to_string(), store.coordinator().unwrap());
        let mut batch = Batch::default();
        batch.expect(head("x"), None).put(record(head("x"), n));
        batch.put(record(head(&name), n).due(Some(at)));
        assert_eq!(store.write(batch).await.unwrap(), Written::Applied);
        assert_eq!(store.chats("", 9).await.unwrap(), [&name, "x"]);
        assert_eq!(store.due(&DueQuery::new(Kind::Chat, at, 9)).await.unwrap().len(), 1);

        assert_eq!(coordinator.join(n, LONG).await.unwrap().alive, [n]);
        assert!(coordinator.reserve("x", Rate::new(LONG, 1)).await.unwrap().is_zero());
        coordinator.publish(&name).await.unwrap();
        assert_eq!(listener.next().await, name);
    }
    for prefix in ["", "a/owner/x"] {
        let options = RedisOptions::new().prefix(prefix);
        let refused = RedisStore::connect_with(&server.url(), options).await;
        assert!(matches!(refused, Err(ConnectError::Invalid(_))));
    }
}

#[tokio::test]
async fn a_batch_that_is_too_large_for_the_server_fails_alone() {
    let (store, _server) = store(&["--proto-max-bulk-len", "1mb"]).await;
    let write = async |n: u64| {
        let mut batch = Batch::default();
        let body = Body::new("x".repeat(if n == 5 { 2 << 20 } else { 1 }));
        batch.put(Record::new(head(&n.to_string()), body));
        store.write(batch).await.is_ok()
    };
    assert_eq!(join_all((0..10).map(write)).await, Vec::from_iter((0..10).map(|n| n != 5)));
}

#[tokio::test]
async fn a_batch_whose_keys_hold_something_else_fails_alone() {
    let at = Timestamp::from_millis(1);
    for key in ["botmesh/owner/b", "botmesh/order/b"] {
        let (store, server) = store(&[]).await;
        ask::<()>(&server, &["SET", key, "foreign"]);
        let write = async |owner| {
            let mut batch = Batch::default();
            batch.put(record(head(owner), 1).due(Some(at)));
            store.write(batch).await.is_ok()
        };
        assert_eq!(join_all(["a", "b", "c"].map(write)).await, [true, false, true], "{key}");
        let due = store.due(&DueQuery::new(Kind::Chat, at, 9)).await.unwrap();
        assert!(["a", "c"].iter().all(|owner| due.iter().any(|it| it.key.owner == *owner)));
    }
}
