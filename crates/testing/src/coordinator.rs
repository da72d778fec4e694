//! What every [`Coordinator`] has to do. Run all of it with
//! [`coordinator_conformance!`](crate::coordinator_conformance).

use std::time::Duration;

use botmesh_spi::{
    Rate,
    store::{Coordinator, MAX_NOTICE_BYTES, Roster, StoreError},
};
use futures_util::future::join_all;
use tokio::{
    sync::mpsc,
    time::{sleep, timeout},
};

/// Declares a test for each part of the [`Coordinator`] contract. The argument is as for
/// [`store_conformance!`](crate::store_conformance): a new coordinator, and something to keep until
/// the test ends.
#[macro_export]
macro_rules! coordinator_conformance {
    ($fixture:expr) => {
        $crate::conformance!(coordinator $fixture;
            knows_who_is_alive
            ends_a_lease_for_good
            carries_notices
            shares_out_a_rate
        );
    };
}

const LONG: Duration = Duration::from_secs(600);

fn alive(roster: Result<Roster, StoreError>) -> Vec<u64> {
    let mut alive = roster.expect("a roster").alive;
    alive.sort_unstable();
    alive
}

/// A roster has those who have joined and not left.
pub async fn knows_who_is_alive(coordinator: impl Coordinator) {
    let largest = i64::MAX as u64;
    assert_eq!(alive(coordinator.join(largest, LONG).await), [largest]);
    join_all((1..=3).map(|replica| coordinator.join(replica, LONG))).await;
    coordinator.leave(2).await.expect("leaving");
    assert_eq!(alive(coordinator.renew(1, LONG).await), [1, 3, largest]);
    assert_eq!(alive(coordinator.renew(2, LONG).await), [1, 3, largest], "2 had left");
    assert_eq!(alive(coordinator.renew(4, LONG).await), [1, 3, largest], "4 never joined");
}

/// A lease ends by the coordinator's clock unless it is renewed, and cannot be renewed afterwards.
pub async fn ends_a_lease_for_good(coordinator: impl Coordinator) {
    let short = Duration::from_secs(2);
    coordinator.join(1, short).await.expect("joining");
    coordinator.renew(1, LONG).await.expect("renewing");
    let before = coordinator.join(2, short).await.expect("joining").now;
    sleep(short + Duration::from_millis(50)).await;

    let roster = coordinator.renew(2, LONG).await.expect("a roster");
    assert_eq!(roster.alive, [1]);
    assert!((short..LONG).contains(&roster.now.since(before)), "the clock keeps time");
    assert_eq!(alive(coordinator.renew(1, LONG).await), [1]);
}

/// Every listener gets a notice, whole.
pub async fn carries_notices(coordinator: impl Coordinator) {
    let notice = format!("'\"\\\n é{}", "x".repeat(MAX_NOTICE_BYTES - 7));
    let [(first, mut firsts), (second, mut seconds)] = [(); 2].map(|()| mpsc::unbounded_channel());
    let first = move |heard: &str| drop(first.send(heard.to_owned()));
    let second = move |heard: &str| drop(second.send(heard.to_owned()));
    // There is no telling when a listener is ready, so the notice is repeated.
    let repeat = async {
        loop {
            coordinator.publish(&notice).await.expect("publishing");
            sleep(Duration::from_millis(20)).await;
        }
    };
    let both =
        timeout(Duration::from_secs(30), async { [firsts.recv().await, seconds.recv().await] });
    tokio::select! {
        heard = both => assert_eq!(heard.expect("a notice"), [Some(notice.clone()), Some(notice.clone())]),
        error = coordinator.listen(&first) => panic!("{error}"),
        error = coordinator.listen(&second) => panic!("{error}"),
        _ = repeat => {}
    }
}

/// A burst goes at once, each later token waits one interval more, and buckets are apart.
pub async fn shares_out_a_rate(coordinator: impl Coordinator) {
    let rate = Rate::new(LONG, 2);
    let intervals = |wait: Result<Duration, StoreError>| {
        wait.expect("a wait").div_duration_f64(LONG).round() as u32
    };
    let waits = join_all([(); 5].map(|()| coordinator.reserve("a:b/\0é", rate))).await;
    let mut waits: Vec<_> = waits.into_iter().map(intervals).collect();
    waits.sort_unstable();
    assert_eq!(waits, [0, 0, 1, 2, 3]);
    assert_eq!(coordinator.reserve("a:b/", rate).await.expect("a wait"), Duration::ZERO);
}
