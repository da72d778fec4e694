//! Failed calls: what the engine should do about each, in words that are safe to log.

use std::{error::Error, fmt, iter, time::Duration};

use botmesh_spi::{ErrorClass, Refusal, TransportError};
use http::StatusCode;
use serde::Deserialize;

const LONGEST_DESCRIPTION: usize = 200;

/// No `Debug`, because `description` is as the server wrote it.
pub(crate) struct Failure {
    class: ErrorClass,
    detail: String,
    description: String,
    pub(crate) code: Option<u16>,
    pub(crate) migrated_to: Option<i64>,
}

#[derive(Default, Deserialize)]
pub(super) struct Parameters {
    retry_after: Option<u32>,
    migrate_to_chat_id: Option<i64>,
}

impl Failure {
    fn new(class: ErrorClass, method: &str, why: &str) -> Self {
        let detail = format!("Telegram {method} failed: {why}");
        Self { class, detail, description: String::new(), code: None, migrated_to: None }
    }

    pub(crate) fn network(method: &str, err: reqwest::Error) -> Self {
        let class = if err.is_builder() {
            ErrorClass::Permanent(Refusal::Invalid)
        } else if err.is_connect() {
            ErrorClass::Retry
        } else {
            ErrorClass::OutcomeUnknown
        };
        let err = err.without_url();
        let causes = iter::successors(Some(&err as &dyn Error), |&err| err.source());
        Self::new(class, method, &causes.map(ToString::to_string).collect::<Vec<_>>().join(": "))
    }

    /// An answer that is not Telegram's. Its body is left out: a proxy's page may repeat the URL.
    pub(super) fn status(method: &str, status: StatusCode) -> Self {
        let class = classify(status.as_u16(), "", None);
        Self::new(class, method, &format!("HTTP {status}, with no answer from the Bot API"))
    }

    pub(super) fn no_result(method: &str) -> Self {
        Self::new(ErrorClass::Retry, method, "its result is missing or unreadable")
    }

    /// A 404 for a file says nothing about the token.
    pub(crate) fn download(status: StatusCode) -> Self {
        let passing = status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS;
        let class =
            if passing { ErrorClass::Retry } else { ErrorClass::Permanent(Refusal::Invalid) };
        Self::new(class, "download", &format!("HTTP {status}"))
    }

    pub(super) fn refused(
        method: &str,
        code: u16,
        description: String,
        parameters: Parameters,
        token: &str,
    ) -> Self {
        let hint = match code {
            401 => " (check the bot's token)",
            404 => " (check the bot's token and the API's URL)",
            409 => " (another program is receiving this bot's updates)",
            _ => "",
        };
        let why = format!("{code} {}{hint}", redact(&description, token));
        let description = description.to_ascii_lowercase();
        let class = classify(code, &description, parameters.retry_after);
        let migrated_to = parameters.migrate_to_chat_id;
        Self { description, code: Some(code), migrated_to, ..Self::new(class, method, &why) }
    }

    /// For a call that does no harm twice, an unknown outcome is just a reason to retry.
    pub(crate) fn repeatable(mut self) -> Self {
        if self.class == ErrorClass::OutcomeUnknown {
            self.class = ErrorClass::Retry;
        }
        self
    }

    pub(crate) fn class(&self) -> ErrorClass {
        self.class
    }

    /// Whether Telegram's description has this lower-case phrase. Many errors differ only there.
    pub(crate) fn says(&self, phrase: &str) -> bool {
        self.description.contains(phrase)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.detail.fmt(f)
    }
}

impl From<Failure> for TransportError {
    fn from(failure: Failure) -> Self {
        Self::new(failure.class, failure.detail)
    }
}

fn classify(code: u16, description: &str, retry_after: Option<u32>) -> ErrorClass {
    use ErrorClass::{OutcomeUnknown, Permanent, Retry, SlowDown, Unavailable};

    let says = |phrases: &[&str]| phrases.iter().any(|phrase| description.contains(phrase));
    match code {
        429 => retry_after.map_or(Retry, |seconds| SlowDown(Duration::from_secs(seconds.into()))),
        // A gateway that tired of waiting cannot know what Telegram did.
        200..300 | 504 => OutcomeUnknown,
        408 | 409 | 500.. => Retry,
        // A redirect is never followed, so it means that the API's URL is wrong.
        300..400 | 401 | 404 => Unavailable,
        403 => Permanent(Refusal::Unreachable),
        400 if says(&["chat not found", "peer_id_invalid"]) => Permanent(Refusal::Unreachable),
        413 => Permanent(Refusal::TooLarge),
        400 if says(&["too long", "too_long", "too big"]) => Permanent(Refusal::TooLarge),
        _ => Permanent(Refusal::Invalid),
    }
}

/// Removes the token, and the URL from a message that Telegram quotes when it refuses one.
fn redact(description: &str, token: &str) -> String {
    // What comes before the colon is the bot's public id.
    let secret = token.rsplit(':').find(|part| !part.is_empty());
    let mut safe =
        secret.map_or(description.into(), |secret| description.replace(secret, "<token>"));
    if let (Some(open), Some(close)) = (safe.find(" '"), safe.rfind("' "))
        && open + 2 <= close
    {
        safe.replace_range(open + 2..close, "…");
    }
    safe.chars().take(LONGEST_DESCRIPTION).collect()
}
