use super::{Key, Record};

/// Changes that are applied together or not at all.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Batch {
    /// What must hold beforehand.
    pub conditions: Vec<Condition>,
    /// What changes, in order.
    pub changes: Vec<Change>,
}

impl Batch {
    /// Requires the record at `key` to be at `version`, or with `None` to be absent.
    #[inline]
    pub fn expect(&mut self, key: Key, version: Option<u64>) -> &mut Self {
        self.conditions.push(Condition { key, version });
        self
    }

    /// Inserts or replaces a record.
    #[inline]
    pub fn put(&mut self, record: Record) -> &mut Self {
        self.change(Change::Put(record))
    }

    /// Removes the record at `key`, if there is one.
    #[inline]
    pub fn delete(&mut self, key: Key) -> &mut Self {
        self.change(Change::Delete(key))
    }

    fn change(&mut self, change: Change) -> &mut Self {
        // Room for the usual batch in one go.
        if self.changes.capacity() == 0 {
            self.changes = Vec::with_capacity(4);
        }
        self.changes.push(change);
        self
    }
}

/// Something that must hold for a [`Batch`] to be applied. A store cannot skip part of it, so it
/// will gain no field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Condition {
    /// Which record.
    pub key: Key,
    /// The version that it must be at, or `None` if it must be absent.
    pub version: Option<u64>,
}

/// One change in a [`Batch`]. A store cannot skip a change, so this list is closed.
#[derive(Clone, Debug)]
pub enum Change {
    /// Inserts or replaces a record.
    Put(Record),
    /// Removes a record, if it is there.
    Delete(Key),
}

impl Change {
    /// The key that it changes.
    pub fn key(&self) -> &Key {
        match self {
            Self::Put(Record { key, .. }) | Self::Delete(key) => key,
        }
    }
}

/// What became of a [`Batch`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Written {
    /// Every change was applied.
    Applied,
    /// Nothing was changed. This is the index of the first condition that did not hold.
    Rejected(usize),
}
