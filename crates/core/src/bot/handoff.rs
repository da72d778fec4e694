//! Giving a chat to a person, and taking it back.

use std::{fmt, time::Duration};

use botmesh_internal::records;
use botmesh_spi::{
    Id, Timestamp,
    store::{Kind, Record, Scan},
};

use crate::{Bot, ChatKey, DurationError, Error, IntoDuration};

/// Why a person is to have a chat, and for how long. A reason alone converts into one.
#[derive(Clone)]
#[must_use]
pub struct Handoff {
    pub(crate) reason: String,
    pub(crate) lasts: Result<Option<Duration>, DurationError>,
}

impl Handoff {
    /// One that lasts until the chat is [resumed](Bot::resume).
    pub fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), lasts: Ok(None) }
    }

    /// Gives the chat back to the bot after this long.
    pub fn lasting(self, time: impl IntoDuration) -> Self {
        Self { lasts: time.into_duration().map(Some), ..self }
    }
}

impl<T: Into<String>> From<T> for Handoff {
    fn from(reason: T) -> Self {
        Self::new(reason)
    }
}

impl fmt::Debug for Handoff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handoff").field("lasts", &self.lasts).finish_non_exhaustive()
    }
}

/// A chat that a person has.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct HandedOff {
    /// The chat.
    pub chat: ChatKey,
    /// Why.
    pub reason: String,
    /// Since when.
    pub since: Timestamp,
    /// When the bot gets it back, if by itself.
    pub until: Option<Timestamp>,
}

impl HandedOff {
    pub(crate) fn new(
        chat: ChatKey,
        records::Handoff { reason, since, until }: records::Handoff,
    ) -> Self {
        Self { chat, reason, since, until }
    }
}

/// Without the reason, which is often what the user wrote.
impl fmt::Debug for HandedOff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { chat, since, until, .. } = self;
        f.debug_struct("HandedOff")
            .field("chat", chat)
            .field("since", since)
            .field("until", until)
            .finish_non_exhaustive()
    }
}

impl Bot {
    /// Gives a chat to a person, who replies with [`send`](Self::send). If one has it already, this
    /// replaces the reason and the expiry.
    ///
    /// Its messages are still stored and still pass the hooks, but no handler gets them, except the
    /// commands that are [let through](crate::Command::during_handoff). Waiting conversations end, a
    /// running plan is dropped, and what turns have yet to send is cancelled. Within a turn, use
    /// [`Ctx::handoff`](crate::Ctx::handoff), which lets that turn reply.
    pub async fn handoff(&self, chat: &ChatKey, handoff: impl Into<Handoff>) -> Result<(), Error> {
        let Handoff { reason, lasts } = handoff.into();
        let lasts = lasts?;
        self.running()?.change(chat, |locked| locked.hand_off(&reason, lasts, None)).await
    }

    /// If a person has this chat, lets them keep it for at least this long from now. Returns whether one
    /// has.
    pub async fn extend_handoff(
        &self,
        chat: &ChatKey,
        time: impl IntoDuration,
    ) -> Result<bool, Error> {
        let lasts = time.into_duration()?;
        self.running()?.change(chat, |locked| locked.extend_handoff(lasts)).await
    }

    /// Gives a chat back to the bot. Returns whether a person had it.
    pub async fn resume(&self, chat: &ChatKey) -> Result<bool, Error> {
        self.running()?.change(chat, |locked| locked.end_handoff(false)).await
    }

    /// Up to `limit` of the chats that people have, in the order of their keys. For the next page,
    /// pass the last one's as `after`.
    pub async fn handoffs(
        &self,
        after: Option<&ChatKey>,
        limit: usize,
    ) -> Result<Vec<HandedOff>, Error> {
        let mut scan = Scan::new(&Id::EMPTY, Kind::Handoff, limit);
        scan.beyond = after.map(|chat| (0, chat.0.clone()));
        let describe =
            |Record { key, body, .. }| Ok(HandedOff::new(ChatKey(key.name), body.read()?));
        self.0.store.scan(&scan).await?.into_iter().map(describe).collect()
    }
}
