//! Why a call failed, and what the engine should do about it.

use std::{error::Error, time::Duration};

use botmesh_spi::{ErrorClass, Refusal, TransportError, lenient};
use reqwest::{StatusCode, header::HeaderMap};
use serde::Deserialize;
use serde_json::Value;

/// The wait after a 429 that names none.
const DEFAULT_WAIT: Duration = Duration::from_secs(1);
const SHORTEST_WAIT: Duration = Duration::from_millis(50);
const LONGEST_WAIT: Duration = Duration::from_secs(24 * 3600);
/// The wait for a limit that Discord reports by a code alone.
const SLOW_MODE_WAIT: Duration = Duration::from_secs(5);

#[derive(Debug)]
pub(crate) enum Failure {
    /// The request never left.
    Unsent(String),
    /// It left, and no whole answer came.
    Lost(String),
    /// It succeeded, and the answer makes no sense.
    Unreadable,
    MalformedToken,
    Limited {
        wait: Duration,
        is_global: bool,
    },
    Refused {
        status: StatusCode,
        code: u32,
        /// Where an invalid body is wrong. Discord's own words can quote it, so they are left out.
        field: Option<String>,
    },
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ErrorBody {
    code: u32,
    retry_after: Option<f64>,
    global: bool,
    errors: Value,
}

impl Failure {
    pub(super) fn of_answer(status: StatusCode, headers: &HeaderMap, body: &[u8]) -> Self {
        let body = lenient::read::<ErrorBody>(&lenient::text(body));
        // A 429 that is not JSON is the firewall's, and holds for every route.
        let is_firewall = body.is_err();
        let ErrorBody { code, retry_after, global, errors } = body.unwrap_or_default();
        if status != StatusCode::TOO_MANY_REQUESTS {
            return Self::Refused { status, code, field: first_mistake(&errors) };
        }
        let wait = (retry_after.and_then(seconds))
            .or_else(|| seconds_in(headers, "retry-after"))
            .or_else(|| seconds_in(headers, "x-ratelimit-reset-after"));
        let says = |name, value| headers.get(name).is_some_and(|it| it == value);
        let is_global = global
            || says("x-ratelimit-global", "true")
            || says("x-ratelimit-scope", "global")
            || (is_firewall && !headers.contains_key("x-ratelimit-scope"));
        Self::Limited { wait: wait.unwrap_or(DEFAULT_WAIT).max(SHORTEST_WAIT), is_global }
    }

    /// The error, after what it kept from being done.
    pub(crate) fn during(self, context: &str) -> TransportError {
        let error = TransportError::from(self);
        TransportError::new(error.class(), format!("{context}: {error}"))
    }

    pub(crate) fn code(&self) -> Option<u32> {
        match self {
            Self::Refused { code, .. } => Some(*code),
            _ => None,
        }
    }

    pub(crate) fn has_status(&self, wanted: &[u16]) -> bool {
        matches!(self, Self::Refused { status, .. } if wanted.contains(&status.as_u16()))
    }

    /// Whether Discord may have carried the request out all the same.
    pub(crate) fn leaves_doubt(&self) -> bool {
        match self {
            Self::Lost(_) | Self::Unreadable => true,
            Self::Refused { status, .. } => status.is_server_error(),
            _ => false,
        }
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        // The URL can hold an interaction's token or a file's signature.
        let error = error.without_url();
        let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
        let cause = causes.last().map(ToString::to_string).unwrap_or_default();
        if error.is_connect() || error.is_builder() {
            Self::Unsent(cause)
        } else {
            Self::Lost(cause)
        }
    }
}

/// Every call is safe to repeat, a new message by its nonce, so a lost answer is worth a retry.
impl From<Failure> for TransportError {
    fn from(failure: Failure) -> Self {
        use ErrorClass::{Retry, SlowDown, SlowDownAccount, Unavailable};

        let (class, detail) = match failure {
            Failure::Unsent(cause) => (Retry, format!("cannot reach Discord: {cause}")),
            Failure::Lost(cause) => (Retry, format!("Discord's answer did not come: {cause}")),
            Failure::Unreadable => {
                (Retry, "Discord's answer cannot be read: check the API's URL".into())
            }
            Failure::MalformedToken => (
                Unavailable,
                "the Discord token has characters that no token has: copy it again".into(),
            ),
            Failure::Limited { wait, is_global: true } => (
                SlowDownAccount(wait),
                format!("the bot is at Discord's global rate limit for {wait:.1?}"),
            ),
            Failure::Limited { wait, is_global: false } => {
                (SlowDown(wait), format!("the route is at Discord's rate limit for {wait:.1?}"))
            }
            Failure::Refused { status, code, field } => {
                let ((class, cause), status) = (explain(status.as_u16(), code), status.as_u16());
                let field = field.map(|field| format!(", at {field}")).unwrap_or_default();
                (class, format!("{cause} (Discord's status {status}, code {code}{field})"))
            }
        };
        Self::new(class, detail)
    }
}

fn explain(status: u16, code: u32) -> (ErrorClass, &'static str) {
    use ErrorClass::{Permanent, Retry, SlowDown, Unavailable};
    use Refusal::{Invalid, Quota, TooLarge, Unreachable};

    match (status, code) {
        (_, 10003) => (Permanent(Unreachable), "the channel is gone, or its id is wrong"),
        (_, 10008) => {
            (Permanent(Invalid), "the message is gone, or is a command or tap, which is no message")
        }
        (_, 10015 | 10062 | 50027) => (Permanent(Invalid), "the interaction has expired"),
        (_, 40060) => (
            Permanent(Invalid),
            "the interaction is acknowledged already: is another process using this token?",
        ),
        (_, 40094) => {
            (Permanent(Quota), "the interaction takes no more replies: add the bot to the server")
        }
        (_, 50001) => (
            Permanent(Unreachable),
            "the bot has no access: add it to the server, and let it view the channel",
        ),
        (_, 50013) => (
            Permanent(Invalid),
            "the bot lacks a permission in this channel: grant it to the bot's role",
        ),
        (_, 50007 | 50278) => (
            Permanent(Unreachable),
            "the user has blocked the bot, shares no server with it, or takes no direct messages",
        ),
        (_, 50006) => {
            (Permanent(Invalid), "the message is empty: give it text, an embed or a file")
        }
        (_, 50035) => (Permanent(Invalid), "a field of the request is invalid"),
        (413, _) | (_, 40005) => (Permanent(TooLarge), "the file is too large: send a link to it"),
        (_, 50083) => (Permanent(Unreachable), "the thread is archived: reopen it"),
        (_, 160_005) => (Permanent(Unreachable), "the thread is locked: a moderator can unlock it"),
        (_, 20016) => {
            (SlowDown(SLOW_MODE_WAIT), "the channel is in slow mode: let the bot bypass it")
        }
        (_, 20028) => (SlowDown(SLOW_MODE_WAIT), "the channel is at its write limit"),
        (_, 40003) => (SlowDown(SLOW_MODE_WAIT), "the bot is opening direct chats too fast"),
        (_, 200_000) => (
            Permanent(Invalid),
            "the server's AutoMod blocked the message: reword it, or exempt the bot's role",
        ),
        (401, _) => (
            Unavailable,
            "Discord refuses the bot's token: reset it on the Bot page of the developer portal",
        ),
        (408 | 500.., _) => (Retry, "Discord has a passing fault"),
        (300..=399, _) | (404 | 405, 0) => {
            (Permanent(Invalid), "there is no such route: check the API's URL")
        }
        _ => (Permanent(Invalid), "Discord refuses the request"),
    }
}

/// The path and code of the first leaf of an `errors` tree, as in `embeds.0.title: BASE_TYPE_REQUIRED`.
fn first_mistake(mut tree: &Value) -> Option<String> {
    let mut path = Vec::new();
    loop {
        if let Some(code) = tree["_errors"][0]["code"].as_str() {
            return Some(format!("{:.100}: {code:.60}", path.join(".")));
        }
        let (name, branch) = tree.as_object()?.iter().next()?;
        path.push(name.as_str());
        tree = branch;
    }
}

pub(super) fn seconds_in(headers: &HeaderMap, name: &str) -> Option<Duration> {
    seconds(headers.get(name)?.to_str().ok()?.trim().parse().ok()?)
}

fn seconds(seconds: f64) -> Option<Duration> {
    let wait = Duration::try_from_secs_f64(seconds).ok()?;
    (!wait.is_zero()).then_some(wait.min(LONGEST_WAIT))
}
