//! One attempt at a send.

use botmesh_spi::{
    Blob, Content, Envelope, Host, Id, Media, Refusal, Sent, Source, TransportError,
};
use botmesh_whatsapp_text::{Owners, phone_number, render};
use bytes::Bytes;
use serde::Deserialize;
use serde_json::{Value, json};
use sha2::{Digest as _, Sha256};

use crate::{
    Baileys, address,
    bridge::Link,
    fetch::fetch,
    limits::{CALL_TIMEOUT, FILE_TIMEOUT, largest_file},
};

#[derive(Deserialize)]
struct Answer {
    /// All those of the chat.
    ids: Vec<Id>,
}

pub(crate) async fn send(
    baileys: &Baileys,
    host: &dyn Host,
    envelope: Envelope<'_>,
) -> Result<Sent, TransportError> {
    let (jid, id) = (address::jid(envelope.chat)?, message_id(envelope.idempotency_key));
    let link = baileys.slot.link()?;
    let (content, _transfer, patience) = match envelope.content {
        Content::Media(media) => {
            let (bytes, mime) = load(baileys, &link, &jid, media).await?;
            let transfer = link.transfers.offer(bytes);
            let file = json!({
                "type": "file",
                "kind": media.kind,
                "transfer": transfer.id,
                "caption": render(&media.caption),
                "name": media.file_name,
                "mime": media.mime.clone().or(mime),
            });
            (file, Some(transfer), FILE_TIMEOUT)
        }
        content => (compose(content)?, None, CALL_TIMEOUT),
    };
    let request = json!({ "chat": jid, "id": id, "quote": envelope.quote, "content": content });
    let Answer { ids } = link.call("send", request, patience).await?;
    let mut sent = Sent::new(id);
    let aliases = ids.into_iter().filter(|id| id != envelope.chat).collect();
    let owners = Owners::new(host, address::is_lid);
    sent.aliases = owners.check_aliases(envelope.account, envelope.chat, aliases).await;
    Ok(sent)
}

/// The same on every attempt, and in the form of Baileys' own.
fn message_id(idempotency_key: u128) -> String {
    format!("3EB0{}", hex::encode_upper(&Sha256::digest(idempotency_key.to_be_bytes())[..9]))
}

/// The file, and its media type if its source has one.
async fn load(
    baileys: &Baileys,
    link: &Link,
    jid: &str,
    media: &Media,
) -> Result<(Bytes, Option<String>), TransportError> {
    let max_bytes = largest_file(media.kind);
    match &media.source {
        Source::Bytes(Blob(bytes)) => Ok((bytes.clone(), None)),
        Source::Url(url) => fetch(url, max_bytes, baileys.allows_private_urls).await,
        Source::Id(id) => Ok((link.download(jid, id, max_bytes).await?, None)),
        _ => Err(unsupported("a file from this source")),
    }
}

fn compose(content: &Content) -> Result<Value, TransportError> {
    Ok(match content {
        Content::Text(text) => json!({ "type": "text", "text": render(text) }),
        Content::Location(place) => json!({
            "type": "location",
            "latitude": place.latitude,
            "longitude": place.longitude,
            "name": place.name,
            "address": place.address,
        }),
        Content::Contact(card) => {
            let tidy = |phone: &String| phone_number(phone).unwrap_or_else(|| phone.clone());
            let phones: Vec<_> = card.phones.iter().map(tidy).collect();
            json!({ "type": "contact", "name": card.name, "phones": phones, "vcard": card.vcard })
        }
        Content::Poll(poll) => json!({
            "type": "poll",
            "question": poll.question,
            "options": poll.options,
            "multiple": poll.multiple,
        }),
        Content::Reaction { target, emoji } => {
            json!({ "type": "reaction", "target": target, "emoji": emoji })
        }
        Content::Edit { target, text } => {
            json!({ "type": "edit", "target": target, "text": render(text) })
        }
        Content::Delete { target } => json!({ "type": "delete", "target": target }),
        other => return Err(unsupported(other.name())),
    })
}

fn unsupported(what: &str) -> TransportError {
    TransportError::permanent(Refusal::Unsupported, format!("Baileys cannot send this: {what}"))
}
