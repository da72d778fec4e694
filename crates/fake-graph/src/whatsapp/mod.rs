//! The WhatsApp Cloud API's endpoints.

mod content;
mod interactive;
mod media;
mod template;

use serde_json::{Value, json};

use crate::{
    Account, Call, GraphError, Kind,
    call::{bare_recipient, is_digits},
    check::{has, one_of, only_keys, optional_one_of, optional_text, require, string, unsupported},
    error::Checked,
    state::{Contact, State},
};

pub(crate) fn answer(
    state: &mut State,
    account: &Account,
    call: &mut Call,
    node: &str,
    edge: &str,
) -> Checked<Value> {
    match (call.kind, edge) {
        (Kind::Message, _) => send(state, account, call),
        (Kind::Action, _) => mark_read(state, &call.body),
        (Kind::Upload, "media") => media::upload(state, account, call),
        (Kind::Lookup, _) => media::look_up(state, account, node),
        (Kind::Other, "") if call.method == "DELETE" => {
            state.files.remove(&account.id, node).ok_or_else(|| GraphError::unknown_id(node))?;
            Ok(json!({ "success": true }))
        }
        _ => unsupported("request", &call.path),
    }
}

fn send(state: &mut State, account: &Account, call: &mut Call) -> Checked<Value> {
    let body = &call.body;
    let kind = if has(body, "type") { string(body, "type")? } else { "text" };
    check_envelope(body, kind)?;
    let address_key = if has(body, "to") { "to" } else { "recipient" };
    let input = string(body, address_key)?;
    let is_group = body["recipient_type"] == "group";
    let contact = if is_group {
        let is_plain = !matches!(kind, "interactive" | "location" | "contacts" | "reaction");
        require(is_plain, "A group takes only text, media and templates")?;
        Contact { wa_id: None, user_id: None }
    } else {
        contact(state, address_key, input)?
    };
    content::check(state, account, kind, body)?;

    let names = [Some(bare_recipient(input)), contact.wa_id.clone(), contact.user_id.clone()];
    if kind != "template" && names.iter().flatten().any(|name| state.closed_windows.contains(name))
    {
        return Err(GraphError::new(131047).message("Re-engagement message"));
    }
    if address_key == "to" && is_bsuid(input) {
        // Meta answers 200 and delivers nothing, so only the record shows the mistake.
        call.violation = Some("A BSUID belongs in recipient, not in to".into());
    }

    let id = format!("wamid.{}==", state.next_id());
    let mut answered = json!({ "input": input });
    for (key, value) in [("wa_id", contact.wa_id), ("user_id", contact.user_id)] {
        if let Some(value) = value {
            answered[key] = value.into();
        }
    }
    call.message_id = Some(id.clone());
    Ok(
        json!({ "messaging_product": "whatsapp", "contacts": [answered], "messages": [{ "id": id }] }),
    )
}

fn check_envelope(body: &Value, kind: &str) -> Checked {
    let keys = [
        "messaging_product",
        "recipient_type",
        "to",
        "recipient",
        "type",
        kind,
        "context",
        "biz_opaque_callback_data",
    ];
    only_keys(body, &keys)?;
    one_of(body, "messaging_product", &["whatsapp"])?;
    optional_one_of(body, "recipient_type", &["individual", "group"])?;
    if let Some(context) = body.get("context") {
        string(context, "message_id")?;
    }
    optional_text(body, "biz_opaque_callback_data", 512)
}

fn contact(state: &State, address_key: &str, input: &str) -> Checked<Contact> {
    let bare = bare_recipient(input);
    let unmapped = if is_bsuid(input) {
        Contact { wa_id: None, user_id: Some(input.into()) }
    } else if address_key == "to" && is_digits(&bare) {
        Contact { wa_id: Some(bare.clone()), user_id: None }
    } else {
        let why = "Param to must be a phone number, and param recipient a whole BSUID";
        return Err(GraphError::violation(131009, why));
    };
    Ok(state.contacts.get(&bare).cloned().unwrap_or(unmapped))
}

/// Whether this is a business-scoped user id, such as `US.1349` or its parent form `US.ENT.1181`.
pub(crate) fn is_bsuid(id: &str) -> bool {
    let Some((country, rest)) = id.split_once('.') else { return false };
    let rest = rest.strip_prefix("ENT.").unwrap_or(rest);
    country.len() == 2
        && country.bytes().all(|byte| byte.is_ascii_uppercase())
        && (1..=128).contains(&rest.len())
        && rest.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

fn mark_read(state: &State, body: &Value) -> Checked<Value> {
    only_keys(body, &["messaging_product", "status", "message_id", "typing_indicator"])?;
    one_of(body, "messaging_product", &["whatsapp"])?;
    one_of(body, "status", &["read"])?;
    if state.sent_message(string(body, "message_id")?).is_some() {
        return Err(GraphError::violation(131009, "Only an inbound message can be marked read"));
    }
    if let Some(typing) = body.get("typing_indicator") {
        one_of(typing, "type", &["text"])?;
    }
    Ok(json!({ "success": true }))
}
