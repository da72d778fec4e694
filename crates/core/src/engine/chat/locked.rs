//! One user's hold on a chat: changing it and committing the change.

use std::{
    ops::{Deref, DerefMut},
    sync::Arc,
};

use botmesh_internal::records::{Head, Pocketable, Waiting, short_id, stable_hash};
use botmesh_spi::{
    Entry, Id, Inbound, Said, Status, Timestamp,
    store::{Batch, Body, Key, Kind, Record, StoreError, Written},
};
use tokio::sync::OwnedMutexGuard;

use super::{Chat, State, Unread};
use crate::{
    Event,
    engine::{Account, Engine, jobs},
    routing::Reading,
};

pub(crate) struct Locked<'e> {
    pub(in crate::engine) engine: &'e Arc<Engine>,
    pub(in crate::engine) chat: Arc<Chat>,
    state: OwnedMutexGuard<State>,
    /// What the next commit writes, besides the head.
    pub(in crate::engine) batch: Batch,
    /// What listeners hear once that has succeeded.
    pub(in crate::engine) news: Vec<Event>,
    /// Whether that commit leaves the chat's work to another replica.
    pub(super) is_letting_go: bool,
    /// When the lock was taken.
    pub(in crate::engine) now: Timestamp,
}

/// What became of a commit.
#[derive(Clone, Copy, PartialEq, Eq)]
#[must_use]
pub(in crate::engine) enum Committed {
    Done,
    /// The chat had changed in the store. Lock it again and start over.
    Stale,
    /// The caller's own condition on a record of this kind did not hold.
    Conflict(Kind),
}

impl<'e> Locked<'e> {
    pub(super) fn new(
        engine: &'e Arc<Engine>,
        chat: Arc<Chat>,
        state: OwnedMutexGuard<State>,
    ) -> Self {
        Self {
            engine,
            chat,
            state,
            batch: Batch::default(),
            news: Vec::new(),
            is_letting_go: false,
            now: engine.now(),
        }
    }

    /// The store's owner for this chat's records.
    pub(in crate::engine) fn owner(&self) -> &Id {
        &self.chat.key.0
    }

    /// Where to send.
    pub(in crate::engine) fn address(&self) -> Id {
        self.head().address.clone().unwrap_or_else(|| self.chat.id.clone())
    }

    /// Its account, and its address there.
    pub(crate) fn destination(&self) -> (Arc<Account>, Id) {
        (self.chat.account.clone(), self.address())
    }

    /// In a direct chat, its user's id.
    pub(in crate::engine) fn user(&self) -> Id {
        self.head().user.clone().unwrap_or_else(|| self.chat.id.clone())
    }

    /// The id of the turn with this number. The time tells apart chats that start counting again, as
    /// on a new store.
    pub(in crate::engine) fn turn_id(&self, number: u64, time: Timestamp) -> Id {
        let (number, time) = (number.to_le_bytes(), time.as_millis().to_le_bytes());
        short_id(stable_hash(&[self.owner().as_bytes(), &number, &time]))
    }

    pub(super) fn load_inbox(&mut self, messages: Vec<(u64, Waiting)>) {
        let unread =
            |(seq, it): (u64, Waiting)| (it.inbound.sender.id.clone(), self.unread(seq, it));
        let messages: Vec<_> = messages.into_iter().map(unread).collect();
        self.signals().reload(messages);
    }

    /// Reads the unread messages again, as a handoff changes which commands interrupt.
    pub(super) fn reread_unread(&mut self) {
        let waiting = |Unread { seq, arrived, touched, revision, item, .. }| {
            (seq, Waiting { inbound: item, arrived, touched, revision })
        };
        let messages = self.inbox().iter().cloned().map(waiting).collect();
        self.load_inbox(messages);
    }

    /// What a message in this chat is to the bot's routes.
    pub(in crate::engine) fn reading(&self, inbound: &Inbound) -> Reading {
        let (handle, is_handed_off) =
            (self.chat.account.handle.as_deref(), self.head().handoff.is_some());
        self.engine.bot.0.wiring.load().routes.read(inbound, handle, is_handed_off)
    }

    fn unread(&self, seq: u64, waiting: Waiting) -> Unread {
        let Waiting { inbound, arrived, touched, revision } = waiting;
        let reading = self.reading(&inbound);
        Unread { seq, arrived, touched, revision, role: reading.role(), item: inbound }
    }

    /// Adds a message to the inbox, or replaces it there.
    pub(in crate::engine) fn put_unread(&mut self, seq: u64, waiting: Waiting) {
        let unread = self.unread(seq, waiting.clone());
        let is_first = self.inbox().is_empty();
        self.edit().inbox.put(&waiting.inbound.sender.id, unread);
        self.keep(Key::numbered(self.owner(), Kind::Inbox, seq), waiting, is_first);
    }

    /// Moves the record of a message that has left the inbox to the transcript.
    pub(in crate::engine) fn file_unread(
        &mut self,
        unread: &Unread,
        status: Status,
        turn: Option<u64>,
    ) {
        self.delete(Kind::Inbox, unread.seq);
        let mut entry =
            Entry::new(unread.seq, unread.arrived, status, Said::User(unread.item.clone()));
        entry.turn = turn;
        self.put(Kind::Message, entry.seq, Body::new(entry));
    }

    /// Adds a row at the end of the transcript.
    pub(in crate::engine) fn append(
        &mut self,
        status: Status,
        said: Said,
        turn: Option<u64>,
    ) -> u64 {
        let seq = self.next_seq();
        let mut entry = Entry::new(seq, self.now, status, said);
        entry.turn = turn;
        self.put(Kind::Message, seq, Body::new(entry));
        seq
    }

    pub(in crate::engine) fn put(&mut self, kind: Kind, seq: u64, body: Body) {
        self.batch.put(Record::new(Key::numbered(&self.chat.key.0, kind, seq), body));
    }

    pub(in crate::engine) fn delete(&mut self, kind: Kind, seq: u64) {
        self.discard(Key::numbered(self.owner(), kind, seq));
    }

    /// Stores a record in the head's pocket, if it is small and either was there or `is_first`: no
    /// record of its kind is stored. Otherwise it gets a row.
    pub(in crate::engine) fn keep(&mut self, key: Key, value: impl Pocketable, is_first: bool) {
        let pocket = &mut self.edit().head.pocket;
        if (pocket.remove(&key) || is_first) && value.is_small() {
            value.put_in(pocket, key.seq);
        } else {
            self.batch.put(Record::new(key, Body::new(value)));
        }
    }

    /// Deletes a record, wherever it is kept.
    pub(super) fn discard(&mut self, key: Key) {
        if !self.edit().head.pocket.remove(&key) {
            self.batch.delete(key);
        }
    }

    /// Stores what was changed, if anything was.
    pub(in crate::engine) async fn commit(&mut self) -> Result<Committed, StoreError> {
        Self::commit_together(std::slice::from_mut(self)).await
    }

    /// As `commit`, but a write whose answer is lost can be recognised later by its stamp.
    pub(super) async fn commit_stamped(&mut self, stamp: u64) -> Result<Committed, StoreError> {
        if self.is_changed() {
            self.edit().head.stamp = stamp;
        }
        self.commit().await.inspect_err(|_| {
            self.doubts.insert(stamp, false);
        })
    }

    /// Commits, deleting these records whatever they are, and reads the chat again.
    pub(in crate::engine) async fn erase(
        &mut self,
        keys: impl Iterator<Item = Key>,
        keeps_head: bool,
    ) -> Result<Committed, StoreError> {
        keys.for_each(|key| self.discard(key));
        let mut batch = std::mem::take(&mut self.batch);
        match keeps_head {
            true => self.add_head(&mut batch),
            false => _ = batch.expect(Key::single(self.owner(), Kind::Chat), self.version),
        }
        self.is_fresh = false;
        if self.engine.store().write(batch).await? != Written::Applied {
            return Ok(Committed::Stale);
        }
        self.reload().await?;
        self.tell_replicas();
        // The head's due time was worked out from what has now gone.
        self.is_fresh &= !keeps_head;
        self.commit().await
    }

    fn is_changed(&self) -> bool {
        !self.is_fresh || !self.batch.changes.is_empty()
    }

    /// Stores the changes to several chats atomically.
    pub(in crate::engine) async fn commit_together(
        chats: &mut [Self],
    ) -> Result<Committed, StoreError> {
        if !chats.iter().any(Self::is_changed) {
            return Ok(Committed::Done);
        }
        let mut batch = std::mem::take(&mut chats[0].batch);
        for locked in chats.iter_mut() {
            batch.conditions.append(&mut locked.batch.conditions);
            batch.changes.append(&mut locked.batch.changes);
        }
        // The heads' conditions go last, so that a failure of one of these is the one reported.
        let own: Vec<_> = batch.conditions.iter().map(|condition| condition.key.kind).collect();
        chats.iter_mut().for_each(|locked| locked.add_head(&mut batch));

        let jobs = jobs::due_in(&batch);
        match chats[0].engine.store().write(batch).await? {
            Written::Applied => {
                chats.iter().for_each(Self::tell_replicas);
                chats.iter_mut().for_each(Self::settle);
                jobs.into_iter().for_each(|due| _ = chats[0].engine.watch_job(due));
                Ok(Committed::Done)
            }
            Written::Rejected(index) => {
                Ok(own.get(index).copied().map_or(Committed::Stale, Committed::Conflict))
            }
        }
    }

    fn add_head(&mut self, batch: &mut Batch) {
        let key = Key::single(self.owner(), Kind::Chat);
        let holder = self.chat.tenure.number.and_then(|_| self.next_holder());
        let state = &mut *self.state;
        let stored = state.edit();
        stored.head.holder = holder;
        let Head { pocket, has_unread, has_queued, has_conversations, .. } = &mut stored.head;
        *has_unread = stored.inbox.len() > pocket.unread.iter().len();
        *has_queued = stored.outbox.len() > pocket.queued.iter().len();
        *has_conversations = stored.conversations.len() > pocket.paused.iter().len();
        if stored.outbox.is_empty() && stored.head.sealed.is_empty() {
            stored.head.silenced.clear();
        }
        let body = Body::new(stored.head.clone());
        // A chat that was erased and begins again must not come to a version that a copy still has.
        let version =
            state.version.map_or_else(|| fastrand::u64(1..1 << 40), |version| version + 1);
        state.due = state.next_due(self.now);
        batch.expect(key.clone(), state.version.replace(version));
        batch.put(Record::new(key, body).version(version).due(state.due));
    }

    /// The copy now equals the store.
    pub(super) fn settle(&mut self) {
        self.is_fresh = true;
        let (unread, queued) =
            if self.is_ours() { (self.inbox().len(), self.outbox().len()) } else { (0, 0) };
        self.backlog.set(unread, queued);
        self.chat.changed.notify_waiters();
        self.start_workers();
        for event in std::mem::take(&mut self.news) {
            self.chat.account.channel.counters.count(&event);
            self.engine.bot.emit(|| event);
        }
    }
}

/// Counts a race that was lost to another replica. One that keeps losing backs off as in an outage.
pub(in crate::engine) fn count_race(races: &mut u32) -> Result<(), StoreError> {
    *races += 1;
    if *races < 100 {
        Ok(())
    } else {
        Err(StoreError::new("other replicas keep changing the chat"))
    }
}

impl Deref for Locked<'_> {
    type Target = State;

    fn deref(&self) -> &State {
        &self.state
    }
}

impl DerefMut for Locked<'_> {
    fn deref_mut(&mut self) -> &mut State {
        &mut self.state
    }
}
