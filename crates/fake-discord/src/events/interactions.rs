//! Commands, buttons and selects. The three seconds for a response start at the first dispatch.

use serde_json::{Value, json};

use super::objects::{PERMISSIONS, push, user, without_gateway_fields};
use crate::{APPLICATION_ID, Chat, Event, ids::next_id, rules::LARGEST_FILE};

/// A user runs a slash command. Add arguments with [`Event::with_option`].
pub fn command(chat: Chat, user: u64, name: &str) -> Event {
    interaction(chat, user, 2, json!({"id": next_id().to_string(), "name": name, "type": 1}))
}

/// A user presses a button of a message.
pub fn button(chat: Chat, user: u64, message: &Value, custom_id: &str) -> Event {
    let data = json!({"component_type": 2, "custom_id": custom_id});
    interaction(chat, user, 3, data).with("message", without_gateway_fields(message))
}

/// A user chooses in a string select of a message.
pub fn select(chat: Chat, user: u64, message: &Value, custom_id: &str, values: &[&str]) -> Event {
    let data = json!({"component_type": 3, "custom_id": custom_id, "values": values});
    interaction(chat, user, 3, data).with("message", without_gateway_fields(message))
}

/// Commands.
impl Event {
    /// Adds an argument, whose type follows the value's: string, integer, boolean or number.
    pub fn with_option(mut self, name: &str, value: impl Into<Value>) -> Self {
        let value = value.into();
        let kind = match &value {
            Value::Number(number) if number.is_f64() => 10,
            Value::Number(_) => 4,
            Value::Bool(_) => 5,
            _ => 3,
        };
        push(
            &mut self.data["data"]["options"],
            json!({"name": name, "type": kind, "value": value}),
        );
        self
    }
}

fn interaction(chat: Chat, actor: u64, kind: u8, data: Value) -> Event {
    let id = next_id();
    let data = json!({
        "id": id.to_string(), "application_id": APPLICATION_ID.to_string(), "type": kind,
        "token": format!("interaction-token-{id}"), "version": 1, "data": data, "locale": "en-US",
        "channel": chat.to_json(Some(actor)), "context": u8::from(chat.guild.is_none()),
        "app_permissions": PERMISSIONS, "attachment_size_limit": LARGEST_FILE, "entitlements": [],
        "authorizing_integration_owners": {"0": chat.guild.unwrap_or(0).to_string()},
    });
    let mut event = Event::located("INTERACTION_CREATE", chat, Some(actor), data);
    let Some(guild) = chat.guild else { return event.with("user", user(actor)) };
    event.data["member"]["permissions"] = PERMISSIONS.into();
    let guild = json!({"id": guild.to_string(), "locale": "en-US", "features": []});
    event.with("guild", guild).with("guild_locale", "en-US")
}
