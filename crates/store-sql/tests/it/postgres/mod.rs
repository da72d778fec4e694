//! The PostgreSQL store. Each test has a server of its own.

mod model;
mod open;
mod outages;
mod plans;
mod replicas;
mod views;

use botmesh_spi::store::{Batch, Body, Key, Kind, Record, Store, StoreError, Written};
use botmesh_store_sql::PostgresStore;
use sqlx::{AssertSqlSafe, Connection as _, PgConnection, Row as _};
use test_servers::Server;

async fn connect(server: &Server) -> PostgresStore {
    PostgresStore::connect(&server.url()).await.unwrap()
}

async fn start(options: &[&str]) -> (PostgresStore, Server) {
    let server = Server::postgres(options);
    (connect(&server).await, server)
}

async fn session(server: &Server) -> PgConnection {
    PgConnection::connect(&server.url()).await.unwrap()
}

/// The first column of what the statements give, as text.
async fn sql(db: &mut PgConnection, sql: &str) -> Vec<String> {
    let rows = sqlx::raw_sql(AssertSqlSafe(sql)).fetch_all(db).await.unwrap();
    rows.iter().map(|row| row.get_unchecked(0)).collect()
}

fn key(owner: &str) -> Key {
    Key::single(&owner.into(), Kind::State)
}

fn record(key: &Key, version: u64) -> Record {
    Record::new(key.clone(), Body::new(version)).version(version)
}

async fn put(store: &PostgresStore, owner: &str, version: u64) -> Result<Written, StoreError> {
    let mut batch = Batch::default();
    batch.put(record(&key(owner), version));
    store.write(batch).await
}

async fn version(store: &PostgresStore, key: &Key) -> Result<Option<u64>, StoreError> {
    Ok(store.get(std::slice::from_ref(key)).await?.remove(0).map(|record| record.version))
}

mod store {
    botmesh_testing::store_conformance!(super::start(&[]).await);
}

mod coordinator {
    use botmesh_spi::store::Store as _;

    botmesh_testing::coordinator_conformance!({
        let (store, server) = super::start(&[]).await;
        (store.coordinator().unwrap(), server)
    });
}
