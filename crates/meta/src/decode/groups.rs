//! Changes to who is in a group.

use botmesh_graph::wire::{Scalar, items};
use botmesh_spi::{EventKind, GroupChange, Sender, lenient};
use serde::Deserialize;
use serde_json::Value;

use super::{
    change::{Change, Read, identified_by_content, other},
    people::{CONTACT, Ids, username},
};
use crate::address::{digits, is_user_id, phone_number};

#[derive(Deserialize)]
struct Update {
    group_id: Scalar,
    #[serde(rename = "type")]
    kind: String,
}

pub(super) fn update(change: &Change<'_>, item: &Value) -> Read {
    let update: Update = lenient::extract(item)?;
    let members = |key| {
        let members: Vec<_> = items(item, key).iter().filter_map(member).collect();
        (!members.is_empty()).then_some(members)
    };
    let members = match update.kind.as_str() {
        "group_participants_add" => members("added_participants").map(GroupChange::Joined),
        "group_participants_remove" => members("removed_participants").map(GroupChange::Left),
        _ => None,
    };
    // A request to join keeps its payload, which has the id to approve it by.
    let kind = members.map_or_else(|| other(&update.kind, item), EventKind::Group);
    Ok(vec![identified_by_content(change.in_group(update.group_id.0, member(item), kind), item)])
}

fn member(item: &Value) -> Option<Sender> {
    // Someone whom the business removed is named as the business wrote it.
    let as_written = || match item["input"].as_str()? {
        id if is_user_id(id) => Some(Sender::new(id)),
        number => Some(Sender::new(digits(&phone_number(number)?))),
    };
    let mut member = Ids::of(item, CONTACT).into_sender().or_else(as_written)?;
    member.username = username(item);
    Some(member)
}
