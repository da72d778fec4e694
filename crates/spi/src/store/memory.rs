use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    fmt,
    future::ready,
    ops::Bound::{Excluded, Included, Unbounded},
    sync::Arc,
};

use foldhash::HashMap;
use parking_lot::Mutex;

use super::{
    Batch, Body, Change, Due, DueQuery, Key, Kind, Record, Scan, Store, StoreError, Written,
};
use crate::{BoxFuture, Id, Timestamp};

/// How many records are kept of each kind that grows with every message.
const TAIL: usize = 100_000;

/// A store that lasts as long as the process, for tests and for bots that can afford to forget.
///
/// It keeps the newest 100,000 each of seen ids, transcript rows, turns, receipts and dead letters.
/// Clones share their records.
#[derive(Clone, Default)]
pub struct MemoryStore(Arc<Mutex<Tables>>);

impl MemoryStore {
    /// An empty store.
    pub fn new() -> Self {
        Self::default()
    }
}

impl fmt::Debug for MemoryStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MemoryStore").finish_non_exhaustive()
    }
}

impl Store for MemoryStore {
    fn is_durable(&self) -> bool {
        false
    }

    fn get<'a>(
        &'a self,
        keys: &'a [Key],
    ) -> BoxFuture<'a, Result<Vec<Option<Record>>, StoreError>> {
        let tables = self.0.lock();
        let found = keys.iter().map(|key| Some(tables.get(key)?.to_record(key.clone())));
        Box::pin(ready(Ok(found.collect())))
    }

    fn scan<'a>(&'a self, scan: &'a Scan) -> BoxFuture<'a, Result<Vec<Record>, StoreError>> {
        Box::pin(ready(Ok(self.0.lock().scan(scan))))
    }

    fn due<'a>(&'a self, query: &'a DueQuery) -> BoxFuture<'a, Result<Vec<Due>, StoreError>> {
        Box::pin(ready(Ok(self.0.lock().due(query))))
    }

    fn write(&self, batch: Batch) -> BoxFuture<'_, Result<Written, StoreError>> {
        Box::pin(ready(Ok(self.0.lock().write(batch))))
    }
}

#[derive(Default)]
struct Tables {
    owners: HashMap<Id, BTreeMap<Place, Row>>,
    due: HashMap<Kind, BTreeSet<(Timestamp, Key)>>,
    /// The keys of the bounded kinds, oldest first.
    tails: HashMap<Kind, VecDeque<Key>>,
}

/// A key without its owner.
type Place = (Kind, u64, Id);

struct Row {
    version: u64,
    due: Option<Timestamp>,
    body: Body,
}

fn place(key: &Key) -> Place {
    (key.kind, key.seq, key.name.clone())
}

impl Row {
    fn to_record(&self, key: Key) -> Record {
        Record { key, version: self.version, due: self.due, body: self.body.clone() }
    }
}

impl Tables {
    fn get(&self, key: &Key) -> Option<&Row> {
        self.owners.get(&key.owner)?.get(&place(key))
    }

    fn scan(&self, scan: &Scan) -> Vec<Record> {
        let Some(rows) = self.owners.get(&scan.owner) else { return Vec::new() };
        let edge = |seq| Included((scan.kind, seq, Id::EMPTY));
        let beyond = scan.beyond.clone().map(|(seq, name)| Excluded((scan.kind, seq, name)));
        let rows: &mut dyn Iterator<Item = _> = if scan.reverse {
            &mut rows.range((Unbounded, beyond.unwrap_or(edge(u64::MAX)))).rev()
        } else {
            &mut rows.range((beyond.unwrap_or(edge(0)), Unbounded))
        };
        rows.take_while(|((kind, ..), _)| *kind == scan.kind)
            .take(scan.limit)
            .map(|(&(kind, seq, ref name), row)| {
                row.to_record(Key { owner: scan.owner.clone(), kind, seq, name: name.clone() })
            })
            .collect()
    }

    fn due(&self, query: &DueQuery) -> Vec<Due> {
        let Some(index) = self.due.get(&query.kind) else { return Vec::new() };
        let after = query.after.clone().map_or(Unbounded, |due| Excluded((due.at, due.key)));
        index
            .range((after, Unbounded))
            .take_while(|(at, _)| *at <= query.until)
            .take(query.limit)
            .filter_map(|(at, key)| Some(Due::new(*at, key.clone(), self.get(key)?.version)))
            .collect()
    }

    fn write(&mut self, batch: Batch) -> Written {
        let failed = batch.conditions.iter().position(|condition| {
            self.get(&condition.key).map(|row| row.version) != condition.version
        });
        if let Some(index) = failed {
            return Written::Rejected(index);
        }
        for change in batch.changes {
            match change {
                Change::Put(record) => self.put(record),
                Change::Delete(key) => self.delete(key),
            }
        }
        Written::Applied
    }

    fn put(&mut self, Record { key, version, due, body }: Record) {
        let rows = match self.owners.get_mut(&key.owner) {
            Some(rows) => rows,
            None => self.owners.entry(key.owner.clone()).or_default(),
        };
        let old = rows.insert(place(&key), Row { version, due, body });
        self.reindex(&key, old.as_ref().and_then(|row| row.due), due);

        let bounded = matches!(
            key.kind,
            Kind::Seen | Kind::Message | Kind::Turn | Kind::Receipt | Kind::DeadLetter
        );
        if bounded && old.is_none() {
            let tail = self.tails.entry(key.kind).or_default();
            tail.push_back(key);
            if tail.len() > TAIL
                && let Some(oldest) = tail.pop_front()
            {
                self.delete(oldest);
            }
        }
    }

    fn delete(&mut self, key: Key) {
        let Some(rows) = self.owners.get_mut(&key.owner) else { return };
        let old = rows.remove(&place(&key));
        if rows.is_empty() {
            self.owners.remove(&key.owner);
        }
        self.reindex(&key, old.and_then(|row| row.due), None);
    }

    fn reindex(&mut self, key: &Key, old: Option<Timestamp>, new: Option<Timestamp>) {
        if old == new {
            return;
        }
        let index = self.due.entry(key.kind).or_default();
        if let Some(at) = old {
            index.remove(&(at, key.clone()));
        }
        if let Some(at) = new {
            index.insert((at, key.clone()));
        }
    }
}
