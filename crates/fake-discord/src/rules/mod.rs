//! What Discord accepts in a request's body.

pub(crate) mod commands;
pub(crate) mod components;
mod field;
pub(crate) mod mentions;
pub(crate) mod message;

pub(crate) use self::field::Field;

pub(crate) const LARGEST_FILE: usize = 10 << 20;
pub(crate) const LARGEST_REQUEST: usize = 25 << 20;

pub(crate) const EPHEMERAL: u64 = 1 << 6;
pub(crate) const LOADING: u64 = 1 << 7;
pub(crate) const COMPONENTS_V2: u64 = 1 << 15;

/// The flags of a message, or of a request for one.
pub(crate) fn flags(message: &serde_json::Value) -> u64 {
    message["flags"].as_u64().unwrap_or_default()
}
