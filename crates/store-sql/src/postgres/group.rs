//! Group commit: many batches become one script, which locks, checks and applies.

use botmesh_spi::store::{Condition, Key};
use foldhash::HashMap;

use super::{
    locks::Locks,
    script::{Script, Word},
};
use crate::encoded::{Encoded, Row};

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
    waves(batches).into_iter().for_each(|wave| apply(&mut script, bot, batches, wave));
    script
}

/// A key that a wave names, with its last change and that change's batch.
type Item<'a> = (&'a Key, Option<(i64, Option<&'a Row>)>);

fn apply(script: &mut Script, bot: &str, batches: &[Encoded], wave: Vec<usize>) {
    let (mut items, mut places) = (Vec::<Item<'_>>::new(), HashMap::default());
    let mut conditions = Vec::new();
    for index in wave {
        let (batch, index) = (&batches[index], index as i64);
        let mut place = |key, change: Option<_>| {
            let place = *places.entry(key).or_insert(items.len());
            match items.get_mut(place) {
                Some((_, earlier)) => *earlier = change.or(*earlier),
                None => items.push((key, change)),
            }
            place as i64 + 1
        };
        for (number, Condition { key, version }) in (0_i64..).zip(&batch.conditions) {
            conditions.push((place(key, None), index, number, version.map(|it| it as i64)));
        }
        batch.changes.iter().for_each(|(key, row)| _ = place(key, Some((index, row.as_ref()))));
    }
    let rows = || items.iter().map(|(_, change)| change.and_then(|(_, row)| row));
    let bodies = || rows().map(|row| row.map_or("", |row| &row.body));
    let ends = bodies().scan(0, |end, body| {
        *end += body.len() as i64;
        Some(*end)
    });
    script
        .call("botmesh_apply")
        .value(Word(bot))
        .places(items.iter().map(|(key, _)| *key))
        .array(conditions.iter().map(|(key, ..)| *key))
        .array(conditions.iter().map(|(_, batch, ..)| *batch))
        .array(conditions.iter().map(|(.., number, _)| *number))
        .array(conditions.iter().map(|(.., version)| *version))
        .array(items.iter().map(|(_, change)| change.map(|(batch, _)| batch)))
        .array(rows().map(|row| row.map(|row| row.version as i64)))
        .array(rows().map(|row| row.and_then(|row| row.due)))
        .array([0].into_iter().chain(ends))
        .value(&*bodies().collect::<Vec<_>>().concat());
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
