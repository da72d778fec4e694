//! Durations as people write them.

use std::time::Duration;

/// A text that is not a duration.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected a duration such as `500ms`, `30s`, `2m`, `1h`, `1d` or `5 minutes`, got {0:?}")]
pub struct DurationError(String);

/// Parses a duration such as `500ms`, `1.5s`, `2m`, `1h 30m`, `1d`, `1w` or `5 minutes`, in any
/// letter case.
///
/// ```
/// # use std::time::Duration;
/// assert_eq!(botmesh_spi::parse_duration(" 5 Minutes"), Ok(Duration::from_secs(300)));
/// assert!(botmesh_spi::parse_duration("5").is_err()); // Five what?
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
