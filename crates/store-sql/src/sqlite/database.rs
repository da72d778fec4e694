//! How the worker's jobs are done in SQLite.

use botmesh_spi::{
    Id,
    store::{Due, DueQuery, Key, Record, Scan, Written},
};
use sqlx::{Connection as _, SqliteConnection};

use super::{fold::fold, queries};
use crate::{encoded::Encoded, worker::Database};

pub(super) struct Sqlite {
    pub(super) connection: SqliteConnection,
    pub(super) bot: String,
}

impl Database for Sqlite {
    // Its thread may share a core with the bot, which would then have little time to fill a group.
    const WORTH_GATHERING: usize = 256;

    async fn get(&mut self, keys: &[&Key]) -> sqlx::Result<Vec<Option<Record>>> {
        queries::get(&mut self.connection, &self.bot, keys).await
    }

    async fn scan(&mut self, scans: &[Scan]) -> sqlx::Result<Vec<Vec<Record>>> {
        let mut pages = Vec::with_capacity(scans.len());
        for scan in scans {
            pages.push(queries::scan(&mut self.connection, &self.bot, scan).await?);
        }
        Ok(pages)
    }

    async fn due(&mut self, query: &DueQuery) -> sqlx::Result<Vec<Due>> {
        queries::due(&mut self.connection, &self.bot, query).await
    }

    async fn chats(&mut self, after: &str, limit: usize) -> sqlx::Result<Vec<Id>> {
        queries::chats(&mut self.connection, &self.bot, after, limit).await
    }

    async fn commit(&mut self, batches: Vec<Encoded>) -> sqlx::Result<Vec<Written>> {
        // Taking the write lock first makes the versions that are read the ones that are replaced.
        let mut transaction = self.connection.begin_with("BEGIN IMMEDIATE").await?;
        let keys: Vec<_> =
            batches.iter().flat_map(|batch| &batch.conditions).map(|it| &it.key).collect();
        let versions = queries::versions(&mut transaction, &self.bot, &keys).await?;
        let (outcomes, rows) = fold(batches, &versions);
        queries::apply(&mut transaction, &self.bot, rows).await?;
        transaction.commit().await?;
        Ok(outcomes)
    }

    async fn close(self) {
        // This folds the write-ahead log into the file. Failing to loses nothing.
        let _ = self.connection.close().await;
    }
}
