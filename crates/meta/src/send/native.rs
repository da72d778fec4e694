//! Checks a native payload: that it keeps to its chat, and that it is within the limits that we know.

use botmesh_graph::wire::{is_web_url, items};
use botmesh_spi::TransportError;
use serde_json::Value;

use super::media::check_header;
use crate::{
    errors::{invalid, require},
    limits::{BODY, BUTTON_ID, BUTTONS, HEADING, LABEL, check_length, length},
};

/// The recipient, and the parameters with which the Graph API turns a call into another.
const RESERVED: [&str; 7] = ["to", "recipient", "access_token", "batch", "id", "ids", "method"];
const FLOW_LABEL: usize = 30;
const CARD_TEXT: usize = 160;

type Checked = Result<(), TransportError>;

pub(super) fn checked(payload: &Value) -> Result<Value, TransportError> {
    let fields = payload.as_object().ok_or_else(|| invalid("a native payload is a JSON object"))?;
    if let Some(key) = RESERVED.iter().find(|key| fields.contains_key(**key)) {
        return Err(invalid(format!(
            "a native payload goes to its chat, so it cannot have `{key}`"
        )));
    }
    // A server may read `To` or `to[]` as one of those.
    let is_plain =
        |key: &String| key.bytes().all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9' | b'_'));
    require(fields.keys().all(is_plain), "a native payload's keys have only a-z, 0-9 and _")?;

    let message = &payload["interactive"];
    match message["type"].as_str().unwrap_or_default() {
        "location_request_message" | "request_contact_info" => body(message)?,
        "flow" => flow(message)?,
        "carousel" => carousel(message)?,
        _ => {}
    }
    Ok(payload.clone())
}

fn text<'a>(what: &str, value: &'a Value, limit: usize) -> Result<&'a str, TransportError> {
    let text = value.as_str().filter(|text| !text.trim().is_empty());
    let text = text.ok_or_else(|| invalid(format!("{what} is empty")))?;
    check_length(what, length(text), limit).map(|()| text)
}

fn body(message: &Value) -> Checked {
    text("the message's text", &message["body"]["text"], BODY).map(drop)
}

fn flow(message: &Value) -> Checked {
    body(message)?;
    for (what, part) in [("the header", &message["header"]), ("the footer", &message["footer"])] {
        if let Some(given) = part.get("text") {
            text(what, given, HEADING)?;
        }
    }
    let parameters = &message["action"]["parameters"];
    let names_a_flow = |key| !parameters[key].is_null() && parameters[key] != "";
    require(names_a_flow("flow_id") || names_a_flow("flow_name"), "a Flow needs an id or a name")?;
    let label = text("a Flow's button", &parameters["flow_cta"], FLOW_LABEL)?;
    require(!label.contains(is_emoji), "a Flow's button cannot have an emoji")
}

fn is_emoji(character: char) -> bool {
    matches!(u32::from(character), 0x2600..=0x27BF | 0x2B00..=0x2BFF | 0xFE0F | 0x1F000..=0x1FAFF)
}

fn carousel(message: &Value) -> Checked {
    body(message)?;
    let cards = items(&message["action"], "cards");
    require((2..=10).contains(&cards.len()), "a carousel has 2 to 10 cards")?;
    let taps = |card| items(card, "buttons").len();
    // Product cards have none of these parts.
    for card in cards.iter().filter(|card| card["type"] == "cta_url") {
        check_header(&card["header"], &["image", "video"])?;
        if let Some(body) = card.get("body") {
            let lines = text("a card's text", &body["text"], CARD_TEXT)?.split('\n');
            require(lines.count() <= 3, "a card's text has at most 2 line breaks")?;
        }
        card_buttons(&card["action"])?;
        let is_alike = taps(&card["action"]) == taps(&cards[0]["action"]);
        require(is_alike, "a carousel's cards all need the same kind and number of buttons")?;
    }
    Ok(())
}

fn card_buttons(action: &Value) -> Checked {
    if let Some(link) = action.get("parameters") {
        text("a card's button", &link["display_text"], LABEL)?;
        return require(
            link["url"].as_str().is_some_and(is_web_url),
            "a card's link must be http(s)",
        );
    }
    let taps = items(action, "buttons");
    let are_taps = (1..=BUTTONS).contains(&taps.len()) && taps.iter().all(Value::is_object);
    require(are_taps, "a card has either one link or 1 to 3 taps")?;
    for tap in taps.iter().filter_map(|it| it.get("quick_reply")) {
        text("a card's button", &tap["title"], LABEL)?;
        text("a button's id", &tap["id"], BUTTON_ID)?;
    }
    Ok(())
}
