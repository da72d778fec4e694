//! What the checks share.

use botmesh_spi::store::{Batch, Body, Due, DueQuery, Key, Kind, Record, Scan, Store, Written};

/// The highest seq and version.
pub(super) const TOP: u64 = i64::MAX as u64;

pub(super) fn key(owner: &str, kind: Kind, seq: u64, name: &str) -> Key {
    Key { owner: owner.into(), kind, seq, name: name.into() }
}

pub(super) fn state(name: &str) -> Key {
    key("chat", Kind::State, 0, name)
}

pub(super) fn record(key: &Key, version: u64, text: &str) -> Record {
    Record::new(key.clone(), Body::new(text.to_owned())).version(version)
}

pub(super) async fn write(
    store: &impl Store,
    fill: impl FnOnce(&mut Batch) -> &mut Batch,
) -> Written {
    let mut batch = Batch::default();
    fill(&mut batch);
    store.write(batch).await.expect("a write")
}

pub(super) async fn put_all(store: &impl Store, records: impl IntoIterator<Item = Record>) {
    let written = write(store, |batch| records.into_iter().fold(batch, Batch::put)).await;
    assert_eq!(written, Written::Applied);
}

pub(super) async fn texts(store: &impl Store, keys: &[Key]) -> Vec<Option<String>> {
    let records = store.get(keys).await.expect("a get");
    records.into_iter().map(|record| Some(record?.body.read().expect("a text"))).collect()
}

pub(super) async fn text(store: &impl Store, key: &Key) -> Option<String> {
    texts(store, std::slice::from_ref(key)).await.remove(0)
}

/// Everything about a record, in a form that can be compared.
pub(super) fn whole(record: &Record) -> (Key, u64, Option<i64>, String) {
    let json = record.body.to_json().expect("JSON").into_owned();
    (record.key.clone(), record.version, record.due.map(|due| due.as_millis()), json)
}

/// The keys of every page. There is a bound, in case the pages go round in a circle.
pub(super) async fn scan_all(store: &impl Store, mut scan: Scan) -> Vec<Key> {
    let mut keys = Vec::new();
    while keys.len() < 200 {
        let page = store.scan(&scan).await.expect("a scan");
        let Some(last) = page.last() else { break };
        scan.beyond = Some((last.key.seq, last.key.name.clone()));
        keys.extend(page.into_iter().map(|record| record.key));
    }
    keys
}

/// As [`scan_all`], for what is due.
pub(super) async fn due_all(store: &impl Store, mut query: DueQuery) -> Vec<Due> {
    let mut found = Vec::new();
    while found.len() < 200 {
        let page = store.due(&query).await.expect("a page");
        let Some(last) = page.last() else { break };
        query.after = Some(last.clone());
        found.extend(page);
    }
    found
}
