//! Stored jobs: writing them, and finding those whose time is near.
//!
//! As with chats, a job is found by its record's due time, shortly before, and has no task until
//! then. Its [`run`] claims it by a conditional write, so no two processes run it at once.

mod run;

use std::sync::Arc;

use botmesh_internal::records;
use botmesh_spi::{
    Id,
    store::{Batch, Body, Change, Due, Key, Kind, Record, StoreError, Written},
};
use foldhash::HashSet;
use parking_lot::Mutex;
use tokio::{
    sync::{Notify, Semaphore},
    time::timeout,
};

use super::{
    Engine, Records, broadcast, read, retention,
    sweeper::{LOOK_AHEAD, POLL},
};
use crate::{Bot, ChatKey, Error, Job, wiring::Wiring};

/// How many jobs have a task at once. The rest wait in the store.
const MAX_WATCHED: usize = 10_000;

/// How many run at once.
const MAX_RUNNING: usize = 1000;

pub(super) struct Jobs {
    /// The records that have a task, each at the version that it was found at.
    watched: Mutex<HashSet<(Key, u64)>>,
    /// Told while half the places among those are free.
    room: Notify,
    slots: Semaphore,
}

impl Default for Jobs {
    fn default() -> Self {
        Self { watched: Mutex::default(), room: Notify::new(), slots: Semaphore::new(MAX_RUNNING) }
    }
}

pub(super) fn key(chat: Option<&ChatKey>, key: &str) -> Key {
    Key::named(chat.map_or(&Id::EMPTY, |chat| &chat.0), Kind::Job, key)
}

/// Where a chat's job may be: under any id that the chat has had. A new one goes at the first.
pub(crate) async fn keys(
    store: &Records,
    chat: Option<&ChatKey>,
    name: &str,
) -> Result<Vec<Key>, StoreError> {
    let Some(chat) = chat else { return Ok(vec![key(None, name)]) };
    let (chat, head) = read::head(store, chat).await?;
    let aliases = head.map(|head| head.aliases).unwrap_or_default();
    let ids = [chat.id()].into_iter().chain(aliases.iter().map(Id::as_str));
    Ok(ids.map(|id| key(Some(&ChatKey::new(chat.transport(), chat.account(), id)), name)).collect())
}

/// Deletes the job that is at any of these [`keys`], and puts `new` in its place.
pub(crate) fn replace(batch: &mut Batch, keys: &[Key], new: Option<records::Job>) {
    keys.iter().for_each(|key| _ = batch.delete(key.clone()));
    new.into_iter().for_each(|job| _ = batch.put(record(keys[0].clone(), job)));
}

/// The record that makes a job run at its time.
pub(super) fn record(key: Key, job: records::Job) -> Record {
    let due = Some(job.at);
    Record::new(key, Body::new(job)).version(read::random_version()).due(due)
}

/// Whether the engine itself is the handler of jobs with this name.
fn is_built_in(name: &str) -> bool {
    [broadcast::JOB, retention::JOB].contains(&name)
}

impl Bot {
    /// Stores a batch that may have jobs in it, and sees that they start on time.
    pub(crate) async fn write_jobs(&self, batch: Batch) -> Result<Written, StoreError> {
        let jobs = due_in(&batch);
        let written = self.0.store.write(batch).await?;
        if let (Written::Applied, Some(engine)) = (written, self.engine()) {
            jobs.into_iter().for_each(|due| _ = engine.watch_job(due));
        }
        Ok(written)
    }
}

/// The jobs that a batch puts.
pub(super) fn due_in(batch: &Batch) -> Vec<Due> {
    let due = |change: &Change| match change {
        Change::Put(it) if it.key.kind == Kind::Job => {
            Some(Due::new(it.due?, it.key.clone(), it.version))
        }
        _ => None,
    };
    batch.changes.iter().filter_map(due).collect()
}

impl Engine {
    /// Gives a job a task if its time is near. Returns false if there is no room for one.
    pub(super) fn watch_job(self: &Arc<Self>, due: Due) -> bool {
        let name = (due.key.clone(), due.version);
        let mut watched = self.jobs.watched.lock();
        if watched.len() >= MAX_WATCHED {
            return false;
        }
        if due.at <= self.now() + LOOK_AHEAD && self.is_running() && watched.insert(name.clone()) {
            let (engine, ended) = (self.clone(), self.tenure().ended.clone());
            self.workers.spawn(Box::pin(async move {
                if let Some(Err(err)) = ended.run_until_cancelled(run::when_due(&engine, due)).await
                {
                    tracing::warn!(%err, "cannot run a job; it stays in the store");
                }
                let mut watched = engine.jobs.watched.lock();
                watched.remove(&name);
                if watched.len() <= MAX_WATCHED / 2 {
                    engine.jobs.room.notify_waiters();
                }
            }));
        }
        true
    }

    /// The same, but waits a moment for room, so that a backlog goes as fast as its jobs finish.
    pub(super) async fn watch_job_patiently(self: &Arc<Self>, due: Due) -> bool {
        // Those that have the places may not even be due yet.
        let (room, patience) = (self.jobs.room.notified(), LOOK_AHEAD + POLL);
        self.watch_job(due.clone()) || timeout(patience, room).await.is_ok() && self.watch_job(due)
    }

    /// Stores the jobs that stand in the program. One whose schedule has not changed keeps its time,
    /// so that a run that was missed is made.
    pub(super) async fn declare_jobs(&self, wiring: &Wiring) -> Result<(), Error> {
        for job in &wiring.declared {
            let key = declared_key(job);
            let mut new = records::Job { is_declared: true, ..job.record(self.now(), |_| true)? };
            let (old, version) =
                read::value::<records::Job>(self.store(), key.clone()).await?.unzip();
            if let Some(old) = old.filter(|old| old.repeat == new.repeat && old.name == new.name) {
                if old.payload.get() == new.payload.get() && old.is_declared {
                    continue;
                }
                (new.at, new.nonce) = (old.at, old.nonce);
            }
            let mut batch = Batch::default();
            batch.expect(key.clone(), version).put(record(key, new));
            // If it changed meanwhile, another process has just declared it.
            let _ = self.bot.write_jobs(batch).await?;
        }
        Ok(())
    }
}

fn declared_key(job: &Job) -> Key {
    key(job.chat.as_ref(), job.key.as_deref().unwrap_or_default())
}
