//! What changes in a chat when a person takes it or gives it back.

use std::{sync::Arc, time::Duration};

use botmesh_internal::records::Handoff;
use botmesh_spi::{
    Id,
    store::{Body, Key, Kind, Record},
};

use super::Locked;
use crate::{ConversationEnding, Event, HandedOff};

/// Where a chat is in the list of those that people have.
pub(in crate::engine) fn listing(chat: &Id) -> Key {
    Key::named(&Id::EMPTY, Kind::Handoff, chat)
}

impl Locked<'_> {
    /// Gives the chat to a person. `asker` is the turn that wants it, which may still reply.
    pub(crate) fn hand_off(&mut self, reason: &str, lasts: Option<Duration>, asker: Option<u64>) {
        let earlier = self.head().handoff.clone();
        let since = earlier.as_ref().map_or(self.now, |earlier| earlier.since);
        let handoff =
            Handoff { reason: reason.to_owned(), since, until: lasts.map(|it| self.now + it) };
        self.set_handoff(Some(handoff.clone()));
        if earlier.is_some() {
            return;
        }
        self.silence(asker);
        // The running turn needs its conversation if it is replayed, and ends it when it commits.
        self.end_conversations(self.conversation_in_use().as_ref(), ConversationEnding::Cancelled);
        self.news.push(Event::HandedOff(HandedOff::new(self.chat.key.clone(), handoff)));
    }

    /// Cancels the quiet spell, and whatever turns other than `asker` have yet to send.
    pub(in crate::engine) fn silence(&mut self, asker: Option<u64>) {
        let queued = self.outbox().iter().filter_map(|(_, part)| part.turn);
        let running = self.head().sealed.first().map(|turn| turn.number);
        let mut turns: Vec<_> = queued.chain(running).collect();
        turns.dedup();
        let head = &mut self.edit().head;
        head.silenced.extend(turns.into_iter().filter(|turn| Some(*turn) != asker));
        head.idle = None;
    }

    /// A person has written from the business's own account: the chat is theirs for at least this
    /// long.
    pub(in crate::engine) fn hand_to_agent(&mut self, lasts: Duration) {
        if !self.extend_handoff(lasts) {
            self.hand_off("an agent wrote", Some(lasts), None);
        }
    }

    /// Makes a handoff last at least this much longer, and returns whether there is one.
    pub(crate) fn extend_handoff(&mut self, lasts: Duration) -> bool {
        let Some(handoff) = self.head().handoff.clone() else { return false };
        if handoff.until.is_some_and(|until| until < self.now + lasts) {
            self.hand_off(&handoff.reason, Some(lasts), None);
        }
        true
    }

    /// Gives the chat back to the bot, and returns whether a person had it.
    pub(crate) fn end_handoff(&mut self, expired: bool) -> bool {
        let had_one = self.head().handoff.is_some();
        if had_one {
            self.set_handoff(None);
            self.news.push(Event::Resumed { chat: self.chat.key.clone(), expired });
        }
        had_one
    }

    pub(in crate::engine) fn set_handoff(&mut self, handoff: Option<Handoff>) {
        let key = listing(self.owner());
        match &handoff {
            Some(handoff) => self.batch.put(Record::new(key, Body::new(handoff.clone()))),
            None => self.batch.delete(key),
        };
        self.edit().head.handoff = handoff.map(Arc::new);
        self.reread_unread();
    }

    /// Whether a person has the chat, even if the lane has yet to notice that their time is up.
    pub(in crate::engine) fn is_handed_off(&self) -> bool {
        self.head().handoff.as_ref().is_some_and(|it| it.until.is_none_or(|until| until > self.now))
    }
}
