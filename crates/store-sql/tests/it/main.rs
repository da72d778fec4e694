//! The stores, on real files and real servers.

mod file;
mod format;
mod format_waiting;
#[cfg(unix)]
mod postgres;

mod conformance {
    use botmesh_store_sql::SqliteStore;

    botmesh_testing::store_conformance!({
        let folder = tempfile::tempdir().unwrap();
        (SqliteStore::open(folder.path().join("bot.db")).await.unwrap(), folder)
    });
}
