//! What is stored. Every later version has to read this.

use botmesh_spi::{
    Rate, Timestamp,
    store::{Batch, Key, Kind, Store, Written},
};
use botmesh_store_redis::{ConnectError, RedisStore};
use test_servers::Server;

use crate::support::{LONG, Listener, ask, head, record, store};

fn keys(server: &Server) -> Vec<String> {
    let mut keys: Vec<String> = ask(server, &["KEYS", "*"]);
    keys.sort();
    keys
}

#[tokio::test]
async fn records_are_spelled_so_and_leave_nothing_behind() {
    let (store, server) = store(&[]).await;
    let at = |millis| Some(Timestamp::from_millis(millis));
    let records = [
        record(head("tg/1"), 7).due(at(1_800_000_000_000)),
        record(Key::numbered(&"tg/1".into(), Kind::Message, 12), 0),
        record(Key::named(&"a\0".into(), Kind::Seen, "x:\x01"), 1).due(at(-1)),
    ];
    let mut batch = Batch::default();
    records.iter().cloned().fold(&mut batch, Batch::put);
    assert_eq!(store.write(batch).await.unwrap(), Written::Applied);

    let names = [
        "chats",
        "due",
        "layout",
        "order/a\x01\x01",
        "order/tg/1",
        "owner/a\x01\x01",
        "owner/tg/1",
    ];
    assert_eq!(keys(&server), names.map(|name| format!("botmesh/{name}")));
    let members = |key| ask::<Vec<String>>(&server, &["ZRANGE", key, "0", "0", "BYSCORE"]);
    assert_eq!(ask::<String>(&server, &["GET", "botmesh/layout"]), "1");
    assert_eq!(members("botmesh/chats"), ["tg/1"]);
    assert_eq!(members("botmesh/order/tg/1"), ["chat:a0:", "message:b12:"]);
    let fields = |key| ask::<Vec<String>>(&server, &["HGETALL", key]);
    assert_eq!(
        fields("botmesh/owner/tg/1"),
        ["chat:a0:", "7:m1800000000000:7", "message:b12:", "0::0"]
    );
    assert_eq!(
        fields("botmesh/owner/a\x01\x01"),
        ["seen:a0:x:\x01\x02", "1:-s9223372036854775807:1"]
    );
    assert_eq!(
        members("botmesh/due"),
        [
            "chat:m1800000000000:tg/1\0a0:\x007",
            "seen:-s9223372036854775807:a\x01\x01\0a0:x:\x01\x02\x001"
        ]
    );

    let mut batch = Batch::default();
    records.into_iter().map(|record| record.key).fold(&mut batch, Batch::delete);
    assert_eq!(store.write(batch).await.unwrap(), Written::Applied);
    assert_eq!(keys(&server), ["botmesh/layout"]);
}

#[tokio::test]
async fn leases_buckets_and_notices_are_named_so() {
    let (store, server) = store(&[]).await;
    let coordinator = store.coordinator().unwrap();
    let now = coordinator.join(5, LONG).await.unwrap().now;
    coordinator.reserve("tg", Rate::new(LONG, 1)).await.unwrap();
    let _listener = Listener::start(&coordinator).await;

    assert_eq!(keys(&server), ["botmesh/bucket/tg", "botmesh/layout", "botmesh/replicas"]);
    assert_eq!(ask::<i64>(&server, &["ZSCORE", "botmesh/replicas", "5"]), (now + LONG).as_millis());
    assert!((500..=601).contains(&ask::<i64>(&server, &["TTL", "botmesh/bucket/tg"])));
    assert_eq!(ask::<Vec<String>>(&server, &["PUBSUB", "CHANNELS"]), ["botmesh/notices/0"]);
}

#[tokio::test]
async fn a_later_layout_is_refused() {
    let server = Server::redis(&[]);
    ask::<()>(&server, &["SET", "botmesh/layout", "2"]);
    assert!(matches!(RedisStore::connect(&server.url()).await, Err(ConnectError::Newer)));
}
