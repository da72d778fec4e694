//! One owner's records of one kind.

use std::{
    collections::{VecDeque, hash_map::Entry},
    mem::replace,
};

use foldhash::HashMap;

use crate::{
    Id, Timestamp,
    store::{Body, Key, Record, Scan},
};

pub(super) struct Row {
    pub(super) version: u64,
    pub(super) due: Option<Timestamp>,
    /// Orders the rows of a kind by age.
    pub(super) serial: u64,
    pub(super) body: Body,
}

impl Row {
    pub(super) fn to_record(&self, key: Key) -> Record {
        Record { key, version: self.version, due: self.due, body: self.body.clone() }
    }

    /// Its place in the index of due records.
    pub(super) fn place(&self) -> Option<(Timestamp, u64)> {
        Some((self.due?, self.serial))
    }
}

/// A tree would be simpler, but a busy bot's time goes on cache misses, and these take fewer.
#[derive(Default)]
pub(super) struct Shelf {
    /// The records with no name, in order. They come at the back and go at the front.
    numbered: VecDeque<(u64, Row)>,
    /// No number is above this, so adding at the back reads nothing.
    highest: u64,
    /// The rest. They are looked up all the time and seldom listed, so a scan sorts them.
    named: HashMap<(u64, Id), Row>,
}

impl Shelf {
    fn position(&self, seq: u64) -> Result<usize, usize> {
        if seq > self.highest {
            return Err(self.numbered.len());
        }
        self.numbered.binary_search_by_key(&seq, |(seq, _)| *seq)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.numbered.is_empty() && self.named.is_empty()
    }

    pub(super) fn get(&self, key: &Key) -> Option<&Row> {
        match key.name.is_empty() {
            true => self.position(key.seq).ok().map(|index| &self.numbered[index].1),
            false => self.named.get(&(key.seq, key.name.clone())),
        }
    }

    /// Returns the row in its place, and the one that it replaced.
    pub(super) fn insert(&mut self, key: &Key, row: Row) -> (&mut Row, Option<Row>) {
        let slot = match key.name.is_empty().then(|| self.position(key.seq)) {
            Some(Ok(index)) => &mut self.numbered[index].1,
            Some(Err(index)) => {
                self.highest = self.highest.max(key.seq);
                // Most shelves only ever hold one row.
                self.numbered.reserve_exact(usize::from(self.numbered.is_empty()));
                return (&mut self.numbered.insert_mut(index, (key.seq, row)).1, None);
            }
            None => match self.named.entry((key.seq, key.name.clone())) {
                Entry::Occupied(slot) => slot.into_mut(),
                Entry::Vacant(slot) => return (slot.insert(row), None),
            },
        };
        let old = replace(slot, row);
        (slot, Some(old))
    }

    pub(super) fn retain(&mut self, keep: impl Fn(&Row) -> bool) {
        self.numbered.retain(|(_, row)| keep(row));
        self.named.retain(|_, row| keep(row));
        if self.numbered.len() < self.numbered.capacity() / 4
            || self.named.len() < self.named.capacity() / 8
        {
            self.numbered.shrink_to_fit();
            self.named.shrink_to_fit();
        }
    }

    pub(super) fn remove(&mut self, key: &Key) -> Option<Row> {
        match key.name.is_empty() {
            true => self.numbered.remove(self.position(key.seq).ok()?).map(|(_, row)| row),
            false => self.named.remove(&(key.seq, key.name.clone())),
        }
    }

    pub(super) fn scan(&self, scan: &Scan) -> Vec<Record> {
        let beyond = scan.beyond.as_ref().map(|(seq, name)| (*seq, name.as_str()));
        let is_beyond = |place: (u64, &str)| {
            beyond.is_none_or(|beyond| if scan.reverse { place < beyond } else { place > beyond })
        };
        let edge = self.numbered.partition_point(|(seq, _)| is_beyond((*seq, "")) == scan.reverse);
        let page = match scan.reverse {
            true => edge.saturating_sub(scan.limit)..edge,
            false => edge..edge.saturating_add(scan.limit).min(self.numbered.len()),
        };
        let numbered = self.numbered.range(page).map(|(seq, row)| ((*seq, ""), row));
        let named = self.named.iter().map(|((seq, name), row)| ((*seq, name.as_str()), row));
        let mut rows: Vec<_> =
            named.filter(|(place, _)| is_beyond(*place)).chain(numbered).collect();

        let order = |a: &(_, _), b: &(_, _)| match scan.reverse {
            true => Ord::cmp(&b.0, &a.0),
            false => Ord::cmp(&a.0, &b.0),
        };
        if rows.len() > scan.limit {
            rows.select_nth_unstable_by(scan.limit, order);
            rows.truncate(scan.limit);
        }
        rows.sort_unstable_by(order);
        let key = |(seq, name): (u64, &str)| Key {
            owner: scan.owner.clone(),
            kind: scan.kind,
            seq,
            name: name.into(),
        };
        rows.into_iter().map(|(place, row)| row.to_record(key(place))).collect()
    }
}
