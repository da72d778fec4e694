//! Cron schedules in a time zone.
//!
//! The library only finds the next match on a wall clock. What a change of the clocks does to that
//! match is decided here.

use botmesh_spi::Timestamp;
use croner::parser::{CronParser, Seconds, Year};
use jiff::{
    civil::DateTime,
    tz::{AmbiguousOffset, TimeZone, TimeZoneDatabase},
};
use serde::{Deserialize, Serialize};

/// The start of 2026. A schedule names no years, so one that fires after this keeps firing.
const RECENTLY: Timestamp = Timestamp::from_secs(1_767_225_600);

/// A five-field cron expression in an IANA time zone.
///
/// A job that runs in every hour, or has `*` or a step for its minutes, follows the clock as it
/// reads: it runs in both copies of a repeated hour and makes up nothing for a skipped one. Any
/// other job has fixed times. One that is skipped runs right after the gap, and one that is
/// repeated runs the first time round.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cron {
    expression: String,
    zone: String,
}

/// Why a schedule was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CronError {
    /// The expression is malformed.
    #[error(
        "expected five cron fields (minute, hour, day, month, weekday) such as \
         \"30 9 * * MON-FRI\", got {given:?}: {reason}"
    )]
    Expression {
        /// The expression.
        given: String,
        /// What is wrong with it.
        reason: String,
    },
    /// There is no zone of this name.
    #[error("expected an IANA time zone such as \"Europe/Madrid\" or \"UTC\", got {0:?}")]
    Zone(String),
    /// This expression names only times that never come, such as the 30th of February.
    #[error("expected a cron expression that fires, got {0:?}, which never does")]
    Never(String),
}

impl Cron {
    /// Checks that `expression` is well formed and fires in `zone`.
    pub fn new(expression: &str, zone: &str) -> Result<Self, CronError> {
        match Schedule::parse(expression, zone)?.next_after(RECENTLY) {
            Some(_) => Ok(Self { expression: expression.to_owned(), zone: zone.to_owned() }),
            None => Err(CronError::Never(expression.to_owned())),
        }
    }

    /// The first time it fires strictly after `after`.
    ///
    /// There is none from the year 5000 on, or for a stored schedule that [`Cron::new`] would
    /// refuse: loading checks nothing, so that the record around it still opens.
    pub fn next_after(&self, after: Timestamp) -> Option<Timestamp> {
        Schedule::parse(&self.expression, &self.zone).ok()?.next_after(after)
    }
}

struct Schedule {
    times: croner::Cron,
    zone: TimeZone,
    keeps_pace: bool,
}

impl Schedule {
    fn parse(expression: &str, zone: &str) -> Result<Self, CronError> {
        let parser = CronParser::builder().seconds(Seconds::Disallowed).year(Year::Disallowed);
        let times = parser.build().parse(expression).map_err(|error| CronError::Expression {
            given: expression.to_owned(),
            reason: error.to_string(),
        })?;
        // Never the system's database, or replicas could disagree.
        let known = TimeZoneDatabase::bundled().get(zone).ok().filter(|zone| !zone.is_unknown());
        let zone = known.ok_or_else(|| CronError::Zone(zone.to_owned()))?;
        let minutes = expression.split_whitespace().next().unwrap_or_default();
        let keeps_pace = minutes.contains(['*', '/'])
            || (0..24).all(|hour| times.pattern.hour_match(hour).unwrap_or(false));
        Ok(Self { times, zone, keeps_pace })
    }

    fn next_after(&self, after: Timestamp) -> Option<Timestamp> {
        let next_second = after.as_millis().div_euclid(1000) + 1;
        let from = jiff::Timestamp::from_second(next_second).ok()?;
        let next = if self.keeps_pace { self.paced(from) } else { self.fixed(from) };
        next.map(|next| Timestamp::from_secs(next.as_second()))
    }

    /// The first moment from `from` on at which the clock shows a match.
    fn paced(&self, mut from: jiff::Timestamp) -> Option<jiff::Timestamp> {
        loop {
            let offset = self.zone.to_offset(from);
            let next =
                offset.to_timestamp(self.on_the_wall(offset.to_datetime(from), true)?).ok()?;
            match self.change_after(from) {
                Some(change) if change <= next => from = change,
                _ => return Some(next),
            }
        }
    }

    /// The first moment from `from` on at which the clock first reaches or passes a match.
    fn fixed(&self, from: jiff::Timestamp) -> Option<jiff::Timestamp> {
        // From a second earlier, in case `from` is the very end of a gap.
        let before = jiff::Timestamp::from_second(from.as_second() - 1).ok()?;
        let mut wall = self.zone.to_datetime(before);
        loop {
            wall = self.on_the_wall(wall, false)?;
            let moments = self.zone.to_ambiguous_timestamp(wall);
            let skipped = matches!(moments.offset(), AmbiguousOffset::Gap { .. });
            let earlier = moments.earlier().ok()?;
            let next = if skipped { self.change_after(earlier)? } else { earlier };
            if next >= from {
                return Some(next);
            }
        }
    }

    fn on_the_wall(&self, from: DateTime, inclusive: bool) -> Option<DateTime> {
        self.times.find_next_occurrence(&from, inclusive).ok()
    }

    fn change_after(&self, moment: jiff::Timestamp) -> Option<jiff::Timestamp> {
        self.zone.following(moment).next().map(|change| change.timestamp())
    }
}
