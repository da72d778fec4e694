//! What each kind of event changes in its chat, and what listeners hear once that is stored.

use botmesh_spi::{
    Event, EventKind, GroupChange, Id, Origin, Progress, Receipt, store::StoreError,
};

use super::{Known, seen};
use crate::{
    Event as BotEvent,
    engine::{chat::Locked, cluster::Notice, host::note_record},
    metrics::Dropped,
};

/// What storing an event turned out to mean, to be told once it is committed.
pub(super) enum Admitted {
    Message {
        unknown_command: bool,
    },
    Overflow,
    AgentMessage,
    /// Anything else that listeners should hear of.
    News,
    /// It changed nothing.
    Nothing,
}

/// Whether the event can lead to a handler. Its sender's record is then stored with it: that may be
/// all that is held on them here, and is how an erasure finds the chat.
pub(super) fn is_answered(event: &Event) -> bool {
    match event.kind {
        EventKind::Message(_) | EventKind::Edit(_) => event.origin == Origin::User,
        EventKind::Call(_) => true,
        _ => false,
    }
}

impl Locked<'_> {
    /// Adds an event to the next commit. `known` is its sender.
    pub(super) async fn store_event(
        &mut self,
        event: &Event,
        known: Option<&Known>,
    ) -> Result<Admitted, StoreError> {
        for (name, value) in &event.notes {
            let owner = self.chat.owner_of(&event.chat.id);
            self.batch.put(note_record(&owner, name, value.clone(), self.now));
        }
        let is_users = event.origin == Origin::User;
        match (&event.kind, event.sender.as_ref().zip(known)) {
            (EventKind::Message(message), Some((_, known))) if is_users => {
                return Ok(self.store_message(event, message, known.person.sender.clone()));
            }
            (EventKind::Message(message), Some((sender, known))) => {
                return Ok(self.store_agent_message(event, message, known.describe(sender)));
            }
            (EventKind::Edit(message), Some((_, known))) if is_users => {
                return Box::pin(self.store_edit(event, message, known.person.sender.clone()))
                    .await;
            }
            (EventKind::Typing, Some((_, known))) => self.signal_typing(known, true),
            (EventKind::TypingStopped, Some((_, known))) => self.signal_typing(known, false),
            // A send stores its chat first, so this one has been erased, and must not come back.
            (EventKind::Receipt(_), _) if !self.exists() => {}
            _ => return Box::pin(self.store_other(event)).await,
        }
        Ok(Admitted::News)
    }

    async fn store_other(&mut self, event: &Event) -> Result<Admitted, StoreError> {
        // A group that was taken for a direct chat would get what is meant for people.
        if !self.exists() && self.head().kind != event.chat.kind {
            self.describe_chat(event);
        }
        self.remember(seen::EVENT, &event.id, 0);
        self.open_window_for(event);
        match &event.kind {
            EventKind::Delete(id) => self.store_delete(id).await?,
            EventKind::Receipt(receipt) => return self.store_receipt(receipt).await,
            EventKind::OptOut => self.set_opted_out(true),
            EventKind::OptIn => self.set_opted_out(false),
            EventKind::Group(change @ (GroupChange::BotAdded | GroupChange::BotRemoved)) => {
                self.describe_chat(event);
                self.edit().head.unreachable = *change == GroupChange::BotRemoved;
            }
            // The new address may be one that the chat had before.
            EventKind::Group(GroupChange::Moved) => self.readdress(&event.chat.id, self.now),
            _ => {}
        }
        Ok(Admitted::News)
    }

    pub(crate) fn set_opted_out(&mut self, is_out: bool) {
        self.edit().head.opted_out = is_out;
    }

    fn signal_typing(&mut self, known: &Known, is_typing: bool) {
        if !self.is_ours() {
            let (chat, last_seq) = (&self.chat.key, self.head().last_seq);
            self.engine
                .tell(|| Notice::UserTyping(chat.clone(), known.id().clone(), is_typing, last_seq));
        }
        self.note_typing(known.id(), is_typing);
    }

    pub(in crate::engine) fn note_typing(&mut self, sender: &Id, is_typing: bool) {
        let now = self.now;
        match is_typing {
            true => self.signals().typing(sender, now),
            false => self.signals().typing_stopped(sender, now),
        }
        self.chat.changed.notify_waiters();
    }

    pub(super) fn announce(&self, stored: Admitted, event: &Event, known: Option<&Known>) {
        let (bot, chat) = (&self.engine.bot, || self.chat.key.clone());
        let sender = || Some(known?.describe(event.sender.as_ref()?));
        match (stored, &event.kind) {
            (Admitted::Overflow, _) => {
                self.chat.account.channel.counters.dropped(Dropped::Overflow)
            }
            (Admitted::Message { unknown_command }, EventKind::Message(message)) => {
                self.chat.account.channel.counters.messages.inc();
                if unknown_command {
                    bot.emit(|| BotEvent::UnknownCommand {
                        chat: chat(),
                        message: message.clone(),
                    });
                }
            }
            (Admitted::AgentMessage, EventKind::Message(message)) => {
                bot.emit(|| BotEvent::AgentMessage { chat: chat(), message: message.clone() });
            }
            (Admitted::Nothing, _) => {}
            (_, EventKind::Call(call)) => self.take_call(call.clone(), sender()),
            (_, kind) => {
                bot.emit(|| BotEvent::Platform {
                    chat: chat(),
                    sender: sender(),
                    kind: kind.clone(),
                });
                if let EventKind::Receipt(Receipt { progress: Progress::Failed(error), .. }) = kind
                {
                    bot.emit(|| BotEvent::SendFailed { chat: chat(), error: error.clone() });
                }
            }
        }
    }
}
