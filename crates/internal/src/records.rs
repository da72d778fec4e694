//! What the engine stores, by [`Kind`](botmesh_spi::store::Kind). Transcript rows are the SPI's
//! [`Entry`](botmesh_spi::Entry), and receipts its [`Progress`](botmesh_spi::Progress).
//!
//! The JSON of these types is the stored format. A new field needs a default; any other change
//! needs a new [`FORMAT`] and a migration.

use std::sync::Arc;

use botmesh_spi::{ChatKind, Id, Inbound, Outbound, Sender, Timestamp, TransportError};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

/// The version of the stored format.
pub const FORMAT: u32 = 1;

/// An application's value, as JSON.
pub type Json = Arc<RawValue>;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A hash that is the same in every version and on every machine.
pub fn stable_hash(parts: &[&[u8]]) -> u128 {
    parts.iter().fold(0, |hash: u128, part| {
        twox_hash::XxHash3_128::oneshot_with_seed(hash as u64, part) ^ hash.rotate_left(64)
    })
}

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
    /// The last sequence number given out.
    pub last_seq: u64,
    /// Whether it has inbox records.
    #[serde(skip_serializing_if = "is_default")]
    pub has_unread: bool,
    /// Whether it has outbox records.
    #[serde(skip_serializing_if = "is_default")]
    pub has_queued: bool,
    /// Kept here, so that a retry does not rewrite a part with a large file in it.
    #[serde(skip_serializing_if = "is_default")]
    pub tries: Tries,
    /// The turn that is under way, then any that are to be retried.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sealed: Vec<Arc<Sealed>>,
    /// The turn that was last started after a crash, until it finishes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suspect: Option<Suspect>,
    /// The numbered menus that wait for an answer.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub menus: Vec<Arc<Menu>>,
    /// Names the last write of a turn or a delivery, so that one whose answer was lost can be
    /// found.
    pub stamp: u64,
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

/// What is fixed about a turn that can no longer give way.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Sealed {
    /// Its id, which is unique among all chats.
    pub id: Id,
    /// Its number in the chat: the `seq` of its oldest message.
    pub number: u64,
    /// Whose turn it is.
    pub sender: Id,
    /// Its messages, in the order in which handlers see them.
    pub messages: Vec<u64>,
    /// The attempt that sealed it, counted from one.
    pub attempts: u32,
    /// When that attempt began.
    pub started: Timestamp,
    /// Whether it is its sender's first.
    #[serde(skip_serializing_if = "is_default")]
    pub first_contact: bool,
    /// The choice from a numbered menu that its text stands for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub choice: Option<Choice>,
    /// Whether the before hooks have finished, which fixes its text.
    #[serde(skip_serializing_if = "is_default")]
    pub text_fixed: bool,
    /// Its text, if they rewrote it.
    #[serde(skip_serializing_if = "is_default")]
    pub rewritten: Option<String>,
    /// The routes that it has entered, in order, each with its plan's result.
    pub routes: Vec<(Id, Option<Json>)>,
    /// How many of those had its whole text, if it went on to try its newest fragment alone.
    #[serde(skip_serializing_if = "is_default")]
    pub alone_from: Option<usize>,
    /// How often an operator has retried it.
    #[serde(skip_serializing_if = "is_default")]
    pub retries: u32,
}

/// What came of a `once` or an update, kept until its turn finishes.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// A `once` ended.
    Once {
        /// With this value, or this error.
        result: Result<Json, String>,
        /// How many of the turn's effects had been recorded before it.
        order: usize,
        /// The turn's [`retries`](Sealed::retries) then.
        #[serde(default, skip_serializing_if = "is_default")]
        retries: u32,
        /// The plain writes that its work made, by the name of the value. `None` deletes.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        writes: Vec<(Id, Option<Json>)>,
        /// Whether the handler had asked to pass by then.
        #[serde(default, skip_serializing_if = "is_default")]
        passed: bool,
    },
    /// An update was applied.
    Updated {
        /// To this value, such as `profile:count`.
        name: Id,
        /// How many of the turn's effects had been recorded before it.
        order: usize,
        /// What it was.
        old: Option<Json>,
        /// What it became.
        new: Json,
    },
}

/// A turn that has finished.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finished {
    /// Its id.
    pub id: Id,
    /// Whose turn it was.
    pub sender: Id,
    /// Its messages.
    pub messages: Vec<u64>,
    /// How many attempts it took.
    pub attempts: u32,
    /// When the last one began.
    pub started: Timestamp,
    /// When it finished.
    pub finished: Timestamp,
    /// How it ended.
    pub outcome: Ending,
    /// The route that consumed it, or the error.
    #[serde(default, skip_serializing_if = "is_default")]
    pub detail: Id,
}

/// How a turn ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// A handler consumed it.
    Consumed,
    /// No handler did.
    Unconsumed,
    /// It was not meant for the bot.
    Ignored,
    /// A before hook stopped it.
    Stopped,
    /// It failed, and is a dead letter.
    Failed,
}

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
    /// Whether it yields to replies.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bulk: bool,
    /// When it was queued.
    pub queued: Timestamp,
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

/// A user.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Person {
    /// The stable id of the user that this one turned out to be.
    #[serde(skip_serializing_if = "is_default")]
    pub moved_to: Option<Id>,
    /// Their stable id, all their others, and their latest details.
    pub sender: Sender,
    /// When they were first stored.
    pub created: Timestamp,
    /// Whether they have had a turn.
    pub met: bool,
}

/// Something that was given up on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dead {
    /// The key of its chat.
    pub chat: Id,
    /// Why.
    pub reason: String,
    /// What it takes to try again.
    pub work: DeadWork,
}

/// What a [`Dead`] letter holds.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DeadWork {
    /// A turn.
    Turn(Arc<Sealed>),
    /// The unsent parts of a send.
    Send(Vec<Queued>),
}
