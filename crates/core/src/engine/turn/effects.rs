//! What a turn records so as not to do it twice, and the values that it reads and writes.

use botmesh_internal::records::{Effect, Json};
use botmesh_spi::{
    Id,
    store::{Body, Key, Kind, Record},
};

use super::{Attempt, seal::Superseded};
use crate::{
    Error, Outcome,
    engine::{chat::Locked, read},
};

/// Whose values.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Space {
    Profile,
    Chat,
}

impl Space {
    fn effect_name(self, key: &str) -> String {
        match self {
            Self::Profile => format!("profile:{key}"),
            Self::Chat => format!("state:{key}"),
        }
    }
}

pub(super) fn effect_key(chat: &Id, turn: u64, effect: u32) -> Key {
    Key { owner: chat.clone(), kind: Kind::Effect, seq: turn, name: Id::of(effect) }
}

impl From<Superseded> for Error {
    fn from(Superseded: Superseded) -> Self {
        Self::TurnOver
    }
}

impl Attempt {
    pub(crate) fn next_effect(&self) -> u32 {
        let mut progress = self.progress.lock();
        progress.next_effect += 1;
        progress.next_effect
    }

    /// From here on effects are numbered apart from the handler's, and from those of other retries.
    /// A replay that gets further than the failed run then cannot mistake the apology for its reply.
    pub(super) fn number_effects_apart(&self) {
        let mut progress = self.progress.lock();
        progress.next_effect = (progress.record.retries % 2000 + 1) * 1_000_000;
    }

    /// The result that an earlier run recorded for this effect.
    fn replay(&self, number: u32, name: &str) -> Option<Json> {
        let mut progress = self.progress.lock();
        let effect = progress.effects.get(&number).filter(|effect| effect.name == name)?;
        let (value, next) = (effect.value.clone(), effect.next);
        progress.next_effect = progress.next_effect.max(next);
        Some(value)
    }

    fn put_effect(&self, locked: &mut Locked<'_>, number: u32, effect: &Effect) {
        let key = effect_key(locked.owner(), self.number, number);
        locked.batch.put(Record::new(key, Body::new(effect.clone())));
    }

    pub(crate) async fn once(
        &self,
        number: u32,
        name: &str,
        work: impl Future<Output = Outcome<Json>>,
    ) -> Outcome<Json> {
        let name = format!("once:{name}");
        if let Some(value) = self.replay(number, &name) {
            return Ok(value);
        }
        self.seal().await.map_err(Error::from)?;
        let value = work.await?;
        let effect = Effect {
            name,
            value: value.clone(),
            replaced: None,
            next: self.progress.lock().next_effect,
        };
        let _unconditional = self
            .record(|locked| self.put_effect(locked, number, &effect))
            .await
            .map_err(Error::from)?;
        self.progress.lock().effects.insert(number, effect);
        Ok(value)
    }

    fn key(&self, space: Space, name: &str) -> Key {
        match space {
            Space::Profile => Key::named(&self.user().0, Kind::Profile, name),
            Space::Chat => Key::named(&self.chat.key.0, Kind::State, name),
        }
    }

    async fn read(&self, key: &Key) -> Option<(Json, u64)> {
        self.chat.patiently(&self.engine, || read::value(self.engine.store(), key.clone())).await
    }

    pub(crate) async fn get(&self, space: Space, name: &str) -> Option<Json> {
        let key = self.key(space, name);
        let own = self.progress.lock().writes.get(&key).cloned();
        match own.or_else(|| self.before_replayed_update(space, name)) {
            Some(value) => value,
            None => self.read(&key).await.map(|(value, _)| value),
        }
    }

    /// In a replay, a value that the turn has yet to update reads as it did the first time, so that
    /// the handler takes the same path.
    fn before_replayed_update(&self, space: Space, key: &str) -> Option<Option<Json>> {
        let name = self.claim.is_none().then(|| space.effect_name(key))?;
        let progress = self.progress.lock();
        (progress.effects.iter())
            .filter(|(number, effect)| **number > progress.next_effect && effect.name == name)
            .min_by_key(|(number, _)| **number)
            .map(|(_, effect)| effect.replaced.clone())
    }

    pub(crate) fn set(&self, space: Space, name: &str, value: Option<Json>) -> Result<(), Error> {
        let mut progress = self.progress.lock();
        if progress.is_over {
            return Err(Error::TurnOver);
        }
        progress.writes.insert(self.key(space, name), value);
        Ok(())
    }

    /// Compare-and-set, in one write with the record of having done it.
    pub(crate) async fn update(
        &self,
        number: u32,
        space: Space,
        name: &str,
        mut change: impl FnMut(Option<&Json>) -> Result<Json, Error>,
    ) -> Result<Json, Error> {
        let (key, name) = (self.key(space, name), space.effect_name(name));
        let value = loop {
            if let Some(value) = self.replay(number, &name) {
                break value;
            }
            let (stored, version) = self.read(&key).await.unzip();
            let replaced = self.progress.lock().writes.get(&key).cloned().unwrap_or(stored);
            let effect = Effect {
                name: name.clone(),
                value: change(replaced.as_ref())?,
                replaced,
                next: number,
            };
            let write = |locked: &mut Locked<'_>| {
                let record = Record::new(key.clone(), Body::new(effect.value.clone()));
                locked
                    .batch
                    .expect(key.clone(), version)
                    .put(record.version(read::random_version()));
                self.put_effect(locked, number, &effect);
            };
            if self.record(write).await?.is_ok() {
                self.progress.lock().effects.insert(number, effect);
            }
        };
        self.progress.lock().writes.remove(&key);
        Ok(value)
    }
}
