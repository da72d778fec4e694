//! Dates in figures.

use std::fmt;

use botmesh_spi::Timestamp;
use jiff::civil;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{
    Misread,
    locale::{self, First},
    typed::{is_digits, plain},
};

/// Within this many days, people leave out the year even across New Year.
const NEAR_DAYS: i32 = 92;

/// A day in the Gregorian calendar, which is written as `YYYY-MM-DD`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Date {
    /// The year in full, such as 2031.
    pub year: i16,
    /// From 1 for January to 12.
    pub month: u8,
    /// The day of the month, from 1.
    pub day: u8,
}

impl Date {
    fn existing(year: i16, month: &str, day: &str) -> Option<Self> {
        let (month, day) = (figure(month, &[1, 2])?, figure(day, &[1, 2])?);
        civil::Date::new(year, month as i8, day as i8).ok()?;
        Some(Self { year, month: month as u8, day: day as u8 })
    }

    fn is_near(&self, today: civil::Date) -> bool {
        civil::Date::new(self.year, self.month as i8, self.day as i8)
            .is_ok_and(|date| (date - today).get_days().abs() <= NEAR_DAYS)
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04}-{:02}-{:02}", self.year, self.month, self.day)
    }
}

impl Serialize for Date {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Date {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let date = text.split_once('-').and_then(|(year, rest)| {
            let (month, day) = rest.split_once('-')?;
            Self::existing(figure(year, &[4])?, month, day)
        });
        date.ok_or_else(|| {
            de::Error::invalid_value(de::Unexpected::Str(&text), &"a date as YYYY-MM-DD")
        })
    }
}

/// Reads a date with its year first, or a day and a month in either order and perhaps a year.
///
/// `locale`, a BCP 47 tag, matters only when both orders give a date. With no year it is the year
/// of `now` in UTC, and ambiguous if that day is also near in the year before or after.
/// A two-digit year is up to 10 years ahead or else in the past, except that one
/// from 11 to 30 years ahead is ambiguous: it could as well be a birthday.
pub fn date(text: &str, locale: &str, now: Timestamp) -> Result<Date, Misread> {
    match readings(&plain(text)?, locale::first(locale), now).as_deref() {
        Some([only]) => Ok(*only),
        Some([one, other, ..]) => Err(Misread::Ambiguous(one.to_string(), other.to_string())),
        _ => Err(Misread::Invalid),
    }
}

fn readings(text: &str, first: Option<First>, now: Timestamp) -> Option<Vec<Date>> {
    let today = today(now)?;
    let separator = text.chars().find(|c| "/.-".contains(*c))?;
    let parts: Vec<_> = text.split(separator).map(|part| part.trim_matches(' ')).collect();
    let (one, other, years) = match parts[..] {
        [year, month, day] if year.len() == 4 => {
            return Some(vec![Date::existing(full_year(year)?, month, day)?]);
        }
        [one, other] => (one, other, [-1, 1, 0].map(|step| today.year() + step).into()),
        [one, other, year] if year.len() == 4 => (one, other, vec![full_year(year)?]),
        // Where the year comes first, it could be at either end of `25/04/13`.
        [one, other, year] if first != Some(First::Year) => {
            (one, other, years_ending(figure(year, &[2])?, today.year()))
        }
        _ => return None,
    };
    let in_year = |year| {
        let (day_first, month_first) =
            (Date::existing(year, other, one), Date::existing(year, one, other));
        match first {
            Some(First::Day) => [day_first.or(month_first), None],
            Some(First::Month) => [month_first.or(day_first), None],
            _ => [day_first, month_first.filter(|_| month_first != day_first)],
        }
    };
    let is_likely =
        |date: &Date| parts.len() > 2 || date.year == today.year() || date.is_near(today);
    Some(years.into_iter().flat_map(in_year).flatten().filter(is_likely).collect())
}

fn years_ending(digits: i16, this_year: i16) -> Vec<i16> {
    let ahead = (digits - this_year).rem_euclid(100);
    let coming = this_year + ahead;
    match ahead {
        ..=10 => vec![coming],
        11..=30 => vec![coming - 100, coming],
        _ => vec![coming - 100],
    }
}

fn today(now: Timestamp) -> Option<civil::Date> {
    let now = jiff::Timestamp::from_millisecond(now.as_millis()).ok()?;
    Some(jiff::tz::Offset::UTC.to_datetime(now).date())
}

fn full_year(text: &str) -> Option<i16> {
    figure(text, &[4]).filter(|&year| year >= 1000)
}

fn figure(text: &str, lengths: &[usize]) -> Option<i16> {
    (lengths.contains(&text.len()) && is_digits(text)).then(|| text.parse().ok())?
}
