//! A message as an event: whose it is, what it refers to, and whether it is only a notice.

use std::{cell::LazyCell, mem};

use botmesh_spi::{
    Event, EventKind, GroupChange, Id, Message, Origin, Part, Quote, Referral, Sender, Timestamp,
};

use super::{Decoder, content, names, people, wire};
use crate::address::{Address, Scope};

impl Decoder {
    /// `json` is the whole update, and `as_kind` makes a new message or an edit.
    pub(super) fn message(
        &self,
        mut wire: Box<wire::Message>,
        json: &str,
        as_kind: fn(Message) -> EventKind,
    ) -> Event {
        let address = wire.address();
        let origin = self.origin(&wire, &address);
        let kind = match notice(&mut wire) {
            Some(change) => EventKind::Group(change),
            None => self.body(&mut wire, &address, json).map_or_else(EventKind::Group, as_kind),
        };

        let sender = people::actor(wire.sender_chat.map(|chat| *chat), wire.from);
        let mut chat = wire.chat.at(&address);
        // A channel's post may name no sender at all.
        let sender = sender.unwrap_or_else(|| Sender::new(Id::of(address.chat)));
        if let Some(new) = wire.migrate_to_chat_id {
            chat.aliases.push(mem::replace(&mut chat.id, Id::of(new)));
        }
        chat.aliases.extend(wire.migrate_from_chat_id.map(Id::of));

        let mut event = self.event(chat, Some(sender), kind);
        event.origin = origin;
        event
    }

    fn origin(&self, wire: &wire::Message, address: &Address) -> Origin {
        let Some(from) = &wire.from else { return Origin::User };
        // In these two kinds of chat, the bot also sees what its own side writes.
        let customer = match address.scope {
            Scope::Business(_) => Some(address.chat.0),
            _ => wire
                .direct_messages_topic
                .as_ref()
                .and_then(|inbox| inbox.user.as_ref())
                .map(|user| user.id),
        };
        let ours = customer.is_some_and(|customer| customer != from.id);
        // An away message is not a person taking over.
        let automatic = wire.sender_business_bot.is_some() || wire.is_from_offline;
        if self.is_me(from) || (ours && automatic) {
            Origin::Bot
        } else if ours {
            Origin::Agent
        } else {
            Origin::User
        }
    }

    /// The message, unless it proves to be one of the many notices that we know only by name.
    fn body(
        &self,
        wire: &mut wire::Message,
        address: &Address,
        json: &str,
    ) -> Result<Message, GroupChange> {
        let is_text = wire.text.is_some() || wire.rich_message.is_some();
        let mut message = content::take(wire);
        if !is_text && message.parts.is_empty() {
            let name = names::of_content(json);
            if message.text.is_empty() && names::is_notice(&name) {
                return Err(GroupChange::Other(name));
            }
            message.parts.push(Part::Unknown(name));
        }
        message.id = address.message_ref(wire.message_id);
        message.sent_at = wire.date.map(Timestamp::from_secs);
        message.forwarded = wire.forward_origin.is_some() || wire.is_automatic_forward;
        message.quote = self.quote(wire, address);
        message.referral = self.referral(&message.text);
        let entities = if is_text { &wire.entities } else { &wire.caption_entities };
        message.mentions = mentions(&message.text, entities);
        // A guest hears only what is addressed to it.
        message.mentions_bot = matches!(address.scope, Scope::Guest(_))
            || message.mentions.iter().any(|who| *who == self.account.id || self.is_my_handle(who));
        Ok(message)
    }

    fn is_my_handle(&self, mention: &str) -> bool {
        let handles = mention.strip_prefix('@').zip(self.account.handle.as_ref());
        handles.is_some_and(|(named, mine)| named.eq_ignore_ascii_case(mine))
    }

    fn quote(&self, wire: &mut wire::Message, address: &Address) -> Option<Box<Quote>> {
        // In a topic, a message that answers nothing is given as a reply to the topic's creation.
        let replied = wire.reply_to_message.take().filter(|to| to.forum_topic_created.is_none());
        // An excerpt comes alone when it is from another chat.
        let excerpt = wire.quote.take();
        if replied.is_none() && excerpt.is_none() {
            return None;
        }
        let mut quote = Quote::default();
        if let Some(mut replied) = replied {
            quote.id = address.message_ref(replied.message_id);
            quote.from_bot = self.origin(&replied, address) == Origin::Bot;
            quote.text = content::take(&mut replied).text;
        }
        if let Some(excerpt) = excerpt {
            quote.text = excerpt.text;
        }
        Some(Box::new(quote))
    }

    /// The link `t.me/bot?start=x` sends `/start x`, or in a group `/start@bot x`.
    fn referral(&self, text: &str) -> Option<Box<Referral>> {
        let (addressee, parameter) = text.strip_prefix("/start")?.split_once(' ')?;
        let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
        let is_link = (1..=64).contains(&parameter.len()) && parameter.bytes().all(allowed);
        (is_link && (addressee.is_empty() || self.is_my_handle(addressee))).then(|| {
            let mut referral = Referral::default();
            referral.id = parameter.into();
            Box::new(referral)
        })
    }
}

fn notice(wire: &mut wire::Message) -> Option<GroupChange> {
    if wire.migrate_to_chat_id.is_some() || wire.migrate_from_chat_id.is_some() {
        Some(GroupChange::Moved)
    } else if !wire.new_chat_members.is_empty() {
        Some(GroupChange::Joined(wire.new_chat_members.drain(..).map(Sender::from).collect()))
    } else if let Some(user) = wire.left_chat_member.take() {
        Some(GroupChange::Left(vec![Sender::from(*user)]))
    } else {
        wire.new_chat_title.take().map(GroupChange::Renamed)
    }
}

fn mentions(text: &str, entities: &[wire::Entity]) -> Vec<Id> {
    // Entities count UTF-16 units.
    let units = LazyCell::new(|| text.encode_utf16().collect::<Vec<_>>());
    let mentioned = |entity: &wire::Entity| match &*entity.kind {
        "text_mention" => entity.user.as_ref().map(|user| Id::of(user.id)),
        "mention" => {
            let name =
                String::from_utf16(units.get(entity.offset..)?.get(..entity.length)?).ok()?;
            name.starts_with('@').then(|| name.into())
        }
        _ => None,
    };
    entities.iter().filter_map(mentioned).collect()
}
