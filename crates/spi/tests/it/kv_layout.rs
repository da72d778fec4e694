//! The bytes that `KvStore` writes are stored data. Those of format 1 never change.

use botmesh_spi::{
    Timestamp,
    store::{Batch, Body, DueQuery, Key, Kind, Kv, KvPair, KvScan, KvStore, Record},
    store::{Store, Written},
};
use botmesh_testing::MemoryKv;

const FORMAT_1: [(&[u8], &[u8]); 5] = [
    (b"ca\0\xFFb\0\0\0\0\0\0\0\0\0\0", b""),
    (b"dchat\0\x7F\xFF\xFF\xFF\xFF\xFF\xFF\xFEa\0\xFFb\0\0\0\0\0\0\0\0\0\0", b"\0\0\0\0\0\0\0\x07"),
    (b"format", b"1"),
    (b"r\0\0deadletter\0\0\0\0\0\0\0\x01\x02\xC3\xA9\0", b"\0\0\0\0\0\0\0\0\0\"x\""),
    (
        b"ra\0\xFFb\0\0chat\0\0\0\0\0\0\0\0\0",
        b"\0\0\0\0\0\0\0\x07\x01\x7F\xFF\xFF\xFF\xFF\xFF\xFF\xFE[1]",
    ),
];

fn records() -> [Record; 2] {
    let head = Record::new(Key::single(&"a\0b".into(), Kind::Chat), Body::new([1]));
    let letter = Key { owner: "".into(), kind: Kind::DeadLetter, seq: 258, name: "é\0".into() };
    [head.version(7).due(Some(Timestamp::from_millis(-2))), Record::new(letter, Body::new("x"))]
}

async fn holding(pairs: &[(&[u8], &[u8])]) -> MemoryKv {
    let kv = MemoryKv::new();
    let changes = pairs.iter().map(|(key, value)| (key.to_vec(), Some(value.to_vec())));
    kv.write(changes.collect()).await.unwrap();
    kv
}

async fn dump(kv: &MemoryKv) -> Vec<KvPair> {
    kv.scan(KvScan::new(vec![0]..vec![0xFF], usize::MAX)).await.unwrap()
}

#[tokio::test]
async fn format_1_is_written_and_deleting_leaves_nothing_behind() {
    let kv = MemoryKv::new();
    let store = KvStore::open(kv.clone()).await.unwrap();
    let (mut puts, mut deletes) = (Batch::default(), Batch::default());
    for record in records() {
        deletes.delete(record.key.clone());
        puts.put(record);
    }
    assert_eq!(store.write(puts).await.unwrap(), Written::Applied);
    assert_eq!(dump(&kv).await, FORMAT_1.map(|(key, value)| (key.to_vec(), value.to_vec())));
    assert_eq!(store.write(deletes).await.unwrap(), Written::Applied);
    assert_eq!(dump(&kv).await, [(b"format".to_vec(), b"1".to_vec())]);
}

#[tokio::test]
async fn format_1_is_read() {
    let store = KvStore::open(holding(&FORMAT_1).await).await.unwrap();
    for record in records() {
        let found = store.get(&[record.key]).await.unwrap().remove(0).unwrap();
        assert_eq!((found.version, found.due), (record.version, record.due));
        assert_eq!(found.body.to_json().unwrap(), record.body.to_json().unwrap());
    }
    let due = store.due(&DueQuery::new(Kind::Chat, Timestamp::default(), 9)).await.unwrap();
    assert_eq!((&due[0].key, due[0].at.as_millis(), due[0].version), (&records()[0].key, -2, 7));
    assert_eq!(store.chats("", 9).await.unwrap(), ["a\0b"]);
}

#[tokio::test]
async fn a_newer_format_and_a_stranger_are_refused_untouched() {
    for (key, value, expected) in [
        ("format", "2", "is in format 2"),
        ("format", "A4", "not a botmesh store"),
        ("orders", "1", "not a botmesh store"),
    ] {
        let kv = holding(&[(key.as_bytes(), value.as_bytes())]).await;
        let error = KvStore::open(kv.clone()).await.unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
        assert_eq!(dump(&kv).await, [(key.into(), value.into())]);
    }
}

#[tokio::test]
async fn a_damaged_value_is_an_error() {
    let (key, value) = FORMAT_1[4];
    for length in 0..17 {
        let kv = holding(&[FORMAT_1[2], (key, &value[..length])]).await;
        let store = KvStore::open(kv).await.unwrap();
        let error = store.get(&[records()[0].key.clone()]).await.unwrap_err();
        assert!(error.to_string().contains("damaged"), "{error}");
    }
}

#[tokio::test]
async fn an_owner_of_several_chat_records_is_listed_once() {
    let store = KvStore::open(MemoryKv::new()).await.unwrap();
    let mut batch = Batch::default();
    for (owner, seq) in [("a", 0), ("a", 1), ("a", 2), ("b", 0), ("b", 1), ("c", 0)] {
        batch.put(Record::new(Key::numbered(&owner.into(), Kind::Chat, seq), Body::new(())));
    }
    assert_eq!(store.write(batch).await.unwrap(), Written::Applied);
    assert_eq!(store.chats("", 2).await.unwrap(), ["a", "b"]);
    assert_eq!(store.chats("a", 9).await.unwrap(), ["b", "c"]);
}
