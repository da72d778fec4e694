//! The objects that many events and answers share.

use serde_json::{Value, json};

use crate::{BOT_ID, BOT_ROLE_ID};

pub(crate) const JOINED_AT: &str = "2025-01-01T00:00:00.000000+00:00";
pub(crate) const PERMISSIONS: &str = "2147601472";

pub(crate) fn user(id: u64) -> Value {
    if id == BOT_ID {
        return json!({
            "id": id.to_string(), "username": "fakebot", "global_name": null, "bot": true,
            "discriminator": "4242", "avatar": null, "public_flags": 0,
        });
    }
    json!({
        "id": id.to_string(), "username": format!("user{id}"), "global_name": format!("User {id}"),
        "discriminator": "0", "avatar": null, "public_flags": 0,
    })
}

pub(crate) fn current_user() -> Value {
    let mut bot = user(BOT_ID);
    bot["mfa_enabled"] = false.into();
    bot["verified"] = true.into();
    bot["flags"] = 0.into();
    bot
}

/// A member as messages carry it: the user is beside it rather than within.
pub(crate) fn partial_member(id: u64) -> Value {
    let roles = if id == BOT_ID { vec![BOT_ROLE_ID.to_string()] } else { Vec::new() };
    json!({
        "roles": roles, "nick": null, "avatar": null, "joined_at": JOINED_AT, "flags": 0,
        "deaf": false, "mute": false, "pending": false, "premium_since": null,
        "communication_disabled_until": null,
    })
}

pub(crate) fn member(id: u64) -> Value {
    let mut member = partial_member(id);
    member["user"] = user(id);
    member
}

/// A message as REST answers it, and as other messages and interactions embed it.
pub(crate) fn without_gateway_fields(message: &Value) -> Value {
    let mut message = message.clone();
    if let Some(fields) = message.as_object_mut() {
        fields.retain(|key, _| !["guild_id", "member", "channel_type"].contains(&key.as_str()));
    }
    message
}

/// The elements of an array, or none.
pub(crate) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(crate) fn push(array: &mut Value, element: Value) {
    *array = list(array).iter().cloned().chain([element]).collect();
}
