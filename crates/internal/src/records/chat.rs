//! A chat's head and its inbox.

use std::{sync::Arc, time::Duration};

use botmesh_spi::{ChatKind, Id, Inbound, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Asked, Menu, Pocket, Sealed, Tries, is_default};

/// A chat. Every change to it, its inbox or its outbox rewrites this record at the next version.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Head {
    /// The stable id of the chat that this one turned out to be.
    #[serde(skip_serializing_if = "is_default")]
    pub moved_to: Option<Id>,
    /// Where to send, if not to its stable id.
    #[serde(skip_serializing_if = "is_default")]
    pub address: Option<Id>,
    /// When that was chosen. An older message does not change it.
    #[serde(skip_serializing_if = "is_default")]
    pub addressed: Timestamp,
    /// Its other ids.
    #[serde(skip_serializing_if = "is_default")]
    pub aliases: Vec<Id>,
    /// Those of its aliases that were chats of their own, and so have records.
    #[serde(skip_serializing_if = "is_default")]
    pub merged: Vec<Id>,
    /// Who is in it.
    #[serde(skip_serializing_if = "is_default")]
    pub kind: ChatKind,
    /// Its name.
    #[serde(skip_serializing_if = "is_default")]
    pub title: Option<Id>,
    /// When it was first stored.
    pub created: Timestamp,
    /// Among replicas, the number of the lease under which one of them has its work.
    #[serde(skip_serializing_if = "is_default")]
    pub holder: Option<u64>,
    /// The last sequence number given out.
    pub last_seq: u64,
    /// The records that it carries.
    #[serde(skip_serializing_if = "Pocket::is_empty")]
    pub pocket: Pocket,
    /// Whether it has other inbox records.
    #[serde(skip_serializing_if = "is_default")]
    pub has_unread: bool,
    /// Whether it has other outbox records.
    #[serde(skip_serializing_if = "is_default")]
    pub has_queued: bool,
    /// Whether it has other conversation records.
    #[serde(skip_serializing_if = "is_default")]
    pub has_conversations: bool,
    /// Kept here, so that a retry does not rewrite a part with a large file in it.
    #[serde(skip_serializing_if = "is_default")]
    pub tries: Tries,
    /// The turn that is under way, then any that are to be retried.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sealed: Vec<Arc<Sealed>>,
    /// The turns that the application has asked for, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub triggers: Vec<Arc<Sealed>>,
    /// The turn that was last started after a crash, until it finishes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suspect: Option<Suspect>,
    /// The numbered menus that wait for an answer.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub menus: Vec<Arc<Menu>>,
    /// When a question last began to go out.
    #[serde(skip_serializing_if = "is_default")]
    pub asked: Option<Asked>,
    /// Set while a person has the chat.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handoff: Option<Arc<Handoff>>,
    /// The turns whose sends a handoff has cancelled, until none of them can have any left.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub silenced: Vec<u64>,
    /// The quiet spell since the last turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idle: Option<Arc<Idle>>,
    /// In a direct chat, the user's id if it is not the chat's.
    #[serde(skip_serializing_if = "is_default")]
    pub user: Option<Id>,
    /// When a user last wrote, on a channel that has a reply window.
    #[serde(skip_serializing_if = "is_default")]
    pub heard: Option<Timestamp>,
    /// What was sent up to then has been delivered, on a platform that says so by time.
    #[serde(skip_serializing_if = "is_default")]
    pub delivered_through: Timestamp,
    /// The same for what has been read.
    #[serde(skip_serializing_if = "is_default")]
    pub read_through: Timestamp,
    /// Whether it wants no broadcasts.
    #[serde(skip_serializing_if = "is_default")]
    pub opted_out: bool,
    /// Whether the platform has said that the bot cannot reach it, and nothing has come since.
    #[serde(skip_serializing_if = "is_default")]
    pub unreachable: bool,
    /// Names the last write of a turn or a delivery, so that one whose answer was lost can be
    /// found.
    pub stamp: u64,
}

impl Head {
    /// Whether any of its unread messages, queued sends or conversations are not in its pocket.
    pub fn has_rows(&self) -> bool {
        self.has_unread || self.has_queued || self.has_conversations
    }
}

/// A turn that may be what keeps killing the process.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Suspect {
    /// Its number.
    pub turn: u64,
    /// How many processes have started it, not counting the one that stored its messages.
    pub restarts: u32,
}

/// A message in a chat's inbox.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Waiting {
    /// The message and its sender.
    pub inbound: Arc<Inbound>,
    /// When it arrived.
    pub arrived: Timestamp,
    /// When it arrived or was last edited.
    pub touched: Timestamp,
    /// How often it has been edited.
    #[serde(default, skip_serializing_if = "is_default")]
    pub revision: u32,
}

/// A person has the chat.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Handoff {
    /// Why.
    pub reason: String,
    /// Since when.
    pub since: Timestamp,
    /// When the bot gets it back, if by itself.
    pub until: Option<Timestamp>,
}

/// A quiet spell that idle handlers have yet to hear of.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Idle {
    /// When the last turn finished.
    pub since: Timestamp,
    /// The handlers that wait for this long or less have run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub done: Duration,
    /// When the next one is due.
    pub due: Timestamp,
    /// Whose turn it was.
    pub user: Id,
    /// Its language, if that was detected.
    #[serde(default, skip_serializing_if = "is_default")]
    pub language: Option<Id>,
}
