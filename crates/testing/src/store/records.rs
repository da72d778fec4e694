//! What a store has to be able to hold.

use botmesh_spi::{
    Timestamp,
    store::{Due, DueQuery, Kind, Scan, Store, Written},
};

use super::support::{TOP, due_all, key, put_all, record, scan_all, state, texts, whole, write};

/// A record comes back whole, and a get answers in the order asked.
pub async fn gives_back_what_it_was_given(store: impl Store) {
    let (here, absent) = (key("chat", Kind::Chat, i64::MAX as u64, "x"), state("absent"));
    let (value, due) = ("nul \0, \"quotes\", \\u0000, 👩‍👩‍👧", Some(Timestamp::from_millis(1 << 42)));
    put_all(&store, [record(&here, i64::MAX as u64, value).due(due)]).await;

    let found = store.get(&[absent, here.clone(), here.clone()]).await.expect("a get");
    let [None, Some(first), Some(_)] = &found[..] else { panic!("got {found:?}") };
    assert_eq!((&first.key, first.version, first.due), (&here, i64::MAX as u64, due));
    assert_eq!(first.body.read::<String>().expect("a text"), value);
    assert!(store.get(&[]).await.expect("a get of nothing").is_empty());
}

/// Keys that differ in any way are different records.
pub async fn keeps_awkward_keys_apart(store: impl Store) {
    let parts =
        ["", "a", "A", "a ", "a\0", "a\0b", "a/b", "a:b", "%", "'; --", "é", "e\u{301}", "1", "01"];
    let mut keys = vec![key("a", Kind::Profile, 0, "a"), key("a", Kind::State, 1, "a")];
    keys.extend(parts.iter().flat_map(|owner| parts.map(|name| key(owner, Kind::State, 0, name))));
    put_all(&store, keys.iter().map(|key| record(key, 1, &format!("{key:?}")))).await;

    let expected: Vec<_> = keys.iter().map(|key| Some(format!("{key:?}"))).collect();
    assert_eq!(texts(&store, &keys).await, expected);
    for owner in parts {
        let found = store.scan(&Scan::new(&owner.into(), Kind::State, 100)).await.expect("a scan");
        let mut expected: Vec<_> =
            keys.iter().filter(|key| key.owner == owner && key.kind == Kind::State).collect();
        expected.sort();
        assert_eq!(found.iter().map(|record| &record.key).collect::<Vec<_>>(), expected);
    }
}

/// Thousands of conditions and changes fit in a batch, and megabytes in a value.
pub async fn takes_large_batches_and_values(store: impl Store) {
    let keys: Vec<_> = (0..5003).map(|seq| key("chat", Kind::Inbox, seq, "")).collect();
    let large = "é".repeat(2 << 20);
    put_all(&store, keys.iter().map(|key| record(key, 1, if key.seq == 0 { &large } else { "x" })))
        .await;
    let written = write(&store, |batch| {
        keys[1..]
            .iter()
            .fold(batch, |batch, key| batch.expect(key.clone(), Some(1)).delete(key.clone()))
    });
    assert_eq!(written.await, Written::Applied);
    let left: Vec<_> = texts(&store, &keys).await.into_iter().flatten().collect();
    assert!(left == [large], "{} records are left", left.len());
}

/// Seqs and versions are exact up to `i64::MAX`, where a float cannot tell neighbours apart.
pub async fn keeps_large_numbers_exact(store: impl Store) {
    let numbers = [0, 255, 256, 1 << 31, 1 << 32, 1 << 53, (1 << 53) + 1, TOP - 1, TOP];
    let keys = numbers.map(|seq| key("chat", Kind::Inbox, seq, ""));
    let records = keys.each_ref().map(|key| record(key, key.seq, ""));
    put_all(&store, records.clone()).await;

    let found = store.get(&keys).await.expect("a get");
    let found: Vec<_> = found.iter().flatten().map(whole).collect();
    assert_eq!(found, records.each_ref().map(whole), "large numbers");
    let (mut scan, mut expected) = (Scan::new(&"chat".into(), Kind::Inbox, 2), keys.clone());
    for reverse in [false, true] {
        scan.reverse = reverse;
        assert_eq!(scan_all(&store, scan.clone()).await, expected, "large seqs in order");
        expected.reverse();
    }
    for key in &keys[5..] {
        for (version, expected) in
            [(key.seq ^ 1, Written::Rejected(0)), (key.seq, Written::Applied)]
        {
            let written = write(&store, |batch| batch.expect(key.clone(), Some(version))).await;
            assert_eq!(written, expected, "expecting {version} of version {}", key.seq);
        }
    }
}

/// Due times are exact and in order over the whole of `i64`, and zero is a time like any other.
pub async fn keeps_extreme_due_times_exact(store: impl Store) {
    const MIN: i64 = i64::MIN;
    const MAX: i64 = i64::MAX;
    let times = [MIN, MIN + 1, -256, -10, -9, -1, 0, 1, 255, 1 << 53, (1 << 53) + 1, MAX - 1, MAX];
    // The keys run against the times, so that times which are taken for a tie come out reversed.
    let due =
        |(at, n)| Due::new(Timestamp::from_millis(at), key("", Kind::Job, TOP - n, ""), TOP - n);
    let all: Vec<_> = times.into_iter().zip(0..).map(due).collect();
    put_all(&store, all.iter().map(|it| record(&it.key, it.version, "").due(Some(it.at)))).await;

    let keys: Vec<_> = all.iter().map(|due| due.key.clone()).collect();
    let found = store.get(&keys).await.expect("a get");
    let found: Vec<_> = found.iter().flatten().filter_map(|record| whole(record).2).collect();
    assert_eq!(found, times, "due times");
    for (index, last) in all.iter().enumerate() {
        let found = store.due(&DueQuery::new(Kind::Job, last.at, 100)).await.expect("a page");
        assert_eq!(found, all[..=index], "due until {:?}", last.at);
    }
    let query = DueQuery::new(Kind::Job, Timestamp::from_millis(MAX), 1);
    assert_eq!(due_all(&store, query).await, all, "due times by pages");
}

/// A name may be several kilobytes long, and differ from another only at its end.
pub async fn takes_long_names(store: impl Store) {
    // Random, so that a database cannot compress it to fit its index.
    let mut random = fastrand::Rng::with_seed(1);
    let stem: String = (0..9000).map(|_| random.alphanumeric()).collect();
    let endings = ["", "\0", "A", "a", "aa", "b", "é"];
    let keys = endings.map(|ending| key("chat", Kind::Seen, 0, &format!("{stem}{ending}")));
    // A failure prints this much of each name.
    let ending = |name: &str| name.strip_prefix(&stem).unwrap_or("(cut short)").to_owned();
    let now = Timestamp::from_millis(1);
    for key in keys.iter().rev() {
        let record = record(key, 1, &ending(&key.name)).due(Some(now));
        let written = write(&store, |batch| batch.expect(key.clone(), None).put(record)).await;
        assert_eq!(written, Written::Applied, "a long name that is new");
    }

    assert_eq!(texts(&store, &keys).await, endings.map(|it| Some(it.to_owned())), "long names");
    let found = scan_all(&store, Scan::new(&"chat".into(), Kind::Seen, 3)).await;
    let found: Vec<_> = found.iter().map(|key| ending(&key.name)).collect();
    assert_eq!(found, endings, "long names in a scan");
    let written =
        write(&store, |batch| batch.expect(keys[0].clone(), Some(1)).delete(keys[0].clone()));
    assert_eq!(written.await, Written::Applied);
    let found = due_all(&store, DueQuery::new(Kind::Seen, now, 3)).await;
    let found: Vec<_> = found.iter().map(|due| ending(&due.key.name)).collect();
    assert_eq!(found, endings[1..], "long names that are due");
}
