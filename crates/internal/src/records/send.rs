//! Sends that have not gone out, and the menus that they offer.

use std::sync::Arc;

use botmesh_spi::{Id, Outbound, Template, Timestamp, TransportError};
use serde::{Deserialize, Serialize};

use super::is_default;

/// One part of a send, in a chat's outbox.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Queued {
    /// What to send.
    pub outbound: Arc<Outbound>,
    /// Which part it is, counted from zero.
    #[serde(default, skip_serializing_if = "is_default")]
    pub part: u32,
    /// The turn that sent it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub turn: Option<u64>,
    /// The message that it quotes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub quote: Option<Id>,
    /// The newest message of its turn, on a channel that has placeholders.
    #[serde(default, skip_serializing_if = "is_default")]
    pub answers: Option<Id>,
    /// Whether it yields to replies.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bulk: bool,
    /// When it was queued.
    pub queued: Timestamp,
    /// What goes in place of the whole send if the reply window has closed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fallback: Option<Arc<Template>>,
    /// If it ends a question, the [participant](super::Paused::participant) who is asked.
    #[serde(default, skip_serializing_if = "is_default")]
    pub asks: Option<Id>,
}

/// How delivering the first part in an outbox has gone so far.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tries {
    /// Whether a try has begun whose outcome is not recorded.
    pub in_flight: bool,
    /// How many have failed.
    #[serde(skip_serializing_if = "is_default")]
    pub failures: u32,
    /// How many of the latest were of one class.
    #[serde(skip_serializing_if = "is_default")]
    pub streak: u32,
    /// What the last of them said.
    #[serde(skip_serializing_if = "is_default")]
    pub error: Option<TransportError>,
    /// Whether one of them may have been delivered.
    #[serde(skip_serializing_if = "is_default")]
    pub maybe_delivered: bool,
    /// When the next may begin.
    #[serde(skip_serializing_if = "is_default")]
    pub not_before: Timestamp,
}

/// Choices that went out as numbered lines.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Menu {
    /// The key of the send that shows it.
    pub send: Id,
    /// When it was queued.
    pub queued: Timestamp,
    /// Who may answer it, or anyone.
    pub offered_to: Option<Id>,
    /// The chat's `last_seq` when it was queued. Older messages do not answer it.
    pub after_seq: u64,
    /// The choices, in order.
    pub choices: Vec<Choice>,
}

impl Menu {
    /// Whether this sender's message at `seq` may answer it.
    pub fn is_for(&self, sender: &Id, seq: u64) -> bool {
        seq > self.after_seq && self.offered_to.as_ref().is_none_or(|id| id == sender)
    }
}

/// One choice in a [`Menu`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    /// The id of its tap.
    pub id: String,
    /// What it says.
    pub label: String,
}

/// Text whose language may not be known yet.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_debug_implementations, reason = "it may hold what a user wrote")]
pub enum Wording {
    /// The same in every language.
    Fixed(String),
    /// The id of a Fluent message, and its variables.
    Translated(Id, Vec<(Id, Argument)>),
}

/// The value of a variable in a translation.
#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
#[expect(missing_debug_implementations, reason = "it may hold what a user wrote")]
pub enum Argument {
    /// It can choose a plural form.
    Number(f64),
    /// It is shown as it is.
    Text(String),
}
