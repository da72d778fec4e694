//! How Telegram's chats and messages are named to the engine. These names are stored, so their
//! formats never change.

use std::{fmt, str::FromStr};

use botmesh_spi::{ChatKind, Id, Refusal, TransportError};
use teloxide_core::types::{ChatId, MessageId};

/// All that it takes to answer in the right place. As text, it is the engine's chat id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Address {
    pub(crate) chat: ChatId,
    pub(crate) scope: Scope,
}

/// What tells apart the conversations that share one Telegram chat id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    Whole,
    Topic(i64),
    /// One user's direct messages to a channel.
    ChannelInbox(i64),
    /// A chat of the business account with this connection id.
    Business(Id),
    /// One summons, by its query id, to a chat that the bot is not in.
    Guest(Id),
}

impl Address {
    pub(crate) fn whole(chat: i64) -> Self {
        Self { chat: ChatId(chat), scope: Scope::Whole }
    }

    pub(crate) fn kind(&self) -> ChatKind {
        let direct = self.chat.0 > 0 || matches!(self.scope, Scope::ChannelInbox(_));
        if direct { ChatKind::Direct } else { ChatKind::Group }
    }

    /// The user whom a private chat is with.
    pub(crate) fn user(&self) -> Option<Id> {
        (self.chat.0 > 0).then(|| Id::of(self.chat.0))
    }

    /// The ref of a message here.
    ///
    /// An upgraded group stays one chat to the engine while Telegram numbers its messages from 1
    /// again, so a group's refs also name the chat id that they were counted in.
    pub(crate) fn message_ref(&self, message_id: i64) -> Id {
        match (self.chat.0, message_id) {
            // Telegram has not numbered this message.
            (_, 0) => Id::EMPTY,
            (1.., _) => Id::of(message_id),
            (group, _) => Id::of(format_args!("{group}:{message_id}")),
        }
    }

    /// The message that a ref names here: none for a tap, or one from before an upgrade.
    pub(crate) fn message_id(&self, message_ref: &str) -> Option<MessageId> {
        let number = match message_ref.split_once(':') {
            Some((chat, number)) => (chat.parse() == Ok(self.chat.0)).then_some(number)?,
            None => message_ref,
        };
        number.parse().ok().map(MessageId)
    }

    fn parse(text: &str) -> Option<Self> {
        let Some((chat, scope)) = text.split_once('/') else {
            return text.parse().ok().map(Self::whole);
        };
        let scope = match scope.split_once(':')? {
            ("topic", id) => Scope::Topic(id.parse().ok()?),
            ("inbox", id) => Scope::ChannelInbox(id.parse().ok()?),
            ("business", id) => Scope::Business(id.into()),
            ("guest", id) => Scope::Guest(id.into()),
            _ => return None,
        };
        Some(Self { chat: ChatId(chat.parse().ok()?), scope })
    }
}

/// The chat that a topic is in. Telegram counts a group's rate across all its topics.
pub(crate) fn parent_of(address: &str) -> Option<&str> {
    address.split_once("/topic:").map(|(chat, _)| chat)
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.chat.0.fmt(f)?;
        match &self.scope {
            Scope::Whole => Ok(()),
            Scope::Topic(id) => write!(f, "/topic:{id}"),
            Scope::ChannelInbox(id) => write!(f, "/inbox:{id}"),
            Scope::Business(id) => write!(f, "/business:{id}"),
            Scope::Guest(id) => write!(f, "/guest:{id}"),
        }
    }
}

impl FromStr for Address {
    type Err = TransportError;

    fn from_str(text: &str) -> Result<Self, TransportError> {
        Self::parse(text).ok_or_else(|| {
            TransportError::permanent(Refusal::Invalid, "this is not the id of a Telegram chat")
        })
    }
}

/// Input that reaches the engine as a message, though Telegram shows none in the chat. Its ref is
/// the query's id behind a prefix, which keeps it apart from message ids.
#[derive(Clone, Copy)]
pub(crate) enum Query {
    Tap,
    Payment,
}

impl Query {
    fn prefix(self) -> &'static str {
        match self {
            Self::Tap => "tap:",
            Self::Payment => "pay:",
        }
    }

    pub(crate) fn message_ref(self, query_id: &str) -> Id {
        Id::of(format_args!("{}{query_id}", self.prefix()))
    }

    pub(crate) fn id_in(self, message_ref: &str) -> Option<&str> {
        message_ref.strip_prefix(self.prefix())
    }
}
