//! What the items of one change share: the business number and the contacts.

use botmesh_graph::{
    Decoded, GraphError,
    wire::{Scalar, items},
};
use botmesh_spi::{
    Chat, ChatKind, Event, EventKind, Id, Other, Sender, Timestamp, TransportError,
    lenient::{self, Unreadable},
};
use serde_json::Value;
use twox_hash::XxHash3_128;

use super::people::{Contacts, Ids};
use crate::{address::digits, errors::WHATSAPP};

/// What one item comes to.
pub(super) type Read = Result<Vec<Decoded>, Unreadable>;

/// Well under the engine's limit, since the engine joins an edit's id to its message's.
const LONGEST_EVENT_ID: usize = 240;

pub(super) struct Change<'a> {
    pub(super) account: Id,
    /// The digits of the number that users dial, or none.
    pub(super) number: Id,
    pub(super) contacts: Contacts<'a>,
    pub(super) keep_raw: bool,
}

impl<'a> Change<'a> {
    pub(super) fn new(account: Id, value: &'a Value, keep_raw: bool) -> Self {
        let shown = Scalar::of(&value["metadata"]["display_phone_number"]);
        let number = shown.map(|it| digits(&it.0).into()).unwrap_or_default();
        Self { account, number, contacts: Contacts::new(items(value, "contacts")), keep_raw }
    }

    pub(super) fn is_own_number(&self, number: Option<&Scalar>) -> bool {
        !self.number.is_empty()
            && number.is_some_and(|it| it.0.trim_start_matches('+') == &*self.number)
    }

    /// The user at one end of an echo or a call. Published payloads do not agree on which end that is.
    pub(super) fn customer(&self, likely: Ids, other: Ids) -> Result<Sender, Unreadable> {
        let is_reversed = self.is_own_number(likely.phone.as_ref());
        self.contacts.author(if is_reversed { other } else { likely })
    }

    /// An event in this user's own chat, which has the same ids as they do.
    pub(super) fn direct(&self, user: Sender, kind: EventKind) -> Event {
        let mut chat = Chat::new(&user.id, ChatKind::Direct);
        chat.aliases.clone_from(&user.aliases);
        Event::new(self.account.clone(), chat, Some(user), kind)
    }

    pub(super) fn in_group(&self, group: Id, user: Option<Sender>, kind: EventKind) -> Event {
        Event::new(self.account.clone(), Chat::new(group, ChatKind::Group), user, kind)
    }
}

pub(super) fn other(name: &str, item: &Value) -> EventKind {
    EventKind::Other(Other::new(name, item.clone()))
}

pub(super) fn explain(error: &Value) -> Option<TransportError> {
    Some(lenient::extract::<GraphError>(error).ok()?.explain(&WHATSAPP))
}

pub(super) fn code_of(error: &Value) -> Option<i64> {
    Scalar::of(&error["code"])?.integer()
}

pub(super) fn time(seconds: Option<&Scalar>) -> Option<Timestamp> {
    seconds?.integer().map(Timestamp::from_secs)
}

/// Gives an event the id that these parts make.
pub(super) fn identified(mut event: Event, parts: &[&str]) -> Decoded {
    let id = parts.join(":");
    event.id = if id.len() <= LONGEST_EVENT_ID { id.into() } else { fingerprint(&id) };
    event.into()
}

/// For an item that has no id of its own. Meta redelivers it unchanged.
pub(super) fn identified_by_content(event: Event, item: &Value) -> Decoded {
    identified(event, &[&fingerprint(&item.to_string())])
}

/// Unlike the standard library's hash, it is the same in every build.
fn fingerprint(text: &str) -> Id {
    let hash = XxHash3_128::oneshot(text.as_bytes());
    Id::of(format_args!("{hash:032x}"))
}
