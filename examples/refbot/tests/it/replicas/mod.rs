//! Several refbot processes on one real PostgreSQL or Redis.

/// Makes a test of each of these functions, which take a server.
macro_rules! on_each_server {
    ($($test:ident),+ $(,)?) => {
        mod on_each_server {
            $(#[test]
            fn $test() {
                $crate::replicas::cluster::on_each_server(super::$test);
            })+
        }
    };
}

mod cluster;
mod crash_load;
mod discord;
mod leases;
mod outages;
mod polling;
mod sharing;
mod turns;
mod web_chat;
