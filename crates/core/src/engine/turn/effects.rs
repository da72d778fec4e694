//! What a turn records so as not to do it twice, and the values that it reads and writes.

use std::{fmt::Display, sync::Arc};

use botmesh_internal::records::{Effect, Json};
use botmesh_spi::{
    Id,
    store::{Batch, Body, Key, Kind, Record},
};

use super::Attempt;
use crate::{Error, Outcome, engine::read};

tokio::task_local! {
    /// The key of the `once` whose work is being polled. A replay skips that work, so the effects
    /// in it are counted apart from those around it.
    static WITHIN: Id;
}

/// Whose values.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Space {
    Profile,
    Chat,
}

impl Space {
    fn qualify(self, key: &str) -> Id {
        match self {
            Self::Profile => Id::of(format_args!("profile:{key}")),
            Self::Chat => Id::of(format_args!("state:{key}")),
        }
    }
}

pub(super) fn effect_key(chat: &Id, turn: u64, effect: &Id) -> Key {
    Key { owner: chat.clone(), kind: Kind::Effect, seq: turn, name: effect.clone() }
}

/// Whether an effect is the `once` with this key, or was made by its work.
fn is_within(effect: &str, once: &str) -> bool {
    effect.strip_prefix(once).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

impl Attempt {
    /// Where an effect is called from: the `once` that it is in, or else this hook or route.
    pub(super) fn scope(&self, outermost: &Id) -> Id {
        WITHIN.try_with(Id::clone).unwrap_or_else(|_| outermost.clone())
    }

    /// Which use of this name it is, counted from one.
    pub(super) fn count_use(&self, name: Id) -> u32 {
        *self.progress.lock().uses.entry(name).and_modify(|uses| *uses += 1).or_insert(1)
    }

    /// An effect's key depends on no effect of another name, so a replay that skips those, or makes
    /// them in another order, still finds it.
    fn name_effect(&self, scope: &Id, name: impl Display) -> Id {
        let name = Id::of(format_args!("{}/{name}", self.scope(scope)));
        Id::of(format_args!("{name}#{}", self.count_use(name.clone())))
    }

    pub(crate) fn name_once(&self, scope: &Id, name: &str) -> Id {
        self.name_effect(scope, format_args!("once:{name}"))
    }

    pub(crate) fn name_update(&self, scope: &Id, space: Space, key: &str) -> Id {
        self.name_effect(scope, space.qualify(key))
    }

    /// Stores a batch for the turn, sealing it if need be. Returns whether its conditions held.
    async fn write(self: &Arc<Self>, batch: Batch) -> Result<bool, Error> {
        let attempt = self.clone();
        let write = async move {
            let written = attempt.record(|locked| {
                locked.batch.conditions.extend_from_slice(&batch.conditions);
                locked.batch.changes.extend_from_slice(&batch.changes);
            });
            written.await.ok().map(|written| written.is_ok())
        };
        self.detached(Box::pin(write)).await.flatten().ok_or(Error::TurnOver)
    }

    fn batch_with(&self, key: &Id, effect: Effect) -> Batch {
        self.progress.lock().recorded.push(key.clone());
        let mut batch = Batch::default();
        batch.put(Record::new(effect_key(&self.chat.key.0, self.number, key), Body::new(effect)));
        batch
    }

    pub(crate) async fn once(
        self: &Arc<Self>,
        key: Id,
        work: impl Future<Output = Outcome<Json>>,
    ) -> Outcome<Json> {
        if let Some(result) = self.replay_once(&key) {
            return Ok(result?);
        }
        self.write(Batch::default()).await?;
        let result = WITHIN.scope(key.clone(), work).await;
        let effect = {
            let progress = self.progress.lock();
            let touched = progress.written_within.iter().filter(|(once, _)| is_within(once, &key));
            let write =
                |(_, name): &(Id, Id)| Some((name.clone(), progress.writes.get(name)?.clone()));
            Effect::Once {
                // The handler may go on to tell the user of a failure. A replay must not make that
                // untrue.
                result: result.clone().map_err(|failure| failure.to_string()),
                order: progress.recorded.len(),
                retries: progress.record.retries,
                writes: touched.filter_map(write).collect(),
                passed: progress.passed,
            }
        };
        self.write(self.batch_with(&key, effect)).await?;
        result
    }

    /// Leaves the turn as a `once` left it in an earlier run, and returns its result.
    fn replay_once(&self, key: &Id) -> Option<Result<Json, String>> {
        let progress = &mut *self.progress.lock();
        let Effect::Once { result, order, retries, writes, passed } =
            progress.to_replay.remove(key)?
        else {
            return None;
        };
        // An operator's retry does failed work again, unless later work may have made up for it.
        let is_later_success = |effect: &Effect| matches!(effect, Effect::Once { result: Ok(_), order: later, .. } if *later > order);
        if result.is_err()
            && retries < progress.record.retries
            && !progress.to_replay.values().any(is_later_success)
        {
            return None;
        }
        for (_, nested) in progress.to_replay.extract_if(|nested, _| is_within(nested, key)) {
            if let Effect::Updated { name, .. } = nested {
                progress.writes.remove(&name);
            }
        }
        progress.written_within.extend(writes.iter().map(|(name, _)| (key.clone(), name.clone())));
        progress.writes.extend(writes);
        progress.passed |= passed;
        Some(result)
    }

    /// Where the value with this [qualified](Space::qualify) name is stored.
    pub(super) fn value_key(&self, name: &str) -> Key {
        match name.split_once(':').unwrap_or_default() {
            ("profile", name) => Key::named(&self.user().0, Kind::Profile, name),
            (_, name) => Key::named(&self.chat.key.0, Kind::State, name),
        }
    }

    async fn read(&self, key: &Key) -> Option<(Json, u64)> {
        self.chat.patiently(&self.engine, || read::value(self.engine.store(), key.clone())).await
    }

    pub(crate) async fn get(&self, space: Space, name: &str) -> Option<Json> {
        let name = space.qualify(name);
        let own = self.progress.lock().writes.get(&name).cloned();
        match own.or_else(|| self.before_replayed_update(&name)) {
            Some(value) => value,
            None => self.read(&self.value_key(&name)).await.map(|(value, _)| value),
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

    pub(crate) fn set(&self, space: Space, name: &str, value: Option<Json>) -> Result<(), Error> {
        let mut progress = self.progress.lock();
        if progress.is_over {
            return Err(Error::TurnOver);
        }
        let name = space.qualify(name);
        progress.written_within.extend(WITHIN.try_with(|once| (once.clone(), name.clone())));
        progress.writes.insert(name, value);
        Ok(())
    }

    /// Compare-and-set, in one write with the record of having done it.
    pub(crate) async fn update(
        self: &Arc<Self>,
        effect: Id,
        space: Space,
        name: &str,
        mut change: impl FnMut(Option<&Json>) -> Result<Json, Error>,
    ) -> Result<Json, Error> {
        let name = space.qualify(name);
        let key = self.value_key(&name);
        let replayed = self.progress.lock().to_replay.remove(&effect);
        let new = loop {
            if let Some(Effect::Updated { new, .. }) = replayed {
                break new;
            }
            let (stored, version) = self.read(&key).await.unzip();
            let old = self.progress.lock().writes.get(&name).cloned().unwrap_or(stored);
            let (new, order) = (change(old.as_ref())?, self.progress.lock().recorded.len());
            let updated = Effect::Updated { name: name.clone(), order, old, new: new.clone() };
            let record = Record::new(key.clone(), Body::new(new.clone()));
            let mut batch = self.batch_with(&effect, updated);
            batch.expect(key.clone(), version).put(record.version(read::random_version()));
            if self.write(batch).await? {
                break new;
            }
        };
        self.progress.lock().writes.remove(&name);
        Ok(new)
    }
}
