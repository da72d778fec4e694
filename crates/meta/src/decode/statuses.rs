//! News of what the bot sent.

use botmesh_graph::wire::{Scalar, items};
use botmesh_spi::{
    ErrorClass, EventKind, Progress, Receipt, Refusal, TransportError,
    lenient::{self, Unreadable},
};
use serde::Deserialize;
use serde_json::Value;

use super::{
    calls,
    change::{Change, Read, code_of, explain, identified, other},
    people::{Ids, Keys, RECIPIENT, add_aliases},
};
use crate::{
    address::{from_callback_data, is_group_id, is_national_form},
    errors::{STOPPED_MARKETING, invalid},
};

const PARTICIPANT: Keys = [
    "recipient_participant_id",
    "recipient_participant_user_id",
    "recipient_participant_parent_user_id",
];

#[derive(Deserialize)]
struct Status {
    id: Scalar,
    status: String,
    biz_opaque_callback_data: Option<String>,
}

pub(super) fn status(change: &Change<'_>, item: &Value) -> Read {
    if item["type"] == "call" {
        return calls::status(change, item);
    }
    let status: Status = lenient::extract(item)?;
    let (id, name) = (status.id.0.as_str(), status.status.as_str());
    let mut recipient = Ids::of(item, RECIPIENT);
    recipient.parent = recipient.parent.or_else(|| Scalar::of(&item["parent_recipient_user_id"]));

    let is_group = |it: &Scalar| item["recipient_type"] == "group" || is_group_id(&it.0);
    if let Some(group) = recipient.phone.clone().filter(is_group) {
        let participant = Ids::of(item, PARTICIPANT);
        // Unlike what the contacts add, this is the same on every delivery.
        let who = participant.clone().into_sender().map(|it| it.id).unwrap_or_default();
        let kind = kind(&status, item, true);
        let event = change.in_group(group.0, change.contacts.find(participant), kind);
        return Ok(vec![identified(event, &[id, name, &who])]);
    }

    let mut user = change.contacts.find(recipient).ok_or(Unreadable::Shape)?;
    let dialled = status.biz_opaque_callback_data.as_deref().and_then(from_callback_data);
    let dialled = dialled.filter(|it| !is_national_form(it, &user.id));
    add_aliases(&mut user, dialled.map(Into::into));
    let event = |kind| change.direct(user.clone(), kind);
    let mut decoded = vec![identified(event(kind(&status, item, false)), &[id, name])];
    if items(item, "errors").iter().any(|it| code_of(it) == Some(STOPPED_MARKETING)) {
        decoded.push(identified(event(EventKind::OptOut), &[id, "opt-out"]));
    }
    Ok(decoded)
}

fn kind(status: &Status, item: &Value, is_group: bool) -> EventKind {
    let progress = match status.status.as_str() {
        "sent" => Progress::Sent,
        "delivered" => Progress::Delivered,
        "read" | "played" => Progress::Read,
        "failed" => Progress::Failed(failure(item, is_group)),
        _ => return other("status", item),
    };
    EventKind::Receipt(Receipt::new(&status.id.0, progress))
}

fn failure(item: &Value, is_group: bool) -> TransportError {
    match items(item, "errors").iter().find_map(explain) {
        // One member who cannot be reached does not make the group so.
        Some(error) if is_group && error.class() == ErrorClass::Permanent(Refusal::Unreachable) => {
            TransportError::permanent(Refusal::Invalid, error.to_string())
        }
        Some(error) => error,
        None => invalid("the message was not delivered, and Meta gave no reason"),
    }
}
