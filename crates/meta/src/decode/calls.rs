//! Voice calls.

use botmesh_graph::wire::Scalar;
use botmesh_spi::{Call, EventKind, lenient};
use serde::Deserialize;
use serde_json::Value;

use super::{
    change::{Change, Read, identified, other, time},
    people::{FROM, Ids, RECIPIENT, TO},
};

#[derive(Deserialize)]
struct Update {
    id: Scalar,
    event: String,
    direction: Option<String>,
    timestamp: Option<Scalar>,
    start_time: Option<Scalar>,
}

#[derive(Deserialize)]
struct Status {
    id: Scalar,
    status: String,
}

pub(super) fn call(change: &Change<'_>, item: &Value) -> Read {
    let update: Update = lenient::extract(item)?;
    let (from, to) = (Ids::of(item, FROM), Ids::of(item, TO));
    let is_outbound = match &update.direction {
        Some(direction) => direction == "BUSINESS_INITIATED",
        None => change.is_own_number(from.phone.as_ref()),
    };
    let user = if is_outbound { change.customer(to, from) } else { change.customer(from, to) }?;

    let mut call = Call::default();
    call.id = update.id.0.clone();
    call.ended = update.event == "terminate";
    let is_call = call.ended || update.event == "connect" && !is_outbound;
    let mut event =
        change.direct(user, if is_call { EventKind::Call(call) } else { other("call", item) });
    if is_call && !is_outbound {
        event.opens_window = time(update.start_time.as_ref().or(update.timestamp.as_ref()));
    }
    Ok(vec![identified(event, &[&update.id.0, &update.event])])
}

/// How a call that the business made is going.
pub(super) fn status(change: &Change<'_>, item: &Value) -> Read {
    let status: Status = lenient::extract(item)?;
    let user = change.contacts.author(Ids::of(item, RECIPIENT))?;
    let event = change.direct(user, other("call_status", item));
    Ok(vec![identified(event, &[&status.id.0, &status.status])])
}
