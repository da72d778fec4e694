//! Sending one message to many chats.

use std::fmt;

use botmesh_internal::records::{self, Audience};
use botmesh_spi::{Id, store::Written};

use crate::{
    Bot, ChatKey, Draft, Error,
    engine::{broadcast, read},
};

/// One message for many chats. See [`Bot::broadcast`].
#[derive(Clone)]
#[must_use]
pub struct Broadcast {
    pub(crate) draft: Draft,
    /// `None` is every chat.
    pub(crate) chats: Option<Vec<ChatKey>>,
}

impl Broadcast {
    /// To these chats. A [translation](crate::t) goes out in the language of each.
    pub fn to(chats: impl IntoIterator<Item = ChatKey>, draft: impl Into<Draft>) -> Self {
        Self { draft: draft.into(), chats: Some(chats.into_iter().collect()) }
    }

    /// To every direct chat that the bot has stored.
    pub fn to_everyone(draft: impl Into<Draft>) -> Self {
        Self { draft: draft.into(), chats: None }
    }
}

impl fmt::Debug for Broadcast {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Broadcast").field("draft", &self.draft).finish_non_exhaustive()
    }
}

/// How many chats a broadcast has dealt with, by what came of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// The platform accepted it.
    pub sent: u64,
    /// It was left in the chat's queue, or had been put there before a restart.
    pub queued: u64,
    /// The chat is blocked, opted out, unreachable or handed off, or a send hook stopped it.
    pub skipped: u64,
    /// It was refused, or does not fit the channel.
    pub failed: u64,
}

impl Tally {
    pub(crate) fn read(records::Tally { sent, queued, skipped, failed }: records::Tally) -> Self {
        Self { sent, queued, skipped, failed }
    }
}

/// How far a [`Broadcast`] has got.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BroadcastProgress {
    /// Its id.
    pub id: Id,
    /// What has become of it so far.
    pub tally: Tally,
    /// Whether it has reached its last chat, or was cancelled.
    pub is_over: bool,
}

impl BroadcastProgress {
    pub(crate) fn new(id: &str, stored: &records::Broadcast) -> Self {
        Self { id: id.into(), tally: Tally::read(stored.tally), is_over: stored.left.is_none() }
    }
}

impl Bot {
    /// Begins a broadcast, and resolves once that is stored. If there has been one with this `id`,
    /// it does nothing and returns false, so the call is safe to repeat.
    ///
    /// It goes out under the platforms' rates and behind replies, and goes on after a restart. It
    /// skips the chats that are blocked, [opted out](Self::opt_out), unreachable or handed off.
    /// Listeners hear of its [progress](crate::Event::Broadcast).
    pub async fn broadcast(&self, id: &str, broadcast: Broadcast) -> Result<bool, Error> {
        let Broadcast { draft, chats } = broadcast;
        // A missing translation would otherwise fail in every chat.
        let _checked = draft.clone().translated(&self.wiring(), || Id::EMPTY)?;
        let left =
            Some(if chats.is_some() { Audience::Listed } else { Audience::Above(Id::EMPTY) });
        let (content, phrase) = (draft.content, draft.phrase.map(|phrase| phrase.0));
        let buttons = draft.buttons.into_iter().map(|(it, label)| (it, label.0)).collect();
        let fallback = draft.fallback.as_deref().cloned();
        let stored = records::Broadcast {
            content,
            phrase,
            buttons,
            fallback,
            left,
            tally: Default::default(),
        };
        let batch = broadcast::begin(id, stored, &chats.unwrap_or_default(), self.now())?;
        Ok(self.write_jobs(batch).await? == Written::Applied)
    }

    /// How far a broadcast has got, if there has been one with this id.
    pub async fn broadcast_progress(&self, id: &str) -> Result<Option<BroadcastProgress>, Error> {
        let stored = read::value(&self.0.store, broadcast::key(id)).await?;
        Ok(stored.map(|(stored, _)| BroadcastProgress::new(id, &stored)))
    }

    /// Stops a broadcast, and returns whether it was under way. Up to 64 more chats may get it.
    pub async fn cancel_broadcast(&self, id: &str) -> Result<bool, Error> {
        Ok(broadcast::update(&self.0.store, id, None, |stored| stored.left.take().is_some())
            .await?
            .is_some_and(|(_, was_on)| was_on))
    }

    /// Keeps broadcasts out of a chat, or lets them in again. A platform's own opt-out does the same.
    pub async fn opt_out(&self, chat: &ChatKey, is_out: bool) -> Result<(), Error> {
        self.running()?.change(chat, |locked| locked.set_opted_out(is_out)).await
    }
}
