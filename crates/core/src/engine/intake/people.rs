//! Who a sender is: their stored record, and a chat's memory of it.

use std::sync::{Arc, atomic::Ordering::SeqCst};

use botmesh_internal::records::Person;
use botmesh_spi::{
    Event, EventKind, Id, Sender,
    store::{Batch, Body, Key, Kind, Record, StoreError},
};

use super::link::link_person;
use crate::{
    UserKey,
    engine::{Engine, chat::Locked, read},
};

/// How many senders a chat remembers.
const REMEMBERED: usize = 256;

/// A user's record as it was read or written.
#[derive(Clone)]
pub(in crate::engine) struct Known {
    key: UserKey,
    pub(in crate::engine) person: Arc<Person>,
    /// `None` if they are not stored.
    pub(super) version: Option<u64>,
    /// The engine's count of relinks at the time.
    relinks: u64,
    /// Whether the store is known to say that they are in this chat.
    is_member: bool,
}

impl Known {
    /// Reads the user that `owner`, or whatever it turned out to be an alias of, belongs to.
    pub(super) async fn read(engine: &Engine, owner: Id) -> Result<Self, StoreError> {
        let relinks = engine.relinks.load(SeqCst);
        let (user, found) = read::person(engine.store(), &UserKey(owner)).await?;
        let (person, version) = found.unzip();
        let stranger = || Person {
            sender: Sender::new(user.id()),
            created: engine.now(),
            ..Person::default()
        };
        let person = person.unwrap_or_else(|| Arc::new(stranger()));
        Ok(Self { key: user, person, version, relinks, is_member: false })
    }

    /// Their stable id.
    pub(in crate::engine) fn id(&self) -> &Id {
        &self.person.sender.id
    }

    pub(in crate::engine) fn ids(&self) -> impl Iterator<Item = &Id> + Clone {
        self.person.sender.aliases.iter().chain([self.id()])
    }

    /// Them under their stable id, with what `sender` says in place of what was stored.
    pub(super) fn describe(&self, sender: &Sender) -> Sender {
        let mut described = self.person.sender.clone();
        described.name = sender.name.clone().or(described.name);
        described.username = sender.username.clone().or(described.username);
        described.language = sender.language.clone().or(described.language);
        described.is_bot = sender.is_bot;
        described
    }

    fn is_outdated_by(&self, sender: &Sender) -> bool {
        fn differs<T: PartialEq>(given: &Option<T>, stored: &Option<T>) -> bool {
            given.is_some() && given != stored
        }
        let stored = &self.person.sender;
        differs(&sender.name, &stored.name)
            || differs(&sender.username, &stored.username)
            || differs(&sender.language, &stored.language)
            || sender.is_bot != stored.is_bot
    }

    pub(super) fn expect_unchanged(&self, batch: &mut Batch) {
        batch.expect(Key::single(&self.key.0, Kind::Contact), self.version);
    }

    /// Adds to `batch` a change to their record that is conditional on its version.
    pub(in crate::engine) fn change(
        &mut self,
        batch: &mut Batch,
        change: impl FnOnce(&mut Person),
    ) {
        let key = Key::single(&self.key.0, Kind::Contact);
        change(Arc::make_mut(&mut self.person));
        let version = self.version.map_or(1, |version| version + 1);
        batch.expect(key.clone(), self.version.replace(version));
        batch.put(Record::new(key, Body::new(self.person.clone())).version(version));
    }
}

impl Locked<'_> {
    pub(in crate::engine) async fn person(&mut self, id: &Id) -> Result<Known, StoreError> {
        let relinks = self.engine.relinks.load(SeqCst);
        match self.people.get(id).filter(|known| known.relinks == relinks) {
            Some(known) => Ok(known.clone()),
            None => Box::pin(Known::read(self.engine, self.chat.owner_of(id))).await,
        }
    }

    /// Finds a sender, first linking any of their ids that are new, unless they or their chat are
    /// refused and no block of theirs needs the link.
    pub(super) async fn identify(
        &mut self,
        event: &Event,
        sender: &Sender,
    ) -> Result<Option<Known>, StoreError> {
        let known = self.person(&sender.id).await?;
        let is_linked = sender.aliases.iter().all(|alias| known.ids().any(|id| id == alias));
        // A receipt must not bring back someone who has been erased.
        if is_linked || matches!(event.kind, EventKind::Receipt(_)) && !self.exists() {
            return Ok(Some(known));
        }
        let ids = known.ids().chain(&sender.aliases).map(|id| self.chat.account.owner(id));
        if self.engine.bot.0.access.blocks_only_the_chat(self.listed_as(), ids)
            || self.engine.is_from_a_stranger(&self.chat.account, event).await?
        {
            return Ok(None);
        }
        link_person(self.engine, &self.chat.account, sender).await.map(Some)
    }

    /// Adds to the next commit whatever `sender` says that is not stored yet.
    pub(in crate::engine) fn update_person(&mut self, sender: &Sender, mut known: Known) -> Known {
        if known.version.is_none() || known.is_outdated_by(sender) {
            let described = known.describe(sender);
            known.change(&mut self.batch, |person| person.sender = described);
        }
        if !std::mem::replace(&mut known.is_member, true) {
            let key = Key::named(&known.key.0, Kind::Member, &self.chat.id);
            self.batch.put(Record::new(key, Body::from_json("true")));
        }
        known
    }

    /// Remembers a record that has been committed, under `id` and under their stable id.
    pub(in crate::engine) fn cache_person(&mut self, id: &Id, known: Known) {
        if self.people.len() >= REMEMBERED {
            self.people.clear();
        }
        if id != known.id() {
            self.people.insert(id.clone(), known.clone());
        }
        self.people.insert(known.id().clone(), known);
    }
}
