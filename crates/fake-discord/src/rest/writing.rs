//! Creating, editing and deleting the bot's messages, by whichever route.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::{
    BOT_ID, Call, Chat, Sent, Upload,
    error::{Outcome, Refusal},
    events::{
        self,
        objects::{list, without_gateway_fields},
    },
    ids::{format_time, id_of, now},
    rules::{self, COMPONENTS_V2, EPHEMERAL, Field, LOADING, flags, mentions},
    state::State,
};

/// What a request wants a message to say.
pub(super) struct Draft<'a> {
    pub(super) body: Field<'a>,
    pub(super) files: &'a [Upload],
    pub(super) by_interaction: bool,
}

impl<'a> Draft<'a> {
    pub(super) fn of(call: &'a Call, by_interaction: bool) -> Self {
        Self { body: Field::root(&call.body), files: &call.files, by_interaction }
    }
}

pub(super) fn create(state: &mut State, mut blank: Value, draft: &Draft) -> Outcome<Value> {
    if draft.by_interaction {
        blank["flags"] = (flags(draft.body.value) & EPHEMERAL).into();
    }
    let message = apply(state, blank, draft)?;
    record(state, &message, draft);
    Ok(store(state, "MESSAGE_CREATE", message))
}

pub(super) fn edit(state: &mut State, old: Value, draft: &Draft) -> Outcome<Value> {
    if id_of(&old["author"]["id"]) != Some(BOT_ID) {
        return Err(Refusal::violation(403, 50005));
    }
    if old["poll"].is_object() {
        return Err(Refusal::violation(400, 520003));
    }
    let is_placeholder = flags(&old) & LOADING != 0;
    let mut message = apply(state, old, draft)?;
    if !is_placeholder {
        message["edited_timestamp"] = now().into();
    }
    record(state, &message, draft);
    Ok(store(state, "MESSAGE_UPDATE", message))
}

pub(super) fn delete(state: &mut State, chat: Chat, message: &Value) -> Value {
    if is_ephemeral(message) {
        state.forget_message(id(message));
    } else {
        state.dispatch(&events::delete(chat, id(message)));
    }
    Value::Null
}

/// Keeps a message, echoes it on the gateway, and returns it as REST does.
pub(super) fn store(state: &mut State, event: &str, message: Value) -> Value {
    if !is_ephemeral(&message) {
        state.gateway.broadcast(event, &message);
    }
    let answer = without_gateway_fields(&message);
    state.messages.insert(id(&message), message);
    answer
}

pub(super) fn is_ephemeral(message: &Value) -> bool {
    flags(message) & EPHEMERAL != 0
}

fn id(message: &Value) -> u64 {
    id_of(&message["id"]).expect("messages are stored by id")
}

/// An absent field stays as it is, and a null one is cleared.
fn apply(state: &mut State, mut message: Value, draft: &Draft) -> Outcome<Value> {
    rules::message::check(&draft.body, draft.files, flags(&message))?;
    let body = draft.body.value;
    if let Some(content) = body.get("content") {
        message["content"] = content.as_str().unwrap_or_default().into();
    }
    for field in ["embeds", "components"].into_iter().filter(|field| body.get(field).is_some()) {
        message[field] = list(&body[field]).into();
    }
    for embed in message["embeds"].as_array_mut().into_iter().flatten() {
        embed["type"] = "rich".into();
    }
    if body["poll"].is_object() {
        message["poll"] = poll(&body["poll"]);
    }
    if !list(&body["sticker_ids"]).is_empty() {
        let sticker = |id| json!({"id": id, "name": "sticker", "format_type": 1});
        message["sticker_items"] = list(&body["sticker_ids"]).iter().map(sticker).collect();
    }
    message["attachments"] = attachments(state, &message, draft);
    let fixed = flags(&message) & (EPHEMERAL | COMPONENTS_V2);
    let asked = body["flags"].as_u64().unwrap_or(flags(&message));
    message["flags"] = (fixed | (asked & !(EPHEMERAL | LOADING))).into();
    rules::message::check_not_empty(&message)?;
    Ok(message)
}

/// A request that lists attachments drops the old ones that it leaves out.
fn attachments(state: &mut State, message: &Value, draft: &Draft) -> Value {
    let listed = draft.body.value.get("attachments").map(list);
    let is_kept = |old: &&Value| {
        listed.is_none_or(|listed| listed.iter().any(|one| id_of(&one["id"]) == id_of(&old["id"])))
    };
    let kept = list(&message["attachments"]).iter().filter(is_kept).cloned();
    let publish =
        |file: &Upload| state.files.publish(&file.file_name, &file.mime, file.bytes.clone(), false);
    kept.chain(draft.files.iter().map(publish)).collect()
}

fn poll(request: &Value) -> Value {
    let answer =
        |(answer, id): (&Value, u8)| json!({"answer_id": id, "poll_media": answer["poll_media"]});
    let answers: Value = list(&request["answers"]).iter().zip(1..).map(answer).collect();
    let open_for = SignedDuration::from_hours(request["duration"].as_i64().unwrap_or(24));
    json!({
        "question": request["question"], "answers": answers, "layout_type": 1,
        "expiry": format_time(Timestamp::now() + open_for),
        "allow_multiselect": request["allow_multiselect"] == true,
        "results": {"is_finalized": false, "answer_counts": []},
    })
}

fn record(state: &mut State, message: &Value, draft: &Draft) {
    let body = draft.body.value;
    let mut sent = Sent {
        id: id(message),
        channel: id_of(&message["channel_id"]).unwrap_or_default(),
        content: message["content"].as_str().unwrap_or_default().into(),
        body: body.clone(),
        files: draft.files.to_vec(),
        by_interaction: draft.by_interaction,
        ephemeral: is_ephemeral(message),
        pings: mentions::pings(message, &body["allowed_mentions"], draft.by_interaction),
        edits: 0,
        deleted: false,
        message: without_gateway_fields(message),
    };
    if let Some(old) = state.shown.iter_mut().find(|old| old.id == sent.id) {
        sent.files.splice(..0, old.files.drain(..));
        sent.by_interaction = old.by_interaction;
        sent.pings |= old.pings;
        sent.edits = old.edits + 1;
        *old = sent;
    } else {
        state.first_shown.push(sent.clone());
        state.shown.push(sent);
    }
}
