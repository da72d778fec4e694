//! The ways in which a call goes wrong.

use std::time::Duration;

use serde_json::{Value, json};

/// What happens to a call instead of its usual answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// 429, with `retry_after` in seconds.
    TooManyRequests(u64),
    /// 403: the user has blocked the bot.
    Blocked,
    /// 400: the group is now the supergroup with this id.
    Migrated(i64),
    /// Any other error in Telegram's shape, by its code and description.
    Error(u16, String),
    /// A proxy's HTML page with this status, such as 502.
    Html(u16),
    /// A 200 with exactly this body.
    Body(String),
    /// A 307 to this URL.
    Redirect(String),
    /// The call is carried out and answered, after this long.
    Delay(Duration),
    /// The call is neither carried out nor answered.
    Hang,
    /// The connection closes, and the call is not carried out.
    Disconnect,
    /// The call is carried out, and then the connection closes in place of the answer.
    LoseAnswer,
}

/// An error in Telegram's shape.
#[derive(Debug)]
pub(crate) struct Refusal {
    pub(crate) code: u16,
    description: String,
    parameters: Option<Value>,
}

impl Refusal {
    pub(crate) fn new(code: u16, description: impl Into<String>) -> Self {
        Self { code, description: description.into(), parameters: None }
    }

    pub(crate) fn bad_request(why: &str) -> Self {
        Self::new(400, format!("Bad Request: {why}"))
    }

    pub(crate) fn not_found() -> Self {
        Self::new(404, "Not Found")
    }

    pub(crate) fn blocked() -> Self {
        Self::new(403, "Forbidden: bot was blocked by the user")
    }

    pub(crate) fn too_many_requests(seconds: u64) -> Self {
        Self {
            parameters: Some(json!({ "retry_after": seconds })),
            ..Self::new(429, format!("Too Many Requests: retry after {seconds}"))
        }
    }

    pub(crate) fn migrated(chat: i64) -> Self {
        Self {
            parameters: Some(json!({ "migrate_to_chat_id": chat })),
            ..Self::bad_request("group chat was upgraded to a supergroup chat")
        }
    }

    pub(crate) fn into_json(self) -> Value {
        let mut json =
            json!({ "ok": false, "error_code": self.code, "description": self.description });
        if let Some(parameters) = self.parameters {
            json["parameters"] = parameters;
        }
        json
    }
}

/// Refuses with a 400 unless `holds`.
pub(crate) fn require(holds: bool, why: &str) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(Refusal::bad_request(why)) }
}
