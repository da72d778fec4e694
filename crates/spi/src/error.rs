use std::{mem::discriminant, time::Duration};

use serde::{Deserialize, Serialize};

/// A failure at a platform, classed by what the engine should do about it.
///
/// The detail is logged and stored, so it names the cause and holds no token or message text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[error("{detail}")]
pub struct TransportError {
    class: ErrorClass,
    detail: String,
}

impl TransportError {
    /// A failure of the given class.
    pub fn new(class: ErrorClass, detail: impl Into<String>) -> Self {
        Self { class, detail: detail.into() }
    }

    /// A failure that repeating the request cannot mend.
    pub fn permanent(refusal: Refusal, detail: impl Into<String>) -> Self {
        Self::new(ErrorClass::Permanent(refusal), detail)
    }

    /// What should be done about it.
    pub fn class(&self) -> ErrorClass {
        self.class
    }
}

/// What the engine does after a failed send.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorClass {
    /// A passing fault: try again with backoff.
    Retry,
    /// A rate limit: this chat waits as long as told.
    SlowDown(Duration),
    /// A rate limit: every chat of the account waits as long as told.
    SlowDownAccount(Duration),
    /// A bad token or a lost connection: the account pauses until it is back.
    Unavailable,
    /// Give up.
    Permanent(Refusal),
    /// The request left and no answer came, so the message may have been delivered.
    OutcomeUnknown,
}

/// How the latest attempts at a send have failed. The default is that there were none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Failures(Option<(ErrorClass, u32)>);

impl Failures {
    /// The last `count` attempts failed in this way.
    pub fn new(class: ErrorClass, count: u32) -> Self {
        Self(Some((class, count)))
    }

    /// How many in a row have just failed in this way, whatever wait they were told.
    pub fn like(self, class: ErrorClass) -> u32 {
        let is_alike = |last: &ErrorClass| discriminant(last) == discriminant(&class);
        self.0.filter(|(last, _)| is_alike(last)).map_or(0, |(_, count)| count)
    }
}

/// Why a platform refuses for good.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Refusal {
    /// Something is wrong with this request.
    Invalid,
    /// The recipient blocked the bot, removed it, or is gone.
    Unreachable,
    /// The content is over a size limit.
    TooLarge,
    /// The platform has no such feature.
    Unsupported,
    /// The chat's [reply window](crate::Capabilities::reply_window) has closed.
    WindowClosed,
    /// The account or the recipient is over a quota that takes hours to recover.
    Quota,
    /// Another application has the chat.
    HeldElsewhere,
    /// The account has a problem that its operator has to mend, such as an unpaid bill.
    Account,
    /// The message may have been delivered, and the platform says not to repeat it.
    Unconfirmed,
}
