//! Content as the Bot API call that sends it.

use botmesh_spi::{Contact, Content, Location, Poll, Text, TransportError};
use serde::Serialize;
use serde_json::{Map, Value, json};
use teloxide_core::{
    payloads::{
        DeleteMessage, EditMessageCaption, EditMessageText, SendChatAction, SendContact,
        SendLocation, SendMessage, SendPoll, SendVenue, SetMessageReaction,
    },
    types::{
        ChatAction, InlineKeyboardMarkup, InlineQueryResult, InlineQueryResultArticle,
        InputMessageContent, InputMessageContentText, InputPollOption, MessageId, ReactionType,
        ReplyParameters,
    },
};

use super::{entities, invalid, keyboard, unsupported};
use crate::{
    address::{Address, Query, Scope},
    api::Request,
};

pub(super) type Composed<'a> = Result<Request<'a>, TransportError>;

/// Writes calls for one address.
pub(super) struct Composer<'a> {
    pub(super) address: &'a Address,
    placement: Placement<'a>,
}

/// The parameters that every sending method shares, so that they are filled in once.
#[derive(Default, Serialize)]
struct Placement<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    message_thread_id: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    direct_messages_topic_id: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    business_connection_id: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reply_parameters: Option<ReplyParameters>,
}

#[derive(Serialize)]
struct Placed<'a, P> {
    #[serde(flatten)]
    params: &'a P,
    #[serde(flatten)]
    placement: &'a Placement<'a>,
}

impl<'a> Composer<'a> {
    pub(super) fn new(address: &'a Address, quote: Option<&str>) -> Self {
        let mut placement = Placement::default();
        match &address.scope {
            Scope::Topic(id) => placement.message_thread_id = Some(*id),
            Scope::ChannelInbox(id) => placement.direct_messages_topic_id = Some(*id),
            Scope::Business(id) => placement.business_connection_id = Some(id),
            Scope::Whole | Scope::Guest(_) => {}
        }
        placement.reply_parameters = quote
            .and_then(|quote| address.message_id(quote))
            .map(|id| ReplyParameters::new(id).allow_sending_without_reply());
        Self { address, placement }
    }

    /// `None` if there is nothing to do.
    pub(super) fn request<'c>(
        &self,
        content: &'c Content,
    ) -> Result<Option<Request<'c>>, TransportError> {
        let request = match content {
            Content::Text(text) => self.text(text, None),
            Content::Buttons(menu) => self.text(&menu.text, keyboard::of_buttons(&menu.buttons)?),
            Content::List(list) => self.text(&list.text, Some(keyboard::of_list(&list.rows))),
            Content::Card(card) => self.card(card)?,
            Content::Native(payload) => self.native(payload)?,
            _ if self.is_guest() => return Err(unsupported(content.name(), "as a guest")),
            Content::Media(media) => self.media(media)?,
            Content::Location(place) => self.location(place),
            Content::Contact(contact) => self.contact(contact)?,
            Content::Poll(poll) => self.poll(poll),
            // A handler that reacts to whatever it gets should not fail on a tap.
            Content::Reaction { target, .. } if is_query(target) => return Ok(None),
            Content::Reaction { target, emoji } => self.reaction(target, emoji)?,
            Content::Edit { target, text } => self.edit_text(target, text)?,
            Content::Delete { target } => self.delete(target)?,
            _ => return Err(unsupported(content.name(), "at all")),
        };
        Ok(Some(request))
    }

    /// `None` where Telegram has no typing indicator.
    pub(super) fn typing(&self) -> Option<Request<'static>> {
        let shown = !matches!(self.address.scope, Scope::Guest(_) | Scope::ChannelInbox(_));
        let action = SendChatAction::new(self.address.chat, ChatAction::Typing);
        shown.then(|| self.placed("sendChatAction", &action))
    }

    pub(super) fn is_guest(&self) -> bool {
        matches!(self.address.scope, Scope::Guest(_))
    }

    pub(super) fn placed(&self, method: &'static str, params: &impl Serialize) -> Request<'static> {
        Request::new(method, &Placed { params, placement: &self.placement })
    }

    pub(super) fn text(
        &self,
        text: &Text,
        keyboard: Option<InlineKeyboardMarkup>,
    ) -> Request<'static> {
        if let Scope::Guest(query) = &self.address.scope {
            return guest_answer(query, text, keyboard);
        }
        let mut message = SendMessage::new(self.address.chat, &text.plain);
        message.entities = entities::of(text);
        message.reply_markup = keyboard.map(Into::into);
        self.placed(crate::api::SEND_MESSAGE, &message)
    }

    fn location(&self, place: &Location) -> Request<'static> {
        let (chat, &Location { latitude, longitude, .. }) = (self.address.chat, place);
        let Some(title) = place.name.as_ref().or(place.address.as_ref()) else {
            return self.placed("sendLocation", &SendLocation::new(chat, latitude, longitude));
        };
        // A venue needs both a title and an address.
        let street = place.address.clone().unwrap_or_else(|| format!("{latitude}, {longitude}"));
        self.placed("sendVenue", &SendVenue::new(chat, latitude, longitude, title, street))
    }

    fn contact(&self, contact: &Contact) -> Composed<'static> {
        let phone =
            contact.phones.first().ok_or_else(|| invalid("a contact needs a phone number"))?;
        let mut card = SendContact::new(self.address.chat, phone, &contact.name);
        // Only a vCard has room for a second number.
        card.vcard =
            contact.vcard.clone().or_else(|| (contact.phones.len() > 1).then(|| vcard(contact)));
        Ok(self.placed("sendContact", &card))
    }

    fn poll(&self, poll: &Poll) -> Request<'static> {
        let options = poll.options.iter().map(InputPollOption::new);
        let mut params = SendPoll::new(self.address.chat, &poll.question, options);
        // Telegram reports no votes in an anonymous poll.
        params.is_anonymous = Some(false);
        params.allows_multiple_answers = Some(poll.multiple);
        self.placed("sendPoll", &params)
    }

    fn native<'c>(&self, payload: &'c Value) -> Composed<'c> {
        let is_name =
            |name: &&str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let (Some(method), given @ (Value::Object(_) | Value::Null)) =
            (payload["method"].as_str().filter(is_name), &payload["params"])
        else {
            return Err(invalid(r#"a native payload is {"method": "name", "params": {..}}"#));
        };
        let mut params = Map::new();
        // A guest's chat id may be that of another chat, which the bot is in.
        if given["chat_id"].is_null() && !self.is_guest() {
            params.insert("chat_id".into(), json!(self.address.chat));
            params.extend(json!(self.placement).as_object().cloned().unwrap_or_default());
        }
        params.extend(given.as_object().cloned().unwrap_or_default());
        Ok(Request::new(method, &params))
    }

    fn target(&self, message_ref: &str) -> Result<MessageId, TransportError> {
        self.address.message_id(message_ref).ok_or_else(|| {
            invalid("the ref names no message here: it may be a tap's, or older than an upgrade")
        })
    }

    fn reaction(&self, target: &str, emoji: &str) -> Composed<'static> {
        // The method takes no connection, so it would reach the bot's own chat of the same id.
        if self.placement.business_connection_id.is_some() {
            return Err(unsupported("reaction", "in a business chat"));
        }
        // Telegram's list of reactions spells each without a variation selector.
        let emoji = Some(emoji.replace('\u{FE0F}', "")).filter(|emoji| !emoji.is_empty());
        let mut params = SetMessageReaction::new(self.address.chat, self.target(target)?);
        params.reaction =
            Some(emoji.into_iter().map(|emoji| ReactionType::Emoji { emoji }).collect());
        Ok(Request::new("setMessageReaction", &params))
    }

    fn edit_text(&self, target: &str, text: &Text) -> Composed<'static> {
        let mut edit = EditMessageText::new(self.address.chat, self.target(target)?, &text.plain);
        edit.entities = entities::of(text);
        Ok(self.edit("editMessageText", &edit))
    }

    pub(super) fn edit_caption(&self, target: &str, text: &Text) -> Composed<'static> {
        let mut edit = EditMessageCaption::new(self.address.chat, self.target(target)?);
        edit.caption = Some(text.plain.clone());
        edit.caption_entities = entities::of(text);
        Ok(self.edit("editMessageCaption", &edit))
    }

    /// The message already has its place: only the connection is needed to find it.
    fn edit(&self, method: &'static str, params: &impl Serialize) -> Request<'static> {
        let business_connection_id = self.placement.business_connection_id;
        let placement = &Placement { business_connection_id, ..Placement::default() };
        Request::new(method, &Placed { params, placement })
    }

    fn delete(&self, target: &str) -> Composed<'static> {
        let id = self.target(target)?;
        Ok(match self.placement.business_connection_id {
            Some(_) => self.edit("deleteBusinessMessages", &json!({ "message_ids": [id.0] })),
            None => Request::new("deleteMessage", &DeleteMessage::new(self.address.chat, id)),
        })
    }
}

/// A guest cannot write in the chat. It answers its summons once, in the form of an inline result.
fn guest_answer(
    query: &str,
    text: &Text,
    keyboard: Option<InlineKeyboardMarkup>,
) -> Request<'static> {
    let mut message = InputMessageContentText::new(&text.plain);
    message.entities = entities::of(text);
    let mut article =
        InlineQueryResultArticle::new("reply", "Reply", InputMessageContent::Text(message));
    article.reply_markup = keyboard;
    let result = InlineQueryResult::Article(article);
    Request::new("answerGuestQuery", &json!({ "guest_query_id": query, "result": result }))
}

fn vcard(contact: &Contact) -> String {
    let line = |name, value: &str| format!("{name}:{}\n", value.replace(['\r', '\n'], " "));
    let phones: String = contact.phones.iter().map(|phone| line("TEL", phone)).collect();
    format!("BEGIN:VCARD\nVERSION:3.0\n{}{phones}END:VCARD", line("FN", &contact.name))
}

fn is_query(message_ref: &str) -> bool {
    [Query::Tap, Query::Payment].iter().any(|query| query.id_in(message_ref).is_some())
}
