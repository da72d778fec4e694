//! Durations as people write them.

use std::{fmt, time::Duration};

use serde::{Deserializer, de};

const EXPECTED: &str = "a duration such as `500ms`, `30s`, `2m`, `1h`, `1d` or `5 minutes`";

/// A text that is not a duration.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected {EXPECTED}, got {0:?}")]
pub struct DurationError(String);

/// Parses a duration such as `500ms`, `1.5s`, `2m`, `1h 30m`, `1d`, `1w` or `5 minutes`, in any
/// letter case.
///
/// ```
/// # use std::time::Duration;
/// assert_eq!(botmesh_core::parse_duration(" 5 Minutes"), Ok(Duration::from_secs(300)));
/// assert!(botmesh_core::parse_duration("5").is_err()); // Five what?
/// ```
pub fn parse_duration(text: &str) -> Result<Duration, DurationError> {
    humantime::parse_duration(&text.trim().to_lowercase())
        .map_err(|_| DurationError(text.to_owned()))
}

/// A [`Duration`], or a text that [`parse_duration`] reads.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a duration",
    note = "pass a `std::time::Duration`, or a text such as \"500ms\" or \"2m\""
)]
pub trait IntoDuration {
    /// The duration.
    fn into_duration(self) -> Result<Duration, DurationError>;
}

impl IntoDuration for Duration {
    fn into_duration(self) -> Result<Duration, DurationError> {
        Ok(self)
    }
}

impl IntoDuration for &str {
    fn into_duration(self) -> Result<Duration, DurationError> {
        parse_duration(self)
    }
}

impl IntoDuration for String {
    fn into_duration(self) -> Result<Duration, DurationError> {
        parse_duration(&self)
    }
}

/// Reads a text or a number of milliseconds, into a `Duration` or an `Option` of one.
pub(crate) fn deserialize<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: From<Duration>,
{
    struct Visitor;

    impl de::Visitor<'_> for Visitor {
        type Value = Duration;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            write!(f, "{EXPECTED}, or a number of milliseconds")
        }

        fn visit_u64<E: de::Error>(self, millis: u64) -> Result<Duration, E> {
            Ok(Duration::from_millis(millis))
        }

        fn visit_i64<E: de::Error>(self, millis: i64) -> Result<Duration, E> {
            let negative = |_| E::invalid_value(de::Unexpected::Signed(millis), &self);
            u64::try_from(millis).map(Duration::from_millis).map_err(negative)
        }

        fn visit_str<E: de::Error>(self, text: &str) -> Result<Duration, E> {
            parse_duration(text).map_err(E::custom)
        }
    }

    deserializer.deserialize_any(Visitor).map(T::from)
}
