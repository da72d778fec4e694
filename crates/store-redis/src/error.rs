//! What can go wrong, in words that hold no password.

use redis::RedisError;

/// Why a Redis server cannot be used.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ConnectError {
    /// The URL or an option is not valid.
    #[error("invalid Redis settings: {0}")]
    Invalid(String),
    /// The server could not be reached, or it refused the connection or the password.
    #[error("cannot use Redis at {address}: {cause}")]
    #[non_exhaustive]
    Unusable {
        /// Its host and port.
        address: String,
        /// What the system or Redis said.
        cause: String,
    },
    /// The server has not finished reading its data. Try again later.
    #[error("Redis is still loading its data")]
    Loading,
    /// The server is part of a Redis Cluster.
    #[error(
        "Redis Cluster is not supported, as one write spans several keys: use a server with \
         `cluster-enabled no`"
    )]
    Cluster,
    /// The server is a replica of another.
    #[error("this Redis server is a replica: use the address of its primary")]
    Replica,
    /// The server is of this version, which is too old.
    #[error("Redis {0} is too old: use 7.0 or later")]
    TooOld(String),
    /// The server has no append-only file.
    #[error(
        "Redis has no append-only file, so a restart would lose messages: set `appendonly yes`, or \
         use `RedisOptions::accept_loss`"
    )]
    NoAppendOnlyFile,
    /// The server has this policy for evicting keys.
    #[error(
        "Redis may evict keys, as its `maxmemory-policy` is `{0}`: set it to `noeviction`, or use \
         `RedisOptions::accept_loss`"
    )]
    Evicts(String),
    /// The server does not say whether it keeps its data.
    #[error(
        "Redis does not say whether it has `appendonly yes` and `maxmemory-policy noeviction`: \
         allow the INFO command, or use `RedisOptions::accept_loss`"
    )]
    Unverified,
    /// A later version of botmesh has written under this prefix.
    #[error("the data in Redis was written by a later version of botmesh: upgrade botmesh")]
    Newer,
}

pub(crate) fn describe(error: &RedisError) -> String {
    // Redis quotes the arguments of a command that it does not know, which may be a password or
    // what a user wrote.
    let mut text = error.to_string();
    text.truncate(text.find(", with args beginning with").unwrap_or(text.len()));
    text
}
