//! What opening a store involves, whichever the database.

use std::{error::Error, path::PathBuf};

/// The version, name and text of a migration. One that has been released never changes.
pub(crate) type Migration = (i64, &'static str, &'static str);

/// Why a store could not be opened. It never holds a password.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OpenError {
    /// Another process, or another store in this one, has the SQLite file open under the same name.
    #[error("another bot is using {}: a SQLite file serves one process", .0.display())]
    InUse(PathBuf),
    /// A later version of botmesh has migrated this database.
    #[error("{0} was written by a later version of botmesh: upgrade botmesh")]
    Newer(String),
    /// The bot's name is not allowed.
    #[error("a bot's name is up to 64 lower-case letters, digits, `-` and `_`, not {0:?}")]
    Name(String),
    /// The database could not be reached, created, read or migrated.
    #[error("cannot open {database}: {cause}")]
    #[non_exhaustive]
    Unusable {
        /// The file's path, or the server's address.
        database: String,
        /// What the system or the database said.
        cause: Box<dyn Error + Send + Sync>,
    },
}

pub(crate) fn check_name(bot: &str) -> Result<(), OpenError> {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_".contains(c);
    let is_name = (1..=64).contains(&bot.len()) && bot.chars().all(is_allowed);
    if is_name { Ok(()) } else { Err(OpenError::Name(bot.to_owned())) }
}
