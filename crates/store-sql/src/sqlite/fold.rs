//! Group commit: many batches become one read of versions and one set of final rows.

use botmesh_spi::store::{Key, Written};
use indexmap::IndexMap;

use crate::encoded::{Encoded, Row};

/// The last change to each key, in the order of the first. `None` deletes.
pub(super) type Rows = IndexMap<Key, Option<Row>, foldhash::fast::RandomState>;

/// Runs the batches one after another in memory, and returns the outcome of each and what they come
/// to. `stored` has the version that each condition's record is stored at.
pub(super) fn fold(batches: Vec<Encoded>, mut stored: &[Option<u64>]) -> (Vec<Written>, Rows) {
    let mut rows = Rows::default();
    rows.reserve(batches.iter().map(|batch| batch.changes.len()).sum());
    let run = |Encoded { conditions, changes }| {
        let own = stored.split_off(..conditions.len()).unwrap_or_default();
        let failed = conditions.iter().zip(own).position(|(it, stored)| {
            rows.get(&it.key).map_or(*stored, |row| row.as_ref().map(|row| row.version))
                != it.version
        });
        if failed.is_none() {
            rows.extend(changes);
        }
        failed.map_or(Written::Applied, Written::Rejected)
    };
    (batches.into_iter().map(run).collect(), rows)
}
