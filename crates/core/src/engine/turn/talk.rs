//! What a turn does to conversations. None of it is stored until the turn commits.

use std::{sync::Arc, time::Duration};

use botmesh_internal::{
    records::{Cue, Ending, Paused, Sealed, Start},
    turns::Role,
};
use botmesh_spi::Id;

use super::{
    Attempt,
    attempt::{Claim, Progress},
};
use crate::{
    ConversationEnding::{self, Cancelled, Failed},
    Error, Event, UserKey,
    engine::chat::Locked,
};

/// Messages wait for a sleep that has this long left, or less.
const WORTH_WAITING: Duration = Duration::from_secs(10);

/// For how long after a question a group's answer needs no mention.
const ANSWER_WINDOW: Duration = Duration::from_secs(120);

/// How often one turn may start a conversation, take a go-to or send from a conversation.
const MAX_JUMPS: u32 = 1000;

#[derive(Default)]
pub(super) struct Talk {
    /// What each participant's conversation has become, in order. `None` is over.
    changes: Vec<(Id, Option<Arc<Paused>>)>,
    news: Vec<Event>,
    jumps: u32,
    /// Whether an operator has retried the turn. Its sender may be in another conversation by now,
    /// which is none of its business.
    is_retry: bool,
    /// Whether its conversation came from its dead letter, and is not the stored one.
    is_revived: bool,
    /// Whether a hook has said that the turn is no answer.
    pub(super) is_aside: bool,
    /// What a handler has asked to start once it returns.
    pub(super) starts: Option<Start>,
}

impl Talk {
    pub(super) fn new(turn: &Sealed) -> Self {
        Self {
            is_retry: turn.retries > 0,
            is_revived: turn.conversation.is_some(),
            ..Self::default()
        }
    }
}

impl Locked<'_> {
    /// Fits the next turn to its sender's conversation. Returns false if it has to wait for that.
    pub(super) fn fit_to_conversation(&mut self, claim: &mut Claim, may_hold: bool) -> bool {
        let Some(paused) = self.conversations().of(&claim.sender) else { return true };
        let until = paused.wait.until;
        // A loop of short sleeps must not hold a message for ever.
        let due = claim.messages[0].arrived + self.chat.account.channel.window.max_wait;
        match &paused.wait.question {
            Some(asking) if asking.one_message => claim.keep_oldest(),
            Some(_) => {}
            None if paused.wait.is_aside => {}
            None if matches!(claim.messages[0].role, Role::Command | Role::Interrupt) => {}
            None if may_hold && until <= self.now.min(due) + WORTH_WAITING => {
                self.signals().hold(&claim.sender, until);
                return false;
            }
            None => {}
        }
        true
    }
}

impl Attempt {
    /// The conversation that the turn's messages would answer.
    pub(crate) fn questioner(&self) -> Option<&Arc<Paused>> {
        let paused = self.paused.as_ref().filter(|it| it.wait.question.is_some())?;
        let Talk { is_retry, is_revived, .. } = self.progress.lock().talk;
        (!self.newest().is_edit && is_retry == is_revived).then_some(paused)
    }

    /// Whether there is such a conversation, and no hook has cancelled it or steered the turn past it.
    pub(crate) fn is_answer(&self) -> bool {
        let is_diverted = |progress: &Progress| progress.record.cancels || progress.talk.is_aside;
        self.questioner().is_some() && !is_diverted(&self.progress.lock())
    }

    /// Whether the turn came so soon after a question that it is surely meant for the bot.
    pub(super) fn follows_question(&self, claim: &Claim) -> bool {
        let asking = self.questioner().and_then(|paused| paused.wait.question.as_ref());
        let arrived = claim.messages[0].arrived;
        asking.and_then(|it| it.asked).is_some_and(|asked| arrived <= asked.at + ANSWER_WINDOW)
    }

    /// Under which name a conversation that the turn starts is kept.
    pub(crate) fn participant(&self) -> Id {
        match self.cue.as_deref() {
            Some(Cue::Trigger { is_shared: true, .. }) => Id::EMPTY,
            Some(Cue::Wake(participant)) => participant.clone(),
            _ => self.own_participant.clone(),
        }
    }

    /// The conversation that one started now would replace.
    pub(super) fn own_conversation(&self) -> Option<Arc<Paused>> {
        let participant = self.participant();
        match self.progress.lock().talk.changes.iter().rfind(|(whose, _)| *whose == participant) {
            Some((_, changed)) => changed.clone(),
            None => self.paused.clone().filter(|paused| paused.participant == participant),
        }
    }

    pub(crate) fn cancel_own_conversation(&self) {
        if let Some(it) = self.own_conversation() {
            self.conversation_ended(&it.participant, &it.start.name, &it.user, Cancelled);
        }
    }

    /// Ends the conversation that was waiting when the turn began.
    pub(crate) fn cancel_waiting_conversation(&self) {
        if self.paused.is_some() {
            self.amend(|record| record.cancels = true);
        }
    }

    pub(crate) fn start_later(&self, start: Start) {
        self.progress.lock().talk.starts = Some(start);
    }

    pub(crate) fn count_jump(&self) -> Result<(), Error> {
        let jumps = &mut self.progress.lock().talk.jumps;
        *jumps += 1;
        if *jumps > MAX_JUMPS { Err(Error::EndlessLoop(MAX_JUMPS)) } else { Ok(()) }
    }

    pub(crate) fn conversation_started(&self, name: &Id, user: &Id) {
        let (chat, user) = (self.chat.key.clone(), UserKey(self.chat.owner_of(user)));
        self.progress.lock().talk.news.push(Event::ConversationStarted {
            chat,
            user,
            name: name.clone(),
        });
    }

    pub(crate) fn conversation_paused(&self, paused: Paused) {
        self.progress.lock().talk.changes.push((paused.participant.clone(), Some(paused.into())));
    }

    pub(crate) fn conversation_ended(
        &self,
        participant: &Id,
        name: &Id,
        user: &Id,
        ending: ConversationEnding,
    ) {
        let (chat, user) = (self.chat.key.clone(), UserKey(self.chat.owner_of(user)));
        let talk = &mut self.progress.lock().talk;
        talk.changes.push((participant.clone(), None));
        talk.news.push(Event::ConversationEnded { chat, user, name: name.clone(), ending });
    }

    /// A turn that fails before it is back in the conversation where a crash found it still has to end
    /// that. Else the next answer would repeat what this one did.
    pub(super) fn fail_entered_conversation(&self) {
        let Some(Paused { participant, start, user, .. }) = self.questioner().map(|it| &**it)
        else {
            return;
        };
        let is_open = {
            let Progress { record, talk, .. } = &*self.progress.lock();
            self.wiring.routes.is_in_conversation(record)
                && talk.changes.iter().all(|(whose, _)| whose != participant)
        };
        if is_open {
            self.conversation_ended(participant, &start.name, user, Failed);
        }
    }

    /// The conversation that the turn found waiting, if the turn has ended it.
    pub(super) fn lost_conversation(&self) -> Option<Arc<Paused>> {
        let is_lost = |paused: &Arc<Paused>| {
            let talk = &self.progress.lock().talk;
            self.is_wake() || talk.changes.iter().any(|(whose, _)| *whose == paused.participant)
        };
        self.paused.clone().filter(is_lost)
    }

    fn is_wake(&self) -> bool {
        matches!(self.cue.as_deref(), Some(Cue::Wake(_)))
    }

    /// Adds the turn's changes to its commit.
    pub(super) fn commit_conversations(&self, locked: &mut Locked<'_>, outcome: Ending) {
        let progress = self.progress.lock();
        let Talk { changes, news, is_retry, is_revived, .. } = &progress.talk;
        let found = self.paused.as_ref().filter(|_| !is_retry).map(|paused| &paused.participant);
        // A wait that has run out must not be left to run out again.
        if let Some(participant) = found.filter(|_| self.is_wake() && changes.is_empty()) {
            let has_failed = outcome == Ending::Failed;
            locked.end_conversation(participant, if has_failed { Failed } else { Cancelled });
        }
        locked.news.extend_from_slice(news);
        for (participant, change) in changes {
            match change {
                Some(paused) => {
                    if *is_revived {
                        locked.end_conversation(participant, Cancelled);
                    }
                    locked.pause(paused.clone(), progress.record.started);
                }
                None if *is_revived => {}
                None => drop(locked.take_conversation(participant)),
            }
        }
        let is_replaced = |whose: &Id| changes.iter().any(|(it, now)| it == whose && now.is_none());
        if let Some(participant) = found.filter(|it| progress.record.cancels && !is_replaced(it)) {
            locked.end_conversation(participant, Cancelled);
        }
        if locked.head().handoff.is_some() {
            locked.end_conversations(None, Cancelled);
        }
    }
}
