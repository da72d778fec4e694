//! The routes that an interaction's token opens.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::writing::{self, Draft};
use crate::{
    APPLICATION_ID, BOT_ID, Call, Chat, Kind,
    error::{Outcome, Refusal},
    events::{self, objects::without_gateway_fields},
    ids::id_of,
    rules::{EPHEMERAL, Field, LOADING, components, flags},
    state::State,
};

const RESPONSE_TIME: Duration = Duration::from_secs(3);
const TOKEN_LIFE: Duration = Duration::from_mins(15);

/// An interaction's first response.
#[derive(Clone, Debug)]
pub struct Callback {
    /// Its `type`, such as 5 for a deferral.
    pub kind: u64,
    /// Its `data`.
    pub data: Value,
    /// How long after the first dispatch it was accepted.
    pub took: Duration,
}

#[derive(Clone, Debug)]
pub(crate) struct Interaction {
    pub(crate) callback: Option<Callback>,
    pub(crate) is_expired: bool,
    pub(crate) deliveries: usize,
    /// Whether a fault has hit a callback, which excuses a second one.
    pub(crate) met_fault: bool,
    event: Value,
    at: Instant,
    original: Option<u64>,
}

impl Interaction {
    pub(crate) fn new(event: Value) -> Self {
        Self {
            callback: None,
            is_expired: false,
            deliveries: 0,
            met_fault: false,
            event,
            at: Instant::now(),
            original: None,
        }
    }

    fn chat(&self) -> Chat {
        let channel = id_of(&self.event["channel_id"]).unwrap_or_default();
        let parent = id_of(&self.event["channel"]["parent_id"]);
        Chat { channel, guild: id_of(&self.event["guild_id"]), parent }
    }

    fn blank_message(&self) -> Value {
        events::message(self.chat(), BOT_ID, "")
            .with("type", if self.event["type"] == 2 { 20 } else { 19 })
            .with("webhook_id", APPLICATION_ID.to_string())
            .with("application_id", APPLICATION_ID.to_string())
            .data
    }

    /// The component's message. A test may have made it up, so it need not be stored.
    fn source(&self, state: &State) -> Value {
        let given = &self.event["message"];
        let stored = id_of(&given["id"]).and_then(|id| state.messages.get(&id));
        stored.cloned().unwrap_or_else(|| self.chat().locate(given.clone(), None))
    }
}

pub(super) fn callback(state: &mut State, call: &Call) -> Outcome<Value> {
    let mut interaction = unanswered(state, call)?;
    let body = Field::root(&call.body);
    let draft = Draft { body: body.get("data"), files: &call.files, by_interaction: true };
    let kind = call.body["type"].as_u64().unwrap_or_default();
    let is_autocomplete = interaction.event["type"] == 4;
    let has_source = id_of(&interaction.event["message"]["id"]).is_some();
    let message = match kind {
        4 if !is_autocomplete => writing::create(state, interaction.blank_message(), &draft)?,
        5 if !is_autocomplete => {
            let mut placeholder = interaction.blank_message();
            placeholder["flags"] = (LOADING | (flags(draft.body.value) & EPHEMERAL)).into();
            writing::store(state, "MESSAGE_CREATE", placeholder)
        }
        6 if has_source => {
            let source = interaction.source(state);
            state.messages.extend(id_of(&source["id"]).map(|id| (id, source.clone())));
            source
        }
        7 if has_source => writing::edit(state, interaction.source(state), &draft)?,
        8 if is_autocomplete => draft.body.get("choices").objects(0..=25).map(|_| Value::Null)?,
        9 if !is_autocomplete && interaction.event["type"] != 5 => {
            components::check_modal(&draft.body).map(|()| Value::Null)?
        }
        _ => {
            let message = "This response type is not valid for this interaction.";
            return Err(body.get("type").refuse("BASE_TYPE_CHOICES", message));
        }
    };
    let took = interaction.at.elapsed();
    interaction.callback = Some(Callback { kind, data: call.body["data"].clone(), took });
    interaction.original = id_of(&message["id"]);
    let mut answer = json!({
        "interaction": {
            "id": interaction.event["id"], "type": interaction.event["type"],
            "response_message_id": message["id"], "response_message_loading": kind == 5,
            "response_message_ephemeral": writing::is_ephemeral(&message),
        },
        "resource": {"type": kind},
    });
    if matches!(kind, 4 | 7) {
        answer["resource"]["message"] = message;
    }
    state.interactions.insert(call.segments[2].clone(), interaction);
    let is_wanted = matches!(call.parameter("with_response").as_deref(), Some("true" | "1"));
    Ok(if is_wanted { answer } else { Value::Null })
}

pub(super) fn follow_up(state: &mut State, call: &Call) -> Outcome<Value> {
    let interaction = answered(state, call)?;
    let original = interaction.original.and_then(|id| state.messages.get(&id));
    let draft = Draft::of(call, true);
    match original.filter(|original| flags(original) & LOADING != 0).cloned() {
        Some(placeholder) => writing::edit(state, placeholder, &draft),
        None => writing::create(state, interaction.blank_message(), &draft),
    }
}

/// Gets, edits or deletes the original response or a follow-up.
pub(super) fn response(state: &mut State, call: &Call) -> Outcome<Value> {
    let interaction = answered(state, call)?;
    let id = interaction.original.filter(|_| call.segments[4] == "@original");
    let message = state.message(interaction.chat(), id.unwrap_or(call.id_at(4)))?;
    if id_of(&message["id"]) != interaction.original && message["webhook_id"].is_null() {
        return Err(Refusal::violation(404, 10008));
    }
    match call.kind {
        Kind::EditResponse => writing::edit(state, message, &Draft::of(call, true)),
        Kind::DeleteResponse => Ok(writing::delete(state, interaction.chat(), &message)),
        _ => Ok(without_gateway_fields(&message)),
    }
}

fn unanswered(state: &State, call: &Call) -> Outcome<Interaction> {
    let known = state.interactions.get(&call.segments[2]);
    let known = known.filter(|known| id_of(&known.event["id"]) == Some(call.id_at(1)));
    let known = known.ok_or_else(|| Refusal::violation(404, 10062))?;
    if known.callback.is_some() {
        let is_violation = known.deliveries <= 1 && !known.met_fault;
        return Err(Refusal { is_violation, ..Refusal::violation(400, 40060) });
    }
    if known.is_expired || known.at.elapsed() > RESPONSE_TIME {
        return Err(Refusal::blameless(404, 10062));
    }
    Ok(known.clone())
}

fn answered(state: &State, call: &Call) -> Outcome<Interaction> {
    if call.id_at(1) != APPLICATION_ID {
        return Err(Refusal::violation(404, 10015));
    }
    let known = state.interactions.get(&call.segments[2]);
    let known = known.ok_or_else(|| Refusal::violation(401, 50027))?;
    if known.is_expired || known.at.elapsed() > TOKEN_LIFE {
        return Err(Refusal::blameless(401, 50027));
    }
    if known.callback.is_none() {
        let is_violation = known.at.elapsed() <= RESPONSE_TIME && !known.met_fault;
        return Err(Refusal { is_violation, ..Refusal::violation(404, 10015) });
    }
    Ok(known.clone())
}
