//! A botmesh store on redb. This is only ordered bytes: [`KvStore`] does the rest.

use std::{path::Path, sync::Arc};

use botmesh_spi::{
    BoxFuture,
    store::{Kv, KvChange, KvPair, KvScan, KvStore, StoreError},
};
use redb::{Database, ReadableDatabase as _, ReadableTable as _, TableDefinition};
use tokio::task::spawn_blocking;

const TABLE: TableDefinition<&[u8], &[u8]> = TableDefinition::new("botmesh");

/// Opens the file, creating it if need be. redb refuses one that is already open.
pub async fn open(path: impl AsRef<Path>) -> Result<KvStore<Redb>, StoreError> {
    let kv = Redb(Arc::new(Database::create(path).map_err(StoreError::new)?));
    // Reads need the table, and the first write makes it.
    kv.write(Vec::new()).await?;
    KvStore::open(kv).await
}

/// One table of a redb database.
#[derive(Debug)]
pub struct Redb(Arc<Database>);

impl Redb {
    /// redb blocks, so it runs off the runtime's threads.
    fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Database) -> Result<T, redb::Error> + Send + 'static,
    ) -> BoxFuture<'_, Result<T, StoreError>> {
        let db = self.0.clone();
        Box::pin(async {
            let done = spawn_blocking(move || work(&db)).await.map_err(StoreError::new)?;
            done.map_err(StoreError::new)
        })
    }
}

impl Kv for Redb {
    fn is_durable(&self) -> bool {
        true
    }

    fn get(&self, keys: Vec<Vec<u8>>) -> BoxFuture<'_, Result<Vec<Option<Vec<u8>>>, StoreError>> {
        self.run(move |db| {
            let table = db.begin_read()?.open_table(TABLE)?;
            keys.iter().map(|key| Ok(table.get(&key[..])?.map(|it| it.value().to_vec()))).collect()
        })
    }

    fn scan(&self, scan: KvScan) -> BoxFuture<'_, Result<Vec<KvPair>, StoreError>> {
        self.run(move |db| {
            let table = db.begin_read()?.open_table(TABLE)?;
            let pairs = table.range(&scan.range.start[..]..&scan.range.end[..])?.map(|pair| {
                let (key, value) = pair?;
                Ok((key.value().to_vec(), value.value().to_vec()))
            });
            match scan.reverse {
                true => pairs.rev().take(scan.limit).collect(),
                false => pairs.take(scan.limit).collect(),
            }
        })
    }

    fn write(&self, changes: Vec<KvChange>) -> BoxFuture<'_, Result<(), StoreError>> {
        self.run(move |db| {
            let transaction = db.begin_write()?;
            let mut table = transaction.open_table(TABLE)?;
            for (key, value) in &changes {
                match value {
                    Some(value) => table.insert(&key[..], &value[..])?,
                    None => table.remove(&key[..])?,
                };
            }
            drop(table);
            // By default a commit returns only after its fsync.
            Ok(transaction.commit()?)
        })
    }
}
