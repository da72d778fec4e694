//! A rich message, which is a tree of blocks, as plain lines and attachments.
//!
//! Blocks are read by their fields, not their types, so a new type still gives up its text.

use botmesh_spi::{Location, MediaKind, Message, Part};
use serde::Deserialize;
use serde_json::Value;

use super::{File, content, wire};

const FILES: [(&str, MediaKind); 5] = [
    ("animation", MediaKind::Video),
    ("video", MediaKind::Video),
    ("audio", MediaKind::Audio),
    ("voice_note", MediaKind::Voice),
    ("document", MediaKind::Document),
];

pub(super) fn flatten(document: &Value, message: &mut Message) {
    let mut lines = Vec::new();
    block(document, &mut lines, &mut message.parts);
    if !lines.is_empty() {
        message.text = lines.join("\n");
    }
}

fn block(node: &Value, lines: &mut Vec<String>, parts: &mut Vec<Part>) {
    let line = |text: &Value| Some(inline(text)).filter(|text| !text.is_empty());
    let first = lines.len();
    lines.extend([&node["summary"], node].into_iter().filter_map(line));
    for child in items(&node["blocks"]).iter().chain(items(&node["items"])) {
        block(child, lines, parts);
    }
    for row in items(&node["cells"]) {
        lines.push(items(row).iter().map(inline).collect::<Vec<_>>().join(" | "));
    }
    let caption = &node["caption"];
    lines.extend([caption, &caption["credit"], &node["credit"]].into_iter().filter_map(line));
    if let (Some(bullet), Some(item)) = (node["label"].as_str(), lines.get_mut(first)) {
        *item = format!("{bullet} {item}");
    }

    parts.extend(Vec::deserialize(&node["photo"]).ok().and_then(content::picture));
    for (field, kind) in FILES {
        parts.extend(File::deserialize(&node[field]).map(|file| content::attachment(kind, file)));
    }
    if let Ok(point) = wire::Location::deserialize(&node["location"]) {
        parts.push(Part::Location(Location::new(point.latitude, point.longitude)));
    }
}

/// Rich text is a string, a list of rich texts, or a style around one.
fn inline(text: &Value) -> String {
    match text {
        Value::String(plain) => plain.clone(),
        Value::Array(pieces) => pieces.iter().map(inline).collect(),
        Value::Object(styled) => ["text", "alternative_text", "expression", "button"]
            .iter()
            .find_map(|&field| styled.get(field))
            .map(inline)
            .unwrap_or_default(),
        _ => String::new(),
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
