//! The Messenger Platform's endpoints, which Instagram shares.

mod content;
mod media;
mod template;

use serde_json::{Value, json};

use crate::{
    Account, Call, GraphError, Kind, Product,
    check::{either, has, one_of, only_keys, optional_one_of, require, string, unsupported},
    error::Checked,
    state::State,
};

pub(crate) fn answer(
    state: &mut State,
    account: &Account,
    call: &mut Call,
    node: &str,
    edge: &str,
) -> Checked<Value> {
    let body = &call.body;
    match (call.kind, edge) {
        (Kind::Message, _) => send(state, account, call),
        (Kind::Action, _) => sender_action(body),
        (Kind::Upload, "message_attachments") => media::upload(state, account, call),
        (Kind::Lookup, _) => profile(state, account, node, body),
        (Kind::ThreadControl, _) => {
            string(&body["recipient"], "id")?;
            let has_target = edge == "take_thread_control" || !body["target_app_id"].is_null();
            require(has_target, "Param target_app_id is required")?;
            Ok(json!({ "success": true }))
        }
        (Kind::Subscription, _) => {
            require(has(body, "subscribed_fields"), "Param subscribed_fields is required")?;
            Ok(json!({ "success": true }))
        }
        _ => unsupported("request", &call.path),
    }
}

fn send(state: &mut State, account: &Account, call: &mut Call) -> Checked<Value> {
    let body = &call.body;
    let keys = ["recipient", "messaging_type", "message", "tag", "notification_type", "reply_to"];
    only_keys(body, &keys)?;
    let named_by = either(&body["recipient"], &["id", "user_ref", "comment_id"])?;
    let recipient = string(&body["recipient"], named_by)?;
    check_messaging_type(account.product, body)?;
    optional_one_of(body, "notification_type", &["REGULAR", "SILENT_PUSH", "NO_PUSH"])?;
    if let Some(quoted) = body.get("reply_to") {
        string(quoted, "mid")?;
    }
    let file = content::check(state, account, &body["message"], call.upload.as_ref())?;

    let is_utility = body["messaging_type"] == "UTILITY";
    require(is_utility == has(&body["message"], "template"), "UTILITY goes with a template")?;
    if state.closed_windows.contains(recipient) && body["tag"] != "HUMAN_AGENT" && !is_utility {
        let subcode = if account.product == Product::Instagram { 2534022 } else { 2018278 };
        let why = "This message is sent outside of allowed window";
        return Err(GraphError::new(10).subcode(subcode).message(why));
    }

    let id = format!("m_{}", state.next_id());
    let mut answer = json!({ "recipient_id": recipient, "message_id": id });
    let is_reusable = body["message"]["attachment"]["payload"]["is_reusable"] == true;
    if let Some(file) = file.filter(|_| is_reusable) {
        answer["attachment_id"] = media::keep(state, account, call, file).into();
    }
    call.message_id = Some(id);
    Ok(answer)
}

fn check_messaging_type(product: Product, body: &Value) -> Checked {
    if product == Product::Messenger || has(body, "messaging_type") {
        one_of(body, "messaging_type", &["RESPONSE", "UPDATE", "MESSAGE_TAG", "UTILITY"])?;
    }
    if body["messaging_type"] == "MESSAGE_TAG" {
        // Every other tag is retired.
        one_of(body, "tag", &["HUMAN_AGENT"]).map(drop)
    } else {
        require(!has(body, "tag"), "A tag needs the messaging_type MESSAGE_TAG")
    }
}

fn sender_action(body: &Value) -> Checked<Value> {
    if has(body, "message") {
        return Err(GraphError::invalid("A sender action takes no message").subcode(2018014));
    }
    let recipient = string(&body["recipient"], either(&body["recipient"], &["id", "user_ref"])?)?;
    let actions = ["typing_on", "typing_off", "mark_seen", "react", "unreact"];
    let payload_keys: &[&str] = match one_of(body, "sender_action", &actions)? {
        "react" => &["message_id", "reaction"],
        "unreact" => &["message_id"],
        _ => &[],
    };
    only_keys(&body["payload"], payload_keys)?;
    for key in payload_keys {
        string(&body["payload"], key)?;
    }
    Ok(json!({ "recipient_id": recipient }))
}

fn profile(state: &State, account: &Account, user: &str, query: &Value) -> Checked<Value> {
    let foreign: &[&str] = match account.product {
        Product::Instagram => &["first_name", "last_name"],
        _ => &["username"],
    };
    let fields: Vec<_> = string(query, "fields")?.split(',').collect();
    if let Some(field) = fields.iter().find(|field| foreign.contains(field)) {
        return unsupported("field", field);
    }
    let Some(profile) = state.profiles.get(&(account.id.clone(), user.into())) else {
        return Ok(json!({}));
    };
    let known = fields.into_iter().filter_map(|field| Some((field, profile.get(field)?.clone())));
    Ok(known.chain([("id", user.into())]).collect())
}
