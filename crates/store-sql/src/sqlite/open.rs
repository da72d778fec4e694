//! Creating, locking and migrating the file.

use std::{
    fs::{File, TryLockError},
    io,
    path::{Path, PathBuf},
};

use sqlx::{
    ConnectOptions as _, SqlSafeStr as _, SqliteConnection,
    migrate::{MigrateError, Migration, MigrationType, Migrator},
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous},
};

use crate::open::{self, OpenError, check_name};

const MIGRATIONS: [open::Migration; 1] =
    [(1, "records", include_str!("../../migrations/sqlite/1_records.sql"))];

pub(super) async fn open(path: &Path, bot: &str) -> Result<(SqliteConnection, File), OpenError> {
    check_name(bot)?;
    let unusable = |cause| OpenError::Unusable { database: path.display().to_string(), cause };

    let file = create(path).map_err(|error| unusable(error.into()))?;
    // SQLite takes its own locks on the file itself, so ours need files beside it.
    let beside = |name: String| {
        File::create(file.with_added_extension(name)).map_err(|error| unusable(error.into()))
    };
    let lock = beside(format!("{bot}.lock"))?;
    lock.try_lock().map_err(|error| match error {
        TryLockError::WouldBlock => OpenError::InUse(path.to_owned()),
        TryLockError::Error(error) => unusable(error.into()),
    })?;

    // Bots that share the file take turns to set it up.
    let set_up = beside("lock".to_owned())?;
    let wait = tokio::task::spawn_blocking(move || set_up.lock().map(|()| set_up)).await;
    let _setting_up =
        wait.map_err(io::Error::from).flatten().map_err(|error| unusable(error.into()))?;

    let options = SqliteConnectOptions::new()
        .filename(&file)
        .journal_mode(SqliteJournalMode::Wal)
        .synchronous(SqliteSynchronous::Full)
        // Where a plain fsync stops at the drive's cache, as on macOS, this goes on to the disk.
        .pragma("fullfsync", "on")
        .pragma("cache_size", "-16384")
        // A long log lets each checkpoint write a busy page once instead of many times.
        .pragma("wal_autocheckpoint", "16384")
        // A statement with many rows journals the pages that it changes, by default to a file.
        .pragma("temp_store", "memory")
        .row_buffer_size(1024)
        .disable_statement_logging();
    let mut connection = options.connect().await.map_err(|error| unusable(error.into()))?;
    migrator().run_direct(None, &mut connection, false).await.map_err(|error| match error {
        MigrateError::VersionMissing(_) => OpenError::Newer(path.display().to_string()),
        error => unusable(error.into()),
    })?;
    Ok((connection, lock))
}

/// Creates the file if it is absent, and returns its one true path.
fn create(path: &Path) -> io::Result<PathBuf> {
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder)?;
    }
    let mut options = File::options();
    // It will hold people's messages.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    match options.write(true).create_new(true).open(path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ => path.canonicalize(),
    }
}

fn migrator() -> Migrator {
    let migration = |(version, name, sql): open::Migration| {
        Migration::new(version, name.into(), MigrationType::Simple, sql.into_sql_str(), false)
    };
    let mut migrator = Migrator::with_migrations(MIGRATIONS.map(migration).into());
    // The application may keep sqlx migrations of its own in the same file.
    migrator.dangerous_set_table_name("botmesh_migrations");
    migrator
}

#[cfg(test)]
mod tests {
    #[tokio::test]
    async fn every_commit_is_flushed() {
        const FULL: i64 = 2;
        let folder = tempfile::tempdir().unwrap();
        let (mut connection, _lock) =
            super::open(&folder.path().join("bot.db"), "bot").await.unwrap();
        let level = sqlx::query_scalar::<_, i64>("PRAGMA synchronous").fetch_one(&mut connection);
        assert_eq!(level.await.unwrap(), FULL);
    }
}
