//! Durations in a configuration file.

use std::{fmt, time::Duration};

use botmesh_spi::parse_duration;
use serde::{Deserializer, de};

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
            f.write_str("a duration such as `30s` or `5 minutes`, or a number of milliseconds")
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
