//! The sidecar's events as the engine's. All that is WhatsApp's was translated over there.

use std::collections::BTreeMap;

use botmesh_spi::{
    Blob, Call, Chat, ChatKind, Event, EventKind, GroupChange, Id, Message, Origin, Other,
    PollVote, Progress, Reaction, Receipt, Sender,
};
use serde::Deserialize;
use serde_json::Value;

use super::wire::Failure;

#[derive(Deserialize)]
struct Wire {
    chat: WireChat,
    sender: Option<Sender>,
    #[serde(default)]
    agent: bool,
    #[serde(default)]
    id: Id,
    kind: Kind,
    #[serde(default)]
    notes: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct WireChat {
    id: Id,
    aliases: Vec<Id>,
    kind: ChatKind,
    title: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Message(Message),
    Edit(Message),
    Delete(Id),
    Reaction { target: Id, emoji: String },
    Vote { target: Id, options: Vec<usize> },
    Receipt { target: Id, progress: WireProgress },
    Typing,
    TypingStopped,
    Group(Change),
    Call { id: Id, video: bool, ended: bool },
    Other { name: String, data: Value },
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum WireProgress {
    Sent,
    Delivered,
    Read,
    Failed(Failure),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Change {
    Joined(Vec<Sender>),
    Left(Vec<Sender>),
    BotAdded,
    BotRemoved,
    Renamed(String),
    Other(String),
}

pub(super) fn read(account: &Id, event: &Value) -> Option<Event> {
    let wire = Wire::deserialize(event).ok()?;
    let mut chat = Chat::new(wire.chat.id, wire.chat.kind);
    (chat.aliases, chat.title) = (wire.chat.aliases, wire.chat.title);
    let mut event = Event::new(account.clone(), chat, wire.sender, wire.kind.into());
    event.origin = if wire.agent { Origin::Agent } else { Origin::User };
    event.id = wire.id;
    event.notes = wire.notes.into_iter().map(|(name, value)| (name, Blob(value.into()))).collect();
    Some(event)
}

impl From<Kind> for EventKind {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Message(message) => Self::Message(message),
            Kind::Edit(message) => Self::Edit(message),
            Kind::Delete(id) => Self::Delete(id),
            Kind::Reaction { target, emoji } => {
                let mut reaction = Reaction::default();
                reaction.target = target;
                match emoji.is_empty() {
                    true => reaction.removed.push(emoji),
                    false => reaction.added.push(emoji),
                }
                Self::Reaction(reaction)
            }
            Kind::Vote { target, options } => {
                let mut vote = PollVote::default();
                (vote.target, vote.options) = (target, options);
                Self::PollVote(vote)
            }
            Kind::Receipt { target, progress } => {
                Self::Receipt(Receipt::new(target, progress.into()))
            }
            Kind::Typing => Self::Typing,
            Kind::TypingStopped => Self::TypingStopped,
            Kind::Group(change) => Self::Group(change.into()),
            Kind::Call { id, video, ended } => {
                let mut call = Call::default();
                (call.id, call.video, call.ended) = (id, video, ended);
                Self::Call(call)
            }
            Kind::Other { name, data } => Self::Other(Other::new(name, data)),
        }
    }
}

impl From<WireProgress> for Progress {
    fn from(progress: WireProgress) -> Self {
        match progress {
            WireProgress::Sent => Self::Sent,
            WireProgress::Delivered => Self::Delivered,
            WireProgress::Read => Self::Read,
            WireProgress::Failed(failure) => Self::Failed(failure.into()),
        }
    }
}

impl From<Change> for GroupChange {
    fn from(change: Change) -> Self {
        match change {
            Change::Joined(people) => Self::Joined(people),
            Change::Left(people) => Self::Left(people),
            Change::BotAdded => Self::BotAdded,
            Change::BotRemoved => Self::BotRemoved,
            Change::Renamed(name) => Self::Renamed(name),
            Change::Other(name) => Self::Other(name),
        }
    }
}
