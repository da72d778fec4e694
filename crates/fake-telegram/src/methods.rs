//! The Bot API's methods that answer at once.

use serde_json::{Value, json};

use crate::{
    Call,
    fault::{Refusal, require},
    limits,
    state::State,
    update,
};

pub(crate) type Answer = Result<Value, Refusal>;

pub(crate) fn answer(state: &mut State, call: &Call) -> Answer {
    let done = Value::Bool(true);
    match call.method.to_ascii_lowercase().as_str() {
        "getme" => Ok(me()),
        "setmycommands" => limits::commands(call).map(|()| done),
        "setwebhook" => {
            limits::webhook_secret(call.string("secret_token").unwrap_or_default())?;
            state.webhook = call.string("url").filter(|url| !url.is_empty()).map(Into::into);
            Ok(done)
        }
        "deletewebhook" => {
            state.webhook = None;
            Ok(done)
        }
        "getfile" => get_file(state, call),
        "answercallbackquery" => required(call, &["callback_query_id"]).map(|_| done),
        "answerprecheckoutquery" => required(call, &["pre_checkout_query_id", "ok"]).map(|_| done),
        "answerguestquery" => {
            required(call, &["guest_query_id", "result"])?;
            Ok(json!({ "inline_message_id": "guest-answer" }))
        }
        "deletebusinessmessages" => {
            required(call, &["business_connection_id", "message_ids"]).map(|_| done)
        }
        "sendchataction" => chat(state, call).and(required(call, &["action"])).map(|_| done),
        "deletemessage" | "setmessagereaction" => {
            chat(state, call).and(required(call, &["message_id"])).map(|_| done)
        }
        "editmessagetext" => limits::text(call).and_then(|()| edit(state, call, "text")),
        "editmessagecaption" => limits::caption(call).and_then(|()| edit(state, call, "caption")),
        other => send(state, call, other.strip_prefix("send").ok_or_else(Refusal::not_found)?),
    }
}

fn me() -> Value {
    let mut me = update::bot();
    me["can_join_groups"] = true.into();
    for flag in ["can_read_all_group_messages", "supports_inline_queries", "has_main_web_app"] {
        me[flag] = false.into();
    }
    me
}

/// The named parameters as an object, if all are there.
fn required(call: &Call, names: &[&str]) -> Answer {
    let field = |&name| match &call.params[name] {
        Value::Null => Err(Refusal::bad_request(&format!("parameter \"{name}\" is required"))),
        value => Ok((name, value.clone())),
    };
    names.iter().map(field).collect()
}

/// The call's chat, if the bot can write there.
fn chat(state: &State, call: &Call) -> Result<i64, Refusal> {
    let chat = call.chat().ok_or_else(|| Refusal::bad_request("chat not found"))?;
    if state.blocked.contains(&chat) {
        return Err(Refusal::blocked());
    }
    if let Some(&(_, new)) = state.migrations.iter().find(|(old, _)| *old == chat) {
        return Err(Refusal::migrated(new));
    }
    let topic_exists = call.topic().is_none_or(|topic| state.topics.contains(&(chat, topic)));
    require(topic_exists, "message thread not found")?;
    Ok(chat)
}

fn send(state: &mut State, call: &Call, kind: &str) -> Answer {
    let chat = chat(state, call)?;
    limits::keyboard(call)?;
    let mut message = update::message(chat, update::bot());
    match kind {
        "message" => {
            limits::text(call)?;
            message["text"] = call.text().into();
        }
        "photo" | "video" | "animation" | "audio" | "voice" | "document" | "sticker" => {
            limits::caption(call)?;
            let file = file(state, call, kind)?;
            message[kind] = if kind == "photo" { json!([file]) } else { file };
            if !call.text().is_empty() {
                message["caption"] = call.text().into();
            }
        }
        "poll" => {
            limits::poll(call)?;
            message[kind] = required(call, &["question", "options"])?;
            message[kind]["id"] = format!("poll-{}", message["message_id"]).into();
        }
        "location" => message[kind] = required(call, &["latitude", "longitude"])?,
        "venue" => message[kind] = required(call, &["latitude", "longitude", "title", "address"])?,
        "contact" => message[kind] = required(call, &["phone_number", "first_name"])?,
        "dice" => message[kind] = json!({ "emoji": "🎲", "value": 4 }),
        _ => return Err(Refusal::not_found()),
    }
    let message_id = message["message_id"].as_i64();
    state.messages.extend(message_id.map(|id| ((chat, id), message.clone())));
    state.sent.push(Call { message_id, ..call.clone() });
    Ok(message)
}

fn file(state: &mut State, call: &Call, field: &str) -> Answer {
    let id = match (&call.upload, call.string(field)) {
        (Some(upload), _) if upload.field == field => {
            limits::upload(field, upload.bytes.len())?;
            state.add_file(upload.bytes.clone())
        }
        // The fake fetches nothing: the URL stands in for the content.
        (_, Some(url)) if url.starts_with("http") => state.add_file(url.to_owned().into()),
        (_, Some(id)) if state.files.contains_key(id) => id.to_owned(),
        _ => return Err(Refusal::bad_request("wrong file identifier/HTTP URL specified")),
    };
    Ok(update::file(&id))
}

fn edit(state: &mut State, call: &Call, field: &str) -> Answer {
    let key = (chat(state, call)?, call.integer("message_id").unwrap_or_default());
    let message = state.messages.get_mut(&key);
    let message = message.ok_or_else(|| Refusal::bad_request("message to edit not found"))?;
    let editable = message["text"].is_string() == (field == "text");
    require(editable, &format!("there is no {field} in the message to edit"))?;
    require(message[field] != call.text(), "message is not modified")?;
    message[field] = call.text().into();
    Ok(message.clone())
}

fn get_file(state: &State, call: &Call) -> Answer {
    let id = call.string("file_id").unwrap_or_default();
    let size = state.files.get(id).ok_or_else(|| Refusal::bad_request("invalid file_id"))?.len();
    require(size <= limits::DOWNLOAD_BYTES, "file is too big")?;
    let path = format!("documents/{id}");
    Ok(json!({ "file_id": id, "file_unique_id": id, "file_size": size, "file_path": path }))
}
