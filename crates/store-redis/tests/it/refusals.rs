//! Servers that will not do.

use std::{thread, time::Duration};

use botmesh_store_redis::{ConnectError, RedisCoordinator, RedisOptions, RedisStore};
use test_servers::Server;

use crate::support::{ask, head, put, store, version};

async fn accepting_loss(server: &Server) -> Result<RedisStore, ConnectError> {
    RedisStore::connect_with(&server.url(), RedisOptions::new().accept_loss(true)).await
}

#[tokio::test]
async fn one_that_may_lose_data_needs_consent() {
    let cases: [(&[&str], _); 3] = [
        (&["--appendonly", "no"], "appendonly yes"),
        (&["--maxmemory-policy", "allkeys-lru"], "`maxmemory-policy` is `allkeys-lru`"),
        (&["--rename-command", "INFO", ""], "allow the INFO command"),
    ];
    for (options, advice) in cases {
        let server = Server::redis(options);
        let error = RedisStore::connect(&server.url()).await.unwrap_err().to_string();
        assert!(error.contains(advice) && error.contains("accept_loss"), "{error}");
        let _ = put(&accepting_loss(&server).await.unwrap(), head("a"), 1).await.unwrap();
        RedisCoordinator::connect(&server.url()).await.unwrap();
    }
}

#[tokio::test]
async fn config_is_not_needed() {
    store(&["--rename-command", "CONFIG", ""]).await;
}

#[tokio::test]
async fn settings_are_checked_again_on_reconnecting() {
    let (store, server) = store(&[]).await;
    ask::<()>(&server, &["CONFIG", "SET", "appendonly", "no"]);
    ask::<()>(&server, &["CLIENT", "KILL", "TYPE", "normal"]);
    version(&store, head("a")).await.unwrap_err();
    let error = version(&store, head("a")).await.unwrap_err();
    assert_eq!(error.to_string(), ConnectError::NoAppendOnlyFile.to_string());
}

#[tokio::test]
async fn a_cluster_is_refused_whatever_the_options() {
    let bus = test_servers::free_port().to_string();
    let server = Server::redis(&["--cluster-enabled", "yes", "--cluster-port", &bus]);
    assert!(matches!(accepting_loss(&server).await, Err(ConnectError::Cluster)));
    assert!(matches!(RedisCoordinator::connect(&server.url()).await, Err(ConnectError::Cluster)));
}

#[tokio::test]
async fn one_that_is_loading_is_not_an_empty_store() {
    // These make it load slowly, and answer meanwhile.
    let options = "--enable-debug-command yes --key-load-delay 1000 \
                   --loading-process-events-interval-bytes 1024";
    let (store, server) = store(&options.split(' ').collect::<Vec<_>>()).await;
    let _ = put(&store, head("a"), 1).await.unwrap();
    ask::<()>(&server, &["DEBUG", "POPULATE", "3000"]);
    let mut connection = redis::Client::open(server.url()).unwrap().get_connection().unwrap();
    let reload = thread::spawn(move || redis::cmd("DEBUG").arg("RELOAD").exec(&mut connection));
    while !ask::<String>(&server, &["INFO", "persistence"]).contains("\nloading:1") {
        assert!(!reload.is_finished(), "it was never seen loading");
        thread::sleep(Duration::from_millis(10));
    }

    assert!(matches!(accepting_loss(&server).await, Err(ConnectError::Loading)));
    let error = version(&store, head("a")).await.unwrap_err();
    assert_eq!(error.to_string(), ConnectError::Loading.to_string());
    reload.join().unwrap().unwrap();
    assert_eq!(version(&store, head("a")).await.unwrap(), Some(1));
}
