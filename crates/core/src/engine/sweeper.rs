//! Finds work by its due time, and deletes what has expired.
//!
//! A chat that this process changes starts its own workers. This is how it learns of the rest: what
//! an earlier process left, and writes that landed after their caller had gone.

use std::{
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

use botmesh_spi::store::{Batch, Due, DueQuery, Kind, StoreError};
use futures_util::future::join_all;

use super::{Engine, read::PAGE};
use crate::ChatKey;

const POLL: Duration = Duration::from_secs(1);
const PURGE: Duration = Duration::from_secs(60);

pub(super) async fn run(engine: Arc<Engine>) {
    tokio::join!(every(POLL, || revive_due_chats(&engine)), every(PURGE, || purge(&engine)));
}

async fn every<Fut: Future<Output = Result<(), StoreError>>>(
    pause: Duration,
    chore: impl Fn() -> Fut,
) {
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

async fn revive_due_chats(engine: &Arc<Engine>) -> Result<(), StoreError> {
    // Looking ahead lets a chat be loaded before its deadline and keep it exactly.
    let mut query = DueQuery::new(Kind::Chat, engine.now() + 2 * POLL, PAGE);
    let mut outcome = Ok(());
    while engine.backlog.load(Relaxed) < engine.settings().max_backlog {
        let mut page = engine.store().due(&query).await?;
        // One chat that cannot be read does not hold up those behind it.
        let revived =
            join_all(page.iter().map(|due| revive(engine, due)).collect::<Vec<_>>()).await;
        outcome = outcome.and(revived.into_iter().collect());
        if page.len() < PAGE {
            break;
        }
        query.after = page.pop();
    }
    outcome
}

async fn revive(engine: &Arc<Engine>, due: &Due) -> Result<(), StoreError> {
    match engine.chat(&ChatKey(due.key.owner.clone())) {
        Some(chat) => chat.revive(engine, due.version).await,
        // Its transport is not part of the bot now. The work waits until it is.
        None => Ok(()),
    }
}

async fn purge(engine: &Engine) -> Result<(), StoreError> {
    for kind in [Kind::Seen, Kind::Note] {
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
