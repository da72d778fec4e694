//! From a transport's event to a stored one: identity, own messages, echoes, access, dedupe, store.

mod echo;
mod link;
mod messages;
mod people;
mod receipts;
mod runs;
mod screen;
pub(super) mod seen;
mod strangers;

use std::sync::Arc;

use botmesh_spi::{
    ChatKind, Event, EventKind, GroupChange, HostError, Id, Origin, Progress, Receipt,
    store::{Kind, StoreError},
};
pub(super) use echo::EchoFilter;
pub(super) use link::{Link, hand_over, link_chat, link_person};
pub(super) use people::Known;

use super::{
    Account, Engine, access,
    chat::{Committed, Freshness, Locked, count_race},
    cluster::Notice,
    host::note_record,
};
use crate::{Event as BotEvent, metrics::Dropped};

/// What storing an event turned out to mean, to be told once it is committed.
enum Admitted {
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

impl Engine {
    pub(super) async fn admit(
        self: &Arc<Self>,
        channel: usize,
        mut events: Vec<Event>,
    ) -> Result<(), HostError> {
        // Taken before the check, so that a stop either refuses this call or waits for it.
        let _under_way = self.intake.token();
        if !self.is_running() {
            return Err(HostError::Stopping);
        }
        let has_messages = events.iter().any(|event| matches!(event.kind, EventKind::Message(_)));
        if has_messages && self.is_backlog_full() {
            return Err(HostError::Backlog);
        }
        let mut echoed = Vec::new();
        events.retain(|event| self.screen(channel, event, &mut echoed));
        let stored = match events.as_slice() {
            [event] if self.cluster.is_none() => self.admit_run(channel, &[event]).await.map(drop),
            events => Box::pin(self.admit_by_chat(channel, events)).await,
        };
        stored.map_err(|err| {
            tracing::error!(%err, transport = %self.channel(channel).name, "cannot store an event");
            HostError::Store
        })?;
        // A batch that is refused comes again, and its echoes with it.
        self.echoes.iter().for_each(|filter| filter.use_up(&echoed));
        Ok(())
    }

    /// Stores a [run](runs) of screened events. Returns false, having stored nothing, if there are
    /// several and any is a duplicate.
    async fn admit_run(
        self: &Arc<Self>,
        channel: usize,
        run: &[&Event],
    ) -> Result<bool, StoreError> {
        let (channel, accounts) = &self.channels[channel];
        let (event, more) = (run[0], &run[1..]);
        let account = &accounts[&event.account];
        // A message is written unless it is blocked, and a stale copy cannot be committed.
        let is_message = matches!(event.kind, EventKind::Message(_));
        let mut freshness = if is_message { Freshness::Assumed } else { Freshness::Checked };
        let (mut races, mut may_be_stale) = (0, self.cluster.is_some());
        loop {
            match self.try_admit(account, event, more, freshness).await? {
                // Another replica may have changed the lists, or linked an id to one that is allowed.
                Some(Err(Dropped::Blocked)) if std::mem::take(&mut may_be_stale) => {
                    Box::pin(self.refresh_access()).await?;
                    freshness = Freshness::Checked;
                }
                Some(Err(Dropped::Duplicate)) if !more.is_empty() => return Ok(false),
                Some(outcome) => {
                    if let Err(reason) = outcome {
                        run.iter().for_each(|_| channel.counters.dropped(reason));
                    }
                    return Ok(true);
                }
                None => count_race(&mut races)?,
            }
        }
    }

    /// Makes the ids of an event's chat one, after which its admission starts over.
    async fn link_ids(
        self: &Arc<Self>,
        account: &Arc<Account>,
        event: &Event,
    ) -> Result<Option<Result<(), Dropped>>, StoreError> {
        if self.is_from_a_stranger(account, event).await? {
            return Ok(Some(Err(Dropped::Blocked)));
        }
        let is_receipt = matches!(event.kind, EventKind::Receipt(_));
        let link = if is_receipt { Link::Reported } else { Link::Heard };
        let is_there = link_chat(self, account, &event.chat.id, &event.chat.aliases, link).await?;
        Ok((!is_there).then_some(Ok(())))
    }

    /// `more` is the rest of the event's run. Returns `None` if something changed and it has to start over.
    async fn try_admit(
        self: &Arc<Self>,
        account: &Arc<Account>,
        event: &Event,
        more: &[&Event],
        freshness: Freshness,
    ) -> Result<Option<Result<(), Dropped>>, StoreError> {
        let mut locked = self.locate(account, &event.chat.id, freshness).await?;
        if !event.chat.aliases.iter().chain([&event.chat.id]).all(|id| locked.is_called(id)) {
            drop(locked);
            return Box::pin(self.link_ids(account, event)).await;
        }
        let known = match &event.sender {
            Some(sender) if sender.aliases.is_empty() => Some(locked.person(&sender.id).await?),
            Some(sender) => match Box::pin(locked.identify(event, sender)).await? {
                None => return Ok(Some(Err(Dropped::Blocked))),
                known => known,
            },
            None => None,
        };
        if known.as_ref().is_some_and(|known| locked.gather_unread(known)) {
            return Box::pin(locked.commit()).await.map(|_| None);
        }
        let access_version = self.cluster.as_ref().and_then(|_| self.bot.0.access.version());
        if !locked
            .admits_in(event.chat.kind, known.as_ref().filter(|_| event.origin == Origin::User))
        {
            locked.people.remove(event.sender.as_ref().map_or("", |sender| &sender.id));
            return Ok(Some(Err(Dropped::Blocked)));
        }
        if matches!(event.kind, EventKind::Call(_)) && locked.is_handed_off() {
            // The person who has the chat may answer it in writing.
            locked.open_window_for(event);
            return Ok((locked.commit().await? == Committed::Done).then_some(Err(Dropped::Handoff)));
        }

        if event.origin == Origin::Own && Box::pin(locked.has_sent(event)).await? {
            return Ok(Some(Err(Dropped::Echo)));
        }
        if locked.is_being_redelivered && Box::pin(locked.has_seen(event)).await? {
            return Ok(Some(Err(Dropped::Duplicate)));
        }
        locked.is_being_redelivered = false;

        let is_answered =
            matches!(event.kind, EventKind::Message(_) | EventKind::Edit(_) | EventKind::Call(_));
        if is_answered && self.cluster.is_some() {
            // Another replica may have blocked them, or linked their ids.
            locked.batch.expect(access::version_key(), access_version);
            known.iter().for_each(|known| known.expect_unchanged(&mut locked.batch));
        }
        let mut stored = Admitted::News;
        let (mut updated, mut others) = (None, Vec::new());
        match (&event.kind, event.sender.as_ref().zip(known.as_ref())) {
            (EventKind::Message(message), Some((sender, known)))
                if event.origin != Origin::User =>
            {
                stored = locked.store_agent_message(event, message, known.describe(sender));
            }
            (EventKind::Message(message), Some((sender, known))) => {
                let known = updated.insert(locked.update_person(sender, known.clone()));
                stored = locked.store_message(event, message, known.person.sender.clone());
                for (event, message) in more.iter().filter_map(|it| Some((*it, runs::message(it)?)))
                {
                    others.push((
                        locked.store_message(event, message, known.person.sender.clone()),
                        event,
                    ));
                }
            }
            (EventKind::Edit(message), Some((sender, known))) if event.origin == Origin::User => {
                // It may be all that is held on them here, and has to be found to be erased.
                let known = updated.insert(locked.update_person(sender, known.clone()));
                let sender = known.person.sender.clone();
                stored = Box::pin(locked.store_edit(event, message, sender)).await?;
            }
            (EventKind::Typing, Some((_, known))) => locked.signal_typing(known, true),
            (EventKind::TypingStopped, Some((_, known))) => locked.signal_typing(known, false),
            // A send stores its chat first, so this one has been erased, and must not come back.
            (EventKind::Receipt(_), _) if !locked.exists() => {}
            (kind, _) => {
                // A group that was taken for a direct chat would get what is meant for people.
                if !locked.exists() && locked.head().kind != event.chat.kind {
                    locked.describe_chat(event);
                }
                locked.remember(seen::EVENT, &event.id, 0);
                locked.open_window_for(event);
                match kind {
                    EventKind::Delete(id) => Box::pin(locked.store_delete(id)).await?,
                    EventKind::Receipt(receipt) => {
                        stored = Box::pin(locked.store_receipt(receipt)).await?
                    }
                    EventKind::OptOut | EventKind::OptIn => {
                        locked.set_opted_out(*kind == EventKind::OptOut)
                    }
                    EventKind::Group(
                        change @ (GroupChange::BotAdded | GroupChange::BotRemoved),
                    ) => {
                        locked.describe_chat(event);
                        locked.edit().head.unreachable = *change == GroupChange::BotRemoved;
                    }
                    // The new address may be one that the chat had before.
                    EventKind::Group(GroupChange::Moved) => {
                        locked.readdress(&event.chat.id, locked.now);
                    }
                    // A caller's language is looked up, and their record has to be found to be erased.
                    EventKind::Call(_) => {
                        let caller = event.sender.as_ref().zip(known.clone());
                        updated = caller.map(|(sender, known)| locked.update_person(sender, known));
                    }
                    _ => {}
                }
            }
        }
        for (name, value) in &event.notes {
            locked.batch.put(note_record(
                &account.owner(&event.chat.id),
                name,
                value.clone(),
                locked.now,
            ));
        }
        match locked.commit().await? {
            Committed::Done => {}
            Committed::Conflict(Kind::Seen) => {
                locked.is_being_redelivered = true;
                return Ok(Some(Err(Dropped::Duplicate)));
            }
            Committed::Conflict(Kind::Setting) => {
                return Box::pin(self.refresh_access()).await.map(|()| None);
            }
            Committed::Conflict(_) | Committed::Stale => return Ok(None),
        }
        if let Some((sender, known)) = event.sender.as_ref().zip(updated) {
            locked.cache_person(&sender.id, known);
        }
        for (stored, event) in [(stored, event)].into_iter().chain(others) {
            locked.announce(stored, event, known.as_ref());
        }
        Ok(Some(Ok(())))
    }
}

impl Locked<'_> {
    pub(in crate::engine) fn is_called(&self, id: &Id) -> bool {
        *id == self.chat.id || self.head().aliases.contains(id)
    }

    pub(crate) fn set_opted_out(&mut self, is_out: bool) {
        self.edit().head.opted_out = is_out;
    }

    /// Whether the access lists let this chat through, with this user in it.
    pub(in crate::engine) fn admits(&self, user: Option<&Known>) -> bool {
        self.admits_in(self.head().kind, user)
    }

    /// The keys by which the access lists may know this chat.
    fn listed_as(&self) -> impl Iterator<Item = Id> + Clone {
        let aliases = self.head().aliases.iter().map(|id| self.chat.account.owner(id));
        aliases.chain(self.chat.parent.iter().chain([&self.chat]).map(|it| it.key.0.clone()))
    }

    fn admits_in(&self, kind: ChatKind, known: Option<&Known>) -> bool {
        let (account, chat) = (&self.chat.account, self.listed_as());
        let access = &self.engine.bot.0.access;
        match known {
            Some(known) => access.admit(chat, known.ids().map(|id| account.owner(id))),
            // Platforms name a direct chat after its user.
            None if kind == ChatKind::Direct => access.admit(chat.clone(), chat),
            None => access.admit(chat, std::iter::empty()),
        }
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

    fn announce(&self, stored: Admitted, event: &Event, known: Option<&Known>) {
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
