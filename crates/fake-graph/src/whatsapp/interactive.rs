//! Interactive messages.

use serde_json::Value;

use super::media::CheckMedia;
use crate::{
    check::{
        distinct, either, has, list, one_of, only_keys, optional_one_of, optional_text, require,
        string, text, unsupported, url,
    },
    error::Checked,
};

const ANY_HEADER: &[&str] = &["text", "image", "video", "document"];

pub(super) fn check(message: &Value, check_media: CheckMedia<'_>) -> Checked {
    only_keys(message, &["type", "header", "body", "footer", "action"])?;
    let kind = string(message, "type")?;
    if let Some(header) = message.get("header") {
        let allowed = match kind {
            "button" | "cta_url" | "flow" => ANY_HEADER,
            "list" | "product_list" => &["text"],
            _ => return unsupported("header on", kind),
        };
        check_header(header, allowed, check_media)?;
    }
    if kind != "product" || has(message, "body") {
        text(&message["body"], "text", if kind == "list" { 4096 } else { 1024 })?;
    }
    if let Some(footer) = message.get("footer") {
        text(footer, "text", 60)?;
    }

    let action = &message["action"];
    match kind {
        "button" => reply_buttons(action),
        "list" => list_menu(action),
        "cta_url" => link_button(action),
        "flow" => flow(action),
        "carousel" => carousel(action, check_media),
        "location_request_message" => one_of(action, "name", &["send_location"]).map(drop),
        "request_contact_info" | "catalog_message" => one_of(action, "name", &[kind]).map(drop),
        "product" => {
            string(action, "catalog_id").and(string(action, "product_retailer_id")).map(drop)
        }
        "product_list" => {
            string(action, "catalog_id").and(list(action, "sections", 1..=10)).map(drop)
        }
        _ => unsupported("interactive type", kind),
    }
}

fn check_header(header: &Value, allowed: &[&str], check_media: CheckMedia<'_>) -> Checked {
    match one_of(header, "type", allowed)? {
        "text" => text(header, "text", 60).map(drop),
        media => check_media(media, &header[media]),
    }
}

fn reply_buttons(action: &Value) -> Checked {
    let buttons = list(action, "buttons", 1..=3)?;
    for button in buttons {
        one_of(button, "type", &["reply"])?;
        text(&button["reply"], "title", 20)?;
        text(&button["reply"], "id", 256)?;
    }
    let replies = buttons.iter().map(|button| &button["reply"]);
    distinct(replies.clone(), "title").and(distinct(replies, "id"))
}

fn list_menu(action: &Value) -> Checked {
    text(action, "button", 20)?;
    let sections = list(action, "sections", 1..=10)?;
    let mut rows = Vec::new();
    for section in sections {
        if sections.len() > 1 {
            string(section, "title")?;
        }
        optional_text(section, "title", 24)?;
        rows.extend(list(section, "rows", 1..=10)?);
    }
    require(rows.len() <= 10, "A list has at most 10 rows in total")?;
    for row in &rows {
        text(row, "id", 200)?;
        text(row, "title", 24)?;
        optional_text(row, "description", 72)?;
    }
    distinct(rows, "id")
}

fn link_button(action: &Value) -> Checked {
    one_of(action, "name", &["cta_url"])?;
    text(&action["parameters"], "display_text", 20)?;
    url(&action["parameters"], "url").map(drop)
}

fn flow(action: &Value) -> Checked {
    one_of(action, "name", &["flow"])?;
    let parameters = &action["parameters"];
    one_of(parameters, "flow_message_version", &["3"])?;
    either(parameters, &["flow_id", "flow_name"])?;
    let label = text(parameters, "flow_cta", 30)?;
    require(!label.contains(is_emoji), "Param flow_cta may hold no emoji")?;
    optional_one_of(parameters, "flow_action", &["navigate", "data_exchange"])?;
    parameters
        .get("flow_action_payload")
        .map_or(Ok(()), |payload| string(payload, "screen").map(drop))
}

/// The main emoji blocks, and the selector that turns other symbols into emoji.
fn is_emoji(character: char) -> bool {
    matches!(character, '\u{1F000}'..='\u{1FAFF}' | '\u{2600}'..='\u{27BF}' | '\u{2B50}' | '\u{FE0F}')
}

fn carousel(action: &Value, check_media: CheckMedia<'_>) -> Checked {
    let cards = list(action, "cards", 2..=10)?;
    let button_count = |card: &Value| card["action"]["buttons"].as_array().map(Vec::len);
    for card in cards {
        require(card["card_index"].is_u64(), "Param card_index must be a number")?;
        one_of(card, "type", &["cta_url"])?;
        check_header(&card["header"], &["image", "video"], check_media)?;
        if let Some(body) = card.get("body") {
            let line_breaks = text(body, "text", 160)?.matches('\n').count();
            require(line_breaks <= 2, "A card's text has at most 2 line breaks")?;
        }
        let is_alike = button_count(card) == button_count(&cards[0]);
        require(is_alike, "All cards need the same kind and number of buttons")?;
        card_buttons(&card["action"])?;
    }
    distinct(cards, "card_index")
}

fn card_buttons(action: &Value) -> Checked {
    if !has(action, "buttons") {
        return link_button(action);
    }
    list(action, "buttons", 1..=3)?.iter().try_for_each(|button| {
        let reply = &button[string(button, "type")?];
        text(reply, "title", 20).and(text(reply, "id", 256)).map(drop)
    })
}
