//! A broadcast is a job that works through its chats a page at a time.
//!
//! Each send has the broadcast's id as its idempotency key, so a page that a crash cut short is
//! simply done again.

use std::sync::Arc;

use botmesh_internal::records::{Audience, Broadcast, Json, Tally};
use botmesh_spi::{
    ChatKind, Id, Timestamp,
    store::{Batch, Body, Key, Kind, Record, Scan, StoreError, Written},
};
use futures_util::{StreamExt as _, future::join_all, stream::FuturesUnordered};

use super::{
    Engine, Records,
    chat::Freshness,
    jobs,
    outage::patiently_send,
    outbox::{Ticket, queue_outside_turn},
    read,
};
use crate::{
    BroadcastProgress, ChatKey, Delivery, Draft, Error, Event, Job, Outcome, Phrase, SendError,
    context::decode,
};

pub(super) const JOB: &str = "botmesh.broadcast";

/// How many chats have it in their queues at once. Any more would only use up their send deadline.
const PAGE: usize = 64;

pub(crate) fn key(id: &str) -> Key {
    Key::named(&Id::EMPTY, Kind::Broadcast, id)
}

/// The owner of its list of chats, and the idempotency key of its sends.
fn full_name(id: &str) -> Id {
    Id::of(format_args!("broadcast:{id}"))
}

/// The batch that begins a broadcast, unless its id has been used.
pub(crate) fn begin(
    id: &str,
    broadcast: Broadcast,
    chats: &[ChatKey],
    now: Timestamp,
) -> Result<Batch, Error> {
    let (name, job) = (full_name(id), Job::new(JOB).payload(id).record(now, |_| true)?);
    let mut batch = Batch::default();
    batch.expect(key(id), None).put(Record::new(key(id), Body::new(broadcast)));
    batch.put(jobs::record(jobs::key(None, &name), job));
    let mut chats = chats.to_vec();
    chats.sort_unstable();
    chats.dedup();
    for (page, chats) in (0..).zip(chats.chunks(PAGE)) {
        batch.put(Record::new(
            Key::numbered(&name, Kind::Broadcast, page),
            Body::new(chats.to_vec()),
        ));
    }
    Ok(batch)
}

/// Changes a broadcast's record, and deletes a page of its list with that.
pub(crate) async fn update<R>(
    store: &Records,
    id: &str,
    page: Option<Key>,
    change: impl Fn(&mut Broadcast) -> R,
) -> Result<Option<(Broadcast, R)>, StoreError> {
    while let Some((mut broadcast, version)) = read::value(store, key(id)).await? {
        let (result, mut batch) = (change(&mut broadcast), Batch::default());
        if broadcast.left.is_none() {
            // What is kept, to answer for its id, need not hold an upload.
            (broadcast.content, broadcast.phrase, broadcast.buttons) =
                ("".into(), None, Vec::new());
        }
        let record = Record::new(key(id), Body::new(broadcast.clone())).version(version + 1);
        batch.expect(key(id), Some(version)).put(record);
        page.iter().for_each(|page| _ = batch.delete(page.clone()));
        if store.write(batch).await? == Written::Applied {
            return Ok(Some((broadcast, result)));
        }
    }
    Ok(None)
}

/// Takes chats off the lists of the broadcasts that have yet to reach them.
pub(super) async fn forget(
    store: &Records,
    is_forgotten: impl Fn(&ChatKey) -> bool,
) -> Result<(), StoreError> {
    let broadcasts = read::all(store, &Id::EMPTY, Kind::Broadcast).await?;
    let is_forgotten = &is_forgotten;
    let forget = read::side_by_side(&broadcasts, |broadcast| async move {
        for page in read::all(store, &full_name(&broadcast.key.name), Kind::Broadcast).await? {
            let mut page = Some(page);
            while let Some(Record { key, version, body, .. }) = page {
                let mut chats: Vec<ChatKey> = body.read()?;
                if chats.extract_if(.., |chat| is_forgotten(chat)).count() == 0 {
                    break;
                }
                let mut batch = Batch::default();
                batch.expect(key.clone(), Some(version)).delete(key.clone());
                // An empty page would be taken for the end of the list.
                if !chats.is_empty() {
                    batch.put(Record::new(key.clone(), Body::new(chats)).version(version + 1));
                }
                let _read_again = store.write(batch).await?;
                page = read::record(store, key).await?;
            }
        }
        Ok(())
    });
    forget.await.map(drop)
}

pub(super) async fn run(engine: &Arc<Engine>, payload: &Json) -> Outcome {
    let (store, id): (_, String) = (engine.store(), decode("the broadcast's id", payload)?);
    let mut stored = read::value::<Broadcast>(store, key(&id)).await?.map(|(stored, _)| stored);
    while let Some(broadcast @ Broadcast { left: Some(audience), .. }) = &stored {
        let (chats, page): (Vec<ChatKey>, _) = match audience {
            Audience::Above(last) => {
                (store.chats(last, PAGE).await?.into_iter().map(ChatKey).collect(), None)
            }
            Audience::Listed => {
                match store.scan(&Scan::new(&full_name(&id), Kind::Broadcast, 1)).await?.pop() {
                    Some(page) => (page.body.read()?, Some(page.key)),
                    None => Default::default(),
                }
            }
        };
        let done = send_page(engine, &id, broadcast, &chats).await;
        let advance = |broadcast: &mut Broadcast| {
            broadcast.tally += done;
            match (&mut broadcast.left, chats.last()) {
                (Some(Audience::Above(above)), Some(last)) => *above = last.0.clone(),
                (_, Some(_)) => {}
                (left, None) => *left = None,
            }
        };
        stored = update(store, &id, page, advance).await?.map(|(stored, ())| stored);
        stored
            .iter()
            .for_each(|it| engine.bot.emit(|| Event::Broadcast(BroadcastProgress::new(&id, it))));
        tokio::task::yield_now().await;
    }
    // One that was cancelled has some of its list left.
    let mut batch = Batch::default();
    read::all(store, &full_name(&id), Kind::Broadcast)
        .await?
        .into_iter()
        .for_each(|it| _ = batch.delete(it.key));
    Ok(store.write(batch).await.map(drop)?)
}

async fn send_page(
    engine: &Arc<Engine>,
    id: &str,
    broadcast: &Broadcast,
    chats: &[ChatKey],
) -> Tally {
    let mut draft = Draft::new(broadcast.content.clone()).bulk().idempotency_key(full_name(id));
    draft.phrase = broadcast.phrase.clone().map(|wording| Box::new(Phrase(wording)));
    draft.buttons =
        broadcast.buttons.iter().cloned().map(|(it, label)| (it, Phrase(label))).collect();
    draft.fallback = broadcast.fallback.clone().map(Arc::new);
    let is_listed = matches!(broadcast.left, Some(Audience::Listed));

    let (mut tally, mut waiting) = (Tally::default(), FuturesUnordered::new());
    // Each chat waits for the store by itself: on one that often fails, no whole page would pass.
    let draft = &draft;
    let enqueue = |chat| patiently_send(move || queue(engine, chat, draft, is_listed));
    for queued in join_all(chats.iter().map(enqueue).collect::<Vec<_>>()).await {
        match queued {
            Ok(None) => {}
            Ok(Some(Ticket::Done(answer))) => count(&mut tally, answer),
            Ok(Some(ticket)) => waiting.push(ticket.settled()),
            Err(error) => count(&mut tally, Err(error)),
        }
    }
    // While nothing goes out, the platform is down, and the next page can wait. Once something has,
    // a few slow chats do not hold up the rest.
    let mut next = waiting.next().await;
    while let Some(answer) = next {
        count(&mut tally, answer);
        next =
            tokio::time::timeout(engine.settings().send_wait, waiting.next()).await.ok().flatten();
    }
    tally.queued += waiting.len() as u64;
    tally
}

/// Returns `None` for a stored chat that is no part of the audience.
async fn queue(
    engine: &Arc<Engine>,
    key: &ChatKey,
    draft: &Draft,
    is_listed: bool,
) -> Result<Option<Ticket>, SendError> {
    let mut locked = engine.lock_to_send(key, Freshness::Checked).await?;
    let is_direct = locked.head().kind == ChatKind::Direct;
    if !is_listed && (!is_direct || locked.chat.key != *key) {
        return Ok(None);
    }
    let head = locked.head();
    if head.opted_out
        || head.unreachable
        || locked.is_handed_off()
        || !locked.may_write_to(None).await?
    {
        return Ok(Some(Ticket::Done(Ok(Delivery::Stopped))));
    }
    drop(locked);
    queue_outside_turn(engine, key, draft.clone()).await.map(Some)
}

fn count(tally: &mut Tally, answer: Result<Delivery, SendError>) {
    *match answer {
        Ok(Delivery::Sent(_)) => &mut tally.sent,
        Ok(Delivery::Queued | Delivery::Duplicate) => &mut tally.queued,
        Ok(Delivery::Stopped) => &mut tally.skipped,
        Err(err) => {
            tracing::debug!(%err, "a broadcast did not reach a chat");
            &mut tally.failed
        }
    } += 1;
}
