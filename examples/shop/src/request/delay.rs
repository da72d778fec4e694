//! "In half an hour", "2 días", "tomorrow": how long until a reminder.

use std::{sync::LazyLock, time::Duration};

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::fold;

const DAY: u32 = 86_400;

const UNITS: &[(u32, &str)] = &[
    (1, "s|sec|secs|second|seconds|seg|segundo|segundos"),
    (60, "m|min|mins|minute|minutes|minuto|minutos"),
    (3600, "h|hr|hrs|hour|hours|hora|horas"),
    (DAY, "d|day|days|dia|dias"),
    (7 * DAY, "week|weeks|semana|semanas"),
];

const AMOUNTS: &[(f64, &str)] = &[
    (0.25, "quarter of an|un cuarto de"),
    (0.5, "half an|half a|media|medio"),
    (1.0, "a|an|one|next|un|una|proxima"),
    (2.0, "two|a couple of|dos|un par de"),
    (3.0, "three|tres"),
    (4.0, "four|cuatro"),
    (5.0, "five|cinco"),
    (6.0, "six|seis"),
    (7.0, "seven|siete"),
    (8.0, "eight|ocho"),
    (9.0, "nine|nueve"),
    (10.0, "ten|diez"),
    (15.0, "fifteen|quince"),
    (20.0, "twenty|veinte"),
    (30.0, "thirty|treinta"),
];

/// An amount, its unit, and "and a half".
static SPAN: LazyLock<Regex> = LazyLock::new(|| {
    let amounts = AMOUNTS.iter().map(|(_, all)| *all).collect::<Vec<_>>().join("|");
    let units = UNITS.iter().map(|(_, all)| *all).collect::<Vec<_>>().join("|");
    let span =
        format!(r"\b([0-9]+(?:[.,][0-9]+)? ?|(?:{amounts}) )({units})\b( and a half| y medi[ao])?");
    Regex::new(&span).expect("the pattern is valid")
});

/// The shop does not know the customer's time zone, so it cannot keep a time of day.
static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
    let clock =
        r"\b(?:at [0-9]+|a las?|[0-9]+ ?[ap]m|[0-9]+:[0-9]+|morning|evening|por la|esta manana)\b";
    Regex::new(clock).expect("the pattern is valid")
});

/// How long from now, in seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Delay(u32);

impl Delay {
    pub(crate) const MAX_DAYS: u32 = 30;

    /// The last delay in a text, if it is one that the shop can keep.
    pub fn read(text: &str) -> Option<Self> {
        let seconds = seconds(&fold(text))?.round();
        (1.0..=f64::from(Self::MAX_DAYS * DAY)).contains(&seconds).then_some(Self(seconds as u32))
    }

    /// Whether a text speaks of a time at all, usable or not.
    pub(crate) fn is_in(text: &str) -> bool {
        let text = fold(text);
        seconds(&text).is_some() || CLOCK.is_match(&text)
    }

    /// The most whole hours that fit in a time, or else the most whole minutes.
    pub(crate) fn within(time: Duration) -> Self {
        let seconds = u32::try_from(time.as_secs()).unwrap_or(u32::MAX);
        Self(seconds - seconds % if seconds < 3600 { 60 } else { 3600 })
    }

    /// Its length.
    pub fn duration(self) -> Duration {
        Duration::from_secs(self.0.into())
    }

    pub(crate) fn in_largest_unit(self) -> (u32, &'static str) {
        let units = [(DAY, "day"), (3600, "hour"), (60, "minute")];
        let unit = units.into_iter().find(|(length, _)| self.0.is_multiple_of(*length));
        unit.map_or((self.0, "second"), |(length, name)| (self.0 / length, name))
    }
}

fn seconds(text: &str) -> Option<f64> {
    let (mut total, mut end) = (None, 0);
    for span in SPAN.captures_iter(text) {
        let amount = span[1].trim();
        let amount = amount.replace(',', ".").parse().ok().or_else(|| look_up(AMOUNTS, amount))?;
        let half = if span.get(3).is_some() { 0.5 } else { 0.0 };
        // "1 hour and 10 minutes" adds up. After any other words, the later one corrects.
        let adds = matches!(&text[end..span.get_match().start()], " " | " and " | " y ");
        let before = total.filter(|_| adds).unwrap_or(0.0);
        total = Some(before + (amount + half) * f64::from(look_up(UNITS, &span[2])?));
        end = span.get_match().end();
    }
    let days = [(2, "day after tomorrow"), (2, "pasado manana"), (1, "tomorrow"), (1, "manana")];
    let days = days.into_iter().find(|(_, name)| text.contains(name) && !CLOCK.is_match(text));
    total.or(days.map(|(days, _)| f64::from(days * DAY)))
}

fn look_up<T: Copy>(table: &[(T, &str)], word: &str) -> Option<T> {
    table.iter().find(|(_, all)| all.split('|').any(|one| one == word)).map(|(value, _)| *value)
}
