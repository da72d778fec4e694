//! Group commit: many batches become one read and one write.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::{
    Kv, KvChange, get_each,
    layout::{self, Header},
};
use crate::store::{Batch, Change, Condition, Key, Kind, StoreError, Written};

pub(super) type Outcome = Result<Written, StoreError>;

/// A record's header and its whole value, or `None` to delete it.
type Row = Option<(Header, Vec<u8>)>;

/// What is stored at each key that a group names.
type Stored = HashMap<Key, Result<Option<Header>, StoreError>>;

/// A batch with its bodies written out. The caller does that, so a bad one fails alone.
pub(super) struct Encoded {
    conditions: Vec<Condition>,
    changes: Vec<(Key, Row)>,
}

impl Encoded {
    pub(super) fn new(batch: Batch) -> Result<Self, StoreError> {
        let encode = |change| match change {
            Change::Delete(key) => Ok((key, None)),
            Change::Put(record) => {
                let header = Header { version: record.version, due: record.due };
                let value = layout::record_value(&record)?;
                Ok((record.key, Some((header, value))))
            }
        };
        let changes = batch.changes.into_iter().map(encode).collect::<Result<_, StoreError>>()?;
        Ok(Self { conditions: batch.conditions, changes })
    }

    /// Changed keys count too, as their old entries have to leave the indexes.
    fn keys(&self) -> impl Iterator<Item = &Key> {
        self.conditions.iter().map(|it| &it.key).chain(self.changes.iter().map(|(key, _)| key))
    }
}

/// Runs the batches as if one after another. Nothing else may write meanwhile.
///
/// Nothing is remembered between groups, so it does not matter whether a failed write landed. Its
/// error stands for the whole group, as a rejection may rest on a change that was lost.
pub(super) async fn commit(
    kv: &impl Kv,
    batches: Vec<Encoded>,
) -> Result<Vec<Outcome>, StoreError> {
    let stored = read(kv, &batches).await?;
    let mut rows = HashMap::default();
    let outcomes = batches.into_iter().map(|batch| apply(batch, &stored, &mut rows)).collect();
    let changes = changes(rows, &stored);
    if !changes.is_empty() {
        kv.write(changes).await?;
    }
    Ok(outcomes)
}

async fn read(kv: &impl Kv, batches: &[Encoded]) -> Result<Stored, StoreError> {
    let keys: HashSet<_> = batches.iter().flat_map(Encoded::keys).collect();
    let values = get_each(kv, keys.iter().copied().map(layout::record_key).collect()).await?;
    let headers = values.iter().map(|value| value.as_deref().map(layout::read_header).transpose());
    Ok(keys.iter().copied().cloned().zip(headers).collect())
}

fn apply(batch: Encoded, stored: &Stored, rows: &mut HashMap<Key, Row>) -> Outcome {
    // A damaged record fails only the batches that name it.
    batch.keys().try_for_each(|key| stored[key].clone().map(drop))?;
    for (index, Condition { key, version }) in batch.conditions.iter().enumerate() {
        let header = match rows.get(key) {
            Some(row) => row.as_ref().map(|(header, _)| *header),
            None => stored[key].clone()?,
        };
        if header.map(|header| header.version) != *version {
            return Ok(Written::Rejected(index));
        }
    }
    rows.extend(batch.changes);
    Ok(Written::Applied)
}

/// The rows, and what they do to the indexes.
fn changes(rows: HashMap<Key, Row>, stored: &Stored) -> Vec<KvChange> {
    let mut changes = BTreeMap::new();
    for (key, row) in rows {
        let old = stored[&key].clone().ok().flatten();
        let (new, value) = row.unzip();
        if let Some(Header { due: Some(at), .. }) = old {
            changes.insert(layout::due_key(&key, at), None);
        }
        if let Some(Header { due: Some(at), version }) = new {
            changes.insert(layout::due_key(&key, at), Some(layout::due_value(version)));
        }
        if key.kind == Kind::Chat && old.is_some() != new.is_some() {
            changes.insert(layout::chat_key(&key), new.map(|_| Vec::new()));
        }
        if old.is_some() || new.is_some() {
            changes.insert(layout::record_key(&key), value);
        }
    }
    changes.into_iter().collect()
}
