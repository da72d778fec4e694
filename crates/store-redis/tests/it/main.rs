//! The Redis store and coordinator, on real servers.
#![cfg(unix)]

mod access;
mod layout;
mod model;
mod outages;
mod refusals;
mod sharing;
mod support;

mod store_conformance {
    botmesh_testing::store_conformance!(crate::support::store(&[]).await);
}

mod coordinator_conformance {
    use botmesh_store_redis::RedisCoordinator;
    use test_servers::Server;

    botmesh_testing::coordinator_conformance!({
        let server = Server::redis(&["--appendonly", "no"]);
        (RedisCoordinator::connect(&server.url()).await.unwrap(), server)
    });
}
