//! Slash commands, buttons, selects and forms.

use botmesh_spi::{
    Event, EventKind, Form, Id, Message, Part, Tap,
    lenient::{Unreadable, extract},
};
use secrecy::SecretString;
use serde_json::Value;

use super::{Decoded, Decoder, wire};

const COMMAND: u8 = 2;
const COMPONENT: u8 = 3;
const MODAL: u8 = 5;

/// A command, a tap or a form.
#[derive(Debug)]
#[non_exhaustive]
pub struct Interaction {
    /// It as a message, whose id is the interaction's.
    pub event: Event,
    pub(crate) id: Id,
    pub(crate) application: Id,
    pub(crate) token: SecretString,
}

impl Decoder {
    pub(super) fn interaction(&self, data: &Value) -> Result<Decoded, Unreadable> {
        let wire: wire::Interaction = extract(data)?;
        let mut message = Message::new(&wire.id, "");
        match wire.kind {
            COMMAND => {
                message.text = format!("/{}", wire.data.name);
                write_options(&mut message.text, &wire.data.options);
            }
            COMPONENT => {
                let id = wire.data.values.first().unwrap_or(&wire.data.custom_id);
                message.text = label(&data["message"]["components"], id).unwrap_or_default().into();
                let mut tap = Tap::new(id);
                tap.on = data["message"]["id"].as_str().map(Id::from);
                message.parts.push(Part::Tap(tap));
            }
            MODAL => {
                let mut form = Form::default();
                (form.name, form.data) = (wire.data.custom_id, data["data"]["components"].clone());
                message.parts.push(Part::Form(form));
            }
            other => return Ok(Decoded::Ignored(format!("an interaction of type {other}"))),
        }
        message.mentions_bot = true;
        message.raw = self.keep_raw.then(|| without_token(data));

        let user = wire.member.and_then(|member| member.user).or(wire.user);
        let mut sender = user.ok_or(Unreadable::Shape)?.sender();
        sender.language = wire.locale;
        let channel = wire.channel_id.or(wire.channel.map(|it| it.id)).ok_or(Unreadable::Shape)?;
        Ok(Decoded::Interaction(Box::new(Interaction {
            event: self.event(
                &channel,
                wire.guild_id.as_ref(),
                Some(sender),
                EventKind::Message(message),
            ),
            id: wire.id,
            application: wire.application_id.unwrap_or_else(|| self.account.id.clone()),
            token: wire.token.into(),
        })))
    }
}

/// The bot's own commands have one text option. Any that were registered otherwise can have more.
fn write_options(text: &mut String, options: &[wire::InteractionData]) {
    for option in options {
        text.push(' ');
        match &option.value {
            Value::Null => text.push_str(&option.name),
            Value::String(value) => text.push_str(value),
            value => text.push_str(&value.to_string()),
        }
        write_options(text, &option.options);
    }
}

/// The label of the button or option with this id, however deep it lies.
fn label<'a>(components: &'a Value, id: &str) -> Option<&'a str> {
    match components {
        Value::Array(items) => items.iter().find_map(|item| label(item, id)),
        Value::Object(fields) => {
            let is_it = components["custom_id"] == id || components["value"] == id;
            let own = components["label"].as_str().filter(|_| is_it);
            own.or_else(|| fields.values().find_map(|field| label(field, id)))
        }
        _ => None,
    }
}

fn without_token(data: &Value) -> String {
    let mut data = data.clone();
    if let Some(fields) = data.as_object_mut() {
        fields.remove("token");
    }
    data.to_string()
}
