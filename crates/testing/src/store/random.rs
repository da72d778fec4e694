//! The same random calls to the store and to the memory store.

use botmesh_spi::{
    Id, Timestamp,
    store::{Batch, Due, DueQuery, Key, Kind, MemoryStore, Record, Scan, Store},
};
use fastrand::Rng;

use super::support::{TOP, key, record, whole};

const STEPS: usize = 300;

// Few enough that calls keep meeting the same records.
const OWNERS: [&str; 5] = ["", "a", "a\0", "a:b", "é"];
const KINDS: [Kind; 2] = [Kind::Chat, Kind::Job];
const SEQS: [u64; 3] = [0, 10, TOP];
const NAMES: [&str; 3] = ["", "\0", "b"];
const TIMES: [i64; 5] = [-1, 0, 9, 10, i64::MAX];
const VERSIONS: [u64; 3] = [0, 1, TOP];
const LIMITS: [usize; 6] = [0, 1, 2, 3, 100, usize::MAX];

/// A few hundred random batches and reads get the answers that [`MemoryStore`] gives. The seed is
/// fixed, so a failure comes again.
pub async fn agrees_with_the_memory_store(store: impl Store) {
    let (model, mut dice) = (MemoryStore::new(), Dice(Rng::with_seed(1)));
    for step in 0..STEPS {
        let batch = dice.batch(&model, step).await;
        let expected = model.write(batch.clone()).await.expect("a write");
        let found = store.write(batch.clone()).await.expect("a write");
        assert_eq!(found, expected, "step {step}: {batch:?}");

        let read = dice.read(&batch);
        let (found, expected) = (read.ask(&store).await, read.ask(&model).await);
        assert_eq!(found, expected, "step {step}: {read:?}");
    }
}

#[derive(Debug)]
enum Read {
    Get(Vec<Key>),
    Scan(Scan),
    Due(DueQuery),
    Chats(Id, usize),
}

impl Read {
    /// One line for each item of the answer.
    async fn ask(&self, store: &impl Store) -> Vec<String> {
        fn lines(items: impl IntoIterator<Item: std::fmt::Debug>) -> Vec<String> {
            items.into_iter().map(|item| format!("{item:?}")).collect()
        }
        match self {
            Self::Get(keys) => {
                lines(store.get(keys).await.expect("a get").iter().map(|it| it.as_ref().map(whole)))
            }
            Self::Scan(scan) => lines(store.scan(scan).await.expect("a scan").iter().map(whole)),
            Self::Due(query) => lines(store.due(query).await.expect("what is due")),
            Self::Chats(after, limit) => lines(store.chats(after, *limit).await.expect("chats")),
        }
    }
}

struct Dice(Rng);

impl Dice {
    fn pick<T: Copy, const N: usize>(&mut self, items: [T; N]) -> T {
        // Not `usize`, whose draws depend on the machine.
        items[self.0.u32(..N as u32) as usize]
    }

    fn time(&mut self) -> Timestamp {
        Timestamp::from_millis(self.pick(TIMES))
    }

    fn key(&mut self) -> Key {
        match (self.pick(OWNERS), self.pick(KINDS)) {
            // A chat has only the one head.
            (owner, Kind::Chat) => key(owner, Kind::Chat, 0, ""),
            (owner, kind) => key(owner, kind, self.pick(SEQS), self.pick(NAMES)),
        }
    }

    fn record(&mut self, step: usize) -> Record {
        let due = (self.0.u8(..4) > 0).then(|| self.time());
        record(&self.key(), self.pick(VERSIONS), &format!("{step} {}", self.0.u8(..))).due(due)
    }

    async fn batch(&mut self, model: &MemoryStore, step: usize) -> Batch {
        let mut batch = Batch::default();
        for _ in 0..self.0.u8(..4) {
            let key = self.key();
            let stored = model.get(std::slice::from_ref(&key)).await.expect("a get").remove(0);
            // Most hold, or few batches would be applied.
            let version = match self.0.u8(..8) {
                0 => None,
                1 => Some(self.pick(VERSIONS)),
                _ => stored.map(|record| record.version),
            };
            batch.expect(key, version);
        }
        for _ in 0..self.0.u8(..7) {
            match self.0.u8(..3) {
                0 => batch.delete(self.key()),
                _ => batch.put(self.record(step)),
            };
        }
        batch
    }

    fn read(&mut self, batch: &Batch) -> Read {
        let (key, limit, is_paged) = (self.key(), self.pick(LIMITS), self.0.bool());
        match self.0.u8(..6) {
            0 => Read::Get(batch.changes.iter().map(|it| it.key().clone()).chain([key]).collect()),
            1 => Read::Chats(key.owner, limit),
            2 | 3 => {
                let mut scan = Scan::new(&key.owner, key.kind, limit);
                (scan.reverse, scan.beyond) =
                    (self.0.bool(), is_paged.then_some((key.seq, key.name)));
                Read::Scan(scan)
            }
            _ => {
                let mut query = DueQuery::new(key.kind, self.time(), limit);
                query.after = is_paged.then(|| Due::new(self.time(), key, 0));
                Read::Due(query)
            }
        }
    }
}
