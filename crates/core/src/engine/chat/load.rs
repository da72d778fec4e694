//! Reads a chat from the store, when the copy is stale.

use std::{
    collections::VecDeque,
    sync::{Arc, atomic::Ordering::Relaxed},
};

use botmesh_internal::records::{Head, Pocket, Queued, Waiting};
use botmesh_spi::store::{Key, Kind, Record, StoreError};
use serde::de::DeserializeOwned;

use super::{Locked, State, conversations::Conversations, count_race};
use crate::engine::read;

type Queues = (Vec<(u64, Waiting)>, VecDeque<(u64, Arc<Queued>)>, Conversations);

impl Locked<'_> {
    pub(super) async fn refresh(&mut self) -> Result<(), StoreError> {
        let is_doubted =
            self.chat.is_doubted.load(Relaxed) && self.chat.is_doubted.swap(false, Relaxed);
        // Boxed, so that this rare and large future is not part of every caller's.
        if self.is_fresh && !is_doubted { Ok(()) } else { Box::pin(self.reload()).await }
    }

    pub(super) async fn reload(&mut self) -> Result<(), StoreError> {
        let is_unchanged = std::mem::take(&mut self.is_fresh);
        let (store, owner) = (self.engine.store(), self.owner());
        let read_head = || read::record(store, Key::single(owner, Kind::Chat));
        let version = |record: &Option<Record>| record.as_ref().map(|record| record.version);
        let mut record = read_head().await?;
        if is_unchanged && version(&record) == self.version {
            (self.is_fresh, self.now) = (true, self.engine.now());
            return Ok(());
        }
        let mut races = 0;
        let (head, (unread, outbox, conversations)) = loop {
            let head: Head = match &record {
                Some(record) => read::decode(record)?,
                None => {
                    let kind = self.chat.account.channel.transport.chat_kind(&self.chat.id);
                    // If it has been erased, whatever is still running may know its old numbers.
                    let last_seq = self.head().last_seq;
                    Head { kind, created: self.now, last_seq, ..Head::default() }
                }
            };
            let queues = self.read_queues(&head).await?;
            if !head.has_rows() {
                break (head, queues);
            }
            // Some decisions, such as to give way, write nothing and so are never checked. They
            // need a head and queues that were true at one moment.
            let earlier = std::mem::replace(&mut record, read_head().await?);
            if version(&earlier) == version(&record) {
                break (head, queues);
            }
            count_race(&mut races)?;
        };

        let own = self.chat.tenure.number;
        let state: &mut State = self;
        state.doubts.entry(head.stamp).and_modify(|landed| *landed = true);
        match own {
            None => _ = state.inherited_through.get_or_insert(head.last_seq),
            // A write of ours was turned down, and a try that is under way is someone else's.
            Some(_) if own != head.holder => state.cleared_to_send = None,
            Some(_) => {}
        }
        state.people.clear();
        (state.stored.head, state.stored.outbox) = (head, outbox);
        state.stored.conversations = conversations;
        state.version = version(&record);
        state.due = record.and_then(|record| record.due);
        self.load_inbox(unread);
        self.now = self.engine.now();
        self.settle();
        Ok(())
    }

    async fn read_queues(&self, head: &Head) -> Result<Queues, StoreError> {
        let Pocket { unread, queued, paused } = head.pocket.clone();
        let (mut inbox, mut outbox) = (Vec::from_iter(unread), VecDeque::from_iter(queued));
        let mut conversations = Conversations::default();
        paused.into_iter().for_each(|paused| conversations.insert(paused));
        if head.has_rows() {
            let rows = async {
                tokio::try_join!(
                    self.read_all(Kind::Inbox, head.has_unread),
                    self.read_all(Kind::Outbox, head.has_queued),
                    self.read_all(Kind::Conversation, head.has_conversations),
                )
            };
            let (unread, queued, paused) = Box::pin(rows).await?;
            inbox.extend(unread);
            outbox.extend(queued);
            paused.into_iter().for_each(|(_, paused)| conversations.insert(paused));
        }
        Ok((inbox, outbox, conversations))
    }

    async fn read_all<T: DeserializeOwned + Clone + 'static>(
        &self,
        kind: Kind,
        has_any: bool,
    ) -> Result<Vec<(u64, T)>, StoreError> {
        let records = if has_any {
            read::all(self.engine.store(), self.owner(), kind).await?
        } else {
            Vec::new()
        };
        records.iter().map(|record| Ok((record.key.seq, read::decode(record)?))).collect()
    }
}
