//! Group commit: many batches become one script, which locks, checks and applies.

use std::collections::BTreeMap;

use botmesh_spi::store::Key;
use foldhash::HashMap;

use super::{
    locks::Locks,
    script::{Script, Word},
};
use crate::encoded::Encoded;

/// The most batches in a group. The answer is sent before the commit, so it has to be small enough
/// for the socket of a replica that has stopped reading.
const BATCHES: usize = 256;

/// Roughly the most bytes in a group, so that small batches do not share a large one's fate.
const BYTES: usize = 1 << 20;

/// How many of the batches, from the first, make a group. One that is over a limit goes alone.
pub(super) fn size<'a>(bot: &str, batches: impl Iterator<Item = &'a Encoded>) -> usize {
    let (mut locks, mut total) = (Locks::new(bot), 0);
    let fits = |batch: &&Encoded| {
        locks.add(batch);
        total += bytes(batch);
        total <= BYTES && !locks.are_too_many()
    };
    batches.take(BATCHES).take_while(fits).count().max(1)
}

/// Roughly what a batch takes to send.
pub(super) fn bytes(batch: &Encoded) -> usize {
    let keys =
        batch.conditions.iter().map(|it| &it.key).chain(batch.changes.iter().map(|it| &it.0));
    let bodies = batch.changes.iter().flat_map(|(_, row)| row).map(|row| row.body.len());
    keys.map(|key| 64 + key.owner.len() + key.name.len()).chain(bodies).sum()
}

/// Its first row says nothing. Each of the others is a rejected batch and the condition that failed.
pub(super) fn script(bot: &str, batches: &[Encoded]) -> Script {
    let (mut script, mut locks) = (Script::default(), Locks::new(bot));
    batches.iter().for_each(|batch| locks.add(batch));
    locks.take(&mut script);
    for wave in waves(batches) {
        // The last change to a key wins, and the order is roughly that of the index.
        let (mut conditions, mut changes) = (Vec::new(), BTreeMap::new());
        for index in wave {
            let (batch, index) = (&batches[index], index as i64);
            conditions
                .extend(batch.conditions.iter().zip(0..).map(|(it, n)| (it, index, n as i64)));
            changes.extend(batch.changes.iter().map(|(key, row)| (key, (index, row.as_ref()))));
        }
        let rows = || changes.values().map(|(_, row)| row);
        script
            .call("botmesh_apply")
            .value(Word(bot))
            .places(conditions.iter().map(|(it, ..)| &it.key))
            .array(conditions.iter().map(|(_, batch, _)| *batch))
            .array(conditions.iter().map(|(.., number)| *number))
            .array(conditions.iter().map(|(it, ..)| it.version.map(|it| it as i64)))
            .places(changes.keys().copied())
            .array(changes.values().map(|(batch, _)| *batch))
            .array(rows().map(|row| row.map(|row| row.version as i64)))
            .array(rows().map(|row| row.and_then(|row| row.due)))
            .array(rows().map(|row| row.map(|row| row.body.as_str())));
    }
    script
}

/// Sorts the batches into waves, in each of which all conditions can be checked and then all
/// changes made, with the result of running the batches in order. There is seldom a second.
fn waves(batches: &[Encoded]) -> Vec<Vec<usize>> {
    /// The first waves in which a key may next be checked and changed.
    #[derive(Clone, Copy, Default)]
    struct Next {
        check: usize,
        change: usize,
    }
    let (mut waves, mut next) = (Vec::<Vec<_>>::new(), HashMap::<&Key, Next>::default());
    for (index, batch) in batches.iter().enumerate() {
        let checked = batch.conditions.iter().map(|it| &it.key);
        let changed = batch.changes.iter().map(|(key, _)| key);
        let checks = checked.clone().filter_map(|key| next.get(key)).map(|it| it.check);
        let changes = changed.clone().filter_map(|key| next.get(key)).map(|it| it.change);
        let wave = checks.chain(changes).max().unwrap_or(0);
        for key in checked {
            let next = next.entry(key).or_default();
            next.change = next.change.max(wave);
        }
        next.extend(changed.map(|key| (key, Next { check: wave + 1, change: wave + 1 })));
        waves.resize_with(waves.len().max(wave + 1), Vec::new);
        waves[wave].push(index);
    }
    waves
}
