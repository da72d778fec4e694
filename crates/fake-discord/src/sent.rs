//! The record of one message that the bot showed.

use serde_json::Value;

use crate::Upload;

/// A message of the bot's that someone could see. A "thinking" placeholder becomes one when it is
/// filled.
#[derive(Clone, Debug)]
pub struct Sent {
    /// The message's id.
    pub id: u64,
    /// Its channel.
    pub channel: u64,
    /// Its text.
    pub content: String,
    /// The body of the request that last wrote it; for a callback, its `data`.
    pub body: Value,
    /// The files uploaded with it and its edits.
    pub files: Vec<Upload>,
    /// Whether it came by an interaction's token.
    pub by_interaction: bool,
    /// Whether only the interaction's user sees it.
    pub ephemeral: bool,
    /// Whether it, or an edit of it, would ping anyone.
    pub pings: bool,
    /// How often it was edited.
    pub edits: usize,
    /// Whether it was deleted.
    pub deleted: bool,
    /// The message object, for [`Event::replying_to`](crate::Event::replying_to) and
    /// [`events::button`](crate::events::button).
    pub message: Value,
}
