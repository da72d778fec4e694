//! Changes to a user's ids and preferences.

use botmesh_graph::wire::Scalar;
use botmesh_spi::{Event, EventKind, GroupChange, Id, Sender, lenient::Unreadable};
use serde_json::Value;

use super::{
    change::{Change, Read, identified_by_content, other},
    people::{CONTACT, FROM, Ids, add_aliases},
};
use crate::address::is_user_id;

/// A message from WhatsApp itself. Its content has the new ids, and its sender the old ones.
pub(super) fn system(change: &Change<'_>, item: &Value) -> Result<Event, Unreadable> {
    let system = &item["system"];
    let name = system["type"].as_str().unwrap_or("system");
    let mut new = Ids::of(system, CONTACT);
    new.phone = Scalar::of(&system["new_wa_id"]).or(new.phone);
    let from = Ids::of(item, FROM);
    let in_words = previous_user_id(system, &new);
    // Older payloads call the first `customer_changed_number`.
    let is_move = name.ends_with("_changed_number") || name.ends_with("_changed_user_id");
    match change.contacts.find(new) {
        Some(mut user) if is_move => {
            // If it names no sender, the change's only contact may well be someone else.
            let before = change.contacts.find(from);
            add_aliases(&mut user, before.into_iter().flat_map(ids).chain(in_words));
            Ok(moved(change, user))
        }
        named => {
            let user = change.contacts.author(from).or_else(|err| named.ok_or(err))?;
            Ok(change.direct(user, other(name, item)))
        }
    }
}

/// A user with no known number has their old id only in the sentence `User NAME changed from OLD to NEW`.
/// They choose the name, so only its end is read.
fn previous_user_id(system: &Value, new: &Ids) -> Option<Id> {
    let sentence = system["body"].as_str()?.strip_suffix(new.user.as_ref()?.0.as_str())?;
    let (_, old) = sentence.strip_suffix(" to ")?.rsplit_once(" changed from ")?;
    is_user_id(old).then(|| old.into())
}

pub(super) fn id_update(change: &Change<'_>, item: &Value) -> Read {
    let at = |moment: &str| Ids {
        phone: None,
        user: Scalar::of(&item["user_id"][moment]),
        parent: Scalar::of(&item["parent_user_id"][moment]),
    };
    // Meta does not say whether `wa_id` is the old number or the new, so it is not the address.
    let mut user = at("current").into_sender().ok_or(Unreadable::Shape)?;
    let previous = at("previous").into_sender().map(|it| it.id);
    add_aliases(&mut user, Scalar::of(&item["wa_id"]).map(|it| it.0).into_iter().chain(previous));
    Ok(vec![identified_by_content(moved(change, user), item)])
}

pub(super) fn preference(change: &Change<'_>, item: &Value) -> Read {
    let value = item["value"].as_str().ok_or(Unreadable::Shape)?;
    let kind = match (item["category"].as_str(), value) {
        (Some("marketing_messages"), "stop") => EventKind::OptOut,
        (Some("marketing_messages"), "resume") => EventKind::OptIn,
        _ => other("user_preferences", item),
    };
    let user = change.contacts.author(Ids::of(item, CONTACT))?;
    Ok(vec![identified_by_content(change.direct(user, kind), item)])
}

fn moved(change: &Change<'_>, user: Sender) -> Event {
    change.direct(user, EventKind::Group(GroupChange::Moved))
}

fn ids(user: Sender) -> impl Iterator<Item = Id> {
    [user.id].into_iter().chain(user.aliases)
}
