//! The content of each message type.

use serde_json::Value;

use super::{interactive, media, template};
use crate::{
    Account, GraphError,
    check::{list, only_keys, optional_flag, optional_list, optional_text, require, string, text},
    error::Checked,
    state::State,
};

pub(super) fn check(state: &State, account: &Account, kind: &str, body: &Value) -> Checked {
    let content = &body[kind];
    let check_media =
        |kind: &str, media: &Value| media::check_reference(state, account, kind, media);
    match kind {
        "text" => {
            only_keys(content, &["body", "preview_url"])?;
            text(content, "body", 4096)?;
            optional_flag(content, "preview_url")
        }
        "image" | "video" | "document" | "audio" | "sticker" => {
            only_keys(content, media_keys(kind))?;
            optional_text(content, "caption", 1024)?;
            optional_flag(content, "voice")?;
            check_media(kind, content)
        }
        "location" => location(content),
        "contacts" => list(body, "contacts", 1..=257)?.iter().try_for_each(contact_card),
        "reaction" => reaction(state, content),
        "template" => template::check(content, &check_media),
        "interactive" => interactive::check(content, &check_media),
        _ => Err(GraphError::violation(131051, format!("Unsupported message type {kind:?}"))),
    }
}

fn media_keys(kind: &str) -> &'static [&'static str] {
    match kind {
        "document" => &["id", "link", "caption", "filename"],
        "audio" => &["id", "link", "voice"],
        "sticker" => &["id", "link"],
        _ => &["id", "link", "caption"],
    }
}

fn location(location: &Value) -> Checked {
    only_keys(location, &["latitude", "longitude", "name", "address"])?;
    for (key, bound) in [("latitude", 90.0), ("longitude", 180.0)] {
        let degrees = location[key].as_f64().or_else(|| location[key].as_str()?.parse().ok());
        let fits = degrees.is_some_and(|degrees| degrees.abs() <= bound);
        require(fits, &format!("Param {key} must be a number from -{bound} to {bound}"))?;
    }
    Ok(())
}

fn contact_card(card: &Value) -> Checked {
    string(&card["name"], "formatted_name")?;
    optional_list(card, "phones")?.iter().try_for_each(|phone| string(phone, "phone").map(drop))
}

fn reaction(state: &State, reaction: &Value) -> Checked {
    require(reaction["emoji"].is_string(), "Param emoji must be a string, empty for removal")?;
    let target = state.sent_message(string(reaction, "message_id")?);
    if target.is_some_and(|target| target.body["type"] == "reaction") {
        return Err(GraphError::violation(131009, "A reaction cannot be reacted to"));
    }
    Ok(())
}
