//! The `Kv` that needs no database.

use std::{collections::BTreeMap, fmt, future::ready, sync::Arc};

use botmesh_spi::{
    BoxFuture,
    store::{Kv, KvChange, KvPair, KvScan, StoreError},
};
use parking_lot::RwLock;

/// A [`Kv`] that lasts as long as the process. Clones share their keys.
///
/// Unlike [`MemoryStore`](botmesh_core::MemoryStore), which is faster, it forgets nothing, and every
/// record goes through its stored form.
#[derive(Clone, Default)]
pub struct MemoryKv(Arc<RwLock<BTreeMap<Vec<u8>, Vec<u8>>>>);

impl MemoryKv {
    /// One with no keys.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Kv for MemoryKv {
    fn is_durable(&self) -> bool {
        false
    }

    fn get(&self, keys: Vec<Vec<u8>>) -> BoxFuture<'_, Result<Vec<Option<Vec<u8>>>, StoreError>> {
        let map = self.0.read();
        Box::pin(ready(Ok(keys.iter().map(|key| map.get(key).cloned()).collect())))
    }

    fn scan(&self, scan: KvScan) -> BoxFuture<'_, Result<Vec<KvPair>, StoreError>> {
        let map = self.0.read();
        let pairs = map.range(scan.range).map(|(key, value)| (key.clone(), value.clone()));
        Box::pin(ready(Ok(match scan.reverse {
            true => pairs.rev().take(scan.limit).collect(),
            false => pairs.take(scan.limit).collect(),
        })))
    }

    fn write(&self, changes: Vec<KvChange>) -> BoxFuture<'_, Result<(), StoreError>> {
        let mut map = self.0.write();
        for (key, value) in changes {
            match value {
                Some(value) => map.insert(key, value),
                None => map.remove(&key),
            };
        }
        Box::pin(ready(Ok(())))
    }
}

impl fmt::Debug for MemoryKv {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MemoryKv").finish_non_exhaustive()
    }
}
