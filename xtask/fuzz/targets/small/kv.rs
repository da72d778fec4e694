//! The `Kv` layout.

use std::sync::LazyLock;

use botmesh_spi::{
    Id, Timestamp,
    store::{
        Batch, Body, DueQuery, Key, Kind, Kv, KvScan, KvStore, MemoryStore, Record, Scan, Store,
        StoreError,
    },
};
use botmesh_testing::MemoryKv;
use tokio::runtime::Runtime;

static RUNTIME: LazyLock<Runtime> = LazyLock::new(botmesh_fuzz::runtime);

/// Keys that hold any text sort, page and fall due as they do in the memory store.
pub fn agrees_with_memory(input: &[u8]) {
    let records: Vec<_> = input.split(|it| *it == b'\n').filter_map(record).take(6).collect();
    RUNTIME.block_on(async {
        let store = KvStore::open(MemoryKv::new()).await.unwrap();
        let expected = exercise(&MemoryStore::new(), &records).await.unwrap();
        assert_eq!(exercise(&store, &records).await.unwrap(), expected);
    });
}

/// A damaged key or value is an error at worst.
pub fn survives_damage(input: &[u8]) {
    let [which, kept, tail @ ..] = input else { return };
    let records = [record(b"\0\x01\x01a\0|b").unwrap()];
    RUNTIME.block_on(async {
        let kv = MemoryKv::new();
        exercise(&KvStore::open(kv.clone()).await.unwrap(), &records).await.unwrap();
        let pairs = kv.scan(KvScan::new(vec![0]..vec![0xFF], usize::MAX)).await.unwrap();
        let (mut key, mut value) = pairs[usize::from(which >> 1) % pairs.len()].clone();
        let damaged = if which & 1 == 0 { &mut key } else { &mut value };
        damaged.truncate(usize::from(*kept).max(1));
        damaged.extend(tail);
        kv.write(vec![(key, Some(value))]).await.unwrap();
        if let Ok(store) = KvStore::open(kv).await {
            let _ = read(&store, &records[0]).await;
            let _ = exercise(&store, &records).await;
        }
    });
}

fn record(line: &[u8]) -> Option<Record> {
    let [kind, seq, due, names @ ..] = line else { return None };
    let names = String::from_utf8_lossy(names);
    let (owner, name) = names.split_once('|').unwrap_or((&names, ""));
    let kind = [Kind::Chat, Kind::Job][usize::from(kind & 1)];
    let seq = [0, 1, 255, 256, i64::MAX as u64][usize::from(*seq) % 5];
    let due =
        [None, Some(i64::MIN), Some(-1), Some(0), Some(255), Some(i64::MAX)][usize::from(*due) % 6];
    let key = Key { owner: owner.into(), kind, seq, name: Id::from(name) };
    Some(
        Record::new(key, Body::new(name.to_owned()))
            .version(seq)
            .due(due.map(Timestamp::from_millis)),
    )
}

async fn exercise(store: &dyn Store, records: &[Record]) -> Result<Vec<String>, StoreError> {
    let mut batch = Batch::default();
    for record in records {
        batch.put(record.clone());
    }
    let mut seen = vec![format!("{:?}", store.write(batch).await?)];
    for record in records {
        seen.extend(read(store, record).await?);
    }
    Ok(seen)
}

/// Every kind of read that starts from a record.
async fn read(store: &dyn Store, from: &Record) -> Result<Vec<String>, StoreError> {
    let key = &from.key;
    let mut found: Vec<_> =
        store.get(std::slice::from_ref(key)).await?.into_iter().flatten().collect();
    let place = Some((key.seq, key.name.clone()));
    for (beyond, reverse) in [(None, false), (place.clone(), false), (place, true)] {
        let mut scan = Scan::new(&key.owner, key.kind, 4);
        (scan.beyond, scan.reverse) = (beyond, reverse);
        found.extend(store.scan(&scan).await?);
    }
    let show = |it: &Record| format!("{:?}", (&it.key, it.version, it.due, it.body.to_json()));
    let mut seen: Vec<_> = found.iter().map(show).collect();
    let mut query = DueQuery::new(key.kind, from.due.unwrap_or_default(), 2);
    for _ in 0..2 {
        let mut due = store.due(&query).await?;
        seen.push(format!("{due:?}"));
        query.after = due.pop();
    }
    for after in ["", &key.owner] {
        seen.push(format!("{:?}", store.chats(after, 4).await?));
    }
    Ok(seen)
}
