//! What a session's intents let it see.

use serde_json::{Value, json};

use crate::{BOT_ID, events::objects::list, ids::id_of};

const MESSAGE_CONTENT: u64 = 1 << 15;
pub(super) const PRIVILEGED: u64 = 1 << 1 | 1 << 8 | MESSAGE_CONTENT;
pub(super) const KNOWN: u64 = ((1 << 17) - 1) | 0b11 << 20 | 0b11 << 24;

/// The event as a session gets it, if it does.
pub(super) fn view(intents: u64, in_guild: bool, name: &str, data: &Value) -> Option<Value> {
    if bit_needed(name, in_guild).is_some_and(|bit| intents & (1 << bit) == 0) {
        return None;
    }
    let mut data = data.clone();
    let is_message = matches!(name, "MESSAGE_CREATE" | "MESSAGE_UPDATE");
    if is_message && in_guild && intents & MESSAGE_CONTENT == 0 && !involves_bot(&data) {
        data["content"] = "".into();
        for field in ["embeds", "attachments", "components"] {
            data[field] = json!([]);
        }
        data.as_object_mut()?.remove("poll");
    }
    Some(data)
}

fn involves_bot(message: &Value) -> bool {
    let mut users = list(&message["mentions"]).iter().chain([&message["author"]]);
    users.any(|user| id_of(&user["id"]) == Some(BOT_ID))
}

fn bit_needed(name: &str, in_guild: bool) -> Option<u8> {
    let (guild, direct) = match name {
        "MESSAGE_CREATE" | "MESSAGE_UPDATE" | "MESSAGE_DELETE" | "MESSAGE_DELETE_BULK" => (9, 12),
        "TYPING_START" => (11, 14),
        "GUILD_MEMBER_ADD" | "GUILD_MEMBER_REMOVE" => (1, 1),
        "GUILD_CREATE" | "GUILD_UPDATE" | "GUILD_DELETE" => (0, 0),
        _ if name.starts_with("MESSAGE_REACTION_") => (10, 13),
        _ if name.starts_with("MESSAGE_POLL_VOTE_") => (24, 25),
        _ if name.starts_with("THREAD_") || name.starts_with("CHANNEL_") => (0, 12),
        _ => return None,
    };
    Some(if in_guild { guild } else { direct })
}
