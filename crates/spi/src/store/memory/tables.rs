//! All the records of a memory store, and its indexes.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Bound,
};

use foldhash::HashMap;

use super::shelf::{Row, Shelf};
use crate::{
    Id, Timestamp,
    store::{Batch, Change, Due, DueQuery, Key, Kind, Record, Scan, Written},
};

/// How many of its newest records are kept, at least, if a kind grows with every message.
fn tail(kind: Kind) -> Option<u64> {
    match kind {
        Kind::Seen => Some(100_000),
        Kind::Message | Kind::Turn | Kind::Receipt | Kind::DeadLetter => Some(10_000),
        _ => None,
    }
}

#[derive(Default)]
pub(super) struct Tables([Table; Kind::COUNT]);

/// The records of one kind.
#[derive(Default)]
struct Table {
    shelves: HashMap<Id, Shelf>,
    due: BTreeMap<(Timestamp, u64), Key>,
    /// The owners in order. Only chats are ever listed, so only they pay for it.
    listed: BTreeSet<Id>,
    /// How many records have been put, which gives each its serial number.
    writes: u64,
}

impl Tables {
    fn table(&self, kind: Kind) -> &Table {
        &self.0[kind as usize]
    }

    pub(super) fn get(&self, key: &Key) -> Option<&Row> {
        self.table(key.kind).shelves.get(&key.owner)?.get(key)
    }

    pub(super) fn scan(&self, scan: &Scan) -> Vec<Record> {
        let shelf = self.table(scan.kind).shelves.get(&scan.owner);
        shelf.map(|shelf| shelf.scan(scan)).unwrap_or_default()
    }

    pub(super) fn due(&self, query: &DueQuery) -> Vec<Due> {
        let after = query.after.as_ref().map(|due| (due.at, &due.key));
        let from = after.map_or(Timestamp::from_millis(i64::MIN), |(at, _)| at);
        let mut found: Vec<(Timestamp, &Key)> = Vec::new();
        for (&(at, _), key) in self.table(query.kind).due.range((from, 0)..) {
            // The index does not order ties by key, so all of the last one are gathered and sorted.
            let is_tie = found.last().is_some_and(|(last, _)| *last == at);
            if at > query.until || found.len() >= query.limit && !is_tie {
                break;
            }
            found.extend(Some((at, key)).filter(|place| Some(*place) > after));
        }
        found.sort_unstable();
        let describe =
            |(at, key): (_, &Key)| Some(Due::new(at, key.clone(), self.get(key)?.version));
        found.into_iter().take(query.limit).filter_map(describe).collect()
    }

    pub(super) fn chats(&self, after: &str, limit: usize) -> Vec<Id> {
        let above = (Bound::Excluded(after), Bound::Unbounded);
        self.table(Kind::Chat).listed.range::<str, _>(above).take(limit).cloned().collect()
    }

    pub(super) fn write(&mut self, batch: Batch) -> Written {
        let failed = batch.conditions.iter().position(|condition| {
            self.get(&condition.key).map(|row| row.version) != condition.version
        });
        if let Some(index) = failed {
            return Written::Rejected(index);
        }
        for change in batch.changes {
            let table = &mut self.0[change.key().kind as usize];
            match change {
                Change::Put(record) => table.put(record),
                Change::Delete(key) => table.delete(&key),
            }
        }
        Written::Applied
    }
}

impl Table {
    fn put(&mut self, Record { key, version, due, body }: Record) {
        let shelf = match self.shelves.get_mut(&key.owner) {
            Some(shelf) => shelf,
            None => {
                self.listed.extend((key.kind == Kind::Chat).then(|| key.owner.clone()));
                self.shelves.entry(key.owner.clone()).or_default()
            }
        };
        self.writes += 1;
        let (row, old) = shelf.insert(&key, Row { version, due, serial: self.writes, body });
        let tail = tail(key.kind);
        match old {
            // Its place in the index stands.
            Some(old) if old.due == due && tail.is_none() => row.serial = old.serial,
            old => {
                old.and_then(|old| self.due.remove(&old.place()?));
                row.place().and_then(|place| self.due.insert(place, key));
            }
        }
        // Forgetting looks at every record, so it waits until a third of them can go.
        if let Some(tail) = tail
            && self.writes.is_multiple_of(tail / 2)
        {
            self.forget_through(self.writes.saturating_sub(tail));
        }
    }

    fn delete(&mut self, key: &Key) {
        let Some(shelf) = self.shelves.get_mut(&key.owner) else { return };
        shelf.remove(key).and_then(|old| self.due.remove(&old.place()?));
        if shelf.is_empty() {
            self.shelves.remove(&key.owner);
            self.listed.remove(&key.owner);
        }
    }

    fn forget_through(&mut self, serial: u64) {
        self.shelves.retain(|_, shelf| {
            shelf.retain(|row| row.serial > serial);
            !shelf.is_empty()
        });
        self.due.extract_if(.., |(_, written), _| *written <= serial).for_each(drop);
    }
}
