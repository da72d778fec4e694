//! Servers that crash, freeze, fill up or are demoted.

use std::time::{Duration, Instant};

use botmesh_spi::{
    Timestamp,
    store::{Batch, Body, DueQuery, Key, Kind, Record, Store, Written},
};
use botmesh_store_redis::{ConnectError, RedisStore};
use futures_util::{FutureExt as _, future::join_all};
use rustix::process::{Signal, kill_process};
use test_servers::Server;
use tokio::time::{sleep, timeout};

use crate::support::{LONG, Listener, ask, head, put, record, store, version};

const SOON: Duration = Duration::from_secs(3);

#[tokio::test]
async fn records_and_leases_outlive_a_crash() {
    let (store, mut server) = store(&["--appendfsync", "always"]).await;
    let (coordinator, at) = (store.coordinator().unwrap(), Timestamp::from_millis(1));
    let mut batch = Batch::default();
    batch.put(record(head("a"), 1).due(Some(at)));
    assert_eq!(store.write(batch).await.unwrap(), Written::Applied);
    coordinator.join(1, LONG).await.unwrap();
    let listener = Listener::start(&coordinator).await;

    server.crash();
    timeout(SOON, listener.task).await.unwrap().unwrap();
    timeout(SOON, put(&store, head("b"), 1)).await.unwrap().unwrap_err();
    server.restart();

    // The very first calls work, on the connection that was idle throughout as well.
    assert_eq!(coordinator.renew(1, LONG).await.unwrap().alive, [1]);
    assert_eq!(store.due(&DueQuery::new(Kind::Chat, at, 9)).await.unwrap().len(), 1);
    assert_eq!(put(&store, head("c"), 1).await.unwrap(), Written::Applied);
    assert_eq!(store.chats("", 9).await.unwrap(), ["a", "c"]);
    Listener::start(&coordinator).await;
}

#[tokio::test]
async fn a_frozen_server_fails_every_call_in_time() {
    let (store, server) = store(&[]).await;
    let (coordinator, url) = (store.coordinator().unwrap(), server.url());
    let _ = put(&store, head("a"), 1).await.unwrap();
    coordinator.join(1, LONG).await.unwrap();
    let listener = Listener::start(&coordinator).await;

    kill_process(server.pid(), Signal::STOP).unwrap();
    let began = Instant::now();
    let (write, read, renewal, listening, connect) = tokio::join!(
        put(&store, head("b"), 1),
        version(&store, head("a")),
        coordinator.renew(1, LONG),
        listener.task,
        RedisStore::connect(&url),
    );
    assert!(began.elapsed() < Duration::from_secs(7), "{:?}", began.elapsed());
    for error in [write.unwrap_err(), read.unwrap_err(), renewal.unwrap_err(), listening.unwrap()] {
        assert!(error.to_string().contains("did not answer"), "{error}");
    }
    connect.unwrap_err();

    kill_process(server.pid(), Signal::CONT).unwrap();
    assert_eq!(version(&store, head("a")).await.unwrap(), Some(1));
    assert_eq!(coordinator.renew(1, LONG).await.unwrap().alive, [1]);
    Listener::start(&coordinator).await;
}

#[tokio::test]
async fn a_write_whose_connection_is_lost_is_not_sent_again() {
    let (store, server) = store(&[]).await;
    let _ = put(&store, head("a"), 1).await.unwrap();
    ask::<()>(&server, &["CLIENT", "PAUSE", "60000", "WRITE"]);
    let cut = async {
        while !ask::<String>(&server, &["INFO", "clients"]).contains("blocked_clients:1") {
            sleep(Duration::from_millis(10)).await;
        }
        ask::<()>(&server, &["CLIENT", "KILL", "TYPE", "normal"]);
        ask::<()>(&server, &["CLIENT", "UNPAUSE"]);
    };
    let (write, cut) = tokio::join!(put(&store, head("a"), 2), timeout(SOON, cut));
    assert!(cut.is_ok() && write.is_err());
    assert_eq!(version(&store, head("a")).await.unwrap(), Some(1));
}

#[tokio::test]
async fn stalled_callers_hold_up_nobody() {
    let (store, _server) = store(&[]).await;
    let mut stalled: Vec<_> = (0..500).map(|_| put(&store, head("a"), 1).boxed()).collect();
    for call in &mut stalled {
        let _ = tokio::task::unconstrained(call).now_or_never();
    }
    assert_eq!(put(&store, head("b"), 1).await.unwrap(), Written::Applied);
}

#[tokio::test]
async fn scripts_that_were_flushed_are_loaded_again() {
    let (store, server) = store(&[]).await;
    let _ = put(&store, head("a"), 1).await.unwrap();
    ask::<()>(&server, &["SCRIPT", "FLUSH"]);
    for written in join_all((0..20).map(|n| put(&store, head("a"), n))).await {
        assert_eq!(written.unwrap(), Written::Applied);
    }
}

#[tokio::test]
async fn a_full_server_takes_no_half_batch_and_still_deletes() {
    let (store, server) = store(&["--maxmemory", "4mb"]).await;
    let row = |seq| Key::numbered(&"a".into(), Kind::Message, seq);
    let mut applied = 0;
    let error = loop {
        assert!(applied < 200, "the server never filled up");
        // Replacing the head begins with a removal, which Redis allows when it is full.
        let mut batch = Batch::default();
        batch.put(record(head("a"), applied + 1));
        batch.put(Record::new(row(applied), Body::new("x".repeat(100_000))));
        match store.write(batch).await {
            Ok(_) => applied += 1,
            Err(error) => break error,
        }
    };
    assert!(error.to_string().contains("maxmemory"), "{error}");
    assert_eq!(version(&store, head("a")).await.unwrap(), Some(applied));
    assert_eq!(version(&store, row(applied - 1)).await.unwrap(), Some(0));
    assert_eq!(version(&store, row(applied)).await.unwrap(), None);

    ask::<()>(&server, &["CONFIG", "SET", "maxmemory", "2mb"]);
    let store = RedisStore::connect(&server.url()).await.unwrap();
    assert_eq!(store.coordinator().unwrap().join(1, LONG).await.unwrap().alive, [1]);
    let mut batch = Batch::default();
    (0..applied).map(row).fold(&mut batch, Batch::delete);
    assert_eq!(store.write(batch).await.unwrap(), Written::Applied);
    ask::<()>(&server, &["CONFIG", "SET", "maxmemory", "4mb"]);
    assert_eq!(put(&store, head("a"), 0).await.unwrap(), Written::Applied);
}

#[tokio::test]
async fn a_demoted_server_is_neither_read_nor_written() {
    let (reader, server) = store(&[]).await;
    let writer = RedisStore::connect(&server.url()).await.unwrap();
    let _ = put(&writer, head("a"), 1).await.unwrap();
    // It never sends its data, so the replica keeps its own.
    let primary = Server::redis(&["--repl-diskless-sync-delay", "600"]);
    ask::<()>(&server, &["REPLICAOF", "127.0.0.1", &primary.port().to_string()]);

    version(&reader, head("a")).await.unwrap_err();
    put(&writer, head("a"), 2).await.unwrap_err();
    let error = put(&writer, head("a"), 2).await.unwrap_err();
    assert_eq!(error.to_string(), ConnectError::Replica.to_string());
    ask::<()>(&server, &["REPLICAOF", "NO", "ONE"]);
    assert_eq!(version(&writer, head("a")).await.unwrap(), Some(1));
}
