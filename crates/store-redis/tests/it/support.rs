//! What the tests share.

use std::{sync::Arc, time::Duration};

use botmesh_spi::store::{Batch, Body, Coordinator, Key, Kind, Record, Store, StoreError, Written};
use botmesh_store_redis::RedisStore;
use redis::FromRedisValue;
use test_servers::Server;
use tokio::{sync::mpsc, task::JoinHandle, time::timeout};

pub(crate) const LONG: Duration = Duration::from_secs(600);

pub(crate) async fn store(options: &[&str]) -> (RedisStore, Server) {
    let server = Server::redis(options);
    (RedisStore::connect(&server.url()).await.unwrap(), server)
}

/// Runs a command on a connection of its own.
pub(crate) fn ask<T: FromRedisValue>(server: &Server, words: &[&str]) -> T {
    let mut connection = redis::Client::open(server.url()).unwrap().get_connection().unwrap();
    redis::Cmd::new().arg(words).query(&mut connection).unwrap()
}

pub(crate) fn head(owner: &str) -> Key {
    Key::single(&owner.into(), Kind::Chat)
}

pub(crate) fn record(key: Key, version: u64) -> Record {
    Record::new(key, Body::new(version)).version(version)
}

pub(crate) async fn put(store: &RedisStore, key: Key, version: u64) -> Result<Written, StoreError> {
    let mut batch = Batch::default();
    batch.put(record(key, version));
    store.write(batch).await
}

pub(crate) async fn version(store: &RedisStore, key: Key) -> Result<Option<u64>, StoreError> {
    Ok(store.get(&[key]).await?.remove(0).map(|record| record.version))
}

pub(crate) struct Listener {
    heard: mpsc::UnboundedReceiver<String>,
    pub(crate) task: JoinHandle<StoreError>,
}

impl Listener {
    /// Returns once it has heard a notice of its own.
    pub(crate) async fn start(coordinator: &Arc<dyn Coordinator>) -> Self {
        let (sender, mut heard) = mpsc::unbounded_channel();
        let hear = move |notice: &str| drop(sender.send(notice.to_owned()));
        let listening = coordinator.clone();
        let task = tokio::spawn(async move { listening.listen(&hear).await });
        for _ in 0..500 {
            coordinator.publish("ready?").await.unwrap();
            if let Ok(Some(_)) = timeout(Duration::from_millis(20), heard.recv()).await {
                return Self { heard, task };
            }
        }
        panic!("the listener heard nothing");
    }

    pub(crate) async fn next(&mut self) -> String {
        loop {
            let notice = timeout(Duration::from_secs(10), self.heard.recv()).await;
            if let Some(notice) = Some(notice.unwrap().unwrap()).filter(|text| text != "ready?") {
                return notice;
            }
        }
    }
}
