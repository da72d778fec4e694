//! Finds work by its due time, and deletes what has expired.
//!
//! A chat that this process changes starts its own workers. This is how it learns of the rest: what
//! an earlier process or a dead replica left, waits that are about to run out, writes that landed after
//! their caller had gone, and whatever a lost notice was about.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use botmesh_internal::records::Head;
use botmesh_spi::store::{Batch, Due, DueQuery, Kind, Record, StoreError};
use futures_util::future::join_all;
use parking_lot::Mutex;

use super::{Engine, read::PAGE};
use crate::{ChatKey, Error, wiring::Wiring};

pub(super) const POLL: Duration = Duration::from_secs(1);

/// Work that is due within this long has a task, which keeps its time exactly.
pub(super) const LOOK_AHEAD: Duration = Duration::from_secs(2);

const PURGE: Duration = Duration::from_secs(60);

pub(super) async fn run(engine: Arc<Engine>) {
    let declared = Mutex::new(Weak::new());
    tokio::join!(
        every(POLL, || revive_due_chats(&engine)),
        every(POLL, || watch_due_jobs(&engine, &declared)),
        every(PURGE, || purge(&engine)),
    );
}

async fn every<Fut: Future<Output = Result<(), Error>>>(pause: Duration, chore: impl Fn() -> Fut) {
    let mut was_failing = false;
    loop {
        let result = chore().await;
        if let (Err(err), false) = (&result, was_failing) {
            tracing::error!(%err, "cannot look for due work in the store");
        }
        was_failing = result.is_err();
        tokio::time::sleep(pause).await;
    }
}

async fn revive_due_chats(engine: &Arc<Engine>) -> Result<(), Error> {
    let mut query = DueQuery::new(Kind::Chat, engine.now() + LOOK_AHEAD, PAGE);
    let mut outcome = Ok(());
    while engine.has_room() {
        let mut page = engine.store().due(&query).await?;
        let takeable = takeable(engine, &page).await?;
        // One chat that cannot be read does not hold up those behind it.
        let revived = takeable.into_iter().map(|(due, gone)| revive(engine, due, gone));
        outcome = outcome.and(join_all(revived.collect::<Vec<_>>()).await.into_iter().collect());
        if page.len() < PAGE {
            break;
        }
        query.after = page.pop();
    }
    Ok(outcome?)
}

/// `declared` is the wiring whose standing jobs are known to be stored.
async fn watch_due_jobs(engine: &Arc<Engine>, declared: &Mutex<Weak<Wiring>>) -> Result<(), Error> {
    let wiring = engine.bot.wiring();
    if declared.lock().as_ptr() != Arc::as_ptr(&wiring) {
        engine.declare_jobs(&wiring).await?;
        *declared.lock() = Arc::downgrade(&wiring);
    }
    let mut query = DueQuery::new(Kind::Job, engine.now() + LOOK_AHEAD, PAGE);
    loop {
        let page = engine.store().due(&query).await?;
        query.after = page.last().cloned();
        let is_full = page.len() == PAGE;
        for due in page {
            if !engine.watch_job_patiently(due).await {
                return Ok(());
            }
        }
        if !is_full {
            return Ok(());
        }
    }
}

/// The chats that no other replica is working on, each with its holder if that has gone.
async fn takeable<'a>(
    engine: &Engine,
    page: &'a [Due],
) -> Result<Vec<(&'a Due, Option<u64>)>, StoreError> {
    let Some(cluster) = engine.cluster.as_ref().filter(|_| !page.is_empty()) else {
        return Ok(page.iter().map(|due| (due, None)).collect());
    };
    let keys: Vec<_> = page.iter().map(|due| due.key.clone()).collect();
    let own = engine.tenure().number;
    let holder =
        |head: Option<Record>| head?.body.read::<Head>().ok()?.holder.filter(|it| Some(*it) != own);
    let holders: Vec<_> = engine.store().get(&keys).await?.into_iter().map(holder).collect();
    let alive =
        if holders.iter().any(Option::is_some) { cluster.alive(engine).await? } else { Vec::new() };
    Ok(page
        .iter()
        .zip(holders)
        .filter(|(_, holder)| holder.is_none_or(|it| !alive.contains(&it)))
        .collect())
}

async fn revive(engine: &Arc<Engine>, due: &Due, gone: Option<u64>) -> Result<(), StoreError> {
    // If its transport is not part of the bot now, the work waits until it is.
    let Some(chat) = engine.chat(&ChatKey(due.key.owner.clone())) else { return Ok(()) };
    if chat.compare_version(due.version) || gone.is_some() {
        chat.revive(engine, gone).await
    } else {
        Ok(())
    }
}

async fn purge(engine: &Engine) -> Result<(), Error> {
    for kind in [Kind::Seen, Kind::Note, Kind::Profile, Kind::State] {
        let query = DueQuery::new(kind, engine.now(), PAGE);
        loop {
            let expired = engine.store().due(&query).await?;
            if expired.is_empty() {
                break;
            }
            let mut batch = Batch::default();
            for Due { key, version, .. } in expired {
                batch.expect(key.clone(), Some(version)).delete(key);
            }
            // If one was saved again meanwhile, the next page is this one without it.
            let _ = engine.store().write(batch).await?;
        }
    }
    Ok(())
}
