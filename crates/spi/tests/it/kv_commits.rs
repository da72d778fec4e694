//! How `KvStore` commits when callers leave and writes fail. The clock is paused, so a timeout
//! means that nothing could have happened any more.

use std::{
    collections::VecDeque,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

use botmesh_spi::{
    BoxFuture,
    store::{Batch, Body, Key, Kind, Kv, KvChange, KvPair, KvScan, KvStore, Record},
    store::{Store, StoreError, Written},
};
use botmesh_testing::MemoryKv;
use parking_lot::Mutex;
use tokio::{
    sync::RwLock,
    task::{JoinSet, yield_now},
    time::{sleep, timeout},
};

const SYNC: Duration = Duration::from_millis(10);

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    Lost,
    Landed,
    Panic,
}

/// A write takes `SYNC` on a task of its own, which goes on if its future is dropped. The future
/// holds a lock that reads need.
#[derive(Default)]
struct Disk {
    kv: MemoryKv,
    lock: RwLock<()>,
    writes: AtomicUsize,
    faults: Mutex<VecDeque<Option<Fault>>>,
}

impl Kv for Disk {
    fn is_durable(&self) -> bool {
        true
    }

    fn get(&self, keys: Vec<Vec<u8>>) -> BoxFuture<'_, Result<Vec<Option<Vec<u8>>>, StoreError>> {
        Box::pin(async {
            drop(self.lock.read().await);
            self.kv.get(keys).await
        })
    }

    fn scan(&self, scan: KvScan) -> BoxFuture<'_, Result<Vec<KvPair>, StoreError>> {
        self.kv.scan(scan)
    }

    fn write(&self, changes: Vec<KvChange>) -> BoxFuture<'_, Result<(), StoreError>> {
        Box::pin(async {
            let _lock = self.lock.write().await;
            self.writes.fetch_add(1, SeqCst);
            let (kv, fault) = (self.kv.clone(), self.faults.lock().pop_front().flatten());
            let landing = tokio::spawn(async move {
                sleep(SYNC).await;
                kv.write(if fault == Some(Fault::Lost) { Vec::new() } else { changes }).await
            });
            landing.await.unwrap()?;
            assert!(fault != Some(Fault::Panic), "a bug in the database");
            fault.map_or(Ok(()), |_| Err(StoreError::new("disk trouble")))
        })
    }
}

async fn open(faults: &[Option<Fault>]) -> (KvStore<Arc<Disk>>, Arc<Disk>) {
    let disk = Arc::new(Disk::default());
    let store = KvStore::open(disk.clone()).await.unwrap();
    disk.writes.store(0, SeqCst);
    disk.faults.lock().extend(faults);
    (store, disk)
}

fn key(name: &str) -> Key {
    Key::named(&"chat".into(), Kind::State, name)
}

/// Moves a record on from a version.
fn bump(name: &str, from: Option<u64>) -> Batch {
    let mut batch = Batch::default();
    let record = Record::new(key(name), Body::new(())).version(from.map_or(1, |from| from + 1));
    batch.expect(key(name), from).put(record);
    batch
}

async fn soon<T>(future: impl Future<Output = T>) -> T {
    tokio::select! {
        // The timer goes first, so that its waking the task cannot make up for a lost wake-up.
        biased;
        () = sleep(Duration::from_secs(30)) => panic!("the store stalled"),
        output = future => output,
    }
}

async fn version(store: &impl Store, name: &str) -> Option<u64> {
    soon(store.get(&[key(name)])).await.unwrap().remove(0).map(|record| record.version)
}

/// Each batch has a task of its own. The first is written alone, and the rest queue up behind it.
async fn race(
    store: &KvStore<Arc<Disk>>,
    names: impl IntoIterator<Item = impl AsRef<str>>,
) -> Vec<Option<Written>> {
    let spawn = |batch| {
        let store = store.clone();
        tokio::spawn(async move { store.write(batch).await.ok() })
    };
    let tasks: Vec<_> = names.into_iter().map(|name| spawn(bump(name.as_ref(), None))).collect();
    let mut outcomes = Vec::new();
    for task in tasks {
        outcomes.push(soon(task).await.unwrap());
    }
    outcomes
}

#[tokio::test(start_paused = true)]
async fn concurrent_batches_share_a_write_and_rejections_need_none() {
    let (store, disk) = open(&[]).await;
    for expected in [Written::Applied, Written::Rejected(0)] {
        assert_eq!(race(&store, (0..500).map(|n| n.to_string())).await, [Some(expected); 500]);
        assert_eq!(disk.writes.load(SeqCst), 2);
    }
}

#[tokio::test(start_paused = true)]
async fn a_condition_waits_for_a_write_whose_caller_was_dropped() {
    let (store, _) = open(&[]).await;
    timeout(SYNC / 2, store.write(bump("a", None))).await.unwrap_err();
    assert_eq!(soon(store.write(bump("a", None))).await.unwrap(), Written::Rejected(0));
}

#[tokio::test(start_paused = true)]
async fn a_read_finishes_a_write_that_was_left_holding_a_lock() {
    let (store, _) = open(&[]).await;
    timeout(SYNC / 2, store.write(bump("a", None))).await.unwrap_err();
    assert_eq!(version(&store, "a").await, Some(1));
}

#[tokio::test(start_paused = true)]
async fn a_stalled_caller_holds_up_nobody() {
    let (store, _) = open(&[]).await;
    let mut stalled = store.write(bump("a", None));
    timeout(SYNC / 2, &mut stalled).await.unwrap_err();
    assert_eq!(race(&store, ["a", "b"]).await, [Written::Rejected(0), Written::Applied].map(Some));
    assert_eq!(soon(stalled).await.unwrap(), Written::Applied);
}

#[tokio::test(start_paused = true)]
async fn a_batch_that_is_dropped_in_the_queue_is_not_begun() {
    let (store, _) = open(&[]).await;
    timeout(SYNC / 4, store.write(bump("a", None))).await.unwrap_err();
    timeout(SYNC / 4, store.write(bump("b", None))).await.unwrap_err();
    assert_eq!(soon(store.write(bump("b", None))).await.unwrap(), Written::Applied);
}

#[tokio::test(start_paused = true)]
async fn a_failed_write_fails_its_group_and_the_next_sees_whether_it_landed() {
    for (fault, retried) in [(Fault::Lost, Written::Applied), (Fault::Landed, Written::Rejected(0))]
    {
        let (store, _) = open(&[None, Some(fault)]).await;
        assert_eq!(race(&store, ["a", "b", "b"]).await, [Some(Written::Applied), None, None]);
        assert_eq!(race(&store, ["b"]).await, [Some(retried)]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_panic_fails_every_write_from_then_on() {
    let (store, _) = open(&[Some(Fault::Panic)]).await;
    assert_eq!(race(&store, ["a", "b"]).await, [None, None]);
    let error = store.write(bump("c", None)).await.unwrap_err();
    assert!(error.to_string().contains("panicked"), "{error}");
    assert_eq!(version(&store, "a").await, Some(1));
}

#[tokio::test(start_paused = true)]
async fn a_damaged_record_fails_only_its_own_batch() {
    let (store, disk) = open(&[]).await;
    let damage = (b"rchat\0\0state\0\0\0\0\0\0\0\0\0b".to_vec(), Some(vec![1]));
    disk.kv.write(vec![damage]).await.unwrap();
    let applied = Some(Written::Applied);
    assert_eq!(race(&store, ["a", "b", "c"]).await, [applied, None, applied]);
}

#[tokio::test(start_paused = true)]
async fn dropping_the_store_lets_go_of_the_database() {
    let (store, disk) = open(&[]).await;
    timeout(SYNC / 2, store.write(bump("a", None))).await.unwrap_err();
    drop(store);
    assert_eq!(Arc::strong_count(&disk), 1);
}

/// Answers from another thread, as soon as it can.
struct Threaded(MemoryKv);

impl Kv for Threaded {
    fn is_durable(&self) -> bool {
        false
    }

    fn get(&self, keys: Vec<Vec<u8>>) -> BoxFuture<'_, Result<Vec<Option<Vec<u8>>>, StoreError>> {
        self.0.get(keys)
    }

    fn scan(&self, scan: KvScan) -> BoxFuture<'_, Result<Vec<KvPair>, StoreError>> {
        self.0.scan(scan)
    }

    fn write(&self, changes: Vec<KvChange>) -> BoxFuture<'_, Result<(), StoreError>> {
        let kv = self.0.clone();
        Box::pin(async { tokio::spawn(async move { kv.write(changes).await }).await.unwrap() })
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn threads_that_drop_writes_lose_no_wake_up_and_no_update() {
    let store = KvStore::open(Threaded(MemoryKv::new())).await.unwrap();
    // Short bursts, as a lost wake-up only shows when no other caller comes along.
    for burst in 0..2000 {
        let mut tasks = JoinSet::new();
        for task in 0..4 {
            let store = store.clone();
            tasks.spawn(async move {
                let mut batch = bump(&burst.to_string(), None);
                batch.put(Record::new(key(&format!("{burst} by {task}")), Body::new(())));
                tokio::select! {
                    biased;
                    written = store.write(batch) => assert!(written.is_ok()),
                    () = yield_now(), if task % 2 == 0 => {}
                }
            });
        }
        soon(tasks.join_all()).await;
        let marks = [0, 1, 2, 3].map(|task| key(&format!("{burst} by {task}")));
        assert_eq!(store.get(&marks).await.unwrap().iter().flatten().count(), 1);
    }
}
