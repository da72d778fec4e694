//! Messages that only WhatsApp has. Each becomes a native payload, whose limits are checked when it is sent.

use std::fmt;

use botmesh_spi::{Button, ButtonAction, Content, Media, Text};
use serde_json::{Value, json};

use crate::{
    markup,
    send::{
        choices::{interactive, link_action, tap_action},
        media, typed,
    },
};

/// Text with a button that opens a WhatsApp Flow. The answers come back as a [`Form`](botmesh_spi::Form).
#[derive(Clone, PartialEq, Eq)]
#[must_use]
pub struct FlowMessage(Value);

impl FlowMessage {
    /// Opens the published Flow with this id. The button takes 30 characters and no emoji.
    pub fn by_id(id: impl Into<String>, text: impl Into<Text>, button: impl Into<String>) -> Self {
        Self::new(text, button).set("flow_id", id.into())
    }

    /// The same, by the Flow's name.
    pub fn by_name(
        name: impl Into<String>,
        text: impl Into<Text>,
        button: impl Into<String>,
    ) -> Self {
        Self::new(text, button).set("flow_name", name.into())
    }

    fn new(text: impl Into<Text>, button: impl Into<String>) -> Self {
        let parameters = json!({ "flow_message_version": "3", "flow_cta": button.into() });
        Self(message("flow", text, json!({ "name": "flow", "parameters": parameters })))
    }

    /// Sets the token that comes back as the form's name.
    pub fn token(self, token: impl Into<String>) -> Self {
        self.set("flow_token", token.into())
    }

    /// Starts at this screen, with this data unless it is null or empty.
    pub fn screen(self, screen: impl Into<String>, data: Value) -> Self {
        let mut start = json!({ "screen": screen.into() });
        if !data.is_null() && data != json!({}) {
            start["data"] = data;
        }
        self.set("flow_action", "navigate").set("flow_action_payload", start)
    }

    /// Asks the Flow's endpoint for the first screen instead.
    pub fn data_exchange(mut self) -> Self {
        self.parameters().as_object_mut().map(|it| it.remove("flow_action_payload"));
        self.set("flow_action", "data_exchange")
    }

    /// Sets a heading of up to 60 characters.
    pub fn header(mut self, header: impl Into<String>) -> Self {
        self.0["interactive"]["header"] = typed("text", header.into().into());
        self
    }

    /// Sets a footer of up to 60 characters.
    pub fn footer(mut self, footer: impl Into<String>) -> Self {
        self.0["interactive"]["footer"] = json!({ "text": footer.into() });
        self
    }

    fn parameters(&mut self) -> &mut Value {
        &mut self.0["interactive"]["action"]["parameters"]
    }

    fn set(mut self, parameter: &str, value: impl Into<Value>) -> Self {
        self.parameters()[parameter] = value.into();
        self
    }
}

/// Text with a button that shares the user's location.
#[derive(Clone, PartialEq, Eq)]
pub struct LocationRequest(Value);

impl LocationRequest {
    /// Asks with this text, of up to 1,024 characters.
    pub fn new(text: impl Into<Text>) -> Self {
        Self(message("location_request_message", text, json!({ "name": "send_location" })))
    }
}

/// Text with a button that shares the user's phone number, which comes back as a contact card.
#[derive(Clone, PartialEq, Eq)]
pub struct ContactRequest(Value);

impl ContactRequest {
    /// Asks with this text, of up to 1,024 characters.
    pub fn new(text: impl Into<Text>) -> Self {
        Self(message("request_contact_info", text, json!({ "name": "request_contact_info" })))
    }
}

/// Text above 2 to 10 cards that scroll sideways.
#[derive(Clone, PartialEq, Eq)]
#[must_use]
pub struct Carousel(Value);

impl Carousel {
    /// A carousel with no cards yet.
    pub fn new(text: impl Into<Text>) -> Self {
        Self(message("carousel", text, json!({ "cards": [] })))
    }

    /// Adds an image or a video, by its URL or id. Its caption is the card's text: up to 160 characters on
    /// three lines. Every card has one link, or else the same number of taps.
    pub fn card(mut self, media: Media, buttons: impl IntoIterator<Item = Button>) -> Self {
        let action = match Vec::from_iter(buttons).as_slice() {
            [Button { label, action: ButtonAction::Link(url), .. }] => link_action(label, url),
            taps => tap_action("quick_reply", taps),
        };
        let mut card =
            json!({ "type": "cta_url", "header": media::header(&media), "action": action });
        if !media.caption.plain.trim().is_empty() {
            card["body"] = json!({ "text": markup::render(&media.caption) });
        }
        if let Value::Array(cards) = &mut self.0["interactive"]["action"]["cards"] {
            card["card_index"] = cards.len().into();
            cards.push(card);
        }
        self
    }
}

fn message(kind: &str, text: impl Into<Text>, action: Value) -> Value {
    interactive(kind, &markup::render(&text.into()), action)
}

macro_rules! native_payloads {
    ($($name:ident),*) => {$(
        impl From<$name> for Content {
            fn from(message: $name) -> Self {
                Self::Native(message.0)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )*};
}

native_payloads!(FlowMessage, LocationRequest, ContactRequest, Carousel);
