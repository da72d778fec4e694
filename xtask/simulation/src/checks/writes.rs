//! What is checked of each write, against the state that it lands on.

use botmesh_internal::records::{Head, Queued, Waiting};
use botmesh_spi::{
    Entry, Id, Inbound, Said, Status,
    store::{Batch, Change, Key, Kind, Record},
};

use super::read;
use crate::{Guarantee, world::History};

/// Takes note of a batch that has been applied.
pub(crate) fn witness(history: &mut History, mut batch: Batch) {
    let carried = pocket_changes(history, &batch);
    // A row that is deleted may have moved to a pocket.
    batch.changes.retain(|it| carried.iter().all(|other| other.key() != it.key()));
    batch.changes.splice(..0, carried);
    check_fenced(history, &batch);
    let mut taken = None;
    for change in batch.changes {
        match change {
            Change::Put(record) => {
                taken = taken_by(&record).or(taken);
                put(history, record);
            }
            Change::Delete(key) => drop(history.records.remove(&key)),
        }
    }
    if let Some((turn, sender)) = taken {
        note_seal(history, turn, &sender);
    }
}

/// What a batch does to the records that heads carry, as if they had rows. The checks are of those.
fn pocket_changes(history: &mut History, batch: &Batch) -> Vec<Change> {
    let mut changes = Vec::new();
    for change in batch.changes.iter().filter(|it| it.key().kind == Kind::Chat) {
        let carried = |head: Option<&Record>| {
            let pocket = head.map(|it| read::<Head>(&it.body).pocket).unwrap_or_default();
            [Kind::Inbox, Kind::Outbox, Kind::Conversation]
                .map(|it| pocket.record(&change.key().owner, it))
        };
        let new = carried(if let Change::Put(head) = change { Some(head) } else { None });
        for (old, new) in carried(history.records.get(change.key())).into_iter().zip(new) {
            let old = old.map(|it| it.key);
            let own = |key: &Key| batch.changes.iter().rfind(|it| it.key() == key);
            let is_same = old.as_ref() == new.as_ref().map(|it| &it.key);
            if let Some(Record { key, .. }) = &new {
                let has_row = own(key)
                    .map_or(!is_same && history.records.contains_key(key), |it| {
                        matches!(it, Change::Put(_))
                    });
                if has_row {
                    history.breach(Guarantee::Ending, format!("{key:?} is kept in two places"));
                }
            }
            changes.extend(old.filter(|key| !is_same && own(key).is_none()).map(Change::Delete));
            changes.extend(new.map(Change::Put));
        }
    }
    changes
}

/// The head's version fences only the writes that change the head.
fn check_fenced(history: &mut History, batch: &Batch) {
    let keys = || batch.changes.iter().map(Change::key);
    for key in keys()
        .filter(|it| matches!(it.kind, Kind::Turn | Kind::Inbox | Kind::Outbox | Kind::Effect))
    {
        if !keys().any(|it| it.kind == Kind::Chat && it.owner == key.owner) {
            history
                .breach(Guarantee::Fenced, format!("{key:?} was written without its chat's head"));
        }
    }
}

fn put(history: &mut History, record: Record) {
    let Key { owner, kind, seq, .. } = record.key.clone();
    let earlier = history.records.insert(record.key.clone(), record.clone());
    match (kind, earlier) {
        (Kind::Chat, Some(earlier)) if record.version != earlier.version + 1 => {
            history.breach(Guarantee::Fenced, format!("{owner} was changed from an old state"));
        }
        (Kind::Chat, _) => {
            let triggers = read::<Head>(&record.body).triggers;
            history.triggered.extend(triggers.iter().map(|turn| turn.id.clone()));
        }
        (Kind::Turn | Kind::Message, Some(_)) => {
            let how = format!("{} {seq} of {owner} was stored twice", kind.name());
            history.breach(Guarantee::Fenced, how);
        }
        (Kind::Turn, None) => history.commits.entry(owner).or_default().push(seq),
        // Order is judged by these numbers, so they have to be the order of arrival.
        (Kind::Inbox, None) if history.newest_unread.insert(owner.clone(), seq) >= Some(seq) => {
            history.breach(Guarantee::Order, format!("{seq} of {owner} was numbered out of order"));
        }
        (Kind::Outbox, None) => {
            let Queued { outbound, part, .. } = read(&record.body);
            history.queued.entry(owner).or_default().push((outbound.key.clone(), part));
        }
        _ => {}
    }
}

/// Whether it joins its sender's other messages in a turn.
pub(super) fn is_fragment(Inbound { message, is_edit, .. }: &Inbound) -> bool {
    !is_edit && !message.text.starts_with('/') && message.tap().is_none()
}

/// If the record is a fragment that a turn takes, that turn and its sender.
fn taken_by(record: &Record) -> Option<(Key, Id)> {
    let entry: Entry = (record.key.kind == Kind::Message).then(|| read(&record.body))?;
    match (entry.status, entry.said) {
        (Status::Taken, Said::User(it)) if is_fragment(&it) => {
            Some((Key::numbered(&record.key.owner, Kind::Turn, entry.turn?), it.sender.id.clone()))
        }
        _ => None,
    }
}

/// Whether it was right to leave newer input unread is judged once the turn's record is there.
fn note_seal(history: &mut History, turn: Key, sender: &Id) {
    let at = |seq| Key::numbered(&turn.owner, Kind::Inbox, seq);
    let unread = history.records.range(at(0)..at(u64::MAX));
    let mut unread = unread.map(|(_, record)| read::<Waiting>(&record.body).inbound);
    if let Some(next) = unread.find(|it| it.sender.id == *sender).filter(|it| is_fragment(it)) {
        history.sealed_over.insert(turn, next.message.text.clone());
    }
}
