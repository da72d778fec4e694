//! Checks on what the engine cannot look into.

use botmesh_graph::wire::items;
use botmesh_spi::TransportError;
use serde_json::Value;

use super::{check_count, invalid, too_large, unsupported};
use crate::{limits, platform::Platform};

/// Graph reads other fields as a recipient, a token or even another call, so they are not just
/// passed on. The one `tag` that is left is for people, and the engine knows when one wrote.
const FIELDS: [&str; 7] = [
    "message",
    "messaging_type",
    "notification_type",
    "persona_id",
    "reply_to",
    "sender_action",
    "payload",
];

pub(super) fn check_fields(body: &Value) -> Result<(), TransportError> {
    let has_content = match body.get("message") {
        Some(message) => message.is_object(),
        None => body["sender_action"].is_string(),
    };
    let Some(fields) = body.as_object().filter(|_| has_content) else {
        return Err(invalid("a native payload needs a `message` object or a `sender_action`"));
    };
    match fields.keys().all(|field| FIELDS.contains(&field.as_str())) {
        true => Ok(()),
        false => Err(invalid(format!("a native payload can only have {}", FIELDS.join(", ")))),
    }
}

/// Refuses what suits only the other platform.
pub(crate) fn check_message(platform: Platform, message: &Value) -> Result<(), TransportError> {
    let (unit, limit) = limits::text(platform);
    if message["text"].as_str().is_some_and(|text| unit.measure(text) > limit) {
        return Err(too_large(format!("the text is over this channel's limit of {limit}")));
    }
    if let Some(album) = message["attachments"].as_array() {
        check_count("an album", album.len(), limits::album(platform))?;
    }
    let attachment = &message["attachment"];
    if platform.is_instagram() {
        let template = &attachment["payload"];
        let holders = items(template, "elements").iter().chain([template]);
        if holders.flat_map(|it| items(it, "buttons")).any(|it| it["type"] == "phone_number") {
            return Err(unsupported("Instagram has no call button"));
        }
    } else if matches!(attachment["type"].as_str(), Some("like_heart" | "MEDIA_SHARE")) {
        return Err(unsupported("Messenger cannot send Instagram's heart or posts"));
    }
    Ok(())
}
