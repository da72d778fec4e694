//! From what a browser posts to events.

use botmesh_spi::{
    Attachment, Chat, ChatKind, Event, EventKind, Id, MediaKind, Message, Part, Sender, Tap,
};
use bytes::Bytes;
use http::{HeaderMap, header};
use serde::Deserialize;

use crate::{images::Image, limits, rejection::Rejection, settings::is_made_of, visitor::Visitor};

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Posted {
    Text { id: String, text: String },
    Tap { id: String, text: String, button: String, on: Id },
    Typing,
    TypingStopped,
}

/// Reads the body of `POST events`.
pub(crate) fn decode(body: &[u8]) -> Result<EventKind, Rejection> {
    // The parser's own error is not passed on, since it can quote the body.
    let posted = serde_json::from_slice(body).map_err(|_| {
        Rejection::Malformed("expected a text, tap, typing or typing_stopped event")
    })?;
    Ok(match posted {
        Posted::Text { text, .. } if text.trim().is_empty() => {
            return Err(Rejection::Malformed("the text is empty"));
        }
        Posted::Text { id, text } => EventKind::Message(message(&id, text)?),
        Posted::Tap { id, text, button, on } => {
            let fits = |id: &str| (1..=limits::BUTTON_ID_BYTES).contains(&id.len());
            if !fits(&button) || !fits(&on) {
                return Err(Rejection::Malformed("a tap's ids are empty or too long"));
            }
            let mut tap = Tap::new(button);
            tap.on = Some(on);
            EventKind::Message(message(&id, text)?.with(Part::Tap(tap)))
        }
        Posted::Typing => EventKind::Typing,
        Posted::TypingStopped => EventKind::TypingStopped,
    })
}

/// A message under the id that its browser made up, by which a retry is known for a duplicate.
pub(crate) fn message(id: &str, text: String) -> Result<Message, Rejection> {
    // No colon gets through, so a visitor cannot take the ref of one of the bot's messages.
    if !(1..=limits::MESSAGE_ID_BYTES).contains(&id.len()) || !is_made_of(id, b"-_") {
        return Err(Rejection::Malformed("an id is 1 to 64 letters, digits, `-` or `_`"));
    }
    if text.chars().count() > limits::TEXT_CHARS {
        return Err(Rejection::TextTooLong);
    }
    Ok(Message::new(id, text))
}

/// Reads the body of `POST images`.
pub(crate) fn image(body: Bytes) -> Result<Image, Rejection> {
    if body.len() > limits::VISITOR_IMAGE_BYTES {
        return Err(Rejection::ImageTooLarge);
    }
    Image::recognise(body).ok_or(Rejection::NotAnImage)
}

pub(crate) fn attachment(id: Id, image: &Image) -> Part {
    let mut attachment = Attachment::new(MediaKind::Image, id);
    attachment.mime = Some(image.mime.into());
    attachment.size = Some(image.bytes.len() as u64);
    Part::Attachment(attachment)
}

pub(crate) fn event(visitor: &Visitor, headers: &HeaderMap, kind: EventKind) -> Event {
    let mut sender = Sender::new(&visitor.id);
    sender.language = language(headers);
    let chat = Chat::new(&visitor.id, ChatKind::Direct);
    Event::new(visitor.account.clone(), chat, Some(sender), kind)
}

/// Browsers list the preferred language first.
fn language(headers: &HeaderMap) -> Option<Id> {
    let tag = headers.get(header::ACCEPT_LANGUAGE)?.to_str().ok()?.split([',', ';']).next()?.trim();
    ((2..=35).contains(&tag.len()) && is_made_of(tag, b"-")).then(|| tag.into())
}
