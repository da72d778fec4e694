//! Messages that only Messenger and Instagram have.

use std::fmt;

use botmesh_spi::{Button, Card, Content, MediaKind, Source, TransportError};
use serde_json::{Value, json};

use crate::{
    limits::{self, CHARACTERS},
    platform::Platform,
    send::{check_count, choices, invalid, media, too_large},
};

/// A message that only these platforms have. Send it like any other content.
///
/// What neither platform would take fails here. What only one of them takes fails when it is sent to
/// the other, before any call is made.
///
/// ```
/// use botmesh_messenger::Native;
/// use botmesh_spi::{Button, Card, Content};
///
/// let sizes = ["Small", "Large"].map(|size| Card::new(size, "").button(Button::tap(size, "Buy")));
/// let content: Content = Native::carousel(sizes)?.into();
/// # Ok::<(), botmesh_spi::TransportError>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
#[must_use]
pub struct Native(Value);

impl Native {
    /// Several pictures in one message, each by URL or id: up to 30 on Messenger and 10 on Instagram.
    pub fn album(images: impl IntoIterator<Item = Source>) -> Result<Self, TransportError> {
        let images = images.into_iter().map(|image| media::reference(MediaKind::Image, &image));
        let images = images.collect::<Result<Vec<_>, _>>()?;
        check_count("an album", images.len(), limits::album(Platform::Messenger))?;
        Ok(Self(json!({ "attachments": images })))
    }

    /// Up to 10 cards side by side. Each needs a title, and text, a picture by URL or a button.
    pub fn carousel(cards: impl IntoIterator<Item = Card>) -> Result<Self, TransportError> {
        let limits = limits::card();
        let element = |card: Card| {
            check_length("a card's title", &card.title, limits.title)?;
            check_length("a card's text", &card.text.plain, limits.text)?;
            check_buttons(&card.buttons)?;
            choices::element(&card)?
                .ok_or_else(|| invalid("a card needs a title, and text, a picture or a button"))
        };
        let elements = cards.into_iter().map(element).collect::<Result<Vec<_>, _>>()?;
        check_count("a carousel", elements.len(), limits::CAROUSEL_CARDS)?;
        Ok(Self(choices::generic_template(elements)))
    }

    /// Text with a quick reply that offers the user's phone number, which comes back as a tap's id.
    pub fn ask_phone_number(text: impl Into<String>) -> Self {
        Self::ask(text.into(), "user_phone_number")
    }

    /// Text with a quick reply that offers the user's email address, which comes back as a tap's id.
    pub fn ask_email(text: impl Into<String>) -> Self {
        Self::ask(text.into(), "user_email")
    }

    fn ask(text: String, content_type: &str) -> Self {
        Self(json!({ "text": text, "quick_replies": [{ "content_type": content_type }] }))
    }

    /// Text with a button that calls a number such as `+12025550101`. Messenger only.
    pub fn call_button(text: &str, label: &str, number: &str) -> Result<Self, TransportError> {
        if text.trim().is_empty() {
            return Err(invalid("a button needs a text above it"));
        }
        let button = [Button::link(format!("tel:{number}"), label)];
        check_length("the text above a button", text, limits::button_template().text)?;
        check_buttons(&button)?;
        choices::button_template(text, &button).map(Self)
    }

    /// The heart sticker. Instagram only.
    pub fn heart() -> Self {
        Self(json!({ "attachment": { "type": "like_heart" } }))
    }

    /// One of the account's own posts, by its media id. Instagram only.
    pub fn share_post(media_id: &str) -> Self {
        Self(json!({ "attachment": { "type": "MEDIA_SHARE", "payload": { "id": media_id } } }))
    }
}

impl From<Native> for Content {
    fn from(native: Native) -> Self {
        Self::Native(json!({ "message": native.0 }))
    }
}

impl fmt::Debug for Native {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Native").finish_non_exhaustive()
    }
}

fn check_length(what: &str, text: &str, limit: usize) -> Result<(), TransportError> {
    match CHARACTERS.measure(text) <= limit {
        true => Ok(()),
        false => Err(too_large(format!("{what} is over the limit of {limit} characters"))),
    }
}

fn check_buttons(buttons: &[Button]) -> Result<(), TransportError> {
    let limits = limits::button_template();
    if buttons.iter().any(|button| button.label.trim().is_empty()) {
        return Err(invalid("a button has an empty label"));
    }
    match limits.takes(buttons, CHARACTERS) {
        true => Ok(()),
        false => Err(too_large(format!(
            "there can be {} buttons, with labels of {} characters and ids of {} bytes",
            limits.count, limits.label, limits.id_bytes
        ))),
    }
}
