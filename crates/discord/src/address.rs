//! Chat ids: `CHANNEL`, `dm:CHANNEL` or `CHANNEL/thread:THREAD`. A thread's own id will do too.

use botmesh_spi::{Chat, ChatKind, Id, Refusal, TransportError};

const DIRECT: &str = "dm:";
const THREAD: &str = "/thread:";

pub(crate) fn direct(channel: &str) -> Id {
    Id::of(format_args!("{DIRECT}{channel}"))
}

pub(crate) fn thread(parent: u64, thread: &str) -> Id {
    Id::of(format_args!("{parent}{THREAD}{thread}"))
}

pub(crate) fn parent(chat: &str) -> Option<&str> {
    Some(chat.split_once(THREAD)?.0)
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
    let thread = || Some(chat.split_once(THREAD)?.1);
    snowflake("chat", chat.strip_prefix(DIRECT).or_else(thread).unwrap_or(chat))
}

/// Checks an id before it goes into a path.
pub(crate) fn snowflake<'a>(what: &str, id: &'a str) -> Result<&'a str, TransportError> {
    if !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_digit()) {
        return Ok(id);
    }
    let detail = format!("that is not the id of a Discord {what}, which is a number");
    Err(TransportError::permanent(Refusal::Invalid, detail))
}
