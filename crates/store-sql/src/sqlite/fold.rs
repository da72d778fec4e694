//! Group commit: many batches become one read of versions and one set of final rows.

use botmesh_spi::store::{Key, Written};
use foldhash::HashMap;

use crate::encoded::{Encoded, Row};

/// What a group of batches comes to.
pub(super) struct Folded<'a> {
    /// For each batch, in order.
    pub(super) outcomes: Vec<Written>,
    /// The last change to each key, in the order of the index.
    pub(super) rows: Vec<(&'a Key, Option<&'a Row>)>,
}

/// Runs the batches one after another in memory. `stored` has the version that each condition's
/// record is stored at.
pub(super) fn fold(batches: &[Encoded], stored: Vec<Option<u64>>) -> Folded<'_> {
    let (mut rows, mut stored) = (HashMap::<&Key, Option<&Row>>::default(), &stored[..]);
    let mut outcomes = Vec::with_capacity(batches.len());
    for Encoded { conditions, changes } in batches {
        let own = stored.split_off(..conditions.len()).unwrap_or_default();
        let failed = conditions.iter().zip(own).position(|(it, stored)| {
            rows.get(&it.key).map_or(*stored, |row| row.map(|row| row.version)) != it.version
        });
        if failed.is_none() {
            rows.extend(changes.iter().map(|(key, row)| (key, row.as_ref())));
        }
        outcomes.push(failed.map_or(Written::Applied, Written::Rejected));
    }
    let mut rows = Vec::from_iter(rows);
    rows.sort_unstable_by_key(|(key, _)| (key.kind, *key));
    Folded { outcomes, rows }
}
