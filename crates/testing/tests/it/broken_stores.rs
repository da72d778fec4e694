//! Stores with one deliberate flaw each, and the checks that have to catch them.

use std::{mem::take, time::Duration};

use botmesh_spi::{
    BoxFuture, Id, Timestamp,
    store::{Batch, Change, Due, DueQuery, Key, MemoryStore, Record, Scan, Store},
    store::{StoreError, Written},
};
use tokio::{sync::Mutex, time::sleep};

#[derive(Clone, Copy, PartialEq)]
enum Flaw {
    IgnoresConditions,
    /// Others can write between its checking the conditions and its making the changes.
    ChecksThenWrites,
    /// Each change is a round trip of the caller's.
    WritesPiecemeal,
    /// It is correct, but under a lock that the caller's future holds.
    LocksInTheCaller,
    VersionsAreFloats,
    TimesAreUnsigned,
    KeysEndAtNul,
    NamesAreCut,
    SeqsTieAsText,
    ScansIncludeTheirStart,
}

struct Broken(Flaw, MemoryStore, Mutex<()>);

async fn round_trip() {
    sleep(Duration::from_millis(1)).await;
}

impl Broken {
    fn key(&self, key: &Key) -> Key {
        let to_nul = |text: &str| Id::from(text.split('\0').next().unwrap());
        let Key { owner, name, .. } = key;
        match self.0 {
            Flaw::KeysEndAtNul => Key { owner: to_nul(owner), name: to_nul(name), ..*key },
            Flaw::NamesAreCut => {
                Key { name: name[..name.floor_char_boundary(2000)].into(), ..key.clone() }
            }
            _ => key.clone(),
        }
    }

    fn version(&self, version: u64) -> u64 {
        if self.0 == Flaw::VersionsAreFloats { version as f64 as u64 } else { version }
    }

    fn distort(&self, batch: &mut Batch) {
        // Only conditions compare as floats, as in a script, so what is read back looks right.
        for condition in &mut batch.conditions {
            condition.key = self.key(&condition.key);
            condition.version = condition.version.map(|version| self.version(version));
        }
        for change in &mut batch.changes {
            match change {
                Change::Delete(key) => *key = self.key(key),
                Change::Put(record) => {
                    record.key = self.key(&record.key);
                    if self.0 == Flaw::TimesAreUnsigned {
                        record.due = record.due.map(|due| due.max(Timestamp::default()));
                    }
                }
            }
        }
    }
}

impl Store for Broken {
    fn is_durable(&self) -> bool {
        false
    }

    fn get<'a>(
        &'a self,
        keys: &'a [Key],
    ) -> BoxFuture<'a, Result<Vec<Option<Record>>, StoreError>> {
        let keys: Vec<_> = keys.iter().map(|key| self.key(key)).collect();
        Box::pin(async move { self.1.get(&keys).await })
    }

    fn scan<'a>(&'a self, scan: &'a Scan) -> BoxFuture<'a, Result<Vec<Record>, StoreError>> {
        let mut scan = scan.clone();
        if self.0 == Flaw::ScansIncludeTheirStart && scan.reverse {
            scan.beyond = scan.beyond.map(|(seq, name)| (seq, format!("{name}\0").into()));
        }
        Box::pin(async move { self.1.scan(&scan).await })
    }

    fn due<'a>(&'a self, query: &'a DueQuery) -> BoxFuture<'a, Result<Vec<Due>, StoreError>> {
        Box::pin(async {
            let mut page = self.1.due(query).await?;
            if self.0 == Flaw::SeqsTieAsText {
                page.sort_by_key(|due| (due.at, due.key.owner.clone(), due.key.seq.to_string()));
            }
            Ok(page)
        })
    }

    fn chats<'a>(
        &'a self,
        after: &'a str,
        limit: usize,
    ) -> BoxFuture<'a, Result<Vec<Id>, StoreError>> {
        self.1.chats(after, limit)
    }

    fn write(&self, mut batch: Batch) -> BoxFuture<'_, Result<Written, StoreError>> {
        self.distort(&mut batch);
        Box::pin(async move {
            match self.0 {
                Flaw::IgnoresConditions => batch.conditions.clear(),
                Flaw::ChecksThenWrites if !batch.conditions.is_empty() => {
                    let mut check = Batch::default();
                    check.conditions = take(&mut batch.conditions);
                    match self.1.write(check).await? {
                        Written::Applied => round_trip().await,
                        rejected => return Ok(rejected),
                    }
                }
                Flaw::WritesPiecemeal => {
                    for change in take(&mut batch.changes) {
                        batch.changes.push(change);
                        match self.1.write(take(&mut batch)).await? {
                            Written::Applied => round_trip().await,
                            rejected => return Ok(rejected),
                        }
                    }
                }
                Flaw::LocksInTheCaller => {
                    let _lock = self.2.lock().await;
                    round_trip().await;
                    return self.1.write(batch).await;
                }
                _ => {}
            }
            self.1.write(batch).await
        })
    }
}

macro_rules! caught {
    ($($name:ident: $flaw:ident by $check:ident with $message:literal;)*) => {$(
        #[tokio::test(start_paused = true)]
        #[should_panic(expected = $message)]
        async fn $name() {
            let store = Broken(Flaw::$flaw, MemoryStore::new(), Mutex::default());
            botmesh_testing::store::$check(store).await;
        }
    )*};
}

caught! {
    no_conditions: IgnoresConditions by lets_one_of_many_racers_win with "winners";
    no_conditions_at_random: IgnoresConditions by agrees_with_the_memory_store with "step";
    a_put_lost_in_a_gap: ChecksThenWrites by guards_absence_against_a_plain_put with "guarded";
    write_skew: ChecksThenWrites by guards_records_that_it_only_reads with "each batch requires";
    a_torn_write: WritesPiecemeal by survives_a_dropped_write with "the rival of a write";
    a_held_lock: LocksInTheCaller by carries_on_past_a_stalled_write with "held up";
    float_versions: VersionsAreFloats by keeps_large_numbers_exact with "expecting";
    unsigned_times: TimesAreUnsigned by keeps_extreme_due_times_exact with "due times";
    c_strings: KeysEndAtNul by keeps_awkward_keys_apart with "left == right";
    c_strings_in_a_bot: KeysEndAtNul by keeps_awkward_ids_apart_in_a_bot with "expected";
    cut_names: NamesAreCut by takes_long_names with "a long name that is new";
    seqs_as_text: SeqsTieAsText by orders_due_ties_by_key with "ties in pages";
    an_inclusive_scan: ScansIncludeTheirStart by agrees_with_the_memory_store with "Scan";
}
