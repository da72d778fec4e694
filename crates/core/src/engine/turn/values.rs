//! The profile, chat-state and shared values that a turn reads and writes.

use std::sync::Arc;

use botmesh_internal::records::{Effect, Json};
use botmesh_spi::{
    Id, Timestamp,
    store::{Key, Kind},
};

use super::{Attempt, effects::WITHIN};
use crate::{
    Error,
    engine::{
        read,
        values::{self, Stored},
    },
};

/// Whose values.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Space {
    Profile,
    Chat,
    Shared,
}

impl Space {
    pub(in crate::engine) fn is_shared(qualified: &str) -> bool {
        qualified.starts_with(&*Self::Shared.qualify(""))
    }

    fn qualify(self, key: &str) -> Id {
        match self {
            Self::Profile => Id::of(format_args!("profile:{key}")),
            Self::Chat => Id::of(format_args!("state:{key}")),
            Self::Shared => Id::of(format_args!("shared:{key}")),
        }
    }
}

impl Attempt {
    pub(crate) fn name_update(&self, scope: &Id, space: Space, key: &str) -> Id {
        self.name_effect(scope, space.qualify(key))
    }

    /// Where the value with this [qualified](Space::qualify) name is stored.
    pub(super) fn value_key(&self, name: &str) -> Key {
        match name.split_once(':').unwrap_or_default() {
            ("profile", name) => Key::named(&self.user().0, Kind::Profile, name),
            ("shared", name) => values::shared_key(name),
            (_, name) => Key::named(&self.chat.key.0, Kind::State, name),
        }
    }

    async fn read(&self, key: &Key) -> Stored {
        let read = || Stored::read(self.engine.store(), key.clone(), self.engine.now());
        self.chat.patiently(&self.engine, read).await
    }

    /// The names of all the values, with those that the turn has written.
    pub(crate) async fn names(&self, space: Space) -> Vec<Id> {
        let prefix = space.qualify("");
        let Key { owner, kind, .. } = self.value_key(&prefix);
        let stored = self
            .chat
            .patiently(&self.engine, || read::all(self.engine.store(), &owner, kind))
            .await;
        let progress = self.progress.lock();
        let written = progress.writes.keys().filter_map(|name| name.strip_prefix(&*prefix));
        stored.into_iter().map(|record| record.key.name).chain(written.map(Id::from)).collect()
    }

    pub(crate) async fn get(&self, space: Space, name: &str) -> Option<Json> {
        let name = space.qualify(name);
        let own = self.progress.lock().writes.get(&name).cloned();
        match own.or_else(|| self.before_replayed_update(&name)) {
            Some(value) => value,
            None => self.read(&self.value_key(&name)).await.value,
        }
    }

    /// In a replay, a value that the turn has yet to update reads as it did the first time, so that
    /// the handler takes the same path.
    fn before_replayed_update(&self, wanted: &Id) -> Option<Option<Json>> {
        let progress = self.progress.lock();
        let updates = progress.to_replay.values().filter_map(|effect| match effect {
            Effect::Updated { name, order, old, .. } if name == wanted => Some((order, old)),
            _ => None,
        });
        updates.min_by_key(|(order, _)| *order).map(|(_, old)| old.clone())
    }

    pub(crate) fn set(
        &self,
        space: Space,
        name: &str,
        value: Option<Json>,
        expiry: Option<Timestamp>,
    ) -> Result<(), Error> {
        let mut progress = self.progress.lock();
        if progress.is_over {
            return Err(Error::TurnOver);
        }
        let name = space.qualify(name);
        progress.written_within.extend(WITHIN.try_with(|once| (once.clone(), name.clone())));
        match expiry {
            Some(expiry) => progress.expiries.insert(name.clone(), expiry),
            None => progress.expiries.remove(&name),
        };
        progress.writes.insert(name, value);
        Ok(())
    }

    /// Compare-and-set, in one write with the record of having done it.
    pub(crate) async fn update(
        self: &Arc<Self>,
        effect: Id,
        space: Space,
        name: &str,
        expiry: Option<Timestamp>,
        mut change: impl FnMut(Option<&Json>) -> Result<Json, Error>,
    ) -> Result<Json, Error> {
        let name = space.qualify(name);
        let key = self.value_key(&name);
        let replayed = self.progress.lock().to_replay.remove(&effect);
        let new = loop {
            if let Some(Effect::Updated { new, .. }) = replayed {
                break new;
            }
            let mut stored = self.read(&key).await;
            let own = self.progress.lock().writes.get(&name).cloned();
            if own.is_some() {
                stored.expiry = self.progress.lock().expiries.get(&name).copied();
            }
            let old = own.unwrap_or(stored.value.take());
            let (new, order) = (change(old.as_ref())?, self.progress.lock().recorded.len());
            let updated = Effect::Updated { name: name.clone(), order, old, new: new.clone() };
            let mut batch = self.batch_with(&effect, updated);
            stored.replace(&mut batch, Some(new.clone()), expiry);
            if self.write(batch).await? {
                break new;
            }
        };
        self.progress.lock().writes.remove(&name);
        Ok(new)
    }
}
