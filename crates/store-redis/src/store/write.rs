//! A batch as one call of `lua/write.lua`.

use botmesh_spi::store::{Batch, Change, Condition, StoreError, Written};
use redis::{Cmd, RedisWrite as _};

use crate::{
    layout::{self, Names},
    link::Link,
    script::{DELETE, Script, WRITE},
};

pub(super) async fn write(link: &Link, batch: Batch) -> Result<Written, StoreError> {
    let only_deletes = batch.changes.iter().all(|change| matches!(change, Change::Delete(_)));
    let script: &Script = if only_deletes { &DELETE } else { &WRITE };
    let call = encode(script, &link.endpoint.names, batch)?;
    let failed: usize = link.send(&call, Some(script)).await.map_err(StoreError::new)?;
    Ok(failed.checked_sub(1).map_or(Written::Applied, Written::Rejected))
}

fn encode(script: &Script, names: &Names, batch: Batch) -> Result<Cmd, StoreError> {
    // Only the last change to a key counts. Sorting also brings each owner's changes together.
    let mut changes: Vec<_> = batch.changes.iter().rev().collect();
    changes.sort_by_key(|change| change.key());
    changes.dedup_by_key(|change| change.key());

    let mut call = script.call(2 + batch.conditions.len() + changes.len());
    call.arg(&names.due).arg(&names.chats);
    let checked = batch.conditions.iter().map(|condition| &condition.key);
    for key in checked.chain(changes.iter().map(|change| change.key())) {
        call.write_arg_fmt(names.owner(&key.owner));
    }
    call.arg(names.owners.len()).arg(batch.conditions.len());
    for Condition { key, version } in &batch.conditions {
        call.write_arg_fmt(layout::place(key.kind, key.seq, &key.name));
        match version {
            Some(version) => call.arg(version),
            None => call.arg(""),
        };
    }
    for change in changes {
        let key = change.key();
        call.write_arg_fmt(layout::place(key.kind, key.seq, &key.name));
        match change {
            Change::Put(record) => {
                call.write_arg_fmt(layout::contents(record, &record.body.to_json()?));
            }
            Change::Delete(_) => call.write_arg(b""),
        }
    }
    Ok(call)
}
