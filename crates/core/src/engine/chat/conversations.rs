//! A chat's waiting conversations.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use botmesh_internal::records::{Asked, Cue, Paused, Queued, Sealed};
use botmesh_spi::{
    ChatKind, Id, Timestamp,
    store::{Key, Kind},
};

use super::Locked;
use crate::{ConversationEnding, Event, UserKey};

#[derive(Default)]
pub(in crate::engine) struct Conversations {
    by_participant: BTreeMap<Id, Arc<Paused>>,
    /// By when each wait runs out, so that a crowded group costs no more per message.
    order: BTreeSet<(Timestamp, Id)>,
}

impl Conversations {
    pub(super) fn is_empty(&self) -> bool {
        self.by_participant.is_empty()
    }

    pub(super) fn len(&self) -> usize {
        self.by_participant.len()
    }

    pub(in crate::engine) fn get(&self, participant: &str) -> Option<&Arc<Paused>> {
        self.by_participant.get(participant)
    }

    /// The one that this user's messages go to: their own, or else one that is for everybody.
    pub(in crate::engine) fn of(&self, user: &str) -> Option<&Arc<Paused>> {
        self.get(user).or_else(|| self.get(&Id::EMPTY))
    }

    pub(in crate::engine) fn of_turn(&self, turn: &Sealed) -> Option<&Arc<Paused>> {
        match turn.cue.as_deref() {
            Some(Cue::Wake(participant)) => self.get(participant),
            _ => self.of(&turn.sender),
        }
    }

    /// All of them, those whose wait runs out soonest first.
    pub(in crate::engine) fn iter(&self) -> impl Iterator<Item = &Arc<Paused>> {
        self.order.iter().map(|(_, participant)| &self.by_participant[participant])
    }

    pub(super) fn insert(&mut self, paused: Arc<Paused>) {
        self.remove(&paused.participant);
        self.order.insert((paused.wait.until, paused.participant.clone()));
        self.by_participant.insert(paused.participant.clone(), paused);
    }

    fn remove(&mut self, participant: &Id) -> Option<Arc<Paused>> {
        let paused = self.by_participant.remove(participant)?;
        self.order.remove(&(paused.wait.until, participant.clone()));
        Some(paused)
    }
}

impl Locked<'_> {
    /// Under which name this user's conversations here are kept.
    pub(in crate::engine) fn participant(&self, user: &Id) -> Id {
        let is_own = self.head().kind != ChatKind::Direct
            && !self.engine.settings().one_conversation_per_chat;
        if is_own { user.clone() } else { Id::EMPTY }
    }

    /// Whose conversation the running turn has. It is that turn's to end or to move on.
    pub(in crate::engine) fn conversation_in_use(&self) -> Option<Id> {
        Some(self.conversations().of_turn(self.head().sealed.first()?)?.participant.clone())
    }

    pub(in crate::engine) fn put_conversation(&mut self, paused: Arc<Paused>) {
        let key = Key::named(self.owner(), Kind::Conversation, &paused.participant);
        self.keep(key, paused.clone(), self.conversations().is_empty());
        self.edit().conversations.insert(paused);
    }

    pub(in crate::engine) fn take_conversation(&mut self, participant: &Id) -> Option<Arc<Paused>> {
        self.conversations().get(participant)?;
        self.discard(Key::named(self.owner(), Kind::Conversation, participant));
        self.edit().conversations.remove(participant)
    }

    pub(in crate::engine) fn end_conversation(
        &mut self,
        participant: &Id,
        ending: ConversationEnding,
    ) {
        if let Some(paused) = self.take_conversation(participant) {
            let (chat, name) = (self.chat.key.clone(), paused.start.name.clone());
            let user = UserKey(self.chat.owner_of(&paused.user));
            self.news.push(Event::ConversationEnded { chat, user, name, ending });
        }
    }

    pub(in crate::engine) fn end_conversations(
        &mut self,
        except: Option<&Id>,
        ending: ConversationEnding,
    ) {
        let all = self.conversations().iter().map(|paused| &paused.participant);
        for participant in all.filter(|it| Some(*it) != except).cloned().collect::<Vec<_>>() {
            self.end_conversation(&participant, ending);
        }
    }

    /// Stores where a turn that `started` then has left a conversation.
    pub(in crate::engine) fn pause(&mut self, paused: Arc<Paused>, started: Timestamp) {
        let Some(asking) = &paused.wait.question else { return self.put_conversation(paused) };
        let front_is_out = self.head().tries.in_flight || self.head().tries.maybe_delivered;
        let is_queued = self.is_question_queued(&paused.participant, front_is_out.into());
        // The head's mark is older than the turn if a hook stopped the question.
        let sent = self.head().asked.unwrap_or_default();
        let sent = Asked { at: sent.at.max(started), ..sent };
        let asked = asking.asked.or((!is_queued).then_some(sent));
        self.set_asked(paused, asked);
    }

    /// A try at the first part in the outbox begins, or else has failed. If that part is a question,
    /// its time counts from the try that may have reached the user.
    pub(in crate::engine) fn note_asking(&mut self, part: &Queued, has_begun: bool) {
        if part.asks.is_none() || self.head().tries.maybe_delivered {
            return;
        }
        let asked = has_begun.then(|| Asked { after_seq: self.head().last_seq, at: self.now });
        self.edit().head.asked = asked;
        if let Some(paused) = self.waiting_on(part, 1) {
            self.set_asked(paused, asked);
        }
    }

    /// A part has left the outbox, as the message with this ref or else unseen.
    pub(in crate::engine) fn note_settled(&mut self, part: &Queued, message: Option<&Id>) {
        let Some(mut paused) = self.waiting_on(part, 0) else { return };
        let Some(message) = message else {
            if !self.is_being_answered(&paused.participant) {
                self.end_conversation(&paused.participant, ConversationEnding::Failed);
            }
            return;
        };
        let asking = Arc::make_mut(&mut paused).wait.question.iter_mut();
        asking.for_each(|it| it.message = Some(message.clone()).filter(|id| !id.is_empty()));
        self.put_conversation(paused);
    }

    /// Whether the running turn is in this conversation, or may yet be. It needs that to resume after a crash.
    fn is_being_answered(&self, participant: &Id) -> bool {
        let wiring = self.engine.bot.wiring();
        let may_answer = |turn: &Arc<Sealed>| {
            matches!(turn.cue.as_deref(), None | Some(Cue::Wake(_)))
                && (turn.routes.is_empty() || wiring.routes.is_in_conversation(turn))
        };
        self.conversation_in_use().as_ref() == Some(participant)
            && self.head().sealed.first().is_some_and(may_answer)
    }

    /// The stored conversation whose question this part is, given where the later parts begin. While
    /// the part's turn is running, what is stored is the question before.
    fn waiting_on(&self, part: &Queued, later: usize) -> Option<Arc<Paused>> {
        let participant = part.asks.as_ref()?;
        let is_running = self.head().sealed.iter().any(|turn| Some(turn.number) == part.turn);
        let paused = self.conversations().get(participant).filter(|it| it.wait.question.is_some());
        paused.filter(|_| !is_running && !self.is_question_queued(participant, later)).cloned()
    }

    fn is_question_queued(&self, participant: &Id, from: usize) -> bool {
        self.outbox().iter().skip(from).any(|(_, part)| part.asks.as_ref() == Some(participant))
    }

    fn set_asked(&mut self, mut paused: Arc<Paused>, asked: Option<Asked>) {
        let wait = &mut Arc::make_mut(&mut paused).wait;
        let Some(asking) = &mut wait.question else { return };
        // A question that never goes out still has to time out.
        let from = asked.map_or(self.now + self.engine.settings().send_deadline, |asked| asked.at);
        (asking.asked, wait.until) = (asked, from + asking.timeout);
        self.put_conversation(paused);
    }
}
