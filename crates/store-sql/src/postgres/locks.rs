//! Which advisory locks stand for what. A row lock would not do, as an absent record has no row.
//!
//! Replicas of different versions have to agree on these numbers, so they never change.

use std::collections::BTreeMap;

use botmesh_spi::store::Key;
use twox_hash::XxHash3_128;

use super::script::Script;
use crate::encoded::Encoded;

/// The most locks that a commit takes on records. They come out of one table that the whole server
/// shares, which by default has room for some thousands.
const MOST: usize = 512;

/// The number of the bot's lock for a purpose.
pub(super) fn number(bot: &str, purpose: &str) -> i64 {
    hash(0, format!("botmesh/{bot}/{purpose}").as_bytes())
}

fn hash(seed: i64, bytes: &[u8]) -> i64 {
    XxHash3_128::oneshot_with_seed(seed as u64, bytes) as i64
}

/// The locks that some batches need.
pub(super) struct Locks {
    /// Stands for all the bot's records.
    all: i64,
    /// Whether each is exclusive. Everyone takes them in this order, so there is no deadlock.
    each: BTreeMap<i64, bool>,
}

impl Locks {
    pub(super) fn new(bot: &str) -> Self {
        Self { all: number(bot, "records"), each: BTreeMap::new() }
    }

    pub(super) fn add(&mut self, batch: &Encoded) {
        for condition in &batch.conditions {
            self.each.entry(self.of(&condition.key)).or_insert(false);
        }
        for (key, _) in &batch.changes {
            self.each.insert(self.of(key), true);
        }
    }

    fn of(&self, key: &Key) -> i64 {
        if !key.owner.is_empty() {
            return hash(self.all, key.owner.as_bytes());
        }
        // The bot's own records have nothing to do with each other.
        let parts = [key.kind.name().as_bytes(), &key.seq.to_be_bytes(), key.name.as_bytes()];
        parts.into_iter().fold(self.all, hash)
    }

    pub(super) fn are_too_many(&self) -> bool {
        self.each.len() > MOST
    }

    /// With too many to take, it shuts out all the bot's other writers instead.
    pub(super) fn take(mut self, script: &mut Script) {
        let all = (self.all, self.are_too_many());
        if self.are_too_many() {
            self.each.clear();
        }
        let locks = std::iter::once(all).chain(self.each.iter().map(|(id, it)| (*id, *it)));
        script.call("botmesh_lock").array(locks.clone().map(|it| it.0)).array(locks.map(|it| it.1));
    }
}

#[cfg(test)]
mod tests {
    use botmesh_spi::store::Kind;

    use super::*;

    #[test]
    fn the_numbers_never_change() {
        let locks = Locks::new("default");
        let of = |owner: &str| locks.of(&Key::named(&owner.into(), Kind::Job, "a"));
        assert_eq!(
            [locks.all, of("chat"), of("")],
            [-1586631960255312049, 7524234576778031655, 625070018407338553]
        );
    }
}
