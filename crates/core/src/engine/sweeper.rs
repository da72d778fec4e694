//! Finds work by its due time, and deletes what has expired.
//!
//! A chat that this process changes starts its own workers. This is how it learns of the rest: what
//! an earlier process or a dead replica left, waits that are about to run out, writes that landed after
//! their caller had gone, and whatever a lost notice was about.

use std::{
    pin::pin,
    sync::{Arc, Weak},
    time::Duration,
};

use botmesh_internal::records::Head;
use botmesh_spi::store::{Batch, Due, DueQuery, Kind, Record, StoreError};
use futures_util::future::join_all;
use parking_lot::Mutex;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::{Engine, read::PAGE};
use crate::{ChatKey, Error, wiring::Wiring};

pub(super) const POLL: Duration = Duration::from_secs(1);

/// Work that is due within this long has a task, which keeps its time exactly.
pub(super) const LOOK_AHEAD: Duration = Duration::from_secs(2);

const PURGE: Duration = Duration::from_secs(60);

/// A bot that has its store to itself, has written nothing for this long and has nothing due within
/// this long, looks only this often. A test can then pass a day in moments.
const LULL: Duration = Duration::from_secs(60);

pub(super) async fn run(engine: Arc<Engine>) {
    let declared = Mutex::new(Weak::new());
    tokio::join!(
        keep_up(&engine, Kind::Chat, || revive_due_chats(&engine)),
        keep_up(&engine, Kind::Job, || watch_due_jobs(&engine, &declared)),
        async {
            let mut was_failing = false;
            loop {
                report(purge(&engine).await, &mut was_failing);
                sleep(PURGE).await;
            }
        },
    );
}

/// Repeats a chore that deals with the due records of one kind.
async fn keep_up<Fut>(engine: &Engine, kind: Kind, chore: impl Fn() -> Fut)
where
    Fut: Future<Output = Result<(), Error>>,
{
    let (shared, mut was_failing) = (&engine.bot.0, false);
    loop {
        let (written, rewired) = (shared.store.written.notified(), shared.rewired.notified());
        let mut stirred = pin!(async {
            tokio::select! { biased; () = written => {}, () = rewired => {} }
        });
        let calm_at = Instant::now() + LULL;
        loop {
            engine.catch_up_with_time();
            report(chore().await, &mut was_failing);
            let is_calm = engine.cluster.is_none() && !was_failing && Instant::now() >= calm_at;
            let soon = DueQuery::new(kind, engine.now() + LULL + LOOK_AHEAD, 1);
            let may_rest = is_calm && engine.store().due(&soon).await.is_ok_and(|it| it.is_empty());
            let next_poll = Instant::now() + POLL;
            if timeout(if may_rest { LULL } else { POLL }, &mut stirred).await.is_ok() {
                sleep_until(next_poll).await;
                break;
            }
        }
    }
}

fn report(result: Result<(), Error>, was_failing: &mut bool) {
    if let (Err(err), false) = (&result, *was_failing) {
        tracing::error!(%err, "cannot look for due work in the store");
    }
    *was_failing = result.is_err();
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
        // A store that answers at once would otherwise hold up the turns that fall due meanwhile.
        tokio::task::yield_now().await;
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
