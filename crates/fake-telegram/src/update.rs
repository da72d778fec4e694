//! Updates for a test to send.

use std::{
    fmt,
    sync::atomic::{AtomicI64, Ordering},
    time::UNIX_EPOCH,
};

use serde_json::{Value, json};

use crate::{BOT_ID, BOT_USERNAME};

/// An update. Each new one has fresh ids; to redeliver one, send it again.
///
/// A positive chat id is a direct chat with the user of that id. A negative one is a supergroup,
/// where user 1 writes unless [`by`](Self::by) names another. `Display` gives the JSON.
#[derive(Clone, Debug)]
pub struct Update {
    id: i64,
    kind: String,
    body: Value,
}

impl Update {
    /// An update of any kind, such as `poll_answer`.
    pub fn new(kind: &str, body: Value) -> Self {
        Self { id: fresh_id(), kind: kind.into(), body }
    }

    /// A message with nothing in it yet: see [`with`](Self::with).
    pub fn message(chat: i64) -> Self {
        Self::new("message", message(chat, user(chat.max(1))))
    }

    /// A text message. A leading `/command` gets its entity.
    pub fn text(chat: i64, text: &str) -> Self {
        let update = Self::message(chat).with("text", text);
        match text.split_whitespace().next().filter(|_| text.starts_with('/')) {
            Some(command) => {
                let length = command.encode_utf16().count();
                let entity = json!({ "type": "bot_command", "offset": 0, "length": length });
                update.with("entities", [entity])
            }
            None => update,
        }
    }

    /// A photo. Give several the same `media_group_id` to make an album.
    pub fn photo(chat: i64, file_id: &str) -> Self {
        Self::message(chat).with("photo", [file(file_id)])
    }

    /// A press of the button with this callback data, on a message of the bot's.
    pub fn tap(chat: i64, data: &str) -> Self {
        let mut menu = message(chat, bot());
        menu["text"] = "A menu".into();
        let query = json!({
            "id": fresh_id().to_string(),
            "from": user(chat.max(1)),
            "message": menu,
            "chat_instance": chat.to_string(),
            "data": data,
        });
        Self::new("callback_query", query)
    }

    /// A later update that changes this message's text.
    pub fn edited(&self, text: &str) -> Self {
        let edit = Self::new(&format!("edited_{}", self.kind), self.body.clone());
        edit.with("text", text).with("edit_date", now())
    }

    /// Sets the sender.
    #[must_use]
    pub fn by(self, user_id: i64) -> Self {
        self.with("from", user(user_id))
    }

    /// Puts the message in a forum topic.
    #[must_use]
    pub fn in_topic(self, topic: i64) -> Self {
        self.with("message_thread_id", topic).with("is_topic_message", true)
    }

    /// Sets any field of the message, or of whatever else the update holds.
    #[must_use]
    pub fn with(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.body[field] = value.into();
        self
    }

    /// Changes the update's kind, as from `message` to `business_message`.
    #[must_use]
    pub fn kind(self, kind: &str) -> Self {
        Self { kind: kind.into(), ..self }
    }

    /// The whole update.
    pub fn to_json(&self) -> Value {
        json!({ "update_id": self.id, &self.kind: self.body })
    }
}

impl fmt::Display for Update {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Some parsers rely on `update_id` coming first, as it does from Telegram.
        write!(f, r#"{{"update_id":{},"{}":{}}}"#, self.id, self.kind, self.body)
    }
}

pub(crate) fn message(chat: i64, from: Value) -> Value {
    let chat = if chat > 0 {
        json!({ "id": chat, "type": "private", "first_name": format!("User {chat}") })
    } else {
        json!({ "id": chat, "type": "supergroup", "title": "A group" })
    };
    json!({ "message_id": fresh_id(), "from": from, "chat": chat, "date": now() })
}

pub(crate) fn bot() -> Value {
    json!({ "id": BOT_ID, "is_bot": true, "first_name": "Fake", "username": BOT_USERNAME })
}

pub(crate) fn file(id: &str) -> Value {
    json!({ "file_id": id, "file_unique_id": id, "width": 640, "height": 480, "duration": 1 })
}

fn user(id: i64) -> Value {
    json!({ "id": id, "is_bot": false, "first_name": format!("User {id}"), "language_code": "en" })
}

fn fresh_id() -> i64 {
    static NEXT: AtomicI64 = AtomicI64::new(1000);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

fn now() -> u64 {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}
