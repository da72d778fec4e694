//! A batch as columns.

use botmesh_spi::store::{Batch, Change, Condition, Key, StoreError};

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

/// A page's size, as SQL takes it.
pub(crate) fn limit(limit: usize) -> i64 {
    limit.try_into().unwrap_or(i64::MAX)
}
