//! One attempt at a turn: its facts, and what it has done so far.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use botmesh_internal::{
    records::{Choice, Cue, Effect, Json, Paused, Sealed},
    turns,
};
use botmesh_spi::{
    Capabilities, ChatKind, Entry, Id, Inbound, Message, MessageKind, Presence, Said, Timestamp,
    store::{Key, Kind, StoreError},
};
use foldhash::HashMap;
use parking_lot::Mutex;

use super::{lane::Work, menu, sends::EarlierSends, speculation::Speculation, talk::Talk};
use crate::{
    ChatKey, ReplyWindow, UserKey,
    engine::{
        Engine,
        chat::{Chat, Locked},
        intake::Known,
        read,
    },
    routing::Reading,
    wiring::Wiring,
};

pub(super) type Claim = turns::Claim<Arc<Inbound>>;

pub(crate) struct Attempt {
    pub(crate) engine: Arc<Engine>,
    pub(crate) chat: Arc<Chat>,
    pub(crate) id: Id,
    pub(crate) number: u64,
    pub(crate) wiring: Arc<Wiring>,
    /// When this process began it, which for a resumed turn is not when the turn began.
    pub(super) began: Timestamp,
    /// In the order in which they were sent. There are some unless it has a cue.
    pub(crate) messages: Vec<Arc<Inbound>>,
    /// The last of them, or else an empty one.
    newest: Arc<Inbound>,
    pub(crate) cue: Option<Arc<Cue>>,
    /// The conversation that was waiting for it.
    pub(crate) paused: Option<Arc<Paused>>,
    /// Under which name its sender's own conversations are kept.
    pub(super) own_participant: Id,
    pub(crate) was_handed_off: bool,
    /// Whether it has a cue, and the access lists have since shut its chat or user out.
    pub(super) is_blocked: bool,
    pub(crate) reply_window: ReplyWindow,
    pub(crate) address: Id,
    pub(crate) is_group: bool,
    pub(crate) first_contact: bool,
    pub(super) is_command: bool,
    pub(super) choice: OnceLock<Choice>,
    /// The choices of the menu that its one recording may answer, once a hook has given the words.
    pub(super) spoken_choices: Vec<Choice>,
    pub(super) sender: Known,
    /// The unread messages that it stands on, unless it was sealed before it began.
    pub(super) claim: Option<Claim>,
    pub(super) progress: Mutex<Progress>,
    /// Held while a send is queued, so that concurrent sends keep the order of their first polls.
    pub(super) sending: tokio::sync::Mutex<Option<Box<EarlierSends>>>,
}

#[derive(Default)]
pub(super) struct Progress {
    /// What the next write will record as sealed.
    pub(super) record: Arc<Sealed>,
    /// Whether nothing more may be recorded.
    pub(super) is_over: bool,
    /// How many effects have been given each name.
    pub(super) uses: HashMap<Id, u32>,
    /// What earlier runs recorded and this one has not come to yet, by key. This and `writes` are
    /// ordered so that a simulated run makes the same batches each time.
    pub(super) to_replay: BTreeMap<Id, Effect>,
    /// The keys of all its effect records.
    pub(super) recorded: Vec<Id>,
    /// Plain writes, by the name of the value. They wait for the commit, and `None` deletes.
    pub(super) writes: BTreeMap<Id, Option<Json>>,
    /// When those of them that have a lifetime expire.
    pub(super) expiries: HashMap<Id, Timestamp>,
    /// Which of them were made by the work of which `once`. A replay skips that work.
    pub(super) written_within: Vec<(Id, Id)>,
    /// The words that its hooks have kept, by the id of the file. Its own messages lack them.
    pub(super) transcripts: Vec<(Id, String)>,
    pub(super) talk: Talk,
    pub(super) speculation: Option<Box<Speculation>>,
    pub(super) tried_to_send: bool,
    /// Whether it has queued a new message, which a reaction, an edit or a delete is not.
    pub(super) has_answered: bool,
    pub(super) showed_typing: bool,
    pub(super) passed: bool,
}

impl Attempt {
    /// Returns `None` if it had to drop a sealed turn whose messages are no longer stored.
    pub(super) async fn new(
        locked: &mut Locked<'_>,
        work: Work,
    ) -> Result<Option<Arc<Self>>, StoreError> {
        let sender = match &work {
            Work::Begin(claim) => &claim.sender,
            Work::Cue(sealed) | Work::Resume(sealed) => &sealed.sender,
        };
        let sender = locked.person(sender).await?;
        let is_resumed = matches!(work, Work::Resume(_));
        let (record, messages, effects, claim) = match work {
            Work::Cue(record) => (record, Vec::new(), BTreeMap::new(), None),
            Work::Begin(claim) => {
                let (record, messages) = begin(locked, &claim, !sender.person.met);
                (Arc::new(record), messages, BTreeMap::new(), Some(claim))
            }
            Work::Resume(record) => {
                let (messages, effects) = Box::pin(recall(locked, &record)).await?;
                (record, messages, effects, None)
            }
        };
        let blank = || Arc::new(Inbound::new(sender.person.sender.clone(), Message::default()));
        let Some(newest) =
            messages.last().cloned().or_else(|| record.cue.as_ref().map(|_| blank()))
        else {
            locked.edit().head.sealed.remove(0);
            locked
                .engine
                .bot
                .report(format!("the messages of turn {} are gone", record.id).into(), None);
            return Box::pin(locked.commit()).await.map(|_| None);
        };
        let is_command = matches!(locked.reading(&newest), Reading::Command { .. });
        // A member's conversation may have begun under an id that has since become an alias.
        let conversations = locked.conversations();
        let own =
            sender.ids().find_map(|id| conversations.get(id)).filter(|_| record.cue.is_none());
        let own_participant =
            own.map_or_else(|| locked.participant(sender.id()), |it| it.participant.clone());
        let paused =
            record.conversation.as_ref().or(own).or(conversations.of_turn(&record)).cloned();
        Ok(Some(Arc::new(Self {
            engine: locked.engine.clone(),
            chat: locked.chat.clone(),
            id: record.id.clone(),
            number: record.number,
            wiring: locked.engine.bot.wiring(),
            began: locked.now,
            messages,
            newest,
            cue: record.cue.clone(),
            paused,
            own_participant,
            was_handed_off: locked.head().handoff.is_some(),
            is_blocked: record.cue.is_some() && !locked.admits(Some(&sender)),
            reply_window: locked.reply_window(),
            address: locked.address(),
            is_group: locked.head().kind != ChatKind::Direct,
            first_contact: record.first_contact,
            is_command,
            choice: record.choice.clone().map(OnceLock::from).unwrap_or_default(),
            spoken_choices: claim.as_ref().map_or(Vec::new(), |it| menu::for_speech(locked, it)),
            sender,
            sending: is_resumed.then(|| Box::new(EarlierSends::new(&record))).into(),
            claim,
            progress: Mutex::new(Progress {
                talk: Talk::new(&record),
                record,
                recorded: effects.keys().cloned().collect(),
                to_replay: effects,
                ..Progress::default()
            }),
        })))
    }

    pub(crate) fn newest(&self) -> &Inbound {
        &self.newest
    }

    /// The sequence number of each message.
    pub(crate) fn seqs(&self) -> Vec<u64> {
        self.progress.lock().record.messages.clone()
    }

    pub(crate) fn started(&self) -> Timestamp {
        self.progress.lock().record.started
    }

    pub(crate) fn chat_key(&self) -> &ChatKey {
        &self.chat.key
    }

    pub(crate) fn sender_id(&self) -> &Id {
        self.sender.id()
    }

    pub(crate) fn capabilities(&self) -> &Capabilities {
        &self.chat.account.channel.capabilities
    }

    pub(crate) fn without_mention<'a>(&self, text: &'a str) -> &'a str {
        self.chat.account.without_mention(text)
    }

    pub(crate) fn user(&self) -> UserKey {
        UserKey(self.chat.owner_of(self.sender.id()))
    }

    pub(crate) fn tap(&self) -> Option<&str> {
        let tapped = self.newest().message.tap().map(|tap| &*tap.id);
        tapped.or(self.choice.get().map(|choice| &*choice.id))
    }

    pub(crate) fn has_kind(&self, kind: MessageKind) -> bool {
        if self.choice.get().is_some() {
            return kind == MessageKind::Tap;
        }
        let mut messages = self.messages.iter().map(|inbound| &inbound.message);
        messages.any(|it| it.kind() == kind || it.parts.iter().any(|part| part.kind() == kind))
    }

    /// Its text before any hook has rewritten it.
    pub(crate) fn text(&self) -> Arc<str> {
        match (self.choice.get(), self.messages.as_slice()) {
            (Some(choice), _) => choice.label.as_str().into(),
            (_, [only]) => only.message.text.as_str().into(),
            (_, messages) => {
                let texts = messages.iter().map(|inbound| inbound.message.text.as_str());
                texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n").into()
            }
        }
    }

    pub(crate) fn pass(&self) {
        self.progress.lock().passed = true;
    }

    pub(crate) async fn presence(&self, presence: Presence<'_>) {
        self.chat.account.presence(&self.engine, &self.address, presence).await;
    }

    pub(crate) async fn show_typing(&self) {
        self.progress.lock().showed_typing = true;
        self.presence(Presence::Typing(&self.newest().message.id)).await;
    }

    /// The ref of the message for whose answer the platform may be holding a place.
    pub(super) fn placeholder(&self) -> Option<&Id> {
        Some(&self.newest().message.id)
            .filter(|id| self.capabilities().placeholders && !id.is_empty())
    }

    /// Tells the transport which placeholders the turn, which has finished, left empty.
    pub(super) fn release_placeholders(&self) {
        let filled = self.placeholder().filter(|_| self.progress.lock().has_answered);
        let messages = self.messages.iter().map(|it| &it.message);
        let unanswered = messages.filter(|it| Some(&it.id) != filled);
        self.chat.account.release_placeholders(&self.address, unanswered);
    }

    /// Ends the attempt, also for any context that a handler has kept.
    pub(super) fn close(self: &Arc<Self>) {
        let mut progress = self.progress.lock();
        (progress.is_over, progress.speculation) = (true, None);
        if progress.showed_typing {
            let attempt = self.clone();
            tokio::spawn(async move { attempt.presence(Presence::TypingStopped).await });
        }
    }
}

fn begin(locked: &Locked<'_>, claim: &Claim, first_contact: bool) -> (Sealed, Vec<Arc<Inbound>>) {
    let mut sorted: Vec<_> = claim.messages.iter().collect();
    if sorted.iter().all(|unread| unread.item.message.sent_at.is_some()) {
        sorted.sort_by_key(|unread| unread.item.message.sent_at);
    }
    let oldest = &claim.messages[0];
    let record = Sealed {
        id: locked.turn_id(oldest.seq, oldest.arrived),
        number: oldest.seq,
        sender: claim.sender.clone(),
        messages: sorted.iter().map(|unread| unread.seq).collect(),
        attempts: claim.attempt,
        started: locked.now,
        first_contact,
        choice: menu::choice(locked, claim),
        ..Sealed::default()
    };
    (record, sorted.into_iter().map(|unread| unread.item.clone()).collect())
}

/// Reads back a sealed turn's messages and recorded effects.
async fn recall(
    locked: &Locked<'_>,
    record: &Sealed,
) -> Result<(Vec<Arc<Inbound>>, BTreeMap<Id, Effect>), StoreError> {
    let (store, owner) = (locked.engine.store(), locked.owner());
    let keys: Vec<_> =
        record.messages.iter().map(|seq| Key::numbered(owner, Kind::Message, *seq)).collect();
    let mut messages = Vec::new();
    for row in store.get(&keys).await?.into_iter().flatten() {
        if let Said::User(inbound) = row.body.read::<Entry>()?.said {
            messages.push(inbound);
        }
    }
    let mut effects = BTreeMap::new();
    for row in read::all(store, owner, Kind::Effect).await? {
        if row.key.seq == record.number {
            effects.insert(row.key.name, row.body.read()?);
        }
    }
    Ok((messages, effects))
}
