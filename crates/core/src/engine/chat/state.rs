//! What is behind a chat's lock.

use std::{
    collections::VecDeque,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use botmesh_internal::{
    records::{Head, Queued},
    turns::{self, Inbox, Window},
};
use botmesh_spi::{Id, Inbound, Timestamp};
use foldhash::HashMap;

use super::conversations::Conversations;
use crate::engine::{health::Backlog, intake::Known};

pub(in crate::engine) type Unread = turns::Unread<Arc<Inbound>>;

/// The copy of what the store holds.
pub(in crate::engine) struct Stored {
    pub(in crate::engine) head: Head,
    pub(in crate::engine) inbox: Inbox<Arc<Inbound>>,
    /// In sending order, each with the `seq` of its record.
    pub(in crate::engine) outbox: VecDeque<(u64, Arc<Queued>)>,
    pub(super) conversations: Conversations,
}

pub(crate) struct State {
    pub(super) stored: Stored,
    /// False from when the copy is changed until that change is known to be stored.
    pub(super) is_fresh: bool,
    /// The head's version, or `None` if the chat is not stored.
    pub(super) version: Option<u64>,
    pub(super) due: Option<Timestamp>,
    pub(super) backlog: Share,
    /// The stamps of writes whose answer was lost, and whether each has been seen in the head.
    pub(super) doubts: HashMap<u64, bool>,
    /// The head's `last_seq` when it was taken over from a process that has gone.
    pub(in crate::engine) inherited_through: Option<u64>,
    /// Recent senders, by the id that their events carry.
    pub(in crate::engine) people: HashMap<Id, Known>,
    /// The outbox record whose try this process has recorded, and not yet begun.
    pub(in crate::engine) cleared_to_send: Option<u64>,
    /// Whether the last event was a duplicate. Platforms redeliver in runs.
    pub(in crate::engine) is_being_redelivered: bool,
}

/// What a chat adds to its transport's backlog, for as long as it is loaded.
pub(super) struct Share {
    total: Arc<Backlog>,
    unread: usize,
    queued: usize,
}

impl Share {
    pub(super) fn set(&mut self, unread: usize, queued: usize) {
        let update = |total: &AtomicUsize, own: &mut usize, new: usize| {
            if *own != new {
                // Wrapping addition subtracts when the count has fallen.
                total.fetch_add(new.wrapping_sub(std::mem::replace(own, new)), Relaxed);
            }
        };
        update(&self.total.unread, &mut self.unread, unread);
        update(&self.total.queued, &mut self.queued, queued);
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.set(0, 0);
    }
}

impl State {
    pub(super) fn new(window: Window, backlog: Arc<Backlog>) -> Self {
        Self {
            stored: Stored {
                head: Head::default(),
                inbox: Inbox::new(window),
                outbox: VecDeque::new(),
                conversations: Conversations::default(),
            },
            is_fresh: false,
            version: None,
            due: None,
            backlog: Share { total: backlog, unread: 0, queued: 0 },
            doubts: HashMap::default(),
            inherited_through: None,
            people: HashMap::default(),
            cleared_to_send: None,
            is_being_redelivered: false,
        }
    }

    pub(in crate::engine) fn head(&self) -> &Head {
        &self.stored.head
    }

    pub(in crate::engine) fn inbox(&self) -> &Inbox<Arc<Inbound>> {
        &self.stored.inbox
    }

    /// The inbox, for what is not stored: typing, give-ways and separation.
    pub(in crate::engine) fn signals(&mut self) -> &mut Inbox<Arc<Inbound>> {
        &mut self.stored.inbox
    }

    pub(in crate::engine) fn outbox(&self) -> &VecDeque<(u64, Arc<Queued>)> {
        &self.stored.outbox
    }

    pub(in crate::engine) fn conversations(&self) -> &Conversations {
        &self.stored.conversations
    }

    /// Whether it has anything for a lane or a courier, besides alarms.
    pub(super) fn has_work(&self) -> bool {
        !self.inbox().is_empty() || !self.head().sealed.is_empty() || !self.outbox().is_empty()
    }

    pub(in crate::engine) fn exists(&self) -> bool {
        self.version.is_some()
    }

    /// The copy, to change. Unless a commit follows and succeeds, the next lock reads it again,
    /// which is how a change is rolled back and why any future here may be dropped.
    pub(in crate::engine) fn edit(&mut self) -> &mut Stored {
        self.is_fresh = false;
        &mut self.stored
    }

    pub(in crate::engine) fn next_seq(&mut self) -> u64 {
        let head = &mut self.edit().head;
        head.last_seq += 1;
        head.last_seq
    }

    /// Whether the write with this stamp, whose answer was lost, has turned up in the store.
    pub(super) fn has_landed(&mut self, stamp: u64) -> bool {
        self.doubts.get(&stamp) == Some(&true) && self.doubts.remove(&stamp).is_some()
    }

    /// When the chat next has work.
    pub(super) fn next_due(&self, now: Timestamp) -> Option<Timestamp> {
        let Stored { head, inbox, outbox, .. } = &self.stored;
        let turn = if head.sealed.is_empty() { inbox.due() } else { Some(now) };
        let send = outbox.front().map(|(_, queued)| queued.queued.max(head.tries.not_before));
        let due = [turn, send, self.next_alarm().map(|(at, _)| at)].into_iter().flatten().min()?;
        // One past time is as good as another, and keeping it spares the store's index.
        Some(self.due.filter(|old| *old <= now && due <= now).unwrap_or(due))
    }
}
