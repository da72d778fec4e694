use botmesh_internal::cron::{Cron, CronError};
use botmesh_spi::Timestamp;
use jiff::tz::TimeZone;
use proptest::prelude::*;

/// Lord Howe moves by half an hour, Troll by two, and Santiago and Havana change at midnight.
const ZONES: [&str; 6] = [
    "Europe/Madrid",
    "America/New_York",
    "Australia/Lord_Howe",
    "Antarctica/Troll",
    "America/Santiago",
    "America/Havana",
];

fn at(text: &str) -> Timestamp {
    Timestamp::from_secs(text.parse::<jiff::Timestamp>().unwrap().as_second())
}

fn runs(expression: &str, zone: &str, after: Timestamp) -> impl Iterator<Item = Timestamp> + use<> {
    let cron = Cron::new(expression, zone).unwrap();
    std::iter::successors(Some(after), move |&last| Some(cron.next_after(last).unwrap())).skip(1)
}

#[track_caller]
fn fires(expression: &str, zone: &str, after: &str, expected: &[&str]) {
    let found: Vec<_> = runs(expression, zone, at(after)).take(expected.len()).collect();
    assert_eq!(found, expected.iter().map(|text| at(text)).collect::<Vec<_>>());
}

#[test]
fn the_fields_are_the_standard_ones() {
    fires("30 9 * * mon-fri", "Asia/Kolkata", "2025-01-03T09:30+05:30", &["2025-01-06T04:00Z"]);
    fires("0 0 * * 7", "UTC", "2025-01-01T00:00Z", &["2025-01-05T00:00Z"]);
    fires("0 0 4 * 5", "UTC", "2025-01-01T00:00Z", &["2025-01-03T00:00Z", "2025-01-04T00:00Z"]);
    fires("0 0 29 2 *", "UTC", "2096-03-01T00:00Z", &["2104-02-29T00:00Z"]);
    fires("0 0 L * *", "UTC", "2025-02-01T00:00Z", &["2025-02-28T00:00Z"]);
    fires("@daily", "europe/madrid", "2025-01-01T00:00Z", &["2025-01-02T00:00+01"]);
}

#[test]
fn a_skipped_time_runs_once_right_after_the_gap() {
    for (expression, zone, gap_end, next) in [
        ("30 2 * * *", "Europe/Madrid", "2025-03-30T03:00+02", "2025-03-31T02:30+02"),
        ("0,30 2,3 * * *", "Europe/Madrid", "2025-03-30T03:00+02", "2025-03-30T03:30+02"),
        ("0 2 * * *", "America/New_York", "2025-03-09T03:00-04", "2025-03-10T02:00-04"),
        ("15 2 * * *", "Australia/Lord_Howe", "2025-10-05T02:30+11", "2025-10-06T02:15+11"),
        ("0 */6 * * *", "America/Santiago", "2025-09-07T01:00-03", "2025-09-07T06:00-03"),
        ("0 9 * * *", "Pacific/Apia", "2011-12-31T00:00+14", "2011-12-31T09:00+14"),
    ] {
        for early in [1, 1000, 3_600_000] {
            let after = Timestamp::from_millis(at(gap_end).as_millis() - early);
            let found: Vec<_> = runs(expression, zone, after).take(2).collect();
            assert_eq!(found, [at(gap_end), at(next)], "{expression} in {zone}");
        }
    }
}

#[test]
fn a_repeated_time_runs_the_first_time_round() {
    let (daily, madrid, tomorrow) = ("30 2 * * *", "Europe/Madrid", "2025-10-27T02:30+01");
    fires(daily, madrid, "2025-10-26T02:10+02", &["2025-10-26T02:30+02", tomorrow]);
    for after in ["2025-10-26T02:45+02", "2025-10-26T02:00+01", "2025-10-26T02:45+01"] {
        fires(daily, madrid, after, &[tomorrow]);
    }
    fires("30 1 * * *", "America/New_York", "2025-11-02T01:10-05", &["2025-11-03T01:30-05"]);
    fires("45 1 * * *", "Australia/Lord_Howe", "2025-04-06T01:45+11", &["2025-04-07T01:45+10:30"]);
    fires("0 0 * * *", "America/Havana", "2025-11-02T00:00-04", &["2025-11-03T00:00-05"]);
}

#[test]
fn an_hourly_job_runs_in_both_copies_of_an_hour() {
    for hourly in ["0 * * * *", "0 0-23 * * *", "@hourly"] {
        let expected = ["2025-10-26T02:00+02", "2025-10-26T02:00+01", "2025-10-26T03:00+01"];
        fires(hourly, "Europe/Madrid", "2025-10-26T01:00+02", &expected);
    }
}

#[test]
fn a_refusal_says_what_was_given() {
    for bad in ["", "* * * *", "0 * * * * *", "60 * * * *", "*/0 * * * *", "@reboot", "é * * * *"]
    {
        let error = Cron::new(bad, "UTC").unwrap_err();
        assert!(matches!(error, CronError::Expression { .. }), "{error}");
        assert!(error.to_string().contains(&format!("{bad:?}")), "{error}");
    }
    for bad in ["", "Madrid", "+02:00", "Etc/Unknown"] {
        assert_eq!(Cron::new("* * * * *", bad), Err(CronError::Zone(bad.into())));
    }
    // The last of these is always the skipped hour.
    for never in ["0 0 30 2 *", "* * 31 4,6 *", "*/15 2 * 3 0L"] {
        assert_eq!(Cron::new(never, "Europe/Madrid"), Err(CronError::Never(never.into())));
    }
}

#[test]
fn it_is_stored_as_it_was_written() {
    let stored = r#"{"expression":"0 9 * * mon","zone":"Europe/Madrid"}"#;
    let cron = Cron::new("0 9 * * mon", "Europe/Madrid").unwrap();
    assert_eq!(serde_json::to_string(&cron).unwrap(), stored);
    assert_eq!(serde_json::from_str::<Cron>(stored).unwrap(), cron);
    assert_eq!(cron.next_after(Timestamp::from_millis(i64::MAX)), None);
    assert_eq!(cron.next_after(Timestamp::from_millis(i64::MIN)), None);
}

/// A zone, and a moment at which its clocks change.
fn change() -> impl Strategy<Value = (&'static str, jiff::Timestamp)> {
    (prop::sample::select(&ZONES[..]), 0..60usize).prop_map(|(name, nth)| {
        let (zone, from) = (TimeZone::get(name).unwrap(), "2020-01-01T00:00Z".parse().unwrap());
        (name, zone.following(from).nth(nth).unwrap().timestamp())
    })
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn a_daily_job_fires_once_each_local_day(
        (name, change) in change(),
        hour in prop_oneof![0..4i8, Just(23), 0..24i8],
        minute in prop_oneof![Just(0), Just(30), 0..60i8],
        offset in -7_200_000..7_200_000i64,
    ) {
        let (zone, daily) = (TimeZone::get(name).unwrap(), format!("{minute} {hour} * * *"));
        let start = Timestamp::from_secs(change.as_second() - 3 * 86_400);
        let times: Vec<_> = runs(&daily, name, start).take(6).collect();
        let local = |time: Timestamp| {
            zone.to_datetime(jiff::Timestamp::from_millisecond(time.as_millis()).unwrap())
        };
        for pair in times.windows(2) {
            let next = local(pair[1]);
            prop_assert_eq!(local(pair[0]).date().tomorrow().unwrap(), next.date());
            let moved = pair[1].as_millis() == change.as_millisecond();
            prop_assert!(moved || (next.hour(), next.minute()) == (hour, minute));
        }
        // Asking from anywhere in between gives the same runs.
        let after = Timestamp::from_millis(change.as_millisecond() + offset);
        prop_assert_eq!(runs(&daily, name, after).next(), times.into_iter().find(|&t| t > after));
    }

    #[test]
    fn a_wildcard_job_keeps_its_pace((name, change) in change(), early in 1..7_200_000i64) {
        let start = change.as_millisecond() - early;
        let times = runs("*/15 * * * *", name, Timestamp::from_millis(start));
        for (time, quarter) in times.zip(start / 900_000 + 1..).take(20) {
            prop_assert_eq!(time.as_millis(), quarter * 900_000);
        }
    }

    #[test]
    fn runs_strictly_increase(
        (name, change) in change(),
        expression in r"(\*|\*/7|0|0,30|10-50/20) (\*|\*/2|0-3|2|1,2,23) \* \* (\*|0|6,0)",
        early in 0..7_200_000i64,
    ) {
        let mut last = Timestamp::from_millis(change.as_millisecond() - early);
        for time in runs(&expression, name, last).take(20) {
            prop_assert!(time > last);
            last = time;
        }
    }
}
