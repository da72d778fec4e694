//! Buttons and lists.

use botmesh_graph::wire::is_web_url;
use botmesh_spi::{Button, ButtonAction, List};
use serde_json::{Value, json};

use super::{compose::text, set_unless_blank, typed};
use crate::markup;

/// A list's button has to say something, and this needs no translation.
const UNLABELLED: &str = "☰";

pub(crate) fn interactive(kind: &str, body: &str, action: Value) -> Value {
    typed("interactive", json!({ "type": kind, "body": { "text": body }, "action": action }))
}

/// One link, or taps.
pub(super) fn buttons(body: &str, buttons: &[Button]) -> Value {
    match buttons {
        [Button { label, action: ButtonAction::Link(url), .. }] if is_web_url(url) => {
            interactive("cta_url", body, link_action(label, url))
        }
        // A button cannot open the likes of `tel:`.
        [Button { label, action: ButtonAction::Link(url), .. }] => {
            text(&format!("{body}\n\n{label}: {url}"))
        }
        _ => interactive("button", body, tap_action("reply", buttons)),
    }
}

pub(crate) fn link_action(label: &str, url: &str) -> Value {
    json!({ "name": "cta_url", "parameters": { "display_text": label, "url": url } })
}

pub(crate) fn tap_action(kind: &str, buttons: &[Button]) -> Value {
    let taps = buttons.iter().map(|button| match &button.action {
        ButtonAction::Tap(id) => typed(kind, json!({ "id": id, "title": button.label })),
        _ => Value::Null,
    });
    json!({ "buttons": Value::from_iter(taps) })
}

pub(super) fn list(list: &List) -> Value {
    let rows = list.rows.iter().map(|it| {
        let mut row = json!({ "id": it.id, "title": it.label });
        set_unless_blank(&mut row, "description", Some(&it.description));
        row
    });
    let label = if list.label.trim().is_empty() { UNLABELLED } else { &list.label };
    let action = json!({ "button": label, "sections": [{ "rows": Value::from_iter(rows) }] });
    interactive("list", &markup::render(&list.text), action)
}
