//! Graph's error envelope.

use serde_json::{Value, json};

pub(crate) type Checked<T = ()> = Result<T, GraphError>;

/// An error in Graph's shape.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GraphError {
    pub(crate) status: u16,
    code: u32,
    subcode: Option<u32>,
    transient: bool,
    pub(crate) message: String,
    details: Option<String>,
    /// Whether the caller is at fault, and not something that the test arranged.
    pub(crate) is_violation: bool,
}

impl GraphError {
    /// An error with this code, and HTTP status 400.
    pub fn new(code: u32) -> Self {
        Self {
            status: 400,
            code,
            subcode: None,
            transient: false,
            message: "The request failed".into(),
            details: None,
            is_violation: false,
        }
    }

    /// Sets `error_subcode`.
    #[must_use]
    pub fn subcode(self, subcode: u32) -> Self {
        Self { subcode: Some(subcode), ..self }
    }

    /// Sets `is_transient`.
    #[must_use]
    pub fn transient(self) -> Self {
        Self { transient: true, ..self }
    }

    /// Sets `message`, which follows the code.
    #[must_use]
    pub fn message(self, message: impl Into<String>) -> Self {
        Self { message: message.into(), ..self }
    }

    /// Sets `error_data.details`.
    #[must_use]
    pub fn details(self, details: impl Into<String>) -> Self {
        Self { details: Some(details.into()), ..self }
    }

    /// Sets the HTTP status.
    #[must_use]
    pub fn status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    pub(crate) fn violation(code: u32, why: impl Into<String>) -> Self {
        Self { is_violation: true, ..Self::new(code).message(why) }
    }

    pub(crate) fn invalid(why: impl Into<String>) -> Self {
        Self::violation(100, why)
    }

    pub(crate) fn unknown_id(id: &str) -> Self {
        Self::invalid(format!("Object with ID '{id}' does not exist or does not support this"))
            .subcode(33)
    }

    pub(crate) fn to_json(&self) -> Value {
        let mut error = json!({
            "message": format!("(#{}) {}", self.code, self.message),
            "type": "OAuthException",
            "code": self.code,
            "fbtrace_id": "AfakeTrace",
        });
        if let Some(subcode) = self.subcode {
            error["error_subcode"] = subcode.into();
        }
        if self.transient {
            error["is_transient"] = true.into();
        }
        if let Some(details) = &self.details {
            error["error_data"] = json!({ "details": details });
        }
        json!({ "error": error })
    }
}
