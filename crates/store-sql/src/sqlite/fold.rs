//! Group commit: many batches become one read of versions and one set of final rows.

use botmesh_spi::store::{Key, Written};
use foldhash::{HashMap, HashMapExt as _};

use crate::encoded::{Encoded, Row};

/// What a group of batches comes to.
pub(super) struct Folded<'a> {
    /// For each batch, in order.
    pub(super) outcomes: Vec<Written>,
    /// The last change to each key, in the order of the first.
    pub(super) rows: Vec<(&'a Key, Option<&'a Row>)>,
}

/// Runs the batches one after another in memory. `stored` has the version that each condition's
/// record is stored at.
pub(super) fn fold(batches: &[Encoded], stored: Vec<Option<u64>>) -> Folded<'_> {
    let most = batches.iter().map(|batch| batch.changes.len()).sum();
    let mut rows = Vec::<(_, Option<&Row>)>::with_capacity(most);
    let mut places = HashMap::<&Key, usize>::with_capacity(most);
    let (mut stored, mut outcomes) = (&stored[..], Vec::with_capacity(batches.len()));
    for Encoded { conditions, changes } in batches {
        let own = stored.split_off(..conditions.len()).unwrap_or_default();
        let failed = conditions.iter().zip(own).position(|(it, stored)| {
            let changed = places.get(&it.key).map(|place| rows[*place].1);
            changed.map_or(*stored, |row| row.map(|row| row.version)) != it.version
        });
        for (key, row) in changes.iter().filter(|_| failed.is_none()) {
            let place = *places.entry(key).or_insert(rows.len());
            match rows.get_mut(place) {
                Some((_, earlier)) => *earlier = row.as_ref(),
                None => rows.push((key, row.as_ref())),
            }
        }
        outcomes.push(failed.map_or(Written::Applied, Written::Rejected));
    }
    Folded { outcomes, rows }
}
