//! Builders of gateway events, for [`FakeDiscord::dispatch`](crate::FakeDiscord::dispatch).
//!
//! The user with id 7 has the username `user7` and the display name `User 7`. Where a builder
//! takes a message object, pass [`Event::data`] or [`Sent::message`](crate::Sent::message).

mod guilds;
mod interactions;
mod messages;
pub(crate) mod objects;

use serde_json::Value;

pub use self::{
    guilds::{guild_create, thread_create},
    interactions::{button, command, select},
    messages::{
        delete, message, poll_vote, poll_vote_removed, reaction, reaction_removed, typing, update,
    },
};
use crate::{Chat, ids::id_of};

/// A gateway event. Dispatching it twice repeats it, ids and all.
#[derive(Clone, Debug)]
pub struct Event {
    /// The frame's `t`.
    pub name: String,
    /// The frame's `d`, which a test may change at will.
    pub data: Value,
    pub(crate) chat: Option<Chat>,
    pub(crate) actor: Option<u64>,
}

impl Event {
    /// Any event at all. Unlike the builders', it does not make its channel exist.
    pub fn new(name: &str, data: Value) -> Self {
        Self { name: name.into(), data, chat: None, actor: None }
    }

    fn located(name: &str, chat: Chat, actor: Option<u64>, data: Value) -> Self {
        Self { name: name.into(), data: chat.locate(data, actor), chat: Some(chat), actor }
    }

    /// The id of the message or interaction.
    pub fn id(&self) -> u64 {
        id_of(&self.data["id"]).expect("an event with an id")
    }

    /// An interaction's token.
    pub fn token(&self) -> &str {
        self.data["token"].as_str().expect("an interaction")
    }

    /// Sets a top-level field.
    pub fn with(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.data[field] = value.into();
        self
    }
}
