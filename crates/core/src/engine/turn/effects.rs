//! What a turn records so as not to do it twice.

use std::{fmt::Display, sync::Arc};

use botmesh_internal::records::{self, Effect, Json, short_id, stable_hash};
use botmesh_spi::{
    Id,
    store::{Batch, Body, Key, Kind, Record},
};

use super::{Attempt, Halt};
use crate::{
    ChatKey, Error, Failure, Handoff, Job, Outcome,
    engine::{chat::Locked, jobs},
};

tokio::task_local! {
    /// The key of the `once` whose work is being polled. A replay skips that work, so the effects
    /// in it are counted apart from those around it.
    pub(super) static WITHIN: Id;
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
    pub(super) fn name_effect(&self, scope: &Id, name: impl Display) -> Id {
        let name = Id::of(format_args!("{}/{name}", self.scope(scope)));
        Id::of(format_args!("{name}#{}", self.count_use(name.clone())))
    }

    pub(crate) fn name_once(&self, scope: &Id, name: &str) -> Id {
        self.name_effect(scope, format_args!("once:{name}"))
    }

    /// Stores a batch for the turn, sealing it if need be. Returns whether its conditions held.
    pub(super) async fn write(self: &Arc<Self>, batch: Batch) -> Result<bool, Error> {
        self.write_with(batch, |_| ()).await
    }

    async fn write_with(
        self: &Arc<Self>,
        batch: Batch,
        change: impl Fn(&mut Locked<'_>) + Send + Sync + 'static,
    ) -> Result<bool, Error> {
        let attempt = self.clone();
        let write = async move {
            let written = attempt.record(|locked| {
                locked.batch.conditions.extend_from_slice(&batch.conditions);
                locked.batch.changes.extend_from_slice(&batch.changes);
                change(locked);
            });
            written.await.ok().map(|written| written.is_ok())
        };
        self.detached(Box::pin(write)).await.flatten().ok_or(Error::TurnOver)
    }

    pub(super) fn batch_with(&self, key: &Id, effect: Effect) -> Batch {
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
        // For a sealed turn this stores nothing, and so would not find out that the chat is lost.
        self.chat.doubt_among_replicas();
        self.write(Batch::default()).await?;
        let result = WITHIN.scope(key.clone(), work).await;
        let effect = {
            let progress = self.progress.lock();
            let touched = progress.written_within.iter().filter(|(once, _)| is_within(once, &key));
            let write =
                |(_, name): &(Id, Id)| Some((name.clone(), progress.writes.get(name)?.clone()));
            let writes: Vec<_> = touched.filter_map(write).collect();
            let expiry = |(name, _): &(Id, _)| Some((name.clone(), *progress.expiries.get(name)?));
            Effect::Once {
                // The handler may go on to tell the user of a failure. A replay must not make that
                // untrue.
                result: result.clone().map_err(|failure| failure.to_string()),
                order: progress.recorded.len(),
                retries: progress.record.retries,
                expiries: writes.iter().filter_map(expiry).collect(),
                writes,
                starts: progress.talk.starts.clone(),
                passed: progress.passed,
            }
        };
        self.write(self.batch_with(&key, effect)).await?;
        result
    }

    /// Leaves the turn as a `once` left it in an earlier run, and returns its result.
    fn replay_once(&self, key: &Id) -> Option<Result<Json, String>> {
        let progress = &mut *self.progress.lock();
        let Effect::Once { result, order, retries, writes, expiries, starts, passed } =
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
        for (_, nested) in progress.to_replay.extract_if(.., |nested, _| is_within(nested, key)) {
            if let Effect::Updated { name, .. } = nested {
                progress.writes.remove(&name);
            }
        }
        progress.written_within.extend(writes.iter().map(|(name, _)| (key.clone(), name.clone())));
        writes.iter().for_each(|(name, _)| _ = progress.expiries.remove(name));
        progress.writes.extend(writes);
        progress.expiries.extend(expiries);
        progress.talk.starts = starts.or(progress.talk.starts.take());
        progress.passed |= passed;
        Some(result)
    }

    /// Something that a conversation has planned or read. Once the turn is sealed, a resumed turn
    /// gets the same value or error.
    pub(crate) async fn noted(
        &self,
        scope: &Id,
        name: &str,
        work: impl Future<Output = Result<Json, Halt>>,
    ) -> Result<Json, Halt> {
        let key = self.name_effect(scope, format_args!("note:{name}"));
        let earlier = self.progress.lock().record.noted.iter().find(|(it, _)| *it == key).cloned();
        if let Some((_, result)) = earlier {
            return Ok(result.map_err(Failure::from)?);
        }
        let result = match work.await {
            Ok(value) => Ok(value),
            Err(Halt::Failed(failure)) => Err(failure),
            Err(halt) => return Err(halt),
        };
        let noted = result.clone().map_err(|failure| failure.to_string());
        self.amend(|record| record.noted.push((key, noted)));
        Ok(result?)
    }

    /// Changes the chat, in one write with the record of having done it.
    async fn store(
        self: &Arc<Self>,
        key: &Id,
        change: impl Fn(&mut Locked<'_>) + Send + Sync + 'static,
    ) -> Result<(), Error> {
        if self.progress.lock().to_replay.remove(key).is_none() {
            self.write_with(self.batch_with(key, Effect::Stored), change).await?;
        }
        Ok(())
    }

    pub(crate) async fn hand_off(
        self: &Arc<Self>,
        scope: &Id,
        handoff: Handoff,
    ) -> Result<(), Error> {
        let (reason, lasts, asker) = (handoff.reason, handoff.lasts?, Some(self.number));
        self.store(&self.name_effect(scope, "handoff"), move |it| {
            it.hand_off(&reason, lasts, asker)
        })
        .await
    }

    pub(crate) async fn end_handoff(self: &Arc<Self>, scope: &Id) -> Result<(), Error> {
        self.store(&self.name_effect(scope, "resume"), |locked| _ = locked.end_handoff(false)).await
    }

    pub(crate) async fn schedule(self: &Arc<Self>, scope: &Id, job: Job) -> Result<Id, Error> {
        let mut stored =
            job.record(self.engine.now(), |name| self.wiring.jobs.contains_key(name))?;
        let effect = self.name_effect(scope, format_args!("job:{}", stored.name));
        let name = job
            .key
            .unwrap_or_else(|| short_id(stable_hash(&[self.id.as_bytes(), effect.as_bytes()])));
        let chat = job.chat.as_ref().unwrap_or(&self.chat.key);
        if *chat == self.chat.key {
            (stored.user, stored.language) =
                (Some(self.sender.id().clone()), self.detected_language());
        }
        self.replace_job(&effect, chat, &name, Some(stored)).await?;
        Ok(name)
    }

    pub(crate) async fn cancel_job(self: &Arc<Self>, scope: &Id, name: &str) -> Result<(), Error> {
        let effect = self.name_effect(scope, format_args!("cancel:{name}"));
        self.replace_job(&effect, &self.chat.key, name, None).await
    }

    async fn replace_job(
        self: &Arc<Self>,
        effect: &Id,
        chat: &ChatKey,
        name: &str,
        new: Option<records::Job>,
    ) -> Result<(), Error> {
        let keys = || jobs::keys(self.engine.store(), Some(chat), name);
        let keys = self.chat.patiently(&self.engine, keys).await;
        self.store(effect, move |locked| jobs::replace(&mut locked.batch, &keys, new.clone())).await
    }
}
