//! A conversation between two turns.

use std::time::Duration;

use botmesh_spi::{Id, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Json, is_default};

/// All that there is of a conversation while it waits.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Paused {
    /// Whose it is: a user's id, or empty if it is for whoever is in the chat.
    pub participant: Id,
    /// Who it began with.
    pub user: Id,
    /// Its name, and what it starts again from.
    pub start: Start,
    /// What it has learned since, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
    /// What it waits for.
    pub wait: Wait,
    /// Its last turn's language, if that was detected. An answer such as `41` has none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub language: Option<Id>,
}

/// A conversation to run from its beginning.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Start {
    /// Its name.
    pub name: Id,
    /// Its starting data, or its last checkpoint.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data: Option<Json>,
}

/// One thing that a conversation has learned.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    /// How.
    pub kind: StepKind,
    /// The name that its code gave it.
    pub key: Id,
    /// What.
    pub value: Json,
}

/// How a conversation learned something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepKind {
    /// It asked a question.
    Ask,
    /// It slept.
    Sleep,
    /// It did outside work.
    Once,
    /// It ran a plan.
    Plan,
    /// It read the time, the language or the profile.
    Read,
}

/// Where a conversation stands.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Wait {
    /// The key of its question or its sleep.
    pub key: Id,
    /// When the question times out or the sleep ends.
    pub until: Timestamp,
    /// `None` if it sleeps.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub question: Option<Asking>,
    /// Whether it is a sleep that no message waits for.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub is_aside: bool,
}

/// A question that has no answer yet.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Asking {
    /// How long it waits once it has gone out.
    pub timeout: Duration,
    /// `None` while it is still queued.
    pub asked: Option<Asked>,
    /// The platform's ref for the message that has its choices, if that is known.
    #[serde(skip_serializing_if = "is_default")]
    pub message: Option<Id>,
    /// How many attempts have been used.
    #[serde(skip_serializing_if = "is_default")]
    pub failures: u32,
    /// Whether it takes one message and leaves the rest unread.
    #[serde(skip_serializing_if = "is_default")]
    pub one_message: bool,
}

/// The moment at which a question began to go out. An answer can come before the platform has
/// confirmed the send, so the confirmation would be too late a mark.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Asked {
    /// The chat's `last_seq` then. Messages up to it were written without seeing the question.
    pub after_seq: u64,
    /// The time, or that of the last complaint about an answer.
    pub at: Timestamp,
}
