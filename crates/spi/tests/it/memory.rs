//! What the memory store does beyond the contract.

use std::time::{Duration, Instant};

use botmesh_spi::{
    Id, Timestamp,
    store::{Batch, Body, DueQuery, Key, Kind, MemoryStore, Record, Store, Written},
};

async fn see(store: &MemoryStore, id: i64, due: i64) {
    let key = Key::named(&Id::of(id % 100), Kind::Seen, Id::of(id));
    let mut batch = Batch::default();
    batch.put(Record::new(key, Body::new(id)).due(Some(Timestamp::from_millis(due))));
    assert_eq!(store.write(batch).await.unwrap(), Written::Applied);
}

async fn due(store: &MemoryStore, until: i64, limit: usize) -> Vec<i64> {
    let query = DueQuery::new(Kind::Seen, Timestamp::from_millis(until), limit);
    store.due(&query).await.unwrap().iter().map(|due| due.at.as_millis()).collect()
}

#[tokio::test]
async fn a_page_of_expired_ids_costs_no_more_for_those_behind_it() {
    let (store, start) = (MemoryStore::new(), Instant::now());
    for id in 0..100_000 {
        see(&store, id, id).await;
    }
    let (allowed, start) = (start.elapsed() * 10 + Duration::from_secs(1), Instant::now());
    let query = DueQuery::new(Kind::Seen, Timestamp::from_millis(100_000), 100);
    for _ in 0..1000 {
        let (page, mut batch) = (store.due(&query).await.unwrap(), Batch::default());
        assert_eq!(page.len(), 100);
        page.into_iter().for_each(|due| _ = batch.delete(due.key));
        assert_eq!(store.write(batch).await.unwrap(), Written::Applied);
        assert!(start.elapsed() < allowed);
    }
    assert!(due(&store, i64::MAX, 1).await.is_empty());
}

#[tokio::test]
async fn an_id_that_is_seen_again_or_forgotten_is_no_longer_due() {
    let store = MemoryStore::new();
    for id in 0..3 {
        see(&store, id, id).await;
    }
    assert_eq!(due(&store, 1, 9).await, [0, 1]);
    see(&store, 0, 5).await;
    see(&store, 1, 1).await;
    assert_eq!(due(&store, 4, 9).await, [1, 2]);
    assert_eq!(due(&store, 5, 9).await, [1, 2, 5]);
    for id in 10..101_000 {
        see(&store, id, id).await;
    }
    assert!(due(&store, 200_000, 1).await[0] >= 10);
}
