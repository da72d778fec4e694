//! From a transport's event to a stored one: identity, own messages, echoes, access, dedupe, store.

mod admits;
mod echo;
mod events;
mod link;
mod messages;
mod people;
mod receipts;
mod runs;
mod screen;
pub(super) mod seen;

use std::sync::Arc;

use botmesh_spi::{
    Event, EventKind, GroupChange, HostError, Id, Origin,
    store::{Kind, StoreError},
};
pub(super) use echo::EchoFilter;
use events::Admitted;
pub(super) use link::{Link, hand_over, link_chat, link_person};
pub(super) use people::Known;

use super::{
    Account, Engine, access,
    chat::{Committed, Freshness, Locked, count_race},
};
use crate::metrics::Dropped;

/// How a try at storing a run of events ended.
enum Tried {
    Done,
    Dropped(Dropped),
    /// Something changed, and it has to start over.
    Again,
}

fn is_move(event: &Event) -> bool {
    matches!(event.kind, EventKind::Group(GroupChange::Moved))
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
        self.catch_up_with_time();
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
        let account = &accounts[&run[0].account];
        // A message is written unless it is blocked, and a stale copy cannot be committed.
        let is_message = matches!(run[0].kind, EventKind::Message(_));
        let mut freshness = if is_message { Freshness::Assumed } else { Freshness::Checked };
        let (mut races, mut may_be_stale) = (0, self.cluster.is_some());
        loop {
            match self.try_admit(account, run, freshness).await? {
                Tried::Done => return Ok(true),
                Tried::Again => count_race(&mut races)?,
                // Another replica may have changed the lists, or linked an id to one that is allowed.
                Tried::Dropped(Dropped::Blocked) if std::mem::take(&mut may_be_stale) => {
                    Box::pin(self.refresh_access()).await?;
                    freshness = Freshness::Checked;
                }
                Tried::Dropped(Dropped::Duplicate) if run.len() > 1 => return Ok(false),
                Tried::Dropped(reason) => {
                    run.iter().for_each(|_| channel.counters.dropped(reason));
                    if matches!(reason, Dropped::Blocked) {
                        let messages = run.iter().filter_map(|it| runs::message(it));
                        account.release_placeholders(&run[0].chat.id, messages);
                    }
                    return Ok(true);
                }
            }
        }
    }

    /// The events of a run share their chat and sender, so the first is judged for all.
    async fn try_admit(
        self: &Arc<Self>,
        account: &Arc<Account>,
        run: &[&Event],
        freshness: Freshness,
    ) -> Result<Tried, StoreError> {
        let event = run[0];
        let mut locked = self.locate(account, &event.chat.id, freshness).await?;
        if !event.chat.aliases.iter().chain([&event.chat.id]).all(|id| locked.is_called(id)) {
            drop(locked);
            return Box::pin(self.link_ids(account, event)).await;
        }
        let known = match &event.sender {
            Some(sender) if sender.aliases.is_empty() => Some(locked.person(&sender.id).await?),
            Some(sender) => match Box::pin(locked.identify(event, sender)).await? {
                None => return Ok(Tried::Dropped(Dropped::Blocked)),
                known => known,
            },
            None => None,
        };
        if known.as_ref().is_some_and(|known| locked.gather_unread(known)) {
            return Box::pin(locked.commit()).await.map(|_| Tried::Again);
        }
        let access_version = self.cluster.as_ref().and_then(|_| self.bot.0.access.version());
        let user = known.as_ref().filter(|_| event.origin == Origin::User);
        if !locked.admits_in(event.chat.kind, user) {
            locked.people.remove(event.sender.as_ref().map_or("", |sender| &sender.id));
            // Its old address may now be someone else's, and the application can still send to it.
            if is_move(event) && locked.exists() && locked.address() != event.chat.id {
                locked.readdress(&event.chat.id, locked.now);
                return Box::pin(locked.commit()).await.map(|_| Tried::Again);
            }
            return Ok(Tried::Dropped(Dropped::Blocked));
        }
        if matches!(event.kind, EventKind::Call(_)) && locked.is_handed_off() {
            // The person who has the chat may answer it in writing.
            locked.open_window_for(event);
            let is_done = locked.commit().await? == Committed::Done;
            return Ok(if is_done { Tried::Dropped(Dropped::Handoff) } else { Tried::Again });
        }
        if event.origin == Origin::Own && Box::pin(locked.has_sent(event)).await? {
            return Ok(Tried::Dropped(Dropped::Echo));
        }
        if locked.is_being_redelivered && Box::pin(locked.has_seen(event)).await? {
            return Ok(Tried::Dropped(Dropped::Duplicate));
        }
        locked.is_being_redelivered = false;

        let is_said =
            matches!(event.kind, EventKind::Message(_) | EventKind::Edit(_) | EventKind::Call(_));
        if is_said && self.cluster.is_some() {
            // Another replica may have blocked them, or linked their ids.
            locked.batch.expect(access::version_key(), access_version);
            known.iter().for_each(|known| known.expect_unchanged(&mut locked.batch));
        }
        locked.commit_run(run, known).await
    }

    /// Makes the ids of an event's chat one, after which its admission starts over.
    async fn link_ids(
        self: &Arc<Self>,
        account: &Arc<Account>,
        event: &Event,
    ) -> Result<Tried, StoreError> {
        if self.is_blocked_without_link(account, event).await?
            || self.is_from_a_stranger(account, event).await?
        {
            return Ok(Tried::Dropped(Dropped::Blocked));
        }
        let is_receipt = matches!(event.kind, EventKind::Receipt(_));
        let link = if is_receipt { Link::Reported } else { Link::Heard };
        let is_there = link_chat(self, account, &event.chat.id, &event.chat.aliases, link).await?;
        Ok(if is_there { Tried::Again } else { Tried::Done })
    }
}

impl Locked<'_> {
    async fn commit_run(
        &mut self,
        run: &[&Event],
        mut known: Option<Known>,
    ) -> Result<Tried, StoreError> {
        let user = run[0].sender.as_ref().filter(|_| events::is_answered(run[0]));
        if let Some(user) = user {
            known = known.map(|known| self.update_person(user, known));
        }
        let mut admitted = Vec::with_capacity(run.len());
        for event in run {
            admitted.push(self.store_event(event, known.as_ref()).await?);
        }
        match self.commit().await? {
            Committed::Done => {}
            Committed::Conflict(Kind::Seen) => {
                self.is_being_redelivered = true;
                return Ok(Tried::Dropped(Dropped::Duplicate));
            }
            Committed::Conflict(Kind::Setting) => {
                return Box::pin(self.engine.refresh_access()).await.map(|()| Tried::Again);
            }
            Committed::Conflict(_) | Committed::Stale => return Ok(Tried::Again),
        }
        for (admitted, event) in admitted.into_iter().zip(run) {
            self.announce(admitted, event, known.as_ref());
        }
        if let Some((user, known)) = user.zip(known) {
            self.cache_person(&user.id, known);
        }
        Ok(Tried::Done)
    }

    pub(in crate::engine) fn is_called(&self, id: &Id) -> bool {
        *id == self.chat.id || self.head().aliases.contains(id)
    }
}
