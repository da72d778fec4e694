use std::path::Path;

use botmesh_spi::{
    Id,
    store::{Batch, Body, Key, Kind, Record, Store},
};
use botmesh_store_sql::{OpenError, SqliteStore};
use sqlx::{ConnectOptions as _, SqliteConnection, sqlite::SqliteConnectOptions};

pub(crate) async fn connect(path: &Path) -> SqliteConnection {
    SqliteConnectOptions::new().filename(path).create_if_missing(true).connect().await.unwrap()
}

fn key() -> Key {
    Key::single(&Id::EMPTY, Kind::State)
}

async fn put(store: &SqliteStore, value: u32) -> bool {
    let mut batch = Batch::default();
    batch.put(Record::new(key(), Body::new(value)));
    store.write(batch).await.is_ok()
}

async fn get(store: &SqliteStore) -> Option<u32> {
    Some(store.get(&[key()]).await.unwrap().remove(0)?.body.read().unwrap())
}

#[tokio::test]
async fn a_new_file_is_private_and_in_wal_mode_wherever_it_is_asked_for() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new folder/bot?#%.db");
    let _store = SqliteStore::open(&path).await.unwrap();
    let mode: String = sqlx::query_scalar("PRAGMA journal_mode")
        .fetch_one(&mut connect(&path).await)
        .await
        .unwrap();
    assert_eq!(mode, "wal");
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777, 0o600);
}

#[tokio::test]
async fn a_second_bot_is_refused_until_the_first_lets_go() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bot.db");
    let first = SqliteStore::open(&path).await.unwrap();
    assert!(put(&first, 1).await);
    assert!(matches!(
        SqliteStore::open(folder.path().join("./bot.db")).await,
        Err(OpenError::InUse(_))
    ));
    drop(first);
    assert_eq!(get(&SqliteStore::open(&path).await.unwrap()).await, Some(1));
}

#[tokio::test]
async fn bots_share_a_file_under_their_own_names() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bots.db");
    let (shop, clinic) = tokio::join!(
        SqliteStore::open_named(&path, "shop"),
        SqliteStore::open_named(&path, "clinic")
    );
    let (shop, clinic) = (shop.unwrap(), clinic.unwrap());
    assert!(put(&shop, 1).await);
    assert_eq!((get(&shop).await, get(&clinic).await), (Some(1), None));
    assert!(matches!(SqliteStore::open_named(&path, "../x").await, Err(OpenError::Name(_))));
}

#[tokio::test]
async fn a_file_from_a_later_version_or_of_another_kind_is_refused_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bot.db");
    drop(SqliteStore::open(&path).await.unwrap());
    let later =
        "INSERT INTO botmesh_migrations VALUES (999, 'later', CURRENT_TIMESTAMP, true, x'', 0)";
    sqlx::query(later).execute(&mut connect(&path).await).await.unwrap();
    assert!(matches!(SqliteStore::open(&path).await, Err(OpenError::Newer(_))));

    let notes = folder.path().join("notes.txt");
    std::fs::write(&notes, "Buy a lamp.").unwrap();
    let error = SqliteStore::open(&notes).await.unwrap_err().to_string();
    assert!(error.contains("notes.txt") && error.contains("not a database"), "{error}");
    assert_eq!(std::fs::read_to_string(notes).unwrap(), "Buy a lamp.");
}

#[tokio::test]
async fn a_failed_commit_is_an_error_and_the_store_carries_on() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bot.db");
    let store = SqliteStore::open(&path).await.unwrap();
    let refuse = "CREATE TRIGGER refuse BEFORE INSERT ON botmesh_records WHEN new.body = '13' \
                  BEGIN SELECT raise(ABORT, 'refused'); END";
    sqlx::query(refuse).execute(&mut connect(&path).await).await.unwrap();
    assert!(!put(&store, 13).await);
    assert_eq!(get(&store).await, None);
    assert!(put(&store, 1).await);
    assert_eq!(get(&store).await, Some(1));
}
