//! The routes that concern the application as a whole.

use serde_json::{Value, json};

use crate::{
    APPLICATION_ID, BOT_ID, Call,
    error::{Outcome, Refusal},
    events::objects::{list, user},
    ids::next_id,
    rules::{Field, commands},
    state::State,
};

/// Presences, members and message content, as an unverified application has them.
const PRIVILEGED_FLAGS: u64 = 1 << 13 | 1 << 15 | 1 << 19;

pub(super) fn describe(state: &State) -> Value {
    json!({
        "id": APPLICATION_ID.to_string(), "name": "fakebot", "description": "", "icon": null,
        "bot": user(BOT_ID), "bot_public": false, "bot_require_code_grant": false, "team": null,
        "owner": user(1), "verify_key": "0".repeat(64), "interactions_endpoint_url": null,
        "flags": if state.gateway.refuses_privileged { 0 } else { PRIVILEGED_FLAGS },
    })
}

pub(super) fn gateway(state: &State) -> Value {
    let budget = state.gateway.budget;
    json!({
        "url": state.gateway.url, "shards": budget.shards,
        "session_start_limit": {
            "total": 1000, "remaining": budget.remaining,
            "reset_after": budget.reset_after.as_millis(),
            "max_concurrency": budget.max_concurrency,
        },
    })
}

pub(super) fn set_commands(state: &mut State, call: &Call) -> Outcome<Value> {
    if call.id_at(1) != APPLICATION_ID {
        return Err(Refusal::violation(403, 50001));
    }
    commands::check(&Field::root(&call.body))?;
    let guild = (call.segments[2] == "guilds").then(|| call.id_at(3));
    let mut commands = list(&call.body).to_vec();
    for command in &mut commands {
        command["id"] = next_id().to_string().into();
        command["version"] = next_id().to_string().into();
        command["application_id"] = APPLICATION_ID.to_string().into();
        command["type"] = command["type"].as_u64().unwrap_or(1).into();
        command["description"] = command["description"].as_str().unwrap_or_default().into();
    }
    state.commands.insert(guild, commands.clone());
    Ok(commands.into())
}

pub(super) fn refresh_urls(state: &State, call: &Call) -> Outcome<Value> {
    let urls = Field::root(&call.body).get("attachment_urls").items(1..=50)?;
    let refresh = |url: &str| json!({"original": url, "refreshed": state.files.sign(url, false)});
    let refreshed: Value = urls.iter().filter_map(|url| url.value.as_str()).map(refresh).collect();
    Ok(json!({"refreshed_urls": refreshed}))
}
