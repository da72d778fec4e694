//! Quick replies, and the button and generic templates.

use botmesh_graph::wire::is_web_url;
use botmesh_spi::{Button, ButtonAction, Card, TransportError};
use serde_json::{Value, json};

use super::{invalid, media, unsupported};

pub(super) fn quick_replies(text: &str, buttons: &[Button]) -> Result<Value, TransportError> {
    let reply = |button: &Button| match &button.action {
        ButtonAction::Tap(id) => {
            Ok(json!({ "content_type": "text", "title": button.label, "payload": id }))
        }
        _ => Err(unsupported("a quick reply cannot open a link")),
    };
    let replies = buttons.iter().map(reply).collect::<Result<Value, _>>()?;
    Ok(json!({ "text": text, "quick_replies": replies }))
}

pub(crate) fn button_template(text: &str, buttons: &[Button]) -> Result<Value, TransportError> {
    let buttons = buttons.iter().map(button).collect::<Result<Value, _>>()?;
    Ok(template(json!({ "template_type": "button", "text": text, "buttons": buttons })))
}

pub(crate) fn generic_template(elements: Vec<Value>) -> Value {
    template(json!({ "template_type": "generic", "elements": elements }))
}

fn template(payload: Value) -> Value {
    json!({ "attachment": { "type": "template", "payload": payload } })
}

/// A card's title and text, without a blank one. The first of them has to serve as the title.
pub(super) fn lines(card: &Card) -> impl Iterator<Item = &str> {
    [card.title.as_str(), &card.text.plain].into_iter().filter(|line| !line.trim().is_empty())
}

/// A card in a generic template, unless it has no title or nothing besides.
pub(crate) fn element(card: &Card) -> Result<Option<Value>, TransportError> {
    let mut lines = lines(card);
    let Some(title) = lines.next() else { return Ok(None) };
    let bare = json!({ "title": title });
    let mut element = bare.clone();
    if let Some(subtitle) = lines.next() {
        element["subtitle"] = subtitle.into();
    }
    if let Some(image) = &card.image {
        let why = "a card's picture has to be a URL here: send a file as an image of its own";
        element["image_url"] = media::url_of(image).ok_or_else(|| unsupported(why))?.into();
    }
    if !card.buttons.is_empty() {
        element["buttons"] = card.buttons.iter().map(button).collect::<Result<_, _>>()?;
    }
    Ok((element != bare).then_some(element))
}

fn button(button: &Button) -> Result<Value, TransportError> {
    let title = &button.label;
    match &button.action {
        ButtonAction::Tap(id) if id.is_empty() => Err(invalid("a button has an empty id")),
        ButtonAction::Tap(id) => Ok(json!({ "type": "postback", "title": title, "payload": id })),
        ButtonAction::Link(url) if is_web_url(url) => {
            Ok(json!({ "type": "web_url", "title": title, "url": url }))
        }
        ButtonAction::Link(url) if let Some(number) = url.strip_prefix("tel:") => {
            Ok(json!({ "type": "phone_number", "title": title, "payload": dialable(number)? }))
        }
        _ => Err(unsupported("a button's link has to start with https://, http:// or tel:")),
    }
}

fn dialable(number: &str) -> Result<String, TransportError> {
    let number = number.replace([' ', '-', '.', '(', ')'], "");
    let digits = number.strip_prefix('+').unwrap_or_default();
    match !digits.is_empty() && digits.bytes().all(|it| it.is_ascii_digit()) {
        true => Ok(number),
        false => Err(invalid("a number to call has to start with + and its country code")),
    }
}
