//! Group commit: many batches become one read of versions and one set of final rows.

use std::collections::BTreeMap;

use botmesh_spi::store::{Key, Written};
use foldhash::HashMap;

use crate::encoded::{Encoded, Row};

/// What a group of batches comes to.
pub(super) struct Folded {
    /// For each batch, in order.
    pub(super) outcomes: Vec<Written>,
    /// The last change to each key, in the order of the index.
    pub(super) rows: BTreeMap<Key, Option<Row>>,
}

/// Runs the batches one after another in memory. `stored` has the version of every record that
/// exists and that a condition names.
pub(super) fn fold(batches: Vec<Encoded>, stored: &HashMap<Key, u64>) -> Folded {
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
