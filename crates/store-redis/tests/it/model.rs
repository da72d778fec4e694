//! Random work on awkward keys and extreme numbers gives what the memory store gives.

use botmesh_spi::{
    Id, Timestamp,
    store::{Batch, Due, DueQuery, Key, Kind, MemoryStore, Record, Scan, Store},
};
use fastrand::Rng;

use crate::support::{record, store};

const TEXTS: [&str; 10] =
    ["", "\0", "\x01", "\0\x01", "\x01\x01\x02", "\x02", "10", "9", "9:/", "é"];
const NUMBERS: [u64; 5] = [0, 9, 10, i64::MAX as u64 - 1, i64::MAX as u64];
const TIMES: [i64; 8] = [i64::MIN, i64::MIN + 1, -10, -9, 0, 10, i64::MAX - 1, i64::MAX];

fn pick<T: Copy>(rng: &mut Rng, among: &[T]) -> T {
    among[rng.usize(..among.len())]
}

fn key(rng: &mut Rng) -> Key {
    // Half of them are from a few, so that changes meet earlier ones.
    let most = pick(rng, &[2, 5]);
    Key {
        owner: pick(rng, &TEXTS[..2 * most]).into(),
        kind: pick(rng, &[Kind::Chat, Kind::State]),
        seq: pick(rng, &NUMBERS[..most]),
        name: pick(rng, &TEXTS[..2 * most]).into(),
    }
}

fn time(rng: &mut Rng) -> Timestamp {
    Timestamp::from_millis(pick(rng, &TIMES))
}

fn shown(record: &Record) -> String {
    format!("{record:?} {}", record.body.to_json().unwrap())
}

async fn outcome(store: &impl Store, mut rng: Rng) -> String {
    let rng = &mut rng;
    let mut batch = Batch::default();
    for _ in 0..rng.usize(..3) {
        batch.expect(key(rng), rng.bool().then(|| pick(rng, &NUMBERS)));
    }
    for _ in 0..rng.usize(..8) {
        batch.put(record(key(rng), pick(rng, &NUMBERS)).due(rng.bool().then(|| time(rng))));
        batch.delete(key(rng));
    }
    let (some, limit) = (key(rng), pick(rng, &[0, 1, 3, 20]));
    let mut scan = Scan::new(&some.owner, some.kind, usize::MAX);
    if rng.u8(..10) == 0 {
        let all = store.scan(&scan).await.unwrap();
        all.into_iter().map(|record| record.key).fold(&mut batch, Batch::delete);
    }
    let written = store.write(batch).await.unwrap();

    let got = store.get(&[key(rng), key(rng)]).await.unwrap();
    let got: Vec<_> = got.iter().map(|record| record.as_ref().map(shown)).collect();
    (scan.limit, scan.reverse) = (limit, rng.bool());
    scan.beyond = rng.bool().then(|| (some.seq, some.name.clone()));
    let scanned: Vec<_> = store.scan(&scan).await.unwrap().iter().map(shown).collect();
    let mut query = DueQuery::new(some.kind, time(rng), limit);
    query.after = rng.bool().then(|| Due::new(time(rng), some, 0));
    let due = store.due(&query).await.unwrap();
    let chats: Vec<Id> = store.chats(pick(rng, &TEXTS), limit).await.unwrap();
    format!("{written:?}\n{got:?}\n{scanned:?}\n{due:?}\n{chats:?}")
}

#[tokio::test]
async fn agrees_with_the_memory_store() {
    let ((redis, _server), memory) = (store(&[]).await, MemoryStore::new());
    for seed in 0..2000 {
        let expected = outcome(&memory, Rng::with_seed(seed)).await;
        assert_eq!(outcome(&redis, Rng::with_seed(seed)).await, expected, "step {seed}");
    }
}
