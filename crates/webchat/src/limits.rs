//! The bounds on what visitors can ask of the bot. Anyone can be a visitor.

use std::time::Duration;

/// The longest message, in characters.
pub(crate) const TEXT_CHARS: usize = 4096;

/// The longest id of a button, in bytes.
pub(crate) const BUTTON_ID_BYTES: usize = 256;

/// The longest id that a browser may give a message, in bytes.
pub(crate) const MESSAGE_ID_BYTES: usize = 64;

/// The largest image from a visitor. The page scales larger photos down before it uploads them.
pub(crate) const VISITOR_IMAGE_BYTES: usize = 3 << 20;

/// The largest image from the bot.
pub(crate) const BOT_IMAGE_BYTES: usize = 10 << 20;

/// The rows in one page of history.
pub(crate) const PAGE_ROWS: usize = 50;

/// The streams that one visitor may have open. Only a visible tab holds one.
pub(crate) const STREAMS_PER_VISITOR: usize = 8;

/// The visitors who may be connected to one process.
pub(crate) const CONNECTED_VISITORS: usize = 10_000;

/// How long a stream lasts before the browser has to resume it. A connection that died without a
/// word would otherwise hold its place until TCP gives up.
pub(crate) const STREAM_LIFETIME: Duration = Duration::from_secs(5 * 60);
