//! The answer to a question that asks for a date.

use std::fmt;

use botmesh_internal::answers;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A day in the Gregorian calendar, with no time and no time zone.
///
/// Dates compare in calendar order. They are displayed and serialised as `YYYY-MM-DD`, which date
/// libraries and databases read. One that comes from an answer or from serde always exists.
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
    pub(super) fn read(answers::Date { year, month, day }: answers::Date) -> Self {
        Self { year, month, day }
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { year, month, day } = *self;
        answers::Date { year, month, day }.fmt(f)
    }
}

impl Serialize for Date {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Date {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        answers::Date::deserialize(deserializer).map(Self::read)
    }
}
