//! Starting a conversation from code.

use std::fmt;

use botmesh_internal::records::{self, Json};
use botmesh_spi::Id;
use serde::Serialize;

use crate::{Error, UserKey, context::encode, wiring::Wiring};

/// A flow or a conversation to start. Its name converts into one.
#[derive(Clone)]
#[must_use]
pub struct Start {
    name: Id,
    /// The error is the name of a type that JSON cannot hold.
    data: Result<Option<Json>, &'static str>,
    pub(crate) user: Option<UserKey>,
    pub(crate) replaces: bool,
    pub(crate) idempotency_key: Option<Id>,
}

impl Start {
    /// The one with this name.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            data: Ok(None),
            user: None,
            replaces: false,
            idempotency_key: None,
        }
    }

    /// What it starts with: a conversation's [`data`](crate::Conversation::data), or a struct or a
    /// map whose fields are a flow's first [`Answers`](crate::Answers).
    pub fn data<T: Serialize>(self, data: T) -> Self {
        Self { data: encode("", &data).map(Some).map_err(|_| std::any::type_name::<T>()), ..self }
    }

    /// For [`Bot::trigger`](crate::Bot::trigger) in a group: whose it is. Without this, anyone there
    /// can answer.
    pub fn user(self, user: &UserKey) -> Self {
        Self { user: Some(user.clone()), ..self }
    }

    /// Lets [`Bot::trigger`](crate::Bot::trigger) cancel a conversation that is waiting, where it
    /// would otherwise come out as [busy](crate::Triggered::Busy).
    pub fn replacing(self) -> Self {
        Self { replaces: true, ..self }
    }

    /// Makes later [triggers](crate::Bot::trigger) in the chat with the same key come out as
    /// [duplicates](crate::Triggered::Duplicate), for as long as
    /// [`Config::dedupe_for`](crate::Config::dedupe_for).
    pub fn idempotency_key(self, key: impl Into<Id>) -> Self {
        Self { idempotency_key: Some(key.into()), ..self }
    }

    pub(crate) fn record(&self, wiring: &Wiring) -> Result<records::Start, Error> {
        let name = self.name.clone();
        if !wiring.programs.contains_key(&name) {
            return Err(Error::NoConversation(name));
        }
        let data = self
            .data
            .clone()
            .map_err(|wanted| Error::Value { name: "the starting data".to_owned(), wanted })?;
        Ok(records::Start { name, data })
    }
}

impl From<&str> for Start {
    fn from(name: &str) -> Self {
        Self::new(name)
    }
}

impl fmt::Debug for Start {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Start").field(&self.name).finish()
    }
}
