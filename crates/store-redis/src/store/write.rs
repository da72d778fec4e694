//! A batch as its share of a call of `lua/write.lua`.

use std::sync::Arc;

use botmesh_spi::store::{Batch, Change, Key, StoreError, Written};

use super::share::{Share, Shared, Words};
use crate::{
    layout::{self, Names},
    link::Link,
    script::{DELETE, WRITE},
};

/// The most records in a part, well within the 8000 values that Lua's `unpack` can give.
const PART: usize = 1000;

pub(super) struct Writer {
    usual: Scripts,
    /// On a connection of their own, as one is slow to send, and Redis hangs up on one that is too large.
    large: Scripts,
}

struct Scripts {
    any: Shared<i64>,
    deletes: Shared<i64>,
}

impl Scripts {
    fn new(link: &Arc<Link>) -> Self {
        let names = &link.endpoint.names;
        let shared = |script| {
            let (mut keys, mut args) = (Words::with_room(2, 0), Words::with_room(1, 0));
            keys.push(&names.due);
            keys.push(&names.chats);
            args.number(names.owners.len());
            Shared::new(link, script, Share { keys, args, answers: 0 })
        };
        Self { any: shared(&WRITE), deletes: shared(&DELETE) }
    }
}

impl Writer {
    pub(super) fn new(link: &Arc<Link>) -> Self {
        let own = Arc::new(Link::new(link.endpoint.clone()));
        Self { usual: Scripts::new(link), large: Scripts::new(&own) }
    }

    pub(super) async fn write(&self, names: &Names, batch: Batch) -> Result<Written, StoreError> {
        let only_deletes = batch.changes.iter().all(|change| matches!(change, Change::Delete(_)));
        let share = encode(names, &batch)?;
        drop(batch);
        let scripts = if share.is_large() { &self.large } else { &self.usual };
        let script = if only_deletes { &scripts.deletes } else { &scripts.any };
        match script.ask(share).await?[..] {
            [0] => Ok(Written::Applied),
            [failed] if failed > 0 => Ok(Written::Rejected(failed as usize - 1)),
            _ => Err(layout::unreadable()),
        }
    }
}

fn encode(names: &Names, batch: &Batch) -> Result<Share, StoreError> {
    // Only the last change to a key counts. Sorting also brings each owner's keys together.
    let changed = batch.changes.iter().rev().map(|change| (change.key(), Some(change)));
    let checked = batch.conditions.iter().map(|condition| (&condition.key, None));
    let mut named: Vec<(&Key, _)> = changed.chain(checked).collect();
    named.sort_by_key(|(key, _)| *key);
    named.dedup_by_key(|(key, _)| *key);
    let parts = || named.chunk_by(|a, b| a.0.owner == b.0.owner).flat_map(|own| own.chunks(PART));

    let (mut keys, mut args) = (Words::with_room(4, 256), Words::with_room(32, 1024));
    args.number(parts().count());
    args.number(batch.conditions.len());
    for part in parts() {
        keys.write(|text| layout::owned(text, &names.owners, &part[0].0.owner));
        keys.write(|text| layout::owned(text, &names.orders, &part[0].0.owner));
        args.number(part.len());
        for (key, _) in part {
            args.write(|text| layout::place(text, key.kind, key.seq, &key.name));
        }
        for (_, change) in part {
            match change {
                Some(Change::Put(record)) => {
                    let json = record.body.to_json()?;
                    args.write(|text| layout::contents(text, record, &json));
                }
                Some(Change::Delete(_)) => args.push("-"),
                None => args.push(""),
            }
        }
    }
    for condition in &batch.conditions {
        args.number(named.partition_point(|(key, _)| **key <= condition.key));
        match condition.version {
            Some(version) => args.number(version),
            None => args.push(""),
        }
    }
    Ok(Share { keys, args, answers: 1 })
}
