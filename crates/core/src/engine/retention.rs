//! The job that deletes transcripts once they are older than the retention.

use std::{sync::Arc, time::Duration};

use botmesh_internal::records::{Finished, Head};
use botmesh_spi::{
    Entry, Id, Said, Timestamp,
    store::{Batch, Key, Kind, Record, Scan, StoreError},
};

use super::{
    Engine, Records, dead_letters,
    host::{file_notes, sent_notes},
    read,
};
use crate::{ChatKey, DeadLetterId, Error, Job, Outcome};

pub(super) const JOB: &str = "botmesh.retention";

/// A pass reads every chat, so there is one in each tenth of the retention, and at least one a day.
pub(crate) fn job(retention: Duration) -> Job {
    let interval = (retention / 10).clamp(Duration::from_secs(1), Duration::from_secs(24 * 3600));
    Job::new(JOB).key(JOB).after(Duration::ZERO).every(interval)
}

pub(super) async fn run(engine: &Arc<Engine>) -> Outcome {
    let Some(retention) = engine.settings().retention else { return Ok(()) };
    let (store, now) = (engine.store(), engine.now());
    let is_old = |at: Timestamp| at + retention <= now;

    // Dead letters hold what was said too, and a turn's cannot be retried without its messages.
    'letters: loop {
        let page = store.scan(&Scan::new(&Id::EMPTY, Kind::DeadLetter, read::PAGE)).await?;
        for Record { key, .. } in &page {
            let at = Timestamp::from_millis(key.seq as i64);
            if !is_old(at) {
                break 'letters;
            }
            match dead_letters::discard(store, &DeadLetterId::new(at, key.name.clone())).await {
                Ok(()) | Err(Error::NoDeadLetter(_)) => {}
                Err(error) => return Err(error.into()),
            }
        }
        if page.is_empty() {
            break;
        }
    }

    let mut last = Id::EMPTY;
    loop {
        let chats = store.chats(&last, read::PAGE).await?;
        read::side_by_side(&chats, |chat| trim_chat(store, chat, &is_old)).await?;
        match chats.last() {
            Some(chat) => last = chat.clone(),
            None => return Ok(()),
        }
        tokio::task::yield_now().await;
    }
}

async fn trim_chat(
    store: &Records,
    chat: &Id,
    is_old: &(impl Fn(Timestamp) -> bool + Sync),
) -> Result<(), StoreError> {
    while trim(store, chat, is_old).await? {}
    trim_receipts(store, chat, is_old).await
}

/// Deletes a page of a chat's oldest rows, and returns whether there were any.
async fn trim(
    store: &Records,
    chat: &Id,
    is_old: &(impl Fn(Timestamp) -> bool + Sync),
) -> Result<bool, StoreError> {
    /// Most chats have little or nothing to delete.
    const PAGE: usize = 32;
    let head = read::value::<Head>(store, Key::single(chat, Kind::Chat)).await?;
    // A turn that is under way needs its messages, and the rows of what it has sent.
    let head = head.map(|(head, _)| head).unwrap_or_default();
    let in_use = head.sealed.iter().map(|turn| turn.number).min();
    // A transport keeps a file under the id that the chat then had.
    let key = ChatKey(chat.clone());
    let aliases = head.aliases.iter().map(|id| ChatKey::new(key.transport(), key.account(), id).0);
    let owners: Vec<_> = aliases.chain([chat.clone()]).collect();
    let (mut batch, mut files) = (Batch::default(), Vec::new());
    for kind in [Kind::Message, Kind::Turn] {
        for Record { key, body, .. } in store.scan(&Scan::new(chat, kind, PAGE)).await? {
            let (at, said) = match kind {
                Kind::Turn => (body.read::<Finished>()?.finished, None),
                _ => body.read().map(|entry: Entry| (entry.at, Some(entry.said)))?,
            };
            if !is_old(at) || in_use.is_some_and(|number| key.seq >= number) {
                break;
            }
            if let Some(said) = &said {
                files.extend(owners.iter().flat_map(|owner| file_notes(owner, said)));
            }
            if let Some(Said::Bot(sent)) = said {
                batch.delete(Key::named(chat, Kind::Receipt, &sent.id));
                let notes = owners.iter().flat_map(|owner| sent_notes(owner, &sent.id));
                notes.for_each(|key| _ = batch.delete(key));
            }
            batch.delete(key);
        }
    }
    if batch.changes.is_empty() {
        return Ok(false);
    }
    // A file that has been saved again since belongs to a newer row too.
    for Record { key, version, .. } in store.get(&files).await?.into_iter().flatten() {
        if is_old(Timestamp::from_millis(version as i64)) {
            batch.expect(key.clone(), Some(version)).delete(key);
        }
    }
    store.write(batch).await.map(|_| true)
}

/// Some receipts have no row to go with, as their messages were sent by another application.
async fn trim_receipts(
    store: &Records,
    chat: &Id,
    is_old: &(impl Fn(Timestamp) -> bool + Sync),
) -> Result<(), StoreError> {
    let mut old = Vec::new();
    read::each(store, chat, Kind::Receipt, |Record { key, version, .. }| {
        old.extend((version > 0 && is_old(Timestamp::from_millis(version as i64))).then_some(key));
        Ok(())
    })
    .await?;
    for keys in old.chunks(read::PAGE) {
        let mut batch = Batch::default();
        keys.iter().for_each(|key| _ = batch.delete(key.clone()));
        let _unconditional = store.write(batch).await?;
    }
    Ok(())
}
