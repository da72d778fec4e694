//! Messages, and what people do to them.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::objects::{partial_member, push, user, without_gateway_fields};
use crate::{
    Chat, Event,
    ids::{next_id, now},
    rules::mentions::mentioned,
};

/// A user writes a message. `<@id>`, `<@&id>` and `@everyone` in the text fill the mention fields.
pub fn message(chat: Chat, author: u64, text: &str) -> Event {
    let data = json!({
        "id": next_id().to_string(), "type": 0, "author": user(author), "timestamp": now(),
        "channel_type": chat.channel_type(), "edited_timestamp": null, "tts": false, "flags": 0,
        "pinned": false, "attachments": [], "embeds": [], "components": [],
    });
    let mut event = Event::located("MESSAGE_CREATE", chat, Some(author), data);
    if chat.guild.is_some() {
        event.data["member"] = partial_member(author);
    }
    event.with_text(text)
}

/// The author edits a message. For a link preview, set `edited_timestamp` back to null.
pub fn update(message: &Event, text: &str) -> Event {
    let event = Event { name: "MESSAGE_UPDATE".into(), ..message.clone() };
    event.with_text(text).with("edited_timestamp", now())
}

/// Someone deletes a message.
pub fn delete(chat: Chat, message: u64) -> Event {
    Event::located("MESSAGE_DELETE", chat, None, json!({"id": message.to_string()}))
}

/// A user reacts with a Unicode emoji, or a custom one written `name:id`.
pub fn reaction(chat: Chat, user: u64, message: u64, emoji: &str) -> Event {
    let data = reaction_data(user, message, emoji);
    Event::located("MESSAGE_REACTION_ADD", chat, Some(user), data).with("burst_colors", json!([]))
}

/// A user takes a reaction back.
pub fn reaction_removed(chat: Chat, user: u64, message: u64, emoji: &str) -> Event {
    Event::located("MESSAGE_REACTION_REMOVE", chat, None, reaction_data(user, message, emoji))
}

/// A user votes in a poll. Answers count from 1.
pub fn poll_vote(chat: Chat, user: u64, message: u64, answer: u8) -> Event {
    let data = json!({
        "user_id": user.to_string(), "message_id": message.to_string(), "answer_id": answer,
    });
    Event::located("MESSAGE_POLL_VOTE_ADD", chat, None, data)
}

/// A user takes a vote back.
pub fn poll_vote_removed(chat: Chat, user: u64, message: u64, answer: u8) -> Event {
    Event { name: "MESSAGE_POLL_VOTE_REMOVE".into(), ..poll_vote(chat, user, message, answer) }
}

/// A user starts typing.
pub fn typing(chat: Chat, user: u64) -> Event {
    let data = json!({"user_id": user.to_string(), "timestamp": Timestamp::now().as_second()});
    Event::located("TYPING_START", chat, Some(user), data)
}

/// Messages.
impl Event {
    /// Attaches a file from [`FakeDiscord::add_file`](crate::FakeDiscord::add_file).
    pub fn with_attachment(mut self, attachment: Value) -> Self {
        push(&mut self.data["attachments"], attachment);
        self
    }

    /// Makes it a reply. To ping the other author, add [`mentioning`](Self::mentioning).
    pub fn replying_to(self, message: &Value) -> Self {
        let mut reference =
            json!({"type": 0, "message_id": message["id"], "channel_id": message["channel_id"]});
        if let Some(guild) = self.data.get("guild_id") {
            reference["guild_id"] = guild.clone();
        }
        self.with("type", 19)
            .with("message_reference", reference)
            .with("referenced_message", without_gateway_fields(message))
    }

    /// Lists a user in `mentions`, and leaves the text alone.
    pub fn mentioning(mut self, id: u64) -> Self {
        let mut mention = user(id);
        if self.data.get("guild_id").is_some() {
            mention["member"] = partial_member(id);
        }
        push(&mut self.data["mentions"], mention);
        self
    }

    /// Makes its author another bot.
    pub fn by_bot(mut self) -> Self {
        self.data["author"]["bot"] = true.into();
        self
    }

    fn with_text(self, text: &str) -> Self {
        let found = mentioned(text);
        let roles: Value = found.roles.iter().map(u64::to_string).collect();
        let event = self
            .with("content", text)
            .with("mentions", json!([]))
            .with("mention_roles", roles)
            .with("mention_everyone", found.everyone);
        found.users.into_iter().fold(event, Self::mentioning)
    }
}

fn reaction_data(user: u64, message: u64, emoji: &str) -> Value {
    let (name, id) = emoji.split_once(':').map_or((emoji, None), |(name, id)| (name, Some(id)));
    json!({
        "user_id": user.to_string(), "message_id": message.to_string(), "type": 0, "burst": false,
        "emoji": {"id": id, "name": name},
    })
}
