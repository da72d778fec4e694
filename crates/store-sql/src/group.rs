//! Group commit: many batches become one read of versions and one set of final rows.

use std::collections::BTreeMap;

use botmesh_spi::store::{Batch, Change, Condition, Key, StoreError, Written};
use foldhash::HashMap;

/// A record's columns, apart from its key.
pub(crate) struct Row {
    pub(crate) version: u64,
    pub(crate) due: Option<i64>,
    pub(crate) body: String,
}

/// A batch with its bodies written out. The caller does that, so a bad one fails alone.
pub(crate) struct Encoded {
    pub(crate) conditions: Vec<Condition>,
    /// `None` deletes.
    pub(crate) changes: Vec<(Key, Option<Row>)>,
}

impl Encoded {
    pub(crate) fn new(batch: Batch) -> Result<Self, StoreError> {
        let encode = |change| match change {
            Change::Delete(key) => Ok((key, None)),
            Change::Put(record) => {
                let body = record.body.to_json()?.into_owned();
                let due = record.due.map(|due| due.as_millis());
                Ok((record.key, Some(Row { version: record.version, due, body })))
            }
        };
        let changes = batch.changes.into_iter().map(encode).collect::<Result<_, StoreError>>()?;
        Ok(Self { conditions: batch.conditions, changes })
    }
}

/// What a group of batches comes to.
pub(crate) struct Folded {
    /// For each batch, in order.
    pub(crate) outcomes: Vec<Written>,
    /// The last change to each key, in the order of the index.
    pub(crate) rows: BTreeMap<Key, Option<Row>>,
}

/// Runs the batches one after another in memory. `stored` has the version of every record that
/// exists and that a condition names.
pub(crate) fn fold(batches: Vec<Encoded>, stored: &HashMap<Key, u64>) -> Folded {
    let mut rows = BTreeMap::<Key, Option<Row>>::new();
    let mut outcomes = Vec::with_capacity(batches.len());
    for Encoded { conditions, changes } in batches {
        let version = |key| match rows.get(key) {
            Some(changed) => changed.as_ref().map(|row| row.version),
            None => stored.get(key).copied(),
        };
        let failed = conditions.iter().position(|it| version(&it.key) != it.version);
        if failed.is_none() {
            rows.extend(changes);
        }
        outcomes.push(failed.map_or(Written::Applied, Written::Rejected));
    }
    Folded { outcomes, rows }
}
