//! Discord's error bodies.

use serde_json::{Value, json};

pub(crate) type Outcome<T = ()> = Result<T, Refusal>;

#[derive(Debug)]
pub(crate) struct Refusal {
    pub(crate) status: u16,
    pub(crate) code: u32,
    pub(crate) body: Value,
    /// Whether the client could have known better.
    pub(crate) is_violation: bool,
}

impl Refusal {
    pub(crate) fn violation(status: u16, code: u32) -> Self {
        let body = json!({"code": code, "message": message(status, code)});
        Self { status, code, body, is_violation: true }
    }

    /// An error that a correct client meets too.
    pub(crate) fn blameless(status: u16, code: u32) -> Self {
        Self { is_violation: false, ..Self::violation(status, code) }
    }

    /// A 50035 whose `errors` tree leads to a dotted path.
    pub(crate) fn invalid(path: &str, code: &str, message: &str) -> Self {
        let leaf = json!({"_errors": [{"code": code, "message": message}]});
        let keys = path.rsplit('.').filter(|key| !key.is_empty());
        let mut refusal = Self::violation(400, 50035);
        refusal.body["errors"] = keys.fold(leaf, |inner, key| json!({key: inner}));
        refusal
    }
}

fn message(status: u16, code: u32) -> String {
    let known = match code {
        10003 => "Unknown Channel",
        10008 => "Unknown Message",
        10014 => "Unknown Emoji",
        10015 => "Unknown Webhook",
        10062 => "Unknown interaction",
        40005 => "Request entity too large",
        40060 => "Interaction has already been acknowledged.",
        50001 => "Missing Access",
        50005 => "Cannot edit a message authored by another user",
        50006 => "Cannot send an empty message",
        50007 => "Cannot send messages to this user",
        50013 => "Missing Permissions",
        50027 => "Invalid Webhook Token",
        50035 => "Invalid Form Body",
        50083 => "Thread is archived",
        50109 => "The request body contains invalid JSON.",
        520003 => "Cannot edit a poll message",
        _ => {
            let status_code = axum::http::StatusCode::from_u16(status).ok();
            let reason = status_code.and_then(|code| code.canonical_reason());
            return format!("{status}: {}", reason.unwrap_or("Error"));
        }
    };
    known.into()
}
