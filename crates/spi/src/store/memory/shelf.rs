//! One owner's records of one kind.

use std::{
    cmp::Ordering,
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
    /// Tells it from every other row that has been put.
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
    /// In order. Numbered records come at the back and go at the front.
    ordered: VecDeque<(u64, Id, Row)>,
    /// Takes the named records once there are many. They come in no order, and are looked up all the
    /// time and seldom listed, so a scan sorts them.
    crowd: Option<Box<HashMap<(u64, Id), Row>>>,
}

/// The most records among which a named one is kept in order.
const FEW: usize = 8;

impl Shelf {
    fn position(&self, seq: u64, name: &Id) -> Result<usize, usize> {
        let compare = |(it, its, _): &(u64, Id, Row)| it.cmp(&seq).then_with(|| its.cmp(name));
        // Looking at the ends first leaves the middle out of the cache.
        match (self.ordered.back().map(compare), self.ordered.len()) {
            (None | Some(Ordering::Less), len) => Err(len),
            (Some(Ordering::Equal), len) => Ok(len - 1),
            _ if compare(&self.ordered[0]).is_eq() => Ok(0),
            _ => self.ordered.binary_search_by(compare),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.ordered.is_empty() && self.crowd.is_none()
    }

    pub(super) fn get(&self, seq: u64, name: &Id) -> Option<&Row> {
        match &self.crowd {
            Some(crowd) if !name.is_empty() => crowd.get(&(seq, name.clone())),
            _ => self.position(seq, name).ok().map(|index| &self.ordered[index].2),
        }
    }

    /// Returns the row in its place, and the one that it replaced.
    pub(super) fn insert(&mut self, seq: u64, name: &Id, row: Row) -> (&mut Row, Option<Row>) {
        if self.crowd.is_none() && !name.is_empty() && self.ordered.len() >= FEW {
            let (unnamed, named): (VecDeque<_>, VecDeque<_>) =
                self.ordered.drain(..).partition(|(_, name, _)| name.is_empty());
            let named = named.into_iter().map(|(seq, name, row)| ((seq, name), row));
            (self.ordered, self.crowd) = (unnamed, Some(Box::new(named.collect())));
        }
        let position = self.position(seq, name);
        let slot = match (self.crowd.as_mut().filter(|_| !name.is_empty()), position) {
            (Some(crowd), _) => match crowd.entry((seq, name.clone())) {
                Entry::Occupied(slot) => slot.into_mut(),
                Entry::Vacant(slot) => return (slot.insert(row), None),
            },
            (None, Ok(index)) => &mut self.ordered[index].2,
            (None, Err(index)) => {
                // Most shelves only ever hold one row.
                self.ordered.reserve_exact(usize::from(self.ordered.is_empty()));
                return (&mut self.ordered.insert_mut(index, (seq, name.clone(), row)).2, None);
            }
        };
        let old = replace(slot, row);
        (slot, Some(old))
    }

    pub(super) fn remove(&mut self, seq: u64, name: &Id) -> Option<Row> {
        let Some(crowd) = self.crowd.as_mut().filter(|_| !name.is_empty()) else {
            let (.., row) = self.ordered.remove(self.position(seq, name).ok()?)?;
            self.ordered.shrink_to(FEW + self.ordered.len().next_power_of_two() * 4);
            return Some(row);
        };
        let row = crowd.remove(&(seq, name.clone()));
        if crowd.len() < crowd.capacity() / 8 {
            crowd.shrink_to_fit();
        }
        self.crowd.take_if(|crowd| crowd.is_empty());
        row
    }

    pub(super) fn scan(&self, scan: &Scan) -> Vec<Record> {
        let beyond = scan.beyond.as_ref().map(|(seq, name)| (*seq, name.as_str()));
        let is_beyond = |place: (u64, &str)| {
            beyond.is_none_or(|beyond| if scan.reverse { place < beyond } else { place > beyond })
        };
        let edge =
            self.ordered.partition_point(|(seq, name, _)| is_beyond((*seq, name)) == scan.reverse);
        let page = match scan.reverse {
            true => edge.saturating_sub(scan.limit)..edge,
            false => edge..edge.saturating_add(scan.limit).min(self.ordered.len()),
        };
        let ordered = self.ordered.range(page).map(|(seq, name, row)| ((*seq, name.as_str()), row));
        let crowd = self.crowd.iter().flat_map(|crowd| crowd.iter());
        let named = crowd.map(|((seq, name), row)| ((*seq, name.as_str()), row));
        let mut rows: Vec<_> =
            named.filter(|(place, _)| is_beyond(*place)).chain(ordered).collect();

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
