use std::{sync::Mutex, time::Duration};

use botmesh_spi::{
    Id, Rate,
    store::{Batch, Key, Kind, Store as _, Written},
};
use botmesh_store_sql::PostgresStore;
use futures_util::future::join_all;
use tokio::time::sleep;

use super::{connect, key, put, record, session, sql, start, version};
use crate::format::until;

const LONG: Duration = Duration::from_secs(600);

/// Makes each commit that puts a record linger, with its changes made and not yet visible.
const LINGER: &str = "
    CREATE FUNCTION linger() RETURNS trigger LANGUAGE plpgsql
    AS 'BEGIN PERFORM pg_sleep(0.1); RETURN NULL; END';
    CREATE TRIGGER linger AFTER INSERT ON botmesh_records EXECUTE FUNCTION linger()";

#[tokio::test]
async fn no_compare_and_set_is_lost_whatever_the_default_isolation() {
    let (first, server) = start(&["-c", "default_transaction_isolation=repeatable read"]).await;
    let stores = [first, connect(&server).await, connect(&server).await];
    let counters = [key("a"), key("b"), Key::named(&Id::EMPTY, Kind::Job, "c")];
    // Each counts in two of the three, so every order of locking is tried.
    let count = async |racer: usize| {
        let store = &stores[racer % 3];
        let keys = [racer / 3, racer / 3 + 1].map(|index| counters[index % 3].clone());
        for _ in 0..20 {
            loop {
                let mut batch = Batch::default();
                for (key, found) in keys.iter().zip(store.get(&keys).await.unwrap()) {
                    let old = found.map(|record| record.version);
                    batch.expect(key.clone(), old).put(record(key, old.unwrap_or(0) + 1));
                }
                if store.write(batch).await.unwrap() == Written::Applied {
                    break;
                }
            }
        }
    };
    join_all((0..9).map(count)).await;
    for counter in &counters {
        assert_eq!(version(&stores[0], counter).await.unwrap(), Some(120));
    }
}

#[tokio::test]
async fn of_two_batches_that_each_need_the_other_absent_one_is_applied() {
    let (first, server) = start(&[]).await;
    let second = connect(&server).await;
    sql(&mut session(&server).await, LINGER).await;
    // The last has too many owners to lock each.
    for (seq, owners, others) in [(0, ["a", "b"], 0), (1, ["", ""], 0), (2, ["a", "b"], 20_000)] {
        let [a, b] =
            [0, 1].map(|n| Key::numbered(&owners[n].into(), Kind::Job, seq * 2 + n as u64));
        let (mut one, mut other) = (Batch::default(), Batch::default());
        one.expect(a.clone(), None).put(record(&b, 1));
        other.expect(b, None).put(record(&a, 1));
        for n in 0..others {
            one.expect(key(&n.to_string()), None);
        }
        let soon_after = async {
            let mut db = session(&server).await;
            let busy = "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'";
            for _ in 0..500 {
                if !sql(&mut db, busy).await.is_empty() {
                    break;
                }
                sleep(Duration::from_millis(5)).await;
            }
            second.write(other).await
        };
        let (one, other) = tokio::join!(first.write(one), soon_after);
        assert_eq!([one.unwrap(), other.unwrap()], [Written::Applied, Written::Rejected(0)]);
    }
}

#[tokio::test]
async fn a_lease_that_was_seen_to_be_over_is_not_brought_back_by_a_slow_renewal() {
    let (first, server) = start(&[]).await;
    let [first, second] = [first, connect(&server).await].map(|it| it.coordinator().unwrap());
    let linger = LINGER.replace("INSERT ON botmesh_records", "UPDATE ON botmesh_leases");
    sql(&mut session(&server).await, &linger.replace("0.1", "2")).await;
    first.join(1, Duration::from_secs(1)).await.unwrap();
    let look = async {
        sleep(Duration::from_millis(1100)).await;
        second.join(2, LONG).await
    };
    let (renewed, seen) = tokio::join!(first.renew(1, LONG), look);
    assert_eq!(renewed.unwrap().alive.contains(&1), seen.unwrap().alive.contains(&1));
}

#[tokio::test]
async fn bots_share_a_database_under_their_own_names() {
    let (shop, server) = start(&[]).await;
    let clinic = PostgresStore::connect_named(&server.url(), "clinic").await.unwrap();
    assert!(put(&shop, "a", 1).await.is_ok());
    assert_eq!(version(&clinic, &key("a")).await.unwrap(), None);

    let [shop, clinic] = [shop, clinic].map(|store| store.coordinator().unwrap());
    for (replica, bot) in [(1, &shop), (2, &clinic)] {
        assert_eq!(bot.join(replica, LONG).await.unwrap().alive, [replica]);
        assert_eq!(bot.reserve("a", Rate::new(LONG, 1)).await.unwrap(), Duration::ZERO);
    }
    let heard = Mutex::new(Vec::new());
    let hear = |notice: &str| heard.lock().unwrap().push(notice.to_owned());
    let talk = until(async || {
        clinic.publish("clinic").await.unwrap();
        shop.publish("shop").await.unwrap();
        heard.lock().unwrap().len() >= 3
    });
    tokio::select! {
        error = shop.listen(&hear) => panic!("{error}"),
        () = talk => assert!(heard.lock().unwrap().iter().all(|notice| notice == "shop")),
    }
}

#[tokio::test]
async fn full_buckets_and_ended_leases_are_deleted() {
    let (first, server) = start(&[]).await;
    let [first, second] = [first, connect(&server).await].map(|it| it.coordinator().unwrap());
    let brief = Duration::from_millis(1);
    first.reserve("brief", Rate::new(brief, 1)).await.unwrap();
    first.join(1, brief).await.unwrap();
    sleep(brief * 2).await;
    second.reserve(&"long".repeat(9000), Rate::new(Duration::MAX, 1)).await.unwrap();
    second.join(2, Duration::MAX).await.unwrap();
    let counts = "SELECT count(*) FROM botmesh_buckets; SELECT count(*) FROM botmesh_leases";
    assert_eq!(sql(&mut session(&server).await, counts).await, ["1", "1"]);
}
