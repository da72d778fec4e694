//! A `Kv` as a `Store`.

use std::{fmt, sync::Arc};

use super::{
    Kv, KvPair, KvScan,
    committer::Committer,
    get_each,
    group::Encoded,
    layout::{self, FORMAT, FORMAT_KEY},
};
use crate::{
    BoxFuture, Id,
    store::{Batch, Due, DueQuery, Key, Record, Scan, Store, StoreError, Written},
};

/// A [`Store`] on any [`Kv`], for a bot that runs as one process.
///
/// It encodes the keys, keeps the indexes and checks the conditions. Batches that arrive while one
/// write is under way share the next. It starts no task and no thread: any call that is waiting
/// moves the write along, so dropping one holds up no other. Clones are the same store.
///
/// ```
/// use botmesh_spi::store::KvStore;
/// use botmesh_testing::MemoryKv;
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), botmesh_spi::store::StoreError> {
/// let store = KvStore::open(MemoryKv::new()).await?;
/// # Ok(()) }
/// ```
pub struct KvStore<K> {
    kv: Arc<K>,
    committer: Arc<Committer>,
}

impl<K: Kv> KvStore<K> {
    /// Takes over a `Kv`, which nothing else may write to from now on. It is refused if it holds
    /// something other than a store, or one that a later version of botmesh has written.
    pub async fn open(kv: K) -> Result<Self, StoreError> {
        match get_each(&kv, vec![FORMAT_KEY.to_vec()]).await?.remove(0) {
            Some(format) => check_format(&format)?,
            None if kv.scan(KvScan::new(vec![0]..vec![0xFF], 1)).await?.is_empty() => {
                kv.write(vec![(FORMAT_KEY.to_vec(), Some(FORMAT.to_string().into()))]).await?;
            }
            None => return Err(not_a_store()),
        }
        let kv = Arc::new(kv);
        Ok(Self { committer: Arc::new(Committer::new(kv.clone())), kv })
    }

    async fn page<T>(
        &self,
        scan: KvScan,
        read: impl Fn(&KvPair) -> Result<T, StoreError>,
    ) -> Result<Vec<T>, StoreError> {
        // Some databases panic at a range that runs backwards.
        if scan.range.is_empty() || scan.limit == 0 {
            return Ok(Vec::new());
        }
        self.committer.read(async { self.kv.scan(scan).await }).await?.iter().map(read).collect()
    }
}

fn check_format(stored: &[u8]) -> Result<(), StoreError> {
    match str::from_utf8(stored).ok().and_then(|text| text.parse().ok()) {
        Some(FORMAT) => Ok(()),
        Some(newer) if newer > FORMAT => Err(StoreError::new(format!(
            "the store is in format {newer}, and this version of botmesh knows only {FORMAT}: \
             upgrade botmesh"
        ))),
        _ => Err(not_a_store()),
    }
}

fn not_a_store() -> StoreError {
    StoreError::new("the database holds keys that are not a botmesh store's: give it an empty one")
}

impl<K: Kv> Store for KvStore<K> {
    fn is_durable(&self) -> bool {
        self.kv.is_durable()
    }

    fn get<'a>(
        &'a self,
        keys: &'a [Key],
    ) -> BoxFuture<'a, Result<Vec<Option<Record>>, StoreError>> {
        Box::pin(async {
            let values = get_each(&self.kv, keys.iter().map(layout::record_key).collect());
            let read = |(key, value): (&Key, Option<Vec<u8>>)| {
                value.map(|value| layout::read_record(key.clone(), &value)).transpose()
            };
            keys.iter().zip(self.committer.read(values).await?).map(read).collect()
        })
    }

    fn scan<'a>(&'a self, scan: &'a Scan) -> BoxFuture<'a, Result<Vec<Record>, StoreError>> {
        let range = layout::scan_range(scan);
        let page = KvScan { range, reverse: scan.reverse, limit: scan.limit };
        Box::pin(self.page(page, |pair| layout::read_scanned(scan.kind, pair)))
    }

    fn due<'a>(&'a self, query: &'a DueQuery) -> BoxFuture<'a, Result<Vec<Due>, StoreError>> {
        let page = KvScan::new(layout::due_range(query), query.limit);
        Box::pin(self.page(page, |pair| layout::read_due(query.kind, pair)))
    }

    fn chats<'a>(
        &'a self,
        after: &'a str,
        limit: usize,
    ) -> BoxFuture<'a, Result<Vec<Id>, StoreError>> {
        Box::pin(async move {
            let mut owners = Vec::new();
            // An owner is in the index once for each of its chat records, so a page may fall short.
            while owners.len() < limit {
                let range = layout::chats_range(owners.last().map_or(after, Id::as_str));
                let wanted = limit - owners.len();
                let mut page = self.page(KvScan::new(range, wanted), layout::read_chat).await?;
                let is_last = page.len() < wanted;
                page.dedup();
                owners.append(&mut page);
                if is_last {
                    break;
                }
            }
            Ok(owners)
        })
    }

    fn write(&self, batch: Batch) -> BoxFuture<'_, Result<Written, StoreError>> {
        Box::pin(async { self.committer.write(Encoded::new(batch)?).await })
    }
}

impl<K> Clone for KvStore<K> {
    fn clone(&self) -> Self {
        Self { kv: self.kv.clone(), committer: self.committer.clone() }
    }
}

impl<K> fmt::Debug for KvStore<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("KvStore").finish_non_exhaustive()
    }
}
