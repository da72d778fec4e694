//! When one sender's next turn is due, and which of their messages it has.

use std::collections::VecDeque;

use botmesh_spi::Timestamp;

use super::{Role, Unread, Window};

/// One sender's unread messages. It exists only while there are some.
#[derive(Debug)]
pub(super) struct Queue<T> {
    pub(super) messages: VecDeque<Unread<T>>,
    /// The last signal.
    pub(super) typing: Option<Typing>,
    pub(super) progress: Progress,
    /// Whether an interrupt has been among the messages; it spares most queues the search.
    pub(super) interrupted: bool,
    /// When the next turn is due, and its oldest message, which breaks ties.
    pub(super) place: Option<(Timestamp, u64)>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Typing {
    Active(Timestamp),
    /// With the newest message at the time. A later one, or an edit, outdates the signal.
    Stopped(Timestamp, u64),
}

/// What earlier attempts left behind.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Progress {
    pub(super) give_ways: u32,
    pub(super) gave_way_at: Option<Timestamp>,
    pub(super) separated_through: Option<u64>,
    pub(super) held_until: Option<Timestamp>,
}

/// The messages at the front of a queue that would make a turn now.
pub(super) struct Run {
    pub(super) count: usize,
    /// When its sender will have been quiet for long enough.
    pub(super) quiet_at: Timestamp,
    /// Since when no message can join it.
    pub(super) closed_at: Option<Timestamp>,
}

impl<T> Queue<T> {
    pub(super) fn new() -> Self {
        let (messages, progress) = Default::default();
        Self { messages, typing: None, progress, interrupted: false, place: None }
    }

    pub(super) fn index_of(&self, seq: u64) -> Result<usize, usize> {
        self.messages.binary_search_by_key(&seq, |unread| unread.seq)
    }

    pub(super) fn remove(&mut self, seq: u64) -> Option<Unread<T>> {
        self.messages.remove(self.index_of(seq).ok()?)
    }

    pub(super) fn is_separated(&self) -> bool {
        Some(self.messages[0].seq) <= self.progress.separated_through
    }

    /// How many messages an interrupt cancels, if any.
    pub(super) fn cancelled(&self) -> Option<usize> {
        if !self.interrupted {
            return None;
        }
        self.messages.iter().position(|unread| unread.role == Role::Interrupt).filter(|at| *at > 0)
    }

    /// The place of the command that passes held messages, if there is one.
    pub(super) fn overtaking(&self) -> Option<usize> {
        self.progress.held_until?;
        self.messages.iter().position(|it| matches!(it.role, Role::Command | Role::Interrupt))
    }

    pub(super) fn run(&self, window: &Window) -> Run {
        let oldest = &self.messages[0];
        if oldest.role != Role::Fragment || window.quiet.is_zero() || self.is_separated() {
            return Run { count: 1, quiet_at: oldest.arrived, closed_at: Some(oldest.arrived) };
        }
        let fragments = self.messages.iter().take_while(|unread| unread.role == Role::Fragment);
        let (count, touched) = fragments
            .take(window.max_messages)
            .fold((0, oldest.touched), |(count, at), unread| (count + 1, at.max(unread.touched)));
        let quiet_at = match self.typing {
            Some(Typing::Active(at)) => at.max(touched) + window.quiet,
            Some(Typing::Stopped(at, newest))
                if at >= touched && self.messages[count - 1].seq <= newest =>
            {
                at.min(touched + window.quiet)
            }
            _ => touched + window.quiet,
        };
        let closer = if count == window.max_messages { count - 1 } else { count };
        Run { count, quiet_at, closed_at: self.messages.get(closer).map(|unread| unread.arrived) }
    }

    pub(super) fn due(&self, window: &Window) -> Timestamp {
        if let Some(index) = self.overtaking() {
            return self.messages[index].arrived;
        }
        let run = self.run(window);
        let waiting_since = self.progress.gave_way_at.unwrap_or(self.messages[0].arrived);
        let due = run.quiet_at.min(waiting_since + window.max_wait);
        let due = run.closed_at.map_or(due, |closed_at| due.min(closed_at));
        self.progress.held_until.map_or(due, |until| due.max(until))
    }
}
