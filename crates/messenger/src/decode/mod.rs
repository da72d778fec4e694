//! From a webhook's body to events.

mod attachment;
mod event;
mod file_name;
mod message;
mod wire;

use botmesh_graph::{
    Decoded,
    wire::{Scalar, items},
};
use botmesh_spi::{
    Id, Other, Refusal, TransportError,
    lenient::{self, Unreadable},
};
use serde_json::Value;

use self::event::Setting;
use crate::platform::Platform;

/// Turns Messenger's and Instagram's webhook bodies into events. It keeps no state and makes no call.
///
/// ```
/// use botmesh_messenger::{Decoded, Decoder};
///
/// let body = r#"{"object": "page", "entry": [{"id": "1001", "messaging": [
///     {"sender": {"id": "7"}, "message": {"mid": "m_1", "text": "hello"}}
/// ]}]}"#;
/// let decoded = Decoder::default().decode(body.as_bytes())?;
/// assert!(matches!(&decoded[..], [Decoded::Event(event)] if event.chat.id == "7"));
/// # Ok::<(), botmesh_messenger::Unreadable>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Decoder {
    only: Option<Platform>,
    keep_raw: bool,
}

impl Decoder {
    pub(crate) fn only(platform: Platform) -> Self {
        Self { only: Some(platform), ..Self::default() }
    }

    /// Whether each message keeps the JSON of its event. Off by default.
    #[must_use]
    pub fn keep_raw(self, keep_raw: bool) -> Self {
        Self { keep_raw, ..self }
    }

    /// Reads a body. An item that cannot be read is a [`Decoded::Fault`], and costs the others nothing.
    pub fn decode(&self, body: &[u8]) -> Result<Vec<Decoded>, Unreadable> {
        self.decode_tree(&lenient::read(&lenient::text(body))?)
    }

    pub(crate) fn decode_tree(&self, body: &Value) -> Result<Vec<Decoded>, Unreadable> {
        let object = body["object"].as_str().ok_or(Unreadable::Shape)?;
        let is_ours = match self.only {
            Some(platform) => object == platform.object(),
            None => matches!(object, "page" | "instagram"),
        };
        if !is_ours {
            let ours = self.only.map_or("Messenger or Instagram", |it| it.product().name);
            return Ok(vec![Decoded::misdirected(object, ours)]);
        }
        let mut decoded = Vec::new();
        for entry in body["entry"].as_array().ok_or(Unreadable::Shape)? {
            self.entry(object, entry, &mut decoded);
        }
        Ok(decoded)
    }

    fn entry(&self, object: &str, entry: &Value, decoded: &mut Vec<Decoded>) {
        let Some(Scalar(account)) = Scalar::of(&entry["id"]) else {
            return decoded.push(dropped("an entry with no account id"));
        };
        for list in ["messaging", "standby", "changes"] {
            if !(entry[list].is_null() || entry[list].is_array()) {
                decoded.push(dropped(&format!("an entry's `{list}` that is not a list")));
            }
        }
        let time = Scalar::of(&entry["time"]).as_ref().and_then(wire::time);
        let (keep_raw, ours_are_marked) = (self.keep_raw, object == Platform::Messenger.object());
        for (list, standby) in [("messaging", false), ("standby", true)] {
            let setting = Setting { account: &account, time, standby, ours_are_marked, keep_raw };
            for item in items(entry, list) {
                match setting.decode(item) {
                    Some(found) => decoded.extend(found),
                    None => decoded.push(dropped(&format!("an unreadable item of `{list}`"))),
                }
            }
        }
        decoded.extend(items(entry, "changes").iter().map(|it| match it["field"].as_str() {
            Some(field) => news(&account, field, &it["value"]),
            None => dropped("a change with no field"),
        }));
    }
}

fn news(account: &Id, name: &str, data: &Value) -> Decoded {
    Decoded::News { account: account.clone(), news: Other::new(name, data.clone()) }
}

fn dropped(what: &str) -> Decoded {
    Decoded::Fault(TransportError::permanent(Refusal::Invalid, format!("dropped {what}")))
}
