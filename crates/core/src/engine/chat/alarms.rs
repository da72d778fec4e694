//! What falls due in a chat with no message to prompt it.
//!
//! None of it has a timer of its own. The soonest is part of the head's due time, by which the
//! sweeper finds the chat shortly before, so a chat that only waits has no task.

use std::{sync::Arc, time::Duration};

use botmesh_internal::records::{Cue, Head, Idle, Paused, Sealed};
use botmesh_spi::{Id, Timestamp};

use super::{Locked, State};

pub(in crate::engine) enum Alarm {
    HandoffExpires,
    /// A question times out or a sleep ends.
    Wake(Arc<Paused>),
    Trigger,
    Idle(Arc<Idle>),
}

impl State {
    /// Every commit asks this, and most chats have none.
    #[inline]
    pub(in crate::engine) fn next_alarm(&self) -> Option<(Timestamp, Alarm)> {
        let Head { handoff, triggers, idle, .. } = self.head();
        let has_none = handoff.is_none()
            && triggers.is_empty()
            && idle.is_none()
            && self.conversations().is_empty();
        if has_none { None } else { self.soonest_alarm() }
    }

    fn soonest_alarm(&self) -> Option<(Timestamp, Alarm)> {
        let head = self.head();
        let expiry = head.handoff.as_ref().and_then(|it| Some((it.until?, Alarm::HandoffExpires)));
        let wake = self.conversations().iter().find(|paused| !self.was_answered_in_time(paused));
        let wake = wake.map(|paused| (paused.wait.until, Alarm::Wake(paused.clone())));
        let trigger = head.triggers.first().filter(|turn| !self.is_behind_unread(turn));
        let trigger = trigger.map(|turn| (turn.started, Alarm::Trigger));
        let idle = head.idle.as_ref().filter(|_| self.inbox().is_empty());
        let idle = idle.map(|idle| (idle.due, Alarm::Idle(idle.clone())));
        [expiry, wake, trigger, idle].into_iter().flatten().min_by_key(|(at, _)| *at)
    }

    /// Whether a message that may answer a question came before its timeout, and is still unread.
    fn was_answered_in_time(&self, Paused { participant, wait, .. }: &Paused) -> bool {
        let is_in_time = |unread: &super::Unread| unread.arrived <= wait.until;
        wait.question.is_some()
            && match participant.is_empty() {
                true => self.inbox().iter().any(is_in_time),
                false => self.inbox().of(participant).any(is_in_time),
            }
    }

    /// Whether its user was already writing when a trigger came. That must not be taken for an answer.
    fn is_behind_unread(&self, turn: &Sealed) -> bool {
        self.inbox().of(&turn.sender).next().is_some_and(|oldest| oldest.seq < turn.number)
    }

    /// The alarm whose time has come, unless a turn fell due before it.
    pub(in crate::engine) fn ringing_alarm(&self, now: Timestamp) -> Option<Alarm> {
        let (at, alarm) = self.next_alarm()?;
        (at <= now && self.inbox().due().is_none_or(|due| at <= due)).then_some(alarm)
    }
}

impl Locked<'_> {
    /// Acts on the ringing alarm, mostly by sealing a turn for it, whose number it returns.
    pub(in crate::engine) fn answer_alarm(&mut self) -> Option<u64> {
        let turn = match self.ringing_alarm(self.now) {
            Some(Alarm::HandoffExpires) => {
                self.end_handoff(true);
                None
            }
            Some(Alarm::Wake(it)) => {
                Some(self.turn_for(Cue::Wake(it.participant.clone()), it.user.clone()))
            }
            Some(Alarm::Trigger) => Some(self.edit().head.triggers.remove(0)),
            Some(Alarm::Idle(idle)) => self.advance_idle(Arc::unwrap_or_clone(idle)),
            None => None,
        };
        Some(self.edit().head.sealed.push_mut(turn?).number)
    }

    /// A turn with no messages. It has nothing to give way to, so it is sealed from the start.
    pub(in crate::engine) fn turn_for(&mut self, cue: Cue, sender: Id) -> Arc<Sealed> {
        let number = self.next_seq();
        let (id, started) = (self.turn_id(number, self.now), self.now);
        Arc::new(Sealed {
            id,
            number,
            sender,
            cue: Some(cue.into()),
            attempts: 1,
            started,
            ..Sealed::default()
        })
    }

    /// Begins a quiet spell, if any handler waits for one.
    pub(in crate::engine) fn arm_idle(
        &mut self,
        first: Option<Duration>,
        user: &Id,
        language: impl FnOnce() -> Option<Id>,
    ) {
        let since = self.now;
        let idle = |after| Idle {
            since,
            done: Duration::ZERO,
            due: since + after,
            user: user.clone(),
            language: language(),
        };
        self.edit().head.idle = first.map(idle).map(Arc::new);
    }

    /// The handlers are looked up now, as a deploy may have changed them since the spell began.
    fn advance_idle(&mut self, mut idle: Idle) -> Option<Arc<Sealed>> {
        let wiring = self.engine.bot.wiring();
        let next = |done| wiring.hooks.idle.iter().map(|(after, _)| *after).find(|it| *it > done);
        let ripe = next(idle.done).filter(|after| idle.since + *after <= self.now);
        let turn = ripe.map(|after| {
            self.turn_for(Cue::Idle { after, language: idle.language.clone() }, idle.user.clone())
        });
        idle.done = ripe.unwrap_or(idle.done);
        self.edit().head.idle =
            next(idle.done).map(|after| Arc::new(Idle { due: idle.since + after, ..idle }));
        turn
    }
}
