//! The same work, done here and in the memory store, has the same results.

use botmesh_spi::{
    Id, Timestamp,
    store::{Batch, DueQuery, Key, Kind, MemoryStore, Scan, Store, Written},
};
use botmesh_store_sql::PostgresStore;
use fastrand::Rng;
use futures_util::future::join_all;
use test_servers::Server;

use super::{record, session, sql, start};

/// Texts that end around `length`, and far beyond it. They are random, so as not to compress.
fn texts_around(length: usize, rng: &mut Rng) -> Vec<Id> {
    let mut noise = |length| (0..length).map(|_| rng.alphanumeric()).collect::<String>();
    let (stem, far) = (noise(length - 1), noise(9000));
    let ends = [
        "",
        "\0",
        "\u{1}",
        "\u{1}\u{1}\u{2}",
        "a",
        "a\0",
        "ab",
        "B",
        "é",
        "éa",
        "\u{10ffff}",
        &far,
    ];
    let short = ends.iter().map(|end| Id::from(*end));
    let highest = ["\u{10ffff}".repeat(length / 4), "\u{10ffff}".repeat(length)].map(Id::from);
    short.chain(ends.iter().map(|end| format!("{stem}{end}").into())).chain(highest).collect()
}

/// Everything that can be listed, a few at a time.
async fn listings(store: &impl Store, owners: &[Id]) -> (Vec<Key>, Vec<Id>) {
    let mut keys = Vec::new();
    for (owner, reverse) in owners.iter().flat_map(|owner| [(owner, false), (owner, true)]) {
        let mut scan = Scan::new(owner, Kind::Job, 7);
        scan.reverse = reverse;
        while let page @ [.., last] = &store.scan(&scan).await.unwrap()[..] {
            scan.beyond = Some((last.key.seq, last.key.name.clone()));
            keys.extend(page.iter().map(|record| record.key.clone()));
        }
    }
    let mut query = DueQuery::new(Kind::Job, Timestamp::from_millis(1), 7);
    while let page @ [.., last] = &store.due(&query).await.unwrap()[..] {
        query.after = Some(last.clone());
        keys.extend(page.iter().map(|due| due.key.clone()));
    }
    let mut chats = vec![Id::EMPTY];
    while let page @ [_, ..] = &store.chats(chats.last().unwrap(), 2).await.unwrap()[..] {
        chats.extend_from_slice(page);
    }
    (keys, chats)
}

#[tokio::test]
async fn keys_of_any_length_are_kept_in_the_order_of_their_bytes_in_any_collation() {
    let server =
        Server::postgres(&["-c", "bytea_output=escape", "-c", "standard_conforming_strings=off"]);
    let mut db = session(&server).await;
    let has_icu = "SELECT 1 FROM pg_collation WHERE collprovider = 'i' \
                   AND current_setting('server_version_num')::int >= 150000";
    let icu =
        sql(&mut db, has_icu).await.first().map_or("", |_| "LOCALE_PROVIDER icu ICU_LOCALE 'en'");
    sql(&mut db, &format!("CREATE DATABASE english TEMPLATE template0 {icu}")).await;
    let (url, bot) = (server.url() + "?dbname=english", "b".repeat(64));
    let store = PostgresStore::connect_named(&url, &bot).await.unwrap();

    let mut rng = Rng::with_seed(1);
    let (owners, names) = (texts_around(1400, &mut rng), texts_around(1000, &mut rng));
    let (mut puts, mut deletes, mut keys) = (Batch::default(), Batch::default(), Vec::new());
    for owner in &owners {
        puts.put(record(&Key::single(owner, Kind::Chat), 1));
        for name in &names {
            let seq = rng.choice([0, 0, 256, i64::MAX as u64]).unwrap();
            let key = Key { owner: owner.clone(), kind: Kind::Job, seq, name: name.clone() };
            let version = keys.len() as u64;
            puts.put(record(&key, version).due(Some(Timestamp::from_millis(rng.i64(0..3)))));
            if rng.u8(..10) == 0 {
                deletes.expect(key.clone(), Some(version)).delete(key.clone());
            }
            keys.push(key);
        }
    }
    let model = MemoryStore::new();
    for batch in [puts, deletes] {
        assert_eq!(model.write(batch.clone()).await.unwrap(), Written::Applied);
        assert_eq!(store.write(batch).await.unwrap(), Written::Applied);
    }
    assert_eq!(versions(&store, &keys).await, versions(&model, &keys).await);
    assert!(listings(&store, &owners).await == listings(&model, &owners).await);
}

async fn versions(store: &impl Store, keys: &[Key]) -> Vec<Option<u64>> {
    store.get(keys).await.unwrap().into_iter().map(|record| Some(record?.version)).collect()
}

#[tokio::test]
async fn batches_that_share_a_commit_act_as_if_run_in_order() {
    let ((store, _server), model) = (start(&[]).await, MemoryStore::new());
    let mut rng = Rng::with_seed(1);
    let keys: Vec<_> = (0..40).map(|seq| Key::numbered(&Id::EMPTY, Kind::State, seq)).collect();
    for _ in 0..10 {
        let (mut batches, mut expected) = (vec![Batch::default(); 60], Vec::new());
        for batch in &mut batches {
            for _ in 0..rng.u8(..6) {
                let key = rng.choice(&keys).unwrap().clone();
                match rng.u8(..5) {
                    0 | 1 => batch.expect(key, rng.choice([None, Some(0), Some(1)]).unwrap()),
                    2 | 3 => batch.put(record(&key, rng.u64(..2))),
                    _ => batch.delete(key),
                };
            }
            expected.push(model.write(batch.clone()).await.unwrap());
        }
        let outcomes = join_all(batches.into_iter().map(|batch| store.write(batch))).await;
        assert_eq!(outcomes.into_iter().map(Result::unwrap).collect::<Vec<_>>(), expected);
        assert_eq!(versions(&store, &keys).await, versions(&model, &keys).await);
    }
}
