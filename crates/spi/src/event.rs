use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Blob, Id, Message, Referral, Timestamp, TransportError, is_default};

/// Something that happened in a chat, in the same shape on every platform.
///
/// The engine drops and reports an event that breaks this contract: its account is one that the
/// transport started with, its chat has an id, a message, edit or typing signal has a sender with
/// an id, no alias is empty, no id is longer than 512 bytes, and each place
/// [is on the globe](crate::Location::is_valid).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Event {
    /// The bot's account that received it.
    pub account: Id,
    /// Where it happened.
    pub chat: Chat,
    /// Who did it.
    pub sender: Option<Sender>,
    /// Which side they are on.
    #[serde(skip_serializing_if = "is_default")]
    pub origin: Origin,
    /// For an edit or an event other than a message: an id that is the same on every redelivery and
    /// differs between events of the chat. With none, an edit is known by a hash of its text and
    /// any other event is never taken for a duplicate.
    #[serde(skip_serializing_if = "is_default")]
    pub id: Id,
    /// Whether another application has the chat. A message or edit is then stored, but not answered.
    #[serde(skip_serializing_if = "is_default")]
    pub standby: bool,
    /// When it happened, if it is not a message and yet opens the
    /// [reply window](crate::Capabilities::reply_window).
    #[serde(skip_serializing_if = "is_default")]
    pub opens_window: Option<Timestamp>,
    /// What happened.
    pub kind: EventKind,
    /// [Notes of its chat](crate::Note::of_chat), by name, such as the bytes of an upload. They are
    /// saved with the event, so not if it is dropped.
    #[serde(skip)]
    pub notes: Vec<(String, Blob)>,
}

impl Event {
    /// An event that a user caused.
    pub fn new(account: Id, chat: Chat, sender: Option<Sender>, kind: EventKind) -> Self {
        let (origin, id, standby, opens_window, notes) = Default::default();
        Self { account, chat, sender, origin, id, standby, opens_window, kind, notes }
    }
}

/// What an [`Event`] reports.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EventKind {
    /// A new message.
    Message(Message),
    /// A message as it now stands, under its original id.
    Edit(Message),
    /// The message with this ref was deleted.
    Delete(Id),
    /// Reactions to a message changed.
    Reaction(Reaction),
    /// Someone voted in a poll that the bot sent.
    PollVote(PollVote),
    /// News of a message that the bot sent.
    Receipt(Receipt),
    /// The sender is typing.
    Typing,
    /// The sender has stopped typing and has nothing more to send.
    TypingStopped,
    /// The chat or its members changed.
    Group(GroupChange),
    /// A voice or video call.
    Call(Call),
    /// The user asked the platform to stop announcements in this chat.
    OptOut,
    /// The user asked for them again.
    OptIn,
    /// The user followed an ad or a link into the chat, and has not written.
    Referral(Referral),
    /// Something that only this platform has.
    Other(Other),
}

/// News that only one platform has, as it came.
#[derive(Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Other {
    /// The platform's name for it.
    pub name: String,
    /// The platform's payload. It can hold what users wrote, so `Debug` leaves it out.
    pub data: serde_json::Value,
}

impl Other {
    /// News with this name and payload.
    pub fn new(name: impl Into<String>, data: serde_json::Value) -> Self {
        Self { name: name.into(), data }
    }
}

impl fmt::Debug for Other {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Other").field("name", &self.name).finish_non_exhaustive()
    }
}

/// Which side an event comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Origin {
    /// Someone who is talking to the bot.
    #[default]
    User,
    /// The bot: the platform is echoing what it sent.
    Bot,
    /// A person who is typing from the business's own account.
    Agent,
    /// One of those two, and the platform does not say which. The engine tells by what it has sent.
    Own,
}

/// A chat, as its platform names it. A thread or topic is a chat of its own.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Chat {
    /// The address to send to.
    pub id: Id,
    /// Other ids of the same chat, such as a group's before its upgrade.
    #[serde(skip_serializing_if = "is_default")]
    pub aliases: Vec<Id>,
    /// Who is in it.
    pub kind: ChatKind,
    /// Its name.
    #[serde(skip_serializing_if = "is_default")]
    pub title: Option<String>,
}

impl Chat {
    /// A chat with no name or other id.
    pub fn new(id: impl Into<Id>, kind: ChatKind) -> Self {
        Self { id: id.into(), kind, ..Self::default() }
    }
}

/// Who is in a chat.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ChatKind {
    /// One user and the bot.
    #[default]
    Direct,
    /// Any number of people: a group, a channel or a thread of one.
    Group,
}

/// A person, as their platform names them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Sender {
    /// Their id.
    pub id: Id,
    /// Their other ids, such as a phone number beside a scoped id.
    #[serde(skip_serializing_if = "is_default")]
    pub aliases: Vec<Id>,
    /// Their display name.
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// Their handle, without the `@`. It can change, so never key on it.
    #[serde(skip_serializing_if = "is_default")]
    pub username: Option<Id>,
    /// Their language, as a BCP 47 tag.
    #[serde(skip_serializing_if = "is_default")]
    pub language: Option<Id>,
    /// Whether they are another bot.
    #[serde(skip_serializing_if = "is_default")]
    pub is_bot: bool,
}

impl Sender {
    /// A person of whom only the id is known.
    pub fn new(id: impl Into<Id>) -> Self {
        Self { id: id.into(), ..Self::default() }
    }
}

/// A change in one person's reactions to a message.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Reaction {
    /// The message's ref.
    pub target: Id,
    /// The emoji that they added.
    pub added: Vec<String>,
    /// The emoji that they took back. An empty one is whichever they had given.
    pub removed: Vec<String>,
}

/// One person's current choice in a poll.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PollVote {
    /// The ref of the poll's message.
    pub target: Id,
    /// The options chosen, counted from zero. None means that the vote was taken back.
    pub options: Vec<usize>,
}

/// News of a message that the bot sent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Receipt {
    /// The message's ref.
    pub target: Id,
    /// How far it got.
    pub progress: Progress,
    /// Everything that was sent up to this time was delivered or read too. The ref may then be empty.
    #[serde(skip_serializing_if = "is_default")]
    pub through: Option<Timestamp>,
}

impl Receipt {
    /// The message with this ref got this far.
    pub fn new(target: impl Into<Id>, progress: Progress) -> Self {
        Self { target: target.into(), progress, through: None }
    }
}

/// How far a sent message got. Later variants outrank earlier ones, in whatever order they arrive.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Progress {
    /// It left the platform.
    Sent,
    /// The platform accepted it, then could not deliver it.
    Failed(TransportError),
    /// It reached the recipient's device.
    Delivered,
    /// The recipient read or played it.
    Read,
}

/// A change to a chat or its members.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum GroupChange {
    /// These people joined.
    Joined(Vec<Sender>),
    /// These people left or were removed.
    Left(Vec<Sender>),
    /// The bot was added, or unblocked.
    BotAdded,
    /// The bot was removed, or blocked.
    BotRemoved,
    /// The chat has this new name.
    Renamed(String),
    /// The chat has a new address. The event's chat carries the old one as an alias.
    Moved,
    /// Something else, by the platform's name for it.
    Other(String),
}

/// A voice or video call to the bot's account.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Call {
    /// The platform's id for the call.
    pub id: Id,
    /// Whether it has video.
    pub video: bool,
    /// Whether it is over, rather than ringing.
    pub ended: bool,
}
