//! Reading what was said in a chat.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use botmesh_internal::records::{Ending, Finished, Head, Waiting};
use botmesh_spi::{
    Content, Entry, Id, Progress, Said, Status,
    store::{Key, Kind, Record, Scan, StoreError},
};

use super::Records;
use super::read;
use crate::{ChatKey, TurnRecord};

/// A platform dates a message when it takes it, and its row is dated when the answer is back.
const ANSWER_LAG: Duration = Duration::from_secs(1);

/// Which rows to read.
#[derive(Clone, Copy)]
pub(crate) enum Page {
    /// The newest that are below this sequence number.
    Before(Option<u64>),
    /// The oldest that are above it.
    After(u64),
}

impl Page {
    fn has(self, seq: u64) -> bool {
        match self {
            Self::Before(end) => end.is_none_or(|end| seq < end),
            Self::After(start) => seq > start,
        }
    }

    fn scan(self, owner: &Id, kind: Kind, limit: usize) -> Scan {
        match self {
            Self::Before(seq) => read::below(owner, kind, seq, limit),
            Self::After(seq) => read::above(owner, kind, seq, limit),
        }
    }
}

/// One page of the transcript, unread messages included, oldest first.
///
/// This needs no lock. Every row up to the head's `last_seq` was committed with that head, and rows
/// only ever move onwards, from its pocket to the inbox to the transcript, so reading in this order
/// misses none.
pub(crate) async fn page(
    store: &Records,
    chat: &ChatKey,
    page: Page,
    limit: usize,
) -> Result<Vec<Entry>, StoreError> {
    let (chat, head) = read::head(store, chat).await?;
    page_under(store, chat, head, page, limit).await
}

/// As [`page`], of the rows that are stored under this very key, whose head has just been read.
pub(crate) async fn page_under(
    store: &Records,
    ChatKey(owner): ChatKey,
    head: Option<Head>,
    page: Page,
    limit: usize,
) -> Result<Vec<Entry>, StoreError> {
    let Head { last_seq, pocket, delivered_through, read_through, .. } = head.unwrap_or_default();
    let page = match page {
        Page::After(seq) if seq >= last_seq => return Ok(Vec::new()),
        Page::After(_) => page,
        Page::Before(seq) => Page::Before(Some(seq.unwrap_or(u64::MAX).min(last_seq + 1))),
    };
    let mut rows = BTreeMap::new();
    let unread = read::with_pocket(store, &pocket, &page.scan(&owner, Kind::Inbox, limit)).await?;
    for Record { key, body, .. } in unread.into_iter().filter(|it| page.has(it.key.seq)) {
        let Waiting { inbound, arrived, .. } = body.read()?;
        rows.insert(key.seq, Entry::new(key.seq, arrived, Status::Unread, Said::User(inbound)));
    }
    for Record { key, body, .. } in store.scan(&page.scan(&owner, Kind::Message, limit)).await? {
        rows.insert(key.seq, body.read()?);
    }
    let mut entries: Vec<_> = rows.into_values().filter(|entry| entry.seq <= last_seq).collect();
    match page {
        Page::Before(_) => drop(entries.drain(..entries.len().saturating_sub(limit))),
        Page::After(_) => entries.truncate(limit),
    }
    apply_receipts(store, &owner, &mut entries).await?;
    for entry in entries.iter_mut().filter(|entry| entry.status.was_sent()) {
        if entry.at <= read_through + ANSWER_LAG {
            entry.status = Status::Read;
        } else if entry.at <= delivered_through + ANSWER_LAG && entry.status == Status::Sent {
            entry.status = Status::Delivered;
        }
    }
    Ok(entries)
}

async fn apply_receipts(
    store: &Records,
    owner: &Id,
    entries: &mut [Entry],
) -> Result<(), StoreError> {
    let (keys, statuses): (Vec<_>, Vec<_>) = (entries.iter_mut())
        .filter_map(|entry| match &entry.said {
            Said::Bot(sent) if !sent.id.is_empty() => {
                Some((Key::named(owner, Kind::Receipt, &sent.id), &mut entry.status))
            }
            _ => None,
        })
        .unzip();
    for (receipt, status) in store.get(&keys).await?.into_iter().zip(statuses) {
        match receipt.map(|receipt| receipt.body.read()).transpose()? {
            Some(Progress::Failed(error)) => *status = Status::Failed(error),
            Some(Progress::Delivered) => *status = Status::Delivered,
            Some(Progress::Read) => *status = Status::Read,
            _ => {}
        }
    }
    Ok(())
}

/// The latest `limit` rows that were really part of the conversation, leaving out one turn's.
pub(crate) async fn conversation(
    store: &Records,
    chat: &ChatKey,
    turn: u64,
    limit: usize,
) -> Result<Vec<Entry>, StoreError> {
    let counts = |entry: &Entry| {
        entry.turn != Some(turn)
            && (entry.status.was_sent() || matches!(entry.status, Status::Taken | Status::Ignored))
    };
    let mut newest_first = Vec::new();
    let mut before = None;
    // A streamed reply is one message and many edits, of which the newest says it all.
    let mut edits = BTreeMap::new();
    let mut as_it_stands = |mut entry: Entry| {
        let Said::Bot(sent) = &mut entry.said else { return Some(entry) };
        if let Content::Edit { target, text } = &sent.content {
            edits.entry(target.clone()).or_insert_with(|| text.clone());
            return None;
        }
        if let Some((edited, text)) =
            edits.remove(&sent.id).zip(Arc::make_mut(sent).content.text_mut())
        {
            *text = edited;
        }
        Some(entry)
    };
    while newest_first.len() < limit {
        let entries =
            page(store, chat, Page::Before(before), limit.saturating_add(16).min(read::PAGE))
                .await?;
        let Some(oldest) = entries.first() else { break };
        before = Some(oldest.seq);
        newest_first.extend(entries.into_iter().rev().filter(counts).filter_map(&mut as_it_stands));
    }
    newest_first.truncate(limit);
    newest_first.reverse();
    Ok(newest_first)
}

/// Tells the messages whose turns were ignored from the rest, as all are stored as taken.
pub(crate) async fn mark_ignored(
    store: &Records,
    chat: &ChatKey,
    rows: &mut [Entry],
) -> Result<(), StoreError> {
    let (chat, _) = read::head(store, chat).await?;
    let (keys, statuses): (Vec<_>, Vec<_>) = (rows.iter_mut())
        .filter(|row| row.status == Status::Taken)
        .filter_map(|row| Some((Key::numbered(&chat.0, Kind::Turn, row.turn?), &mut row.status)))
        .unzip();
    for (turn, status) in store.get(&keys).await?.into_iter().zip(statuses) {
        let turn = turn.map(|turn| turn.body.read::<Finished>()).transpose()?;
        if turn.is_some_and(|turn| turn.outcome == Ending::Ignored) {
            *status = Status::Ignored;
        }
    }
    Ok(())
}

/// The newest finished turns below the number `before`, oldest first.
pub(crate) async fn turns(
    store: &Records,
    chat: &ChatKey,
    before: Option<u64>,
    limit: usize,
) -> Result<Vec<TurnRecord>, StoreError> {
    let (chat, _) = read::head(store, chat).await?;
    let records = store.scan(&read::below(&chat.0, Kind::Turn, before, limit)).await?;
    let describe = |record: Record| {
        Ok(TurnRecord::new(&chat, record.key.seq, record.body.read::<Finished>()?))
    };
    records.into_iter().rev().map(describe).collect()
}
