use botmesh_store_sql::{OpenError, PostgresStore};
use futures_util::future::join_all;
use test_servers::{Server, free_port};

use super::{connect, key, put, session, sql, start, version};

async fn refusal(url: &str) -> String {
    let error = PostgresStore::connect(url).await.unwrap_err();
    assert!(!format!("{error} {error:?}").contains("hunter2"), "{error:?}");
    error.to_string()
}

#[tokio::test]
async fn replicas_can_start_at_once_on_an_empty_database() {
    let server = Server::postgres(&["-c", "default_transaction_isolation=serializable"]);
    let stores = join_all((0..8).map(|_| connect(&server))).await;
    assert!(put(&stores[0], "a", 1).await.is_ok());
    assert_eq!(version(&stores[7], &key("a")).await.unwrap(), Some(1));
}

#[tokio::test]
async fn a_database_from_a_later_version_or_in_another_encoding_is_refused() {
    let (_store, server) = start(&[]).await;
    let db = &mut session(&server).await;
    sql(db, "INSERT INTO botmesh_migrations VALUES (999, 'later')").await;
    assert!(matches!(PostgresStore::connect(&server.url()).await, Err(OpenError::Newer(_))));

    sql(db, "CREATE DATABASE latin TEMPLATE template0 ENCODING 'LATIN1'").await;
    assert!(refusal(&(server.url() + "?dbname=latin")).await.contains("ENCODING 'UTF8'"));
}

#[tokio::test]
async fn a_standby_is_refused() {
    let (_store, mut server) = start(&[]).await;
    let signal = server.folder().join("data/standby.signal");
    std::fs::write(signal, "").unwrap();
    server.restart();
    assert!(refusal(&server.url()).await.contains("standby"));
}

#[tokio::test]
async fn a_migrated_database_needs_only_rights_to_its_rows() {
    let (_store, server) = start(&[]).await;
    let grant = "CREATE USER bot; REVOKE CREATE ON SCHEMA public FROM public; \
                 GRANT SELECT ON botmesh_migrations TO bot; \
                 GRANT SELECT, INSERT, UPDATE, DELETE \
                 ON botmesh_records, botmesh_leases, botmesh_buckets TO bot";
    sql(&mut session(&server).await, grant).await;
    let store = PostgresStore::connect(&(server.url() + "?user=bot")).await.unwrap();
    assert!(put(&store, "a", 1).await.is_ok());
    assert_eq!(version(&store, &key("a")).await.unwrap(), Some(1));
}

#[tokio::test]
async fn a_wrong_url_gives_a_clear_error_without_the_password() {
    let server = Server::postgres(&[]);
    let (live, dead) = (server.port(), free_port());
    for (url, expected) in [
        (
            format!("postgres://me:hunter2@127.0.0.1:{dead}/shop"),
            &*format!("\"shop\" at 127.0.0.1:{dead}"),
        ),
        (format!("postgres://me:hunter2@127.0.0.1:{live}/shop"), "\"me\" does not exist"),
        (format!("postgres://me:hunter2@127.0.0.1:{live}?sslmode=require"), "TLS"),
        (format!("postgres://127.0.0.1:{dead}/hunter2@127.0.0.1/shop"), "percent-encode"),
        (format!("postgres://127.0.0.1:{dead}?Password=hunter2"), "`password`"),
        (format!("mysql://me:hunter2@127.0.0.1:{dead}"), "postgres://"),
        ("postgres://me:hunter2@127.0.0.1:port".into(), "invalid port"),
        ("host=127.0.0.1 password=hunter2".into(), "postgres://"),
    ] {
        let error = refusal(&url).await;
        assert!(error.contains(expected), "{error}");
    }
    let named = PostgresStore::connect_named(&server.url(), "it's").await;
    assert!(matches!(named, Err(OpenError::Name(_))));
}
