//! Guilds and threads.

use serde_json::{Value, json};

use super::objects::{JOINED_AT, PERMISSIONS, member};
use crate::{BOT_ID, BOT_ROLE_ID, Chat, Event};

/// A guild with these text channels and the bot's role. Once dispatched, even to nobody, it also
/// follows every new session's `READY`.
pub fn guild_create(guild: u64, channels: &[u64]) -> Event {
    let channels: Value = channels.iter().map(|&id| Chat::guild(guild, id).to_json(None)).collect();
    let mut bot_role = role(BOT_ROLE_ID, "fakebot");
    bot_role["managed"] = true.into();
    bot_role["tags"] = json!({"bot_id": BOT_ID.to_string()});
    let data = json!({
        "id": guild.to_string(), "name": format!("Guild {guild}"), "owner_id": "1", "icon": null,
        "unavailable": false, "large": false, "joined_at": JOINED_AT, "member_count": 2,
        "afk_timeout": 300, "default_message_notifications": 0, "explicit_content_filter": 0,
        "mfa_level": 0, "nsfw_level": 0, "verification_level": 0, "system_channel_flags": 0,
        "premium_tier": 0, "premium_progress_bar_enabled": false, "preferred_locale": "en-US",
        "features": [], "emojis": [], "stickers": [], "threads": [], "presences": [],
        "voice_states": [], "stage_instances": [], "guild_scheduled_events": [],
        "roles": [role(guild, "@everyone"), bot_role], "members": [member(BOT_ID)],
        "channels": channels,
    });
    Event::new("GUILD_CREATE", data)
}

/// A user starts a thread, given as a [`Chat::thread`].
pub fn thread_create(thread: Chat, owner: u64) -> Event {
    let event = Event { chat: Some(thread), ..Event::new("THREAD_CREATE", thread.to_json(None)) };
    event.with("owner_id", owner.to_string()).with("newly_created", true)
}

fn role(id: u64, name: &str) -> Value {
    json!({
        "id": id.to_string(), "name": name, "permissions": PERMISSIONS, "position": 0, "flags": 0,
        "color": 0, "colors": {"primary_color": 0, "secondary_color": null, "tertiary_color": null},
        "hoist": false, "managed": false, "mentionable": false,
    })
}
