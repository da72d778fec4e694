//! Which unread messages make the next turn, and when it starts.
//!
//! This is a plain state machine: it is told the time and does no I/O. The driver feeds an
//! [`Inbox`] with messages and typing signals and asks for what is [`next`](Inbox::next). While it
//! works on a [`Claim`] the messages stay unread, and it asks for a [`Verdict`] whenever something
//! has come in. It ends the attempt with [`take`](Inbox::take) or [`give_way`](Inbox::give_way).

mod queue;

use std::{collections::BTreeSet, ops::Range, time::Duration};

use botmesh_spi::{Id, Timestamp};
use foldhash::{HashMap, HashSet};
use queue::{Queue, Typing};

/// How messages are gathered into turns.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    /// How long a sender has to be quiet. With zero, every message is a turn.
    pub quiet: Duration,
    /// When a sender who is never quiet is cut off.
    pub max_wait: Duration,
    /// The most messages in a turn.
    pub max_messages: usize,
    /// How often a turn may give way to newer input.
    pub max_give_ways: u32,
}

/// How a message takes part in turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It joins its sender's other messages.
    Fragment,
    /// It closes the turn before it and is a turn of its own.
    Barrier,
    /// A barrier that also passes messages that are [held](Inbox::hold).
    Command,
    /// A command that cancels its sender's earlier messages instead.
    Interrupt,
}

/// A message that no turn has taken.
#[derive(Clone, Debug)]
pub struct Unread<T> {
    /// Its place in the chat.
    pub seq: u64,
    /// When it arrived.
    pub arrived: Timestamp,
    /// When it arrived or was last edited.
    pub touched: Timestamp,
    /// How often it has been edited.
    pub revision: u32,
    /// How it takes part.
    pub role: Role,
    /// The driver's own data.
    pub item: T,
}

/// What the driver should do.
#[derive(Debug)]
pub enum Next<T> {
    /// Nothing is unread.
    Idle,
    /// Ask again at this time, or when something comes in.
    Wait(Timestamp),
    /// Take these messages as cancelled.
    Cancel(Claim<T>),
    /// Attempt a turn with these messages.
    Run(Claim<T>),
}

/// The messages of one attempt at a turn, as they were when it started.
#[derive(Clone, Debug)]
pub struct Claim<T> {
    /// Who sent them.
    pub sender: Id,
    /// At least one, in arrival order.
    pub messages: Vec<Unread<T>>,
    /// Which attempt this is, counted from one.
    pub attempt: u32,
    /// Whether it was split off a burst by [`Inbox::separate`].
    pub separated: bool,
    may_give_way: bool,
}

impl<T> Claim<T> {
    /// Keeps the oldest message alone. The others stay unread, so newer input changes nothing.
    pub fn keep_oldest(&mut self) {
        self.messages.truncate(1);
        self.may_give_way = false;
    }
}

/// Whether a [`Claim`] still stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Carry on.
    Stands,
    /// There is newer input: drop the attempt and call [`Inbox::give_way`].
    GiveWay,
    /// Its messages were cancelled or deleted: drop the attempt.
    Void,
}

/// The unread messages of one chat.
#[derive(Debug)]
pub struct Inbox<T> {
    window: Window,
    queues: HashMap<Id, Queue<T>>,
    /// Each sender's [`Queue::place`], so that a crowded group costs no more per message.
    order: BTreeSet<(Timestamp, u64, Id)>,
    len: usize,
    /// Whose queues are [news](Self::news), once anyone has asked for that.
    changed: Option<HashSet<Id>>,
}

impl<T: Clone> Inbox<T> {
    /// An empty inbox.
    pub fn new(window: Window) -> Self {
        Self { window, queues: HashMap::default(), order: BTreeSet::new(), len: 0, changed: None }
    }

    /// How many messages are unread.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether nothing is unread.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// One sender's unread messages, in arrival order.
    pub fn of(&self, sender: &str) -> impl ExactSizeIterator<Item = &Unread<T>> {
        self.queues.get(sender).map(|queue| queue.messages.iter()).unwrap_or_default()
    }

    /// Every unread message, in no order.
    pub fn iter(&self) -> impl Iterator<Item = &Unread<T>> {
        self.queues.values().flat_map(|queue| &queue.messages)
    }

    /// When the next turn falls due.
    pub fn due(&self) -> Option<Timestamp> {
        self.order.first().map(|(due, ..)| *due)
    }

    /// For each sender whose queue has changed since the last call, soonest first, when their next
    /// turn falls due and the messages in it so far.
    pub fn news(&mut self) -> impl Iterator<Item = (Timestamp, impl Iterator<Item = &Unread<T>>)> {
        let changed = self.changed.replace(HashSet::default());
        let mut queues: Vec<_> = match changed {
            Some(senders) => senders.iter().map(|sender| &self.queues[sender]).collect(),
            None => self.queues.values().collect(),
        };
        queues.sort_unstable_by_key(|queue| queue.place);
        queues.into_iter().filter_map(|queue| {
            Some((queue.place?.0, queue.messages.range(..queue.run(&self.window).count)))
        })
    }

    /// Adds a message, or replaces the one with its `seq` after an edit.
    pub fn put(&mut self, sender: &Id, message: Unread<T>) {
        self.change(sender, |queue| {
            queue.interrupted |= message.role == Role::Interrupt;
            match queue.index_of(message.seq) {
                Ok(index) => queue.messages[index] = message,
                Err(index) => queue.messages.insert(index, message),
            }
        });
    }

    /// Removes a message that was deleted.
    pub fn remove(&mut self, sender: &Id, seq: u64) -> Option<Unread<T>> {
        self.change(sender, |queue| queue.remove(seq))
    }

    /// Replaces all the messages with these, given in arrival order. What is known of typing and of
    /// earlier attempts is kept.
    pub fn reload(&mut self, messages: impl IntoIterator<Item = (Id, Unread<T>)>) {
        let before = std::mem::replace(self, Self::new(self.window));
        for (sender, message) in messages {
            self.put(&sender, message);
        }
        for (sender, old) in before.queues {
            self.change(&sender, |queue| {
                (queue.typing, queue.progress) = (old.typing, old.progress);
            });
        }
    }

    /// The sender is typing.
    pub fn typing(&mut self, sender: &Id, now: Timestamp) {
        self.change(sender, |queue| queue.typing = Some(Typing::Active(now)));
    }

    /// The sender has stopped typing.
    pub fn typing_stopped(&mut self, sender: &Id, now: Timestamp) {
        self.change(sender, |queue| {
            queue.typing = queue.messages.back().map(|newest| Typing::Stopped(now, newest.seq));
        });
    }

    /// Makes a sender's messages wait until then, but for commands. It lasts until some are taken.
    pub fn hold(&mut self, sender: &Id, until: Timestamp) {
        self.change(sender, |queue| queue.progress.held_until = Some(until));
    }

    /// What to do at `now`.
    pub fn next(&self, now: Timestamp) -> Next<T> {
        let Some((due, _, sender)) = self.order.first() else { return Next::Idle };
        if *due > now {
            return Next::Wait(*due);
        }
        let queue = &self.queues[sender];
        let claim = |range: Range<usize>, may_give_way| Claim {
            sender: sender.clone(),
            messages: queue.messages.range(range).cloned().collect(),
            attempt: queue.progress.give_ways + 1,
            separated: queue.is_separated(),
            may_give_way,
        };
        if let Some(count) = queue.cancelled() {
            return Next::Cancel(claim(0..count, false));
        }
        if let Some(index) = queue.overtaking() {
            return Next::Run(claim(index..index + 1, false));
        }
        let run = queue.run(&self.window);
        let cut = run.closed_at.is_some() || now < run.quiet_at;
        Next::Run(claim(0..run.count, !cut && queue.progress.give_ways < self.window.max_give_ways))
    }

    /// Whether an attempt should carry on.
    pub fn verdict(&self, claim: &Claim<T>) -> Verdict {
        let Some(queue) = self.queues.get(&claim.sender) else { return Verdict::Void };
        let newest = claim.messages.last().map_or(0, |unread| unread.seq);
        if queue.cancelled().is_some() || queue.messages[0].seq > newest {
            return Verdict::Void;
        }
        if !claim.may_give_way {
            // What was taken back is never acted on. As with any give-way, others may then go first.
            let is_whole = claim.messages.iter().all(|unread| queue.index_of(unread.seq).is_ok());
            return if is_whole { Verdict::Stands } else { Verdict::GiveWay };
        }
        let state = |unread: &Unread<T>| (unread.seq, unread.revision);
        let current = queue.messages.range(..queue.run(&self.window).count).map(state);
        if current.eq(claim.messages.iter().map(state)) {
            Verdict::Stands
        } else {
            Verdict::GiveWay
        }
    }

    /// Ends an attempt and leaves its messages unread.
    pub fn give_way(&mut self, claim: &Claim<T>, now: Timestamp) {
        self.change(&claim.sender, |queue| {
            queue.progress.give_ways += 1;
            queue.progress.gave_way_at = Some(now);
        });
    }

    /// Ends an attempt and makes each of its messages a turn of its own.
    pub fn separate(&mut self, claim: &Claim<T>) {
        let newest = claim.messages.last().map(|unread| unread.seq);
        self.change(&claim.sender, |queue| queue.progress.separated_through = newest);
    }

    /// Removes a claim's messages, and returns them as they are now. If the claim could not give
    /// way, some may have been edited since it was made.
    pub fn take(&mut self, claim: &Claim<T>) -> Vec<Unread<T>> {
        self.change(&claim.sender, |queue| {
            queue.progress.give_ways = 0;
            queue.progress.gave_way_at = None;
            queue.progress.held_until = None;
            claim.messages.iter().filter_map(|unread| queue.remove(unread.seq)).collect()
        })
    }

    /// Changes one sender's queue, and keeps the order and the count true.
    fn change<R>(&mut self, sender: &Id, change: impl FnOnce(&mut Queue<T>) -> R) -> R {
        let queue = self.queues.entry(sender.clone()).or_insert_with(Queue::new);
        self.len -= queue.messages.len();
        if let Some((due, seq)) = queue.place.take() {
            self.order.remove(&(due, seq, sender.clone()));
        }
        let result = change(queue);
        self.len += queue.messages.len();
        match queue.messages.front() {
            Some(oldest) => {
                let (due, seq) = (queue.due(&self.window), oldest.seq);
                queue.place = Some((due, seq));
                self.order.insert((due, seq, sender.clone()));
                self.changed.iter_mut().for_each(|changed| _ = changed.insert(sender.clone()));
            }
            // An idle chat keeps no buffers.
            None if self.len == 0 => *self = Self::new(self.window),
            None => {
                self.queues.remove(sender);
                self.changed.iter_mut().for_each(|changed| _ = changed.remove(sender));
            }
        }
        result
    }
}
