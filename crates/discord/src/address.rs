//! Chat ids: a channel's or thread's id, with `dm:` before it if it is a direct chat.
//!
//! A thread's id does not name its parent, because most events in a thread do not.

use botmesh_spi::{Chat, ChatKind, Id, Refusal, TransportError};

const DIRECT: &str = "dm:";

pub(crate) fn direct(channel: &str) -> Id {
    Id::of(format_args!("{DIRECT}{channel}"))
}

pub(crate) fn chat(channel: &Id, guild: Option<&Id>) -> Chat {
    match guild {
        Some(_) => Chat::new(channel, ChatKind::Group),
        None => Chat::new(direct(channel), ChatKind::Direct),
    }
}

pub(crate) fn kind(chat: &str) -> ChatKind {
    if chat.starts_with(DIRECT) { ChatKind::Direct } else { ChatKind::Group }
}

pub(crate) fn channel(chat: &str) -> Result<&str, TransportError> {
    snowflake("chat", chat.strip_prefix(DIRECT).unwrap_or(chat))
}

/// Checks an id before it goes into a path.
pub(crate) fn snowflake<'a>(what: &str, id: &'a str) -> Result<&'a str, TransportError> {
    if !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_digit()) {
        return Ok(id);
    }
    let detail = format!("that is not the id of a Discord {what}, which is a number");
    Err(TransportError::permanent(Refusal::Invalid, detail))
}
