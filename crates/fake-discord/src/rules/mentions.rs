//! Who a text mentions, and who of them is pinged.

use serde_json::{Value, json};

use super::Field;
use crate::{error::Outcome, events::objects::list, ids::id_of};

#[derive(Debug)]
pub(crate) struct Mentions {
    pub(crate) users: Vec<u64>,
    pub(crate) roles: Vec<u64>,
    pub(crate) everyone: bool,
}

pub(crate) fn mentioned(text: &str) -> Mentions {
    let ids_after = |openings: &[&str]| {
        let tails = openings.iter().flat_map(|opening| text.split(opening).skip(1));
        let mut ids: Vec<u64> =
            tails.filter_map(|tail| tail.split_once('>')?.0.parse().ok()).collect();
        ids.sort_unstable();
        ids.dedup();
        ids
    };
    let everyone = text.contains("@everyone") || text.contains("@here");
    Mentions { users: ids_after(&["<@", "<@!"]), roles: ids_after(&["<@&"]), everyone }
}

pub(crate) fn check(allowed: &Field) -> Outcome {
    let parse = allowed.get("parse").items(0..=3)?;
    for kind in &parse {
        let is_known = matches!(kind.value.as_str(), Some("users" | "roles" | "everyone"));
        kind.ensure(is_known, "BASE_TYPE_CHOICES", "Must be users, roles or everyone.")?;
    }
    for kind in ["users", "roles"] {
        let is_listed = !allowed.get(kind).items(0..=100)?.is_empty();
        let is_parsed = parse.iter().any(|parsed| parsed.value == kind);
        let message = format!("parse:[\"{kind}\"] and {kind}: [ids...] are mutually exclusive.");
        let code = "MESSAGE_ALLOWED_MENTIONS_PARSE_EXCLUSIVE";
        allowed.ensure(!(is_listed && is_parsed), code, &message)?;
    }
    Ok(())
}

/// Whether a message pings anyone, under the `allowed_mentions` of the request that wrote it.
pub(crate) fn pings(message: &Value, allowed: &Value, by_interaction: bool) -> bool {
    let allowed = match (allowed, by_interaction) {
        (Value::Null, true) => &json!({"parse": ["users"]}),
        (Value::Null, false) => &json!({"parse": ["users", "roles", "everyone"]}),
        _ => allowed,
    };
    let parses = |kind: &str| list(&allowed["parse"]).iter().any(|parsed| parsed == kind);
    let reaches = |kind: &str, ids: &[u64]| {
        let is_listed = |id| list(&allowed[kind]).iter().any(|listed| id_of(listed) == Some(id));
        ids.iter().any(|&id| parses(kind) || is_listed(id))
    };
    let found = mentioned(&text_of(message));
    reaches("users", &found.users)
        || reaches("roles", &found.roles)
        || (found.everyone && parses("everyone"))
        || (allowed["replied_user"] == true && message["referenced_message"].is_object())
}

/// The content, with that of any text displays, which ping just the same.
fn text_of(part: &Value) -> String {
    let own = part["content"].as_str().unwrap_or_default().to_owned();
    list(&part["components"]).iter().fold(own, |text, child| text + "\n" + &text_of(child))
}
