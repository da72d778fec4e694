//! One user's hold on a chat: reading it, changing it and committing the change.

use std::{
    collections::VecDeque,
    ops::{Deref, DerefMut},
    sync::{Arc, atomic::Ordering::Relaxed},
};

use botmesh_internal::records::{Head, Queued, Waiting};
use botmesh_spi::{
    BoxFuture, Entry, Id, Inbound, Said, Status, Timestamp,
    store::{Batch, Body, Key, Kind, Record, StoreError, Written},
};
use tokio::{sync::OwnedMutexGuard, task::AbortHandle};

use super::{Chat, State, Unread, Worker};
use crate::{
    engine::{Engine, outbox, read, turn},
    routing::Reading,
};

pub(in crate::engine) struct Locked<'e> {
    pub(in crate::engine) engine: &'e Arc<Engine>,
    pub(in crate::engine) chat: Arc<Chat>,
    state: OwnedMutexGuard<State>,
    /// What the next commit writes, besides the head.
    pub(in crate::engine) batch: Batch,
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
        Self { engine, chat, state, batch: Batch::default(), now: engine.now() }
    }

    /// The store's owner for this chat's records.
    pub(in crate::engine) fn owner(&self) -> &Id {
        &self.chat.key.0
    }

    /// Where to send.
    pub(in crate::engine) fn address(&self) -> Id {
        self.head().address.clone().unwrap_or_else(|| self.chat.key.id().into())
    }

    pub(super) async fn refresh(&mut self) -> Result<(), StoreError> {
        // Boxed, so that this rare and large future is not part of every caller's.
        if self.is_fresh { Ok(()) } else { Box::pin(self.reload()).await }
    }

    async fn reload(&mut self) -> Result<(), StoreError> {
        let (store, owner) = (self.engine.store(), self.owner());
        let read_head = || read::record(store, Key::single(owner, Kind::Chat));
        let version = |record: &Option<Record>| record.as_ref().map(|record| record.version);
        let mut record = read_head().await?;
        let (head, unread, outbox) = loop {
            let head = match &record {
                Some(record) => record.body.read()?,
                None => {
                    let kind = self.chat.account.channel.transport.chat_kind(self.chat.key.id());
                    Head { kind, created: self.now, ..Head::default() }
                }
            };
            if !head.has_unread && !head.has_queued {
                break (head, Vec::new(), VecDeque::new());
            }
            let (unread, outbox) = self.read_queues().await?;
            // Some decisions, such as to give way, write nothing and so are never checked. They
            // need a head and queues that were true at one moment.
            let earlier = std::mem::replace(&mut record, read_head().await?);
            if version(&earlier) == version(&record) {
                break (head, unread, outbox);
            }
        };

        let state = &mut *self.state;
        state.doubts.entry(head.stamp).and_modify(|landed| *landed = true);
        state.inherited_through.get_or_insert(head.last_seq);
        state.people.clear();
        state.stored.inbox.reload(unread);
        (state.stored.head, state.stored.outbox) = (head, outbox);
        state.version = version(&record);
        state.due = record.and_then(|record| record.due);
        self.now = self.engine.now();
        self.settle();
        Ok(())
    }

    async fn read_queues(
        &self,
    ) -> Result<(Vec<(Id, Unread)>, VecDeque<(u64, Queued)>), StoreError> {
        let all = |kind| read::all(self.engine.store(), self.owner(), kind);
        let (inbox, outbox) = tokio::try_join!(all(Kind::Inbox), all(Kind::Outbox))?;
        let unread = inbox.into_iter().map(|Record { key, body, .. }| {
            let waiting: Waiting = body.read()?;
            Ok((waiting.inbound.sender.id.clone(), self.unread(key.seq, waiting)))
        });
        let queued = outbox.into_iter().map(|Record { key, body, .. }| Ok((key.seq, body.read()?)));
        Ok((unread.collect::<Result<_, StoreError>>()?, queued.collect::<Result<_, StoreError>>()?))
    }

    /// What a message in this chat is to the bot's routes.
    pub(in crate::engine) fn reading(&self, inbound: &Inbound) -> Reading {
        self.engine.bot.0.routes.read(inbound, self.chat.account.handle.as_deref())
    }

    fn unread(&self, seq: u64, waiting: Waiting) -> Unread {
        let Waiting { inbound, arrived, touched, revision } = waiting;
        let reading = self.reading(&inbound);
        Unread { seq, arrived, touched, revision, role: reading.role(), item: inbound }
    }

    /// Adds a message to the inbox, or replaces it there.
    pub(in crate::engine) fn put_unread(&mut self, seq: u64, waiting: Waiting) {
        let unread = self.unread(seq, waiting.clone());
        self.edit().inbox.put(&waiting.inbound.sender.id, unread);
        self.put(Kind::Inbox, seq, Body::new(waiting));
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
        self.batch.delete(Key::numbered(&self.chat.key.0, kind, seq));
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

        match chats[0].engine.store().write(batch).await? {
            Written::Applied => {
                chats.iter_mut().for_each(Self::settle);
                Ok(Committed::Done)
            }
            Written::Rejected(index) => {
                Ok(own.get(index).copied().map_or(Committed::Stale, Committed::Conflict))
            }
        }
    }

    fn add_head(&mut self, batch: &mut Batch) {
        let key = Key::single(self.owner(), Kind::Chat);
        let state = &mut *self.state;
        let stored = state.edit();
        stored.head.has_unread = !stored.inbox.is_empty();
        stored.head.has_queued = !stored.outbox.is_empty();
        let body = Body::new(stored.head.clone());
        let version = state.version.map_or(1, |version| version + 1);
        state.due = state.next_due(self.now);
        batch.expect(key.clone(), state.version.replace(version));
        batch.put(Record::new(key, body).version(version).due(state.due));
    }

    /// The copy now equals the store.
    fn settle(&mut self) {
        self.is_fresh = true;
        let unread = self.inbox().len();
        let counted = std::mem::replace(&mut self.counted, unread);
        // Wrapping addition subtracts when the count has fallen.
        self.engine.backlog.fetch_add(unread.wrapping_sub(counted), Relaxed);
        self.chat.changed.notify_waiters();
        self.start_workers();
    }

    pub(super) fn start_workers(&self) {
        let (engine, chat) = (self.engine, &self.chat);
        let mut workers = chat.workers.lock();
        if engine.has_halted() {
            return;
        }
        let [lane, courier] = &mut *workers;
        let is_idle =
            |worker: &Option<AbortHandle>| worker.as_ref().is_none_or(|it| it.is_finished());
        // Boxed, as spawning copies a future several times over.
        let spawn = |work: BoxFuture<'static, ()>| Some(engine.workers.spawn(work).abort_handle());
        if !(self.inbox().is_empty() && self.head().sealed.is_empty()) && is_idle(lane) {
            *lane = spawn(Box::pin(turn::lane(engine.clone(), chat.clone())));
        }
        if !self.outbox().is_empty() && is_idle(courier) {
            *courier = spawn(Box::pin(outbox::courier(engine.clone(), chat.clone())));
        }
    }

    /// A worker calls this as it exits. Doing so under the lock means that new work starts a new
    /// one.
    pub(in crate::engine) fn dismiss(self, worker: Worker) {
        self.chat.workers.lock()[worker as usize] = None;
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
