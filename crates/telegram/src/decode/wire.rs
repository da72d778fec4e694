//! The parts of Telegram's updates that we read, under Telegram's names.
//!
//! A field is required only where its struct means nothing without it (see [`botmesh_spi::lenient`]).
//! Short strings are [`Id`]s, which do not allocate; the others move into the event. Rare parts
//! are boxed to keep a message small.

use botmesh_spi::Id;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::Value;

#[derive(Deserialize)]
pub(super) struct Update {
    pub(super) update_id: Option<i64>,
    #[serde(alias = "channel_post", alias = "business_message", alias = "guest_message")]
    pub(super) message: Option<Box<Message>>,
    #[serde(alias = "edited_channel_post", alias = "edited_business_message")]
    pub(super) edited_message: Option<Box<Message>>,
    pub(super) deleted_business_messages: Option<Box<Deletion>>,
    pub(super) callback_query: Option<Box<CallbackQuery>>,
    pub(super) message_reaction: Option<Box<ReactionChange>>,
    pub(super) poll_answer: Option<Box<PollAnswer>>,
    pub(super) my_chat_member: Option<Box<MembershipChange>>,
    pub(super) chat_join_request: Option<Box<JoinRequest>>,
    pub(super) shipping_query: Option<Value>,
    pub(super) pre_checkout_query: Option<Value>,
}

#[derive(Deserialize)]
pub(super) struct Message {
    pub(super) chat: Chat,
    #[serde(default)]
    pub(super) message_id: i64,
    pub(super) date: Option<i64>,
    pub(super) from: Option<User>,
    pub(super) sender_chat: Option<Box<Chat>>,
    pub(super) sender_business_bot: Option<IgnoredAny>,
    #[serde(default)]
    pub(super) is_from_offline: bool,

    pub(super) message_thread_id: Option<i64>,
    #[serde(default)]
    pub(super) is_topic_message: bool,
    pub(super) direct_messages_topic: Option<Box<InboxTopic>>,
    pub(super) business_connection_id: Option<Id>,
    pub(super) guest_query_id: Option<Id>,

    pub(super) text: Option<String>,
    pub(super) caption: Option<String>,
    #[serde(default)]
    pub(super) entities: Vec<Entity>,
    #[serde(default)]
    pub(super) caption_entities: Vec<Entity>,
    pub(super) rich_message: Option<Value>,
    pub(super) reply_to_message: Option<Box<Message>>,
    pub(super) quote: Option<Labelled>,
    pub(super) reply_markup: Option<Keyboard>,
    pub(super) forward_origin: Option<IgnoredAny>,
    #[serde(default)]
    pub(super) is_automatic_forward: bool,

    #[serde(default)]
    pub(super) photo: Vec<File>,
    pub(super) animation: Option<Box<File>>,
    pub(super) video: Option<Box<File>>,
    pub(super) video_note: Option<Box<File>>,
    pub(super) audio: Option<Box<File>>,
    pub(super) voice: Option<Box<File>>,
    pub(super) document: Option<Box<File>>,
    pub(super) sticker: Option<Box<File>>,
    pub(super) paid_media: Option<Box<PaidMedia>>,
    pub(super) location: Option<Location>,
    pub(super) venue: Option<Box<Venue>>,
    pub(super) contact: Option<Box<Contact>>,
    pub(super) poll: Option<Box<Poll>>,
    pub(super) dice: Option<Box<Dice>>,
    pub(super) checklist: Option<Box<Checklist>>,
    pub(super) web_app_data: Option<Box<WebAppData>>,
    pub(super) successful_payment: Option<Box<Payment>>,

    #[serde(default)]
    pub(super) new_chat_members: Vec<User>,
    pub(super) left_chat_member: Option<Box<User>>,
    pub(super) new_chat_title: Option<String>,
    pub(super) migrate_to_chat_id: Option<i64>,
    pub(super) migrate_from_chat_id: Option<i64>,
    pub(super) forum_topic_created: Option<IgnoredAny>,
}

#[derive(Deserialize)]
pub(super) struct Chat {
    pub(super) id: i64,
    #[serde(rename = "type")]
    pub(super) kind: Option<Id>,
    pub(super) title: Option<String>,
    pub(super) username: Option<Id>,
}

#[derive(Deserialize)]
pub(super) struct User {
    pub(super) id: i64,
    #[serde(default)]
    pub(super) is_bot: bool,
    pub(super) first_name: Option<Id>,
    pub(super) last_name: Option<Id>,
    pub(super) username: Option<Id>,
    pub(super) language_code: Option<Id>,
}

#[derive(Deserialize)]
pub(super) struct InboxTopic {
    pub(super) topic_id: i64,
    pub(super) user: Option<User>,
}

#[derive(Deserialize)]
pub(super) struct Entity {
    #[serde(rename = "type")]
    pub(super) kind: Id,
    pub(super) offset: usize,
    pub(super) length: usize,
    pub(super) user: Option<Box<User>>,
}

/// Anything of which we want only the text.
#[derive(Deserialize)]
pub(super) struct Labelled {
    pub(super) text: String,
}

#[derive(Deserialize)]
pub(super) struct Keyboard {
    pub(super) inline_keyboard: Vec<Vec<Key>>,
}

#[derive(Deserialize)]
pub(super) struct Key {
    pub(super) text: Id,
    pub(super) callback_data: Option<Id>,
}

#[derive(Deserialize)]
pub(crate) struct File {
    pub(crate) file_id: Id,
    pub(super) file_size: Option<u64>,
    pub(super) file_name: Option<String>,
    pub(super) mime_type: Option<String>,
    pub(super) emoji: Option<String>,
    #[serde(default)]
    width: u32,
    #[serde(default)]
    height: u32,
}

impl File {
    /// The best of the sizes of one picture, whose order Telegram does not promise.
    pub(crate) fn largest(sizes: Vec<Self>) -> Option<Self> {
        sizes.into_iter().max_by_key(|size| u64::from(size.width) * u64::from(size.height))
    }
}

#[derive(Deserialize)]
pub(super) struct PaidMedia {
    pub(super) paid_media: Vec<PaidItem>,
}

#[derive(Deserialize)]
pub(super) struct PaidItem {
    #[serde(default)]
    pub(super) photo: Vec<File>,
    pub(super) video: Option<File>,
}

#[derive(Deserialize)]
pub(super) struct Location {
    pub(super) latitude: f64,
    pub(super) longitude: f64,
}

#[derive(Deserialize)]
pub(super) struct Venue {
    pub(super) location: Option<Location>,
    pub(super) title: Option<String>,
    pub(super) address: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Contact {
    pub(super) phone_number: String,
    pub(super) first_name: Option<Id>,
    pub(super) last_name: Option<Id>,
    pub(super) vcard: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Poll {
    pub(super) question: String,
    #[serde(default)]
    pub(super) options: Vec<Labelled>,
    #[serde(default)]
    pub(super) allows_multiple_answers: bool,
}

#[derive(Deserialize)]
pub(super) struct Dice {
    pub(super) emoji: Id,
    pub(super) value: i64,
}

#[derive(Deserialize)]
pub(super) struct Checklist {
    pub(super) title: String,
    #[serde(default)]
    pub(super) tasks: Vec<Labelled>,
}

#[derive(Deserialize)]
pub(super) struct WebAppData {
    pub(super) data: String,
    #[serde(default)]
    pub(super) button_text: String,
}

#[derive(Deserialize)]
pub(super) struct Payment {
    pub(super) currency: String,
    pub(super) total_amount: u64,
    pub(super) invoice_payload: String,
    #[serde(default)]
    pub(super) telegram_payment_charge_id: String,
}

#[derive(Deserialize)]
pub(super) struct Deletion {
    pub(super) chat: Chat,
    pub(super) business_connection_id: Id,
    pub(super) message_ids: Vec<i64>,
}

#[derive(Deserialize)]
pub(super) struct CallbackQuery {
    pub(super) id: Id,
    pub(super) from: User,
    pub(super) message: Option<Message>,
    #[serde(default, alias = "game_short_name")]
    pub(super) data: String,
}

#[derive(Deserialize)]
pub(super) struct PaymentQuery {
    pub(super) id: Id,
    pub(super) from: User,
}

#[derive(Deserialize)]
pub(super) struct ReactionChange {
    pub(super) chat: Chat,
    pub(super) message_id: i64,
    pub(super) user: Option<User>,
    pub(super) actor_chat: Option<Chat>,
    #[serde(default)]
    pub(super) old_reaction: Vec<Reaction>,
    #[serde(default)]
    pub(super) new_reaction: Vec<Reaction>,
}

#[derive(Deserialize, PartialEq)]
pub(super) struct Reaction {
    #[serde(rename = "type")]
    pub(super) kind: String,
    pub(super) emoji: Option<String>,
    pub(super) custom_emoji_id: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct PollAnswer {
    pub(super) poll_id: Id,
    pub(super) user: Option<User>,
    pub(super) voter_chat: Option<Chat>,
    pub(super) option_ids: Vec<usize>,
}

#[derive(Deserialize)]
pub(super) struct MembershipChange {
    pub(super) chat: Chat,
    pub(super) from: Option<User>,
    pub(super) old_chat_member: Option<Member>,
    pub(super) new_chat_member: Member,
}

#[derive(Deserialize)]
pub(super) struct Member {
    pub(super) status: Id,
    /// Given only for the status `restricted`, which outlasts membership.
    pub(super) is_member: Option<bool>,
}

#[derive(Deserialize)]
pub(super) struct JoinRequest {
    pub(super) chat: Chat,
    pub(super) from: User,
}
