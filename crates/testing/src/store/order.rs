//! The reads that go by pages.

use botmesh_spi::{
    Id, Timestamp,
    store::{DueQuery, Key, Kind, Scan, Store, Written},
};

use super::support::{due_all, key, put_all, record, state, write};

/// A scan gives one owner's records of one kind, by number and then by name, in either direction.
pub async fn scans_in_order_by_pages(store: impl Store) {
    let places = [(0, ""), (0, "B"), (0, "a"), (2, ""), (9, "z"), (10, ""), (1 << 40, "é")];
    let mut keys = places.map(|(seq, name)| key("chat", Kind::Message, seq, name));
    let strangers = [
        key("chat", Kind::Effect, 5, ""),
        key("chat", Kind::Turn, 0, ""),
        key("chat2", Kind::Message, 5, ""),
    ];
    put_all(&store, keys.iter().rev().chain(&strangers).map(|key| record(key, 1, ""))).await;

    let mut scan = Scan::new(&"chat".into(), Kind::Message, 3);
    for reverse in [false, true] {
        (scan.reverse, scan.beyond) = (reverse, None);
        for expected in keys.chunks(3).chain([&[][..]]) {
            let page = store.scan(&scan).await.expect("a scan");
            assert_eq!(page.iter().map(|record| record.key.clone()).collect::<Vec<_>>(), expected);
            scan.beyond = page.last().map(|record| (record.key.seq, record.key.name.clone()));
        }
        keys.reverse();
    }
    scan.beyond = Some((5, Id::EMPTY));
    assert_eq!(store.scan(&scan).await.expect("a scan from between two keys")[0].key.seq, 2);
}

/// Due records come soonest first, and follow changes and deletes.
pub async fn finds_due_records_by_pages(store: impl Store) {
    let chat = |owner| key(owner, Kind::Chat, 0, "");
    let at = |key: Key, version, millis: Option<i64>| {
        record(&key, version, "").due(millis.map(Timestamp::from_millis))
    };
    let owners = ["tie b", "tie a", "tie c", "first", "later", "cleared", "deleted"];
    put_all(&store, owners.map(|owner| at(chat(owner), 1, Some(100)))).await;
    let written = write(&store, |batch| {
        batch.put(at(chat("first"), 2, Some(99))).put(at(chat("later"), 2, Some(101)));
        batch.put(at(chat("cleared"), 2, None)).delete(chat("deleted"));
        batch.put(at(key("other kind", Kind::Seen, 0, "x"), 1, Some(1)))
    });
    assert_eq!(written.await, Written::Applied);

    let mut query = DueQuery::new(Kind::Chat, Timestamp::from_millis(100), 2);
    for expected in
        [&[("first", 99, 2), ("tie a", 100, 1)][..], &[("tie b", 100, 1), ("tie c", 100, 1)], &[]]
    {
        let mut page = store.due(&query).await.expect("a page");
        let found: Vec<_> = page
            .iter()
            .map(|due| (due.key.owner.as_str(), due.at.as_millis(), due.version))
            .collect();
        assert_eq!(found, expected);
        query.after = page.pop();
    }
}

/// Chats are listed in the order of their bytes, without deleted ones or owners of other kinds.
pub async fn lists_chats_by_pages(store: impl Store) {
    let chat = |owner| key(owner, Kind::Chat, 0, "");
    let keys = ["é", "b", "deleted", "B", "a"].map(chat).into_iter().chain([state("other")]);
    put_all(&store, keys.map(|key| record(&key, 1, ""))).await;
    assert_eq!(write(&store, |batch| batch.delete(chat("deleted"))).await, Written::Applied);

    assert_eq!(store.chats("", 3).await.expect("a page"), ["B", "a", "b"]);
    assert_eq!(store.chats("b", 3).await.expect("the last page"), ["é"]);
}

/// Records that are due at the same time come by owner, then by seq, then by name.
pub async fn orders_due_ties_by_key(store: impl Store) {
    // Some are a prefix of the next, which goes on with a byte that may be taken for a separator.
    let owners = ["", "B", "a", "a\0", "a\0a", "a\u{1}", "a!", "a:", "\u{FFFD}", "😀"];
    let places = [(0, ""), (0, "\0"), (0, "B"), (0, "a"), (9, "z"), (10, ""), (256, "é")];
    let keys = owners.map(|owner| places.map(|(seq, name)| key(owner, Kind::Job, seq, name)));
    let (keys, now) = (keys.as_flattened(), Timestamp::from_millis(5));
    let mut shuffled = keys.to_vec();
    fastrand::Rng::with_seed(1).shuffle(&mut shuffled);
    put_all(&store, shuffled.iter().map(|key| record(key, 1, "").due(Some(now)))).await;

    for limit in [100, 4] {
        let found = due_all(&store, DueQuery::new(Kind::Job, now, limit)).await;
        let found: Vec<_> = found.into_iter().map(|due| due.key).collect();
        assert_eq!(found, keys, "ties in pages of {limit}");
    }

    // The engine works on a page before it asks for the next, so the last of it may be gone.
    let mut query = DueQuery::new(Kind::Job, now, 10);
    query.after = store.due(&query).await.expect("a page").pop();
    assert_eq!(write(&store, |batch| batch.delete(keys[9].clone())).await, Written::Applied);
    let next = store.due(&query).await.expect("the next page");
    assert_eq!(next.first().map(|due| &due.key), Some(&keys[10]), "after a deleted tie");
}
