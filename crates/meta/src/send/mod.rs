//! One attempt at a send, and what WhatsApp's answer to it means.

pub(crate) mod choices;
mod compose;
pub(crate) mod media;
mod native;
mod template;

use botmesh_graph::{
    Graph, Request,
    wire::{Scalar, items},
};
use botmesh_spi::{
    Chat, ChatKind, Content, Envelope, Event, EventKind, Host, Presence, Refusal, Sent,
    TransportError,
};
use botmesh_whatsapp_text::Owners;
use serde_json::{Value, json};

use self::media::Uploader;
use crate::{
    WhatsApp,
    address::{Address, is_national_form, is_user_id, to_callback_data, without_mobile_digit},
    errors::{STOPPED_MARKETING, refused},
};

pub(crate) async fn send(
    whatsapp: &WhatsApp,
    host: &dyn Host,
    envelope: Envelope<'_>,
) -> Result<Sent, TransportError> {
    let Envelope { account, chat, content, failures, .. } = envelope;
    let address = Address::parse(chat)?;
    let is_group = matches!(address, Address::Group(_));
    if is_group && !is_for_groups(content) {
        let why = format!("a group takes text, media and templates, and no {}", content.name());
        return Err(refused(Refusal::Unsupported, why));
    }
    let mut uploader = Uploader { graph: &whatsapp.graph, account, failures, uploaded: None };
    let mut message = compose::message(content, &mut uploader).await?;
    add_envelope(&mut message, &envelope, address, whatsapp.rewrite_test_recipients);

    let path = [account, "messages"];
    let answer = whatsapp.graph.call(account, Request::post(&path, &message).after(failures)).await;
    if !is_group && answer.as_ref().is_err_and(|it| it.code() == Some(STOPPED_MARKETING)) {
        let chat = Chat::new(chat, ChatKind::Direct);
        // If this is lost, the next marketing message is refused in the same way.
        let _ = host.admit(vec![Event::new(account.into(), chat, None, EventKind::OptOut)]).await;
    }
    let answer = answer?;

    let mut sent =
        Sent::new(Scalar::of(&answer["messages"][0]["id"]).map(|it| it.0).unwrap_or_default());
    sent.file = uploader.uploaded;
    if let (false, [contact]) = (is_group, items(&answer, "contacts")) {
        let ids = ["wa_id", "user_id"].into_iter().filter_map(|key| Scalar::of(&contact[key]));
        let aliases: Vec<_> = ids.map(|id| id.0).filter(|id| id != chat).collect();
        if !aliases.iter().any(|id| is_national_form(chat, id)) {
            sent.aliases =
                Owners::new(host, is_user_id).check_aliases(account, chat, aliases).await;
        }
    }
    Ok(sent)
}

fn is_for_groups(content: &Content) -> bool {
    matches!(
        content,
        Content::Text(_) | Content::Media(_) | Content::Template(_) | Content::Native(_)
    )
}

fn add_envelope(message: &mut Value, envelope: &Envelope<'_>, address: Address<'_>, rewrite: bool) {
    let mut add_if_absent = |key: &str, value: Value| {
        if message.get(key).is_none_or(Value::is_null) {
            message[key] = value;
        }
    };
    let is_reaction = matches!(envelope.content, Content::Reaction { .. });
    if let Some(quoted) = envelope.quote.filter(|it| !it.is_empty() && !is_reaction) {
        add_if_absent("context", json!({ "message_id": quoted }));
    }
    let (kind, key, recipient) = match address {
        Address::Phone(number) => {
            add_if_absent("biz_opaque_callback_data", to_callback_data(envelope.chat).into());
            ("individual", "to", if rewrite { without_mobile_digit(&number) } else { number })
        }
        // In `to`, Meta would accept it and deliver nothing.
        Address::User(id) => ("individual", "recipient", id.to_owned()),
        Address::Group(id) => ("group", "to", id.to_owned()),
    };
    message["messaging_product"] = "whatsapp".into();
    message["recipient_type"] = kind.into();
    message[key] = recipient.into();
}

/// Typing is a read mark with one more field, so both need a message that came in.
pub(crate) async fn presence(
    graph: &Graph,
    account: &str,
    presence: Presence<'_>,
) -> Result<(), TransportError> {
    let (Presence::Typing(id) | Presence::Read(id)) = presence else { return Ok(()) };
    if id.is_empty() {
        return Ok(());
    }
    let mut mark = json!({ "messaging_product": "whatsapp", "status": "read", "message_id": id });
    if matches!(presence, Presence::Typing(_)) {
        mark["typing_indicator"] = json!({ "type": "text" });
    }
    graph.call(account, Request::post(&[account, "messages"], &mark).repeatable()).await?;
    Ok(())
}

/// An object with a `type`, and its content under that type's name.
pub(crate) fn typed(kind: &str, content: Value) -> Value {
    json!({ "type": kind, kind: content })
}

/// Meta takes no empty string for an optional field.
pub(crate) fn set_unless_blank(object: &mut Value, key: &str, text: Option<&str>) {
    if let Some(text) = text.filter(|text| !text.trim().is_empty()) {
        object[key] = text.into();
    }
}
