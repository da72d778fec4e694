use std::time::Duration;

use botmesh_internal::pace::{Bucket, backoff};
use botmesh_spi::{Rate, Timestamp};
use proptest::prelude::*;

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn no_stretch_of_time_holds_more_than_the_burst_and_what_was_earned(
        interval in 1..1000i64,
        burst in 1..10u32,
        gaps in prop::collection::vec(0..1500i64, 1..50),
    ) {
        let rate = Some(Rate::new(Duration::from_millis(interval as u64), burst));
        let (mut bucket, mut now) = (Bucket::default(), 1_000_000);
        let times: Vec<_> = gaps.iter().map(|gap| {
            now += gap;
            bucket.reserve(rate, Timestamp::from_millis(now)).as_millis()
        }).collect();
        prop_assert_eq!(times[0], 1_000_000 + gaps[0]);
        for (first, from) in times.iter().enumerate() {
            for (count, to) in (1..).zip(&times[first..]) {
                prop_assert!(count <= i64::from(burst) + (to - from) / interval);
            }
        }
    }
}

#[test]
fn backoff_doubles_between_its_bounds_with_jitter() {
    fastrand::seed(1);
    let secs =
        |failures| backoff(failures, Duration::from_secs(1), Duration::from_secs(60)).as_secs_f64();
    for (failures, range) in [
        (1, 1.0..=1.25),
        (2, 2.0..=2.5),
        (6, 32.0..=40.0),
        (7, 45.0..=60.0),
        (u32::MAX, 45.0..=60.0),
    ] {
        assert!((0..50).all(|_| range.contains(&secs(failures))), "after {failures}");
        assert_ne!(secs(failures), secs(failures));
    }
}
