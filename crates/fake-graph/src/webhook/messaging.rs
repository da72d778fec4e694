//! Messenger's and Instagram's bodies, dated now.

use serde_json::{Value, json};

use super::now;
use crate::Product;

/// A whole body.
///
/// # Panics
/// For [`Product::WhatsApp`], whose bodies are in [`whatsapp`](super::whatsapp).
pub fn envelope(product: Product, entries: impl IntoIterator<Item = Value>) -> Value {
    let object = match product {
        Product::Messenger => "page",
        Product::Instagram => "instagram",
        Product::WhatsApp => panic!("WhatsApp has an envelope of its own"),
    };
    json!({ "object": object, "entry": Value::from_iter(entries) })
}

/// The events of one Page or Instagram account.
pub fn entry(account: &str, events: impl IntoIterator<Item = Value>) -> Value {
    json!({ "id": account, "time": now().as_millis(), "messaging": Value::from_iter(events) })
}

/// An event of any kind, such as `reaction`.
pub fn event(sender: &str, recipient: &str, kind: &str, content: Value) -> Value {
    json!({
        "sender": { "id": sender },
        "recipient": { "id": recipient },
        "timestamp": now().as_millis(),
        kind: content,
    })
}

/// A user's text message.
pub fn text(account: &str, user: &str, mid: &str, text: &str) -> Value {
    event(user, account, "message", json!({ "mid": mid, "text": text }))
}

/// The echo of a text that the account sent to a user.
pub fn echo(account: &str, user: &str, mid: &str, text: &str) -> Value {
    event(account, user, "message", json!({ "mid": mid, "text": text, "is_echo": true }))
}

/// A user's tap on a button.
pub fn postback(account: &str, user: &str, mid: &str, title: &str, payload: &str) -> Value {
    event(user, account, "postback", json!({ "mid": mid, "title": title, "payload": payload }))
}
