//! What keeps a queued part from being tried at all, and what becomes of it then.

use std::sync::Arc;

use botmesh_internal::records::Queued;
use botmesh_spi::{Author, Content, Purpose, Refusal, TransportError};

use super::settle::Fate;
use crate::{ReplyWindow, engine::chat::Locked};

impl Locked<'_> {
    pub(super) fn obstacle(&self, part: &Queued) -> Option<Fate> {
        if part.turn.is_some_and(|turn| self.head().silenced.contains(&turn)) {
            return Some(Fate::Silenced);
        }
        // The platform judges the rest. A native payload may be a template.
        let is_free_form = match part.outbound.content {
            Content::Template(_) | Content::Edit { .. } | Content::Delete { .. } => false,
            Content::Native(_) => part.fallback.is_some(),
            _ => true,
        };
        let is_closed = match self.reply_window() {
            ReplyWindow::Closed => self.purpose(part) != Purpose::LateAgentReply,
            // A platform may accept the send and only later say that it failed.
            ReplyWindow::Unknown => part.fallback.is_some(),
            _ => false,
        };
        (is_free_form && is_closed).then(|| {
            let detail = "the chat's reply window has closed: until the user writes again, only a template can be sent, where the platform has them";
            Fate::Refused(TransportError::permanent(Refusal::WindowClosed, detail))
        })
    }

    pub(super) fn purpose(&self, part: &Queued) -> Purpose {
        if part.outbound.author == Author::Bot {
            return if part.turn.is_some() && !part.bulk {
                Purpose::Reply
            } else {
                Purpose::Update
            };
        }
        let length = self.chat.account.channel.capabilities.agent_reply_window;
        match (self.reply_window(), ReplyWindow::new(length, self.head().heard, self.now)) {
            (ReplyWindow::Closed, ReplyWindow::OpenUntil(_)) => Purpose::LateAgentReply,
            _ => Purpose::Reply,
        }
    }

    pub(crate) fn reply_window(&self) -> ReplyWindow {
        ReplyWindow::new(
            self.chat.account.channel.capabilities.reply_window,
            self.head().heard,
            self.now,
        )
    }

    /// Puts a send's fallback, under the same key, in place of its parts at the front of the outbox.
    pub(super) fn fall_back(&mut self, seq: u64, first: &Queued) {
        let (key, not_before) = (&first.outbound.key, self.head().tries.not_before);
        let last = std::iter::from_fn(|| self.pop_part(key)).last();
        let Some((last, template)) = last.zip(first.fallback.as_deref()) else { return };
        let mut part =
            Queued { fallback: None, quote: None, asks: last.asks.clone(), ..first.clone() };
        Arc::make_mut(&mut part.outbound).content = template.clone().into();
        self.edit().head.menus.retain(|menu| menu.send != *key);
        // A wait that the platform asked for holds for the fallback too.
        self.edit().head.tries.not_before = not_before;
        let part = Arc::new(part);
        self.put_queued(seq, part.clone());
        self.edit().outbox.push_front((seq, part));
    }
}
