//! The parts of Discord's payloads that are read. A field is required only if nothing works without it.

use botmesh_spi::{Id, Sender};
use serde::Deserialize;
use serde_json::Value;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Frame {
    pub(crate) op: Option<u8>,
    pub(crate) s: Option<u64>,
    pub(crate) t: Option<String>,
    pub(crate) d: Value,
}

#[derive(Deserialize)]
pub(super) struct User {
    pub(super) id: Id,
    username: Option<Id>,
    global_name: Option<String>,
    #[serde(default)]
    bot: bool,
    #[serde(default)]
    system: bool,
}

#[derive(Deserialize)]
pub(super) struct Member {
    pub(super) user: Option<User>,
}

impl User {
    pub(super) fn sender(&self) -> Sender {
        let mut sender = Sender::new(&self.id);
        sender.name =
            self.global_name.clone().or_else(|| self.username.as_ref().map(Id::to_string));
        sender.username.clone_from(&self.username);
        sender.is_bot = self.bot || self.system;
        sender
    }
}

#[derive(Deserialize)]
pub(super) struct Message {
    pub(super) id: Id,
    pub(super) channel_id: Id,
    pub(super) guild_id: Option<Id>,
    pub(super) author: User,
    pub(super) webhook_id: Option<Id>,
    #[serde(default, rename = "type")]
    pub(super) kind: u32,
    pub(super) timestamp: Option<String>,
    pub(super) edited_timestamp: Option<String>,
    #[serde(default)]
    pub(super) mentions: Vec<User>,
    #[serde(default)]
    pub(super) mention_roles: Vec<Id>,
    pub(super) message_reference: Option<Reference>,
    pub(super) referenced_message: Option<Referenced>,
    #[serde(default)]
    pub(super) message_snapshots: Vec<Snapshot>,
}

/// What a message holds, which is all that a forward keeps of it.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Body {
    pub(super) content: String,
    pub(super) flags: u64,
    pub(super) attachments: Vec<Attachment>,
    pub(super) sticker_items: Vec<Sticker>,
    pub(super) embeds: Vec<Value>,
    pub(super) components: Vec<Value>,
    pub(super) poll: Option<Poll>,
}

#[derive(Deserialize)]
pub(super) struct Snapshot {
    pub(super) message: Body,
}

#[derive(Deserialize)]
pub(super) struct Reference {
    #[serde(default, rename = "type")]
    pub(super) kind: u8,
    pub(super) message_id: Id,
}

#[derive(Deserialize)]
pub(super) struct Referenced {
    pub(super) author: Option<User>,
    #[serde(default)]
    pub(super) content: String,
}

#[derive(Deserialize)]
pub(super) struct Attachment {
    pub(super) url: Id,
    pub(super) filename: Option<String>,
    pub(super) content_type: Option<String>,
    pub(super) size: Option<u64>,
}

#[derive(Deserialize)]
pub(super) struct Sticker {
    pub(super) id: Id,
    #[serde(default)]
    pub(super) format_type: u8,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Poll {
    pub(super) question: PollText,
    pub(super) answers: Vec<Answer>,
    pub(super) allow_multiselect: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Answer {
    pub(super) poll_media: PollText,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct PollText {
    pub(super) text: String,
}

#[derive(Deserialize)]
pub(super) struct Deletion {
    pub(super) channel_id: Id,
    pub(super) guild_id: Option<Id>,
    pub(super) id: Option<Id>,
    #[serde(default)]
    pub(super) ids: Vec<Id>,
}

/// A reaction, a vote or typing.
#[derive(Deserialize)]
pub(super) struct Gesture {
    pub(super) channel_id: Id,
    pub(super) guild_id: Option<Id>,
    pub(super) user_id: Id,
    pub(super) member: Option<Member>,
    pub(super) message_id: Option<Id>,
    pub(super) emoji: Option<Emoji>,
    pub(super) answer_id: Option<usize>,
}

#[derive(Deserialize)]
pub(super) struct Emoji {
    pub(super) id: Option<Id>,
    pub(super) name: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Interaction {
    pub(super) id: Id,
    pub(super) token: String,
    pub(super) application_id: Option<Id>,
    #[serde(rename = "type")]
    pub(super) kind: u8,
    pub(super) channel_id: Option<Id>,
    pub(super) channel: Option<Identified>,
    pub(super) guild_id: Option<Id>,
    pub(super) member: Option<Member>,
    pub(super) user: Option<User>,
    pub(super) locale: Option<Id>,
    #[serde(default)]
    pub(super) data: InteractionData,
}

#[derive(Deserialize)]
pub(super) struct Identified {
    pub(super) id: Id,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct InteractionData {
    pub(super) name: String,
    pub(super) value: Value,
    pub(super) options: Vec<InteractionData>,
    pub(super) custom_id: String,
    pub(super) values: Vec<String>,
}
