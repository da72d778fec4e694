//! All the records of a memory store, and its indexes.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    ops::Bound,
};

use super::{owners::Owners, shelf::Row};
use crate::{
    Id, Timestamp,
    store::{Batch, Change, Due, DueQuery, Key, Kind, Record, Scan, Written},
};

/// How many of its newest records are kept, at least, if a kind grows with every message.
fn tail(kind: Kind) -> Option<usize> {
    match kind {
        Kind::Seen => Some(100_000),
        Kind::Message | Kind::Turn | Kind::Receipt | Kind::DeadLetter => Some(10_000),
        _ => None,
    }
}

/// Old rows have left the processor's cache, and it can fetch many in the time that one takes.
const FORGET_AT_ONCE: usize = 64;

#[derive(Default)]
pub(super) struct Tables {
    owners: Owners,
    /// For each kind that has a tail, its latest puts, oldest first.
    tails: [VecDeque<Put>; Kind::COUNT],
    /// For each of those, a time before which no put falls due.
    soonest: [Option<Timestamp>; Kind::COUNT],
    /// For each kind, the rows that have a due time, by that and their serial number. Most of a tail's
    /// are forgotten first, so those join only once they are found to be due.
    due: [BTreeMap<(Timestamp, u64), Key>; Kind::COUNT],
    /// The chats in order, and those that have come since that was last needed.
    listed: BTreeSet<Id>,
    unlisted: Vec<Id>,
    /// How many records have been put, which gives each its serial number.
    puts: u64,
}

/// Where a row was put. It is still there if the row in that place has this serial number.
struct Put {
    owner: usize,
    seq: u64,
    name: Id,
    serial: u64,
    /// Taken when the row joins the index.
    due: Option<Timestamp>,
}

impl Put {
    fn is_current(&self, kind: Kind, owners: &Owners) -> bool {
        let row = owners.shelf(self.owner, kind).and_then(|it| it.get(self.seq, &self.name));
        row.is_some_and(|row| row.serial == self.serial)
    }
}

impl Tables {
    pub(super) fn get(&mut self, key: &Key) -> Option<&Row> {
        let owner = self.owners.find(&key.owner)?;
        self.owners.shelf(owner, key.kind)?.get(key.seq, &key.name)
    }

    pub(super) fn scan(&mut self, scan: &Scan) -> Vec<Record> {
        let shelf = self.owners.find(&scan.owner).and_then(|it| self.owners.shelf(it, scan.kind));
        shelf.map(|shelf| shelf.scan(scan)).unwrap_or_default()
    }

    pub(super) fn due(&mut self, query: &DueQuery) -> Vec<Due> {
        self.index_tail(query.kind, query.until);
        let after = query.after.as_ref().map(|due| (due.at, &due.key));
        let from = after.map_or(Timestamp::from_millis(i64::MIN), |(at, _)| at);
        let mut found: Vec<(Timestamp, Key)> = Vec::new();
        for (&(at, _), key) in self.due[query.kind as usize].range((from, 0)..) {
            // The index does not order ties by key, so all of the last one are gathered and sorted.
            let is_tie = found.last().is_some_and(|(last, _)| *last == at);
            if at > query.until || found.len() >= query.limit && !is_tie {
                break;
            }
            found.extend((Some((at, key)) > after).then(|| (at, key.clone())));
        }
        found.sort_unstable();
        let describe = |(at, key)| {
            let version = self.get(&key)?.version;
            Some(Due::new(at, key, version))
        };
        found.into_iter().take(query.limit).filter_map(describe).collect()
    }

    fn index_tail(&mut self, kind: Kind, until: Timestamp) {
        if self.soonest[kind as usize].is_none_or(|soonest| soonest > until) {
            return;
        }
        let tail = &mut self.tails[kind as usize];
        for put in tail.iter_mut() {
            if let Some(at) = put.due.take_if(|at| *at <= until)
                && put.is_current(kind, &self.owners)
            {
                let owner = self.owners.id(put.owner).clone();
                let key = Key { owner, kind, seq: put.seq, name: put.name.clone() };
                self.due[kind as usize].insert((at, put.serial), key);
            }
        }
        self.soonest[kind as usize] = tail.iter().filter_map(|put| put.due).min();
    }

    pub(super) fn chats(&mut self, after: &str, limit: usize) -> Vec<Id> {
        let above = (Bound::Excluded(after), Bound::Unbounded);
        self.listed().range::<str, _>(above).take(limit).cloned().collect()
    }

    fn listed(&mut self) -> &mut BTreeSet<Id> {
        self.listed.extend(self.unlisted.drain(..));
        &mut self.listed
    }

    pub(super) fn write(&mut self, batch: Batch) -> Written {
        let failed = batch.conditions.iter().position(|condition| {
            self.get(&condition.key).map(|row| row.version) != condition.version
        });
        if let Some(index) = failed {
            return Written::Rejected(index);
        }
        for change in batch.changes {
            match change {
                Change::Put(record) => self.put(record),
                Change::Delete(key) => self.delete(&key),
            }
        }
        Written::Applied
    }

    fn put(&mut self, Record { key, version, due, body }: Record) {
        self.puts += 1;
        let (owner, kind, serial) = (self.owners.find_or_add(&key.owner), key.kind, self.puts);
        let shelf = self.owners.shelf_or_add(owner, kind);
        if kind == Kind::Chat && shelf.is_empty() {
            self.unlisted.push(key.owner.clone());
        }
        let (row, old) = shelf.insert(key.seq, &key.name, Row { version, due, serial, body });
        match (tail(kind), old) {
            (Some(most), old) => {
                old.and_then(|old| self.due[kind as usize].remove(&old.place()?));
                let soonest = &mut self.soonest[kind as usize];
                *soonest = soonest.iter().copied().chain(due).min();
                let tail = &mut self.tails[kind as usize];
                tail.push_back(Put { owner, seq: key.seq, name: key.name, serial, due });
                if tail.len() == most + FORGET_AT_ONCE {
                    self.forget_oldest(kind);
                }
            }
            // Its place in the index stands.
            (None, Some(old)) if old.due == due => row.serial = old.serial,
            (None, old) => {
                let index = &mut self.due[kind as usize];
                old.and_then(|old| index.remove(&old.place()?));
                row.place().and_then(|place| index.insert(place, key));
            }
        }
    }

    fn forget_oldest(&mut self, kind: Kind) {
        let mut oldest: Vec<_> = self.tails[kind as usize].drain(..FORGET_AT_ONCE).collect();
        oldest.retain(|put| put.is_current(kind, &self.owners));
        let remove = |put: &Put| self.owners.remove(put.owner, kind, put.seq, &put.name);
        let rows: Vec<_> = oldest.iter().map(remove).collect();
        for place in rows.iter().flatten().filter_map(Row::place) {
            self.due[kind as usize].remove(&place);
        }
    }

    fn delete(&mut self, key: &Key) {
        let Some(owner) = self.owners.find(&key.owner) else { return };
        let old = self.owners.remove(owner, key.kind, key.seq, &key.name);
        old.and_then(|old| self.due[key.kind as usize].remove(&old.place()?));
        if key.kind == Kind::Chat && self.owners.shelf(owner, Kind::Chat).is_none() {
            self.listed().remove(&key.owner);
        }
    }
}
