//! The Redis store and coordinator for botmesh. They need Redis 7.0 or later, and not a cluster.
//!
//! ```no_run
//! # async fn open() -> Result<(), botmesh_store_redis::ConnectError> {
//! let store = botmesh_store_redis::RedisStore::connect("redis://localhost").await?;
//! # Ok(()) }
//! ```
//!
//! Give it to `Bot::builder`. The server needs `appendonly yes`, and must not evict keys.
//!
//! Replicas of a bot share a [`RedisStore`], which brings its own coordinator. A
//! [`RedisCoordinator`] can also be paired with another store.
//!
//! # Keys
//!
//! Each begins with the [prefix](RedisOptions::prefix) and a slash. Nothing else may write there.
//!
//! | Key | Holds |
//! |---|---|
//! | `owner/<owner>` | All the records of one chat, user or account, as a hash |
//! | `order/<owner>` | Their order |
//! | `due` | The records that have a due time, by kind and time |
//! | `chats` | The owners that are chats |
//! | `layout` | The version of this layout |
//! | `replicas` | When each replica's lease ends |
//! | `bucket/<name>` | When a rate's bucket is full again, at which time the key expires |
//!
//! Notices go over the channel `<prefix>/notices/<database number>`.

mod coordinator;
mod endpoint;
mod error;
mod fitness;
mod layout;
mod link;
mod options;
mod script;
mod store;

pub use coordinator::RedisCoordinator;
pub use error::ConnectError;
pub use options::RedisOptions;
pub use store::RedisStore;
