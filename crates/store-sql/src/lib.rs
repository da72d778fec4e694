//! SQL stores for botmesh. Turn on the feature of the database that you use: `sqlite` for a bot
//! that is one process, or `postgres` for one with replicas.
//!
//! ```no_run
//! use botmesh_core::prelude::*;
//! use botmesh_store_sql::{PostgresStore, SqliteStore};
//!
//! # async fn open() -> Outcome {
//! let bot = Bot::builder(SqliteStore::open("bot.db").await?);
//! let replica = Bot::builder(PostgresStore::connect("postgres://bot@db.example/app").await?);
//! # Ok(()) }
//! ```
//!
//! All records are in one table, `botmesh_records`. The views `botmesh_transcript` and
//! `botmesh_turns` are there for people to query.

// The features gate each item and not the crate, so that the compiler names one that is forgotten.
#[cfg(any(feature = "postgres", feature = "sqlite"))]
mod encoded;
#[cfg(any(feature = "postgres", feature = "sqlite"))]
mod open;
#[cfg(feature = "postgres")]
mod postgres;
#[cfg(any(feature = "postgres", feature = "sqlite"))]
mod queue;
#[cfg(feature = "sqlite")]
mod sqlite;
#[cfg(any(feature = "postgres", feature = "sqlite"))]
mod worker;

#[cfg(any(feature = "postgres", feature = "sqlite"))]
pub use open::OpenError;
#[cfg(feature = "postgres")]
pub use postgres::PostgresStore;
#[cfg(feature = "sqlite")]
pub use sqlite::SqliteStore;
