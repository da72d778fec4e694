//! The checks behind [`store_conformance!`](crate::store_conformance). Each takes an empty store,
//! and panics if the store breaks the contract.

use botmesh_core::{Bot, Config, Ctx};
use botmesh_spi::{
    Id, Timestamp,
    store::{Batch, Body, DueQuery, Key, Kind, Record, Scan, Store, Written},
};
use futures_util::future::join_all;

use crate::TestBot;

/// Defines a `#[tokio::test]` for each check of the store contract.
///
/// The expression is evaluated in each test, may `.await`, and gives an empty store and anything
/// that has to outlive it, such as a temporary folder.
///
/// ```
/// mod conformance {
///     botmesh_testing::store_conformance!((botmesh_core::MemoryStore::new(), ()));
/// }
/// ```
#[macro_export]
macro_rules! store_conformance {
    ($fixture:expr) => {
        $crate::conformance!(store $fixture;
            gives_back_what_it_was_given
            keeps_awkward_keys_apart
            applies_changes_in_order
            applies_all_of_a_batch_or_none
            lets_one_of_many_racers_win
            keeps_concurrent_batches_apart
            scans_in_order_by_pages
            finds_due_records_by_pages
            lists_chats_by_pages
            takes_large_batches_and_values
            carries_a_bot_through_a_crash
        );
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! conformance {
    ($suite:ident $fixture:expr; $($check:ident)*) => {$(
        #[tokio::test]
        async fn $check() {
            let (subject, _keep) = $fixture;
            $crate::$suite::$check(subject).await;
        }
    )*};
}

fn key(owner: &str, kind: Kind, seq: u64, name: &str) -> Key {
    Key { owner: owner.into(), kind, seq, name: name.into() }
}

fn state(name: &str) -> Key {
    key("chat", Kind::State, 0, name)
}

fn record(key: &Key, version: u64, text: &str) -> Record {
    Record::new(key.clone(), Body::new(text.to_owned())).version(version)
}

async fn write(store: &impl Store, fill: impl FnOnce(&mut Batch) -> &mut Batch) -> Written {
    let mut batch = Batch::default();
    fill(&mut batch);
    store.write(batch).await.expect("a write")
}

async fn put_all(store: &impl Store, records: impl IntoIterator<Item = Record>) {
    let written = write(store, |batch| records.into_iter().fold(batch, Batch::put)).await;
    assert_eq!(written, Written::Applied);
}

async fn texts(store: &impl Store, keys: &[Key]) -> Vec<Option<String>> {
    let records = store.get(keys).await.expect("a get");
    records.into_iter().map(|record| Some(record?.body.read().expect("a text"))).collect()
}

async fn text(store: &impl Store, key: &Key) -> Option<String> {
    texts(store, std::slice::from_ref(key)).await.remove(0)
}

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

/// The last change to a key in a batch wins, and deleting what is absent is no error.
pub async fn applies_changes_in_order(store: impl Store) {
    let keys @ [a, b, c] = &["a", "b", "c"].map(state);
    put_all(&store, [record(b, 1, "old")]).await;
    let written = write(&store, |batch| {
        batch.put(record(a, 1, "first")).put(record(a, 2, "second"));
        batch.put(record(b, 2, "new")).delete(b.clone());
        batch.delete(c.clone()).put(record(c, 1, "back")).delete(state("never"))
    });
    assert_eq!(written.await, Written::Applied);
    assert_eq!(texts(&store, keys).await, [Some("second".into()), None, Some("back".into())]);
}

/// A failed condition is named, and changes nothing for any owner.
pub async fn applies_all_of_a_batch_or_none(store: impl Store) {
    let (head, seen, other) = (state("head"), state("seen"), key("user", Kind::Contact, 0, ""));
    put_all(&store, [record(&head, 0, "old")]).await;
    let cases = [
        (Some(0), None, Written::Rejected(0)),
        (Some(7), Some(7), Written::Rejected(0)),
        (None, Some(1), Written::Rejected(1)),
        (None, None, Written::Rejected(1)),
        (None, Some(0), Written::Applied),
        // The same batch again, as after a lost answer.
        (None, Some(0), Written::Rejected(1)),
    ];
    let mut applied = false;
    for (seen_version, head_version, expected) in cases {
        let written = write(&store, |batch| {
            batch.expect(seen.clone(), seen_version).expect(head.clone(), head_version);
            batch.put(record(&other, 1, "new")).put(record(&head, 1, "new"))
        });
        assert_eq!(written.await, expected, "expecting {seen_version:?} and {head_version:?}");
        applied |= expected == Written::Applied;
        assert_eq!(text(&store, &head).await.as_deref(), Some(if applied { "new" } else { "old" }));
        assert_eq!(text(&store, &other).await.is_some(), applied);
    }
}

/// Of concurrent batches with one condition, exactly one is applied.
pub async fn lets_one_of_many_racers_win(store: impl Store) {
    let head = state("head");
    for (expected, next) in [(None, 1), (Some(1), 2)] {
        let race = async |racer: usize| {
            write(&store, |batch| {
                batch.expect(head.clone(), expected).put(record(&head, next, &racer.to_string()))
            })
            .await
        };
        let outcomes = join_all((0..50).map(race)).await;
        let winners: Vec<_> =
            (0..50).filter(|racer| outcomes[*racer] == Written::Applied).collect();
        assert_eq!(winners.len(), 1, "winners: {winners:?}");
        assert_eq!(text(&store, &head).await, Some(winners[0].to_string()));
    }
}

/// Batches that may share a transaction still succeed or fail by themselves.
pub async fn keeps_concurrent_batches_apart(store: impl Store) {
    let keys: Vec<_> = (0..300).map(|n| key(&format!("chat {n}"), Kind::Chat, 0, "")).collect();
    let is_bad = |n: usize| n.is_multiple_of(3);
    let attempt = async |n: usize| {
        write(&store, |batch| {
            batch.expect(keys[n].clone(), is_bad(n).then_some(9)).put(record(&keys[n], 1, "x"))
        })
        .await
    };
    let outcomes = join_all((0..keys.len()).map(attempt)).await;
    let found = join_all(keys.iter().map(|key| text(&store, key))).await;
    for n in 0..keys.len() {
        assert_eq!(
            (outcomes[n] == Written::Applied, found[n].is_some()),
            (!is_bad(n), !is_bad(n)),
            "batch {n}"
        );
    }
}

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

/// The engine itself runs on the store: a burst is stored, survives a crash, and is answered once.
pub async fn carries_a_bot_through_a_crash(store: impl Store) {
    let count = async |ctx: Ctx| {
        let count = ctx.profile().update("count", |count: u32| count + 1).await?;
        Ok(ctx.reply(format!("{count}: {}", ctx.text())).await?)
    };
    // The command ends the turn, so nothing here depends on how fast the store is.
    let bot = Bot::builder(store)
        .config(Config::new().quiet_window("1h"))
        .command("go", count)
        .on_message(count);
    let test = TestBot::start(bot).await;
    let user = test.user("a/b:c\0");
    let first = user.say("one").await;
    user.say("two").await;
    test.crash().await;
    user.send(botmesh_spi::Message::new(first, "one")).await;
    user.say("/go").await;
    user.expect("1: one\ntwo").await;
    user.expect("2: /go").await;
    test.bot().stop().await;
    let transcript = test.bot().transcript(&user.chat(), None, 10).await.expect("the transcript");
    let texts: Vec<_> = transcript.iter().map(|entry| entry.text()).collect();
    assert_eq!(texts, ["one", "two", "/go", "1: one\ntwo", "2: /go"]);
}
