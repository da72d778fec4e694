//! SQL stores for botmesh. Turn on the feature of the database that you use: `sqlite`.
//!
//! All records are in one table, `botmesh_records`. The views `botmesh_transcript` and
//! `botmesh_turns` are there for people to query.
#![cfg(feature = "sqlite")]

mod group;
mod sqlite;

pub use sqlite::{OpenError, SqliteStore};
