//! Makes several ids one identity.
//!
//! The oldest stored identity keeps its id, and the record at each other id points to it. Where two
//! both have a value under one key, the older one's wins.

mod chats;
mod people;

use botmesh_spi::{
    Id,
    store::{Batch, Kind, StoreError},
};
pub(in crate::engine) use chats::{Link, hand_over, link_chat};
use foldhash::HashSet;
pub(in crate::engine) use people::link_person;

use crate::engine::{Records, read};

async fn copy_missing(
    store: &Records,
    kind: Kind,
    from: &Id,
    to: &Id,
    batch: &mut Batch,
) -> Result<(), StoreError> {
    let records = read::all(store, from, kind).await?;
    if records.is_empty() {
        return Ok(());
    }
    let present: HashSet<_> =
        read::all(store, to, kind).await?.into_iter().map(|record| record.key.name).collect();
    for mut record in records {
        if !present.contains(&record.key.name) {
            record.key.owner = to.clone();
            batch.put(record);
        }
    }
    Ok(())
}
