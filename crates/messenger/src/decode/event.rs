//! One item of `messaging` or `standby`: whose it is, and of what kind.

use botmesh_graph::{Decoded, wire::Scalar};
use botmesh_spi::{
    Chat, ChatKind, Event, EventKind, Id, Message, Origin, Other, Progress, Reaction, Receipt,
    Sender, Timestamp, lenient::extract,
};
use serde_json::{Value, json};

use super::{message, news, wire};
use crate::{address, send::OUR_MARK};

/// The kinds that mean nothing without a user. An item has no type but the key that it holds.
const CHAT_KINDS: [&str; 7] =
    ["message", "postback", "message_edit", "reaction", "delivery", "read", "referral"];
const COMMON_KEYS: [&str; 3] = ["sender", "recipient", "timestamp"];

/// What an item's entry says about it.
pub(super) struct Setting<'a> {
    pub(super) account: &'a Id,
    pub(super) time: Option<Timestamp>,
    pub(super) standby: bool,
    /// Whether every message that we send carries our mark, as on Messenger.
    pub(super) ours_are_marked: bool,
    pub(super) keep_raw: bool,
}

impl Setting<'_> {
    /// Returns `None` if the item cannot be read.
    pub(super) fn decode(&self, item: &Value) -> Option<Vec<Decoded>> {
        let (name, content) = kind_of(item)?;
        let wire::Item { sender, recipient, timestamp } = extract(item).ok()?;
        if matches!(name, "policy-enforcement" | "policy_enforcement") {
            return Some(vec![news(self.account, "policy_enforcement", content)]);
        }
        let is_edit = name == "message_edit";
        // Instagram tells of each new message a second time, as its edit number 0.
        if is_edit && Scalar::of(&content["num_edit"]).and_then(|it| it.integer()) == Some(0) {
            return Some(Vec::new());
        }
        // A web plugin's opt-in has no sender, and names the visitor itself.
        let sender = id_of(sender).or_else(|| visitor(Scalar::of(&content["user_ref"])));
        let recipient = id_of(recipient);
        let is_own = content["is_echo"] == true || sender.as_ref() == Some(self.account);
        let parties = if is_own { [recipient, sender] } else { [sender, None] };
        let Some(user) = parties.into_iter().flatten().find(|id| id != self.account) else {
            // Instagram can leave both parties out of an edit.
            let is_news = is_edit || !CHAT_KINDS.contains(&name);
            return is_news.then(|| vec![news(self.account, name, content)]);
        };
        let is_marked = content["metadata"].as_str().is_some_and(|it| it.starts_with(OUR_MARK));
        let origin = match is_own {
            true if is_marked && name == "message" => Origin::Bot,
            true if self.ours_are_marked && name == "message" => Origin::Agent,
            // Instagram's messages and anyone's reactions have no place for a mark.
            true => Origin::Own,
            false => Origin::User,
        };
        let time = timestamp.as_ref().and_then(wire::time).or(self.time);
        let events = Item { setting: self, item, name, content, user, origin, time }.events()?;
        Some(events.into_iter().map(Decoded::from).collect())
    }
}

fn kind_of(item: &Value) -> Option<(&str, &Value)> {
    let rank = |(name, content): &(&str, &Value)| {
        let known = CHAT_KINDS.iter().position(|kind| kind == name);
        (known.unwrap_or(CHAT_KINDS.len()), !content.is_object())
    };
    (item.as_object()?.iter())
        .map(|(name, content)| (name.as_str(), content))
        .filter(|(name, content)| !COMMON_KEYS.contains(name) && !content.is_null())
        .min_by_key(rank)
}

fn id_of(party: wire::Party) -> Option<Id> {
    party.id.map(|id| id.0).or_else(|| visitor(party.user_ref))
}

fn visitor(user_ref: Option<Scalar>) -> Option<Id> {
    user_ref.map(|user_ref| address::of_user_ref(&user_ref.0))
}

/// An item that belongs to a user's chat.
struct Item<'a> {
    setting: &'a Setting<'a>,
    item: &'a Value,
    name: &'a str,
    content: &'a Value,
    user: Id,
    origin: Origin,
    time: Option<Timestamp>,
}

impl Item<'_> {
    fn events(&self) -> Option<Vec<Event>> {
        let content = self.content;
        Some(vec![match self.name {
            "message" => match extract::<wire::Message>(content).unwrap_or_default() {
                wire::Message { is_deleted: true, mid, .. } => {
                    self.news(EventKind::Delete(message::ref_of(mid?)))
                }
                wire => self.message(message::of_message(wire, self.origin)),
            },
            "postback" => self.message(message::of_postback(extract(content).unwrap_or_default())),
            // Instagram tells of some edits without their text, which must not blank the message.
            "message_edit" => extract(content).map_or_else(|_| self.other(), |it| self.edit(it)),
            "reaction" => self.reaction(extract(content).ok()?),
            "referral" => {
                let referral = message::referral(extract(content).unwrap_or_default());
                self.opening_window(EventKind::Referral(referral))
            }
            "delivery" => return self.receipts(Progress::Delivered),
            "read" => return self.receipts(Progress::Read),
            "optin" => match content["notification_messages_status"].as_str() {
                Some("STOP NOTIFICATIONS") => self.news(EventKind::OptOut),
                Some("RESUME NOTIFICATIONS") => self.news(EventKind::OptIn),
                _ => self.other(),
            },
            _ => self.other(),
        }])
    }

    fn event(&self, kind: EventKind) -> Event {
        let account = self.setting.account;
        let sender = Sender::new(if self.origin == Origin::User { &self.user } else { account });
        let chat = Chat::new(&self.user, ChatKind::Direct);
        let mut event = Event::new(account.clone(), chat, Some(sender), kind);
        (event.origin, event.standby) = (self.origin, self.setting.standby);
        event
    }

    /// Many kinds have no `mid`, or another message's. With no time either, a repeat may be real.
    fn digest(&self) -> Id {
        let digest = |time| address::digest(&json!([self.name, self.user, time, self.content]));
        self.time.map(digest).unwrap_or_default()
    }

    fn news(&self, kind: EventKind) -> Event {
        let mut event = self.event(kind);
        event.id = self.digest();
        event
    }

    fn other(&self) -> Event {
        self.news(EventKind::Other(Other::new(self.name, self.content.clone())))
    }

    fn opening_window(&self, kind: EventKind) -> Event {
        let mut event = self.news(kind);
        event.opens_window = self.time.filter(|_| self.origin == Origin::User);
        event
    }

    fn completed(&self, mut message: Message) -> Message {
        if message.id.is_empty() {
            message.id = self.digest();
        }
        message.sent_at = self.time;
        message.raw = self.setting.keep_raw.then(|| self.item.to_string());
        message
    }

    fn message(&self, message: Message) -> Event {
        self.event(EventKind::Message(self.completed(message)))
    }

    fn edit(&self, edit: wire::Edit) -> Event {
        let message = self.completed(Message::new(message::ref_of(edit.mid), edit.text));
        let mut event = self.event(EventKind::Edit(message));
        event.id = match edit.num_edit.and_then(|count| count.integer()) {
            Some(count) => address::digest(&json!([self.name, self.content["mid"], count])),
            None => self.digest(),
        };
        event
    }

    fn reaction(&self, wire: wire::Reaction) -> Event {
        let mut reaction = Reaction::default();
        reaction.target = message::ref_of(wire.mid);
        if wire.action.as_deref() == Some("unreact") {
            reaction.removed.push(wire.emoji.unwrap_or_default());
            return self.news(EventKind::Reaction(reaction));
        }
        reaction.added.extend(wire.emoji.or(wire.reaction));
        self.opening_window(EventKind::Reaction(reaction))
    }

    /// These need no ids: the engine ignores a receipt that says nothing new.
    fn receipts(&self, progress: Progress) -> Option<Vec<Event>> {
        let wire::Receipt { mid, mids, watermark } = extract(self.content).ok()?;
        let through = watermark.as_ref().and_then(wire::time);
        let mut targets: Vec<_> = mids.into_iter().chain(mid).map(message::ref_of).collect();
        if targets.is_empty() {
            targets.push(through.map(|_| Id::EMPTY)?);
        }
        let receipt = |target| {
            let mut receipt = Receipt::new(target, progress.clone());
            receipt.through = through;
            self.event(EventKind::Receipt(receipt))
        };
        Some(targets.into_iter().map(receipt).collect())
    }
}
