//! From a webhook's body to events.

mod calls;
mod change;
mod content;
mod groups;
mod messages;
mod people;
mod statuses;
mod users;

use botmesh_graph::{Decoded, wire::Scalar};
use botmesh_spi::{
    Other,
    lenient::{self, Unreadable},
};
use serde_json::Value;

use self::change::{Change, Read, explain};
use crate::errors::{WHATSAPP, invalid};

/// Reads the bodies that Meta posts. It holds no state and makes no call.
#[derive(Clone, Debug, Default)]
pub struct Decoder {
    keep_raw: bool,
}

/// A list in a change's value, and how to read one of its items.
type List = (&'static str, fn(&Change<'_>, &Value) -> Read);

fn lists_of(field: &str) -> &'static [List] {
    match field {
        "messages" => &[("messages", messages::inbound), ("statuses", statuses::status)],
        "smb_message_echoes" => &[("message_echoes", messages::echo)],
        "calls" => &[("calls", calls::call), ("statuses", calls::status)],
        "user_id_update" => &[("user_id_update", users::id_update)],
        "user_preferences" => &[("user_preferences", users::preference)],
        "group_participants_update" => &[("groups", groups::update)],
        _ => &[],
    }
}

impl Decoder {
    /// Whether each message keeps its own JSON. Off by default.
    #[must_use]
    pub fn keep_raw(self, keep_raw: bool) -> Self {
        Self { keep_raw }
    }

    /// Reads one body. An item that cannot be read becomes a [`Decoded::Fault`], and the rest are kept.
    pub fn decode(&self, body: &[u8]) -> Result<Vec<Decoded>, Unreadable> {
        self.decode_tree(&lenient::read(&lenient::text(body))?)
    }

    pub(crate) fn decode_tree(&self, body: &Value) -> Result<Vec<Decoded>, Unreadable> {
        match body["object"].as_str().ok_or(Unreadable::Shape)? {
            "whatsapp_business_account" => {}
            object => return Ok(vec![Decoded::misdirected(object, WHATSAPP.name)]),
        }
        let mut decoded = Vec::new();
        for entry in body["entry"].as_array().ok_or(Unreadable::Shape)? {
            match entry["changes"].as_array() {
                Some(changes) => {
                    decoded.extend(changes.iter().flat_map(|it| self.change(entry, it)))
                }
                None => decoded.push(unreadable("an entry")),
            }
        }
        Ok(decoded)
    }

    fn change(&self, entry: &Value, change: &Value) -> Vec<Decoded> {
        let (Some(field), value) = (change["field"].as_str(), &change["value"]) else {
            return vec![unreadable("a change")];
        };
        let (number, lists) = (Scalar::of(&value["metadata"]["phone_number_id"]), lists_of(field));
        let mut decoded = Vec::new();
        if !lists.is_empty() {
            let Some(number) = &number else {
                return vec![unreadable(&format!("a change of `{field}` with no phone number id"))];
            };
            let change = Change::new(number.0.clone(), value, self.keep_raw);
            for (key, read) in lists {
                for item in each(&value[key]) {
                    let lost = |_| vec![unreadable(&format!("an item of `{key}`"))];
                    decoded.extend(read(&change, item).unwrap_or_else(lost));
                }
            }
            let fault = |it| explain(it).map_or_else(|| unreadable("an error"), Decoded::Fault);
            decoded.extend(each(&value["errors"]).iter().map(fault));
        }
        if decoded.is_empty() {
            let account =
                number.or_else(|| Scalar::of(&entry["id"])).map(|it| it.0).unwrap_or_default();
            decoded.push(Decoded::News { account, news: Other::new(field, value.clone()) });
        }
        decoded
    }
}

/// The items of a list. Anything else in its place counts as one item, so that it is not lost in silence.
fn each(list: &Value) -> &[Value] {
    match list {
        Value::Null => &[],
        Value::Array(items) => items,
        item => std::slice::from_ref(item),
    }
}

fn unreadable(what: &str) -> Decoded {
    Decoded::Fault(invalid(format!("{what} was dropped: it is not as Meta documents it")))
}
