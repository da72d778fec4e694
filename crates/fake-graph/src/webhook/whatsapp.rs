//! WhatsApp's bodies, dated now. A `user` is a phone number or a BSUID, and lands in the field that
//! is meant for it.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::now;
use crate::whatsapp::is_bsuid;

/// A whole body.
pub fn envelope(entries: impl IntoIterator<Item = Value>) -> Value {
    json!({ "object": "whatsapp_business_account", "entry": Value::from_iter(entries) })
}

/// The changes of one business account.
pub fn entry(business_account: &str, changes: impl IntoIterator<Item = Value>) -> Value {
    json!({ "id": business_account, "changes": Value::from_iter(changes) })
}

/// A change for one business number. It sorts contacts, messages and statuses into their arrays.
pub fn change(phone_number_id: &str, items: impl IntoIterator<Item = Value>) -> Value {
    let mut value = json!({
        "messaging_product": "whatsapp",
        "metadata": { "display_phone_number": "12025550199", "phone_number_id": phone_number_id },
    });
    for item in items {
        let key = match (item.get("status"), item.get("id")) {
            (Some(_), _) => "statuses",
            (None, Some(_)) => "messages",
            (None, None) => "contacts",
        };
        match &mut value[key] {
            Value::Array(items) => items.push(item),
            absent => *absent = json!([item]),
        }
    }
    json!({ "field": "messages", "value": value })
}

/// A contact with a profile name.
pub fn contact(user: &str, name: &str) -> Value {
    let key = if is_bsuid(user) { "user_id" } else { "wa_id" };
    json!({ key: user, "profile": { "name": name } })
}

/// A message of any type.
pub fn message(id: &str, user: &str, kind: &str, content: Value) -> Value {
    let key = if is_bsuid(user) { "from_user_id" } else { "from" };
    json!({ "id": id, key: user, "timestamp": timestamp(), "type": kind, kind: content })
}

/// A text message.
pub fn text(id: &str, user: &str, body: &str) -> Value {
    message(id, user, "text", json!({ "body": body }))
}

/// A JPEG image. Its `sha256` is a stand-in, and not the hash of any stored media.
pub fn image(id: &str, user: &str, media_id: &str) -> Value {
    let sha256 = BASE64_STANDARD.encode(Sha256::digest(media_id));
    let image = json!({ "id": media_id, "mime_type": "image/jpeg", "sha256": sha256 });
    message(id, user, "image", image)
}

/// The status of a message that the bot sent, such as `delivered`.
pub fn status(message_id: &str, user: &str, status: &str) -> Value {
    let key = if is_bsuid(user) { "recipient_user_id" } else { "recipient_id" };
    json!({ "id": message_id, key: user, "timestamp": timestamp(), "status": status })
}

fn timestamp() -> String {
    now().as_secs().to_string()
}
