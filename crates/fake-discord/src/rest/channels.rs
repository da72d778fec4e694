//! The routes under a channel.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::writing::{self, Draft};
use crate::{
    BOT_ID, Call, Chat, Event, Kind,
    error::{Outcome, Refusal},
    events::{self, objects::without_gateway_fields},
    ids::{id_of, next_id},
    rules::Field,
    state::State,
};

/// Discord says only "a few minutes".
const NONCE_MEMORY: Duration = Duration::from_mins(2);

pub(super) fn get(state: &State, channel: u64) -> Outcome<Value> {
    Ok(state.chat(channel)?.to_json(state.channels[&channel].1))
}

pub(super) fn open_direct(state: &mut State, call: &Call) -> Outcome<Value> {
    let field = Field::root(&call.body).get("recipient_id");
    let user = id_of(field.value);
    field.ensure(user.is_some(), "NUMBER_TYPE_COERCE", "Value is not snowflake.")?;
    let known = state.channels.values().find(|(_, recipient)| *recipient == user);
    let chat = known.map_or_else(|| Chat::direct(next_id()), |(chat, _)| *chat);
    state.learn_channel(chat, user);
    get(state, chat.channel)
}

pub(super) fn create_message(state: &mut State, call: &Call) -> Outcome<Value> {
    let chat = state.chat(call.id_at(1))?;
    let draft = Draft::of(call, false);
    let nonce = nonce(&draft.body.get("nonce"))?;
    let earlier = nonce.as_ref().and_then(|nonce| state.nonces.get(nonce));
    if let Some((id, at)) = earlier
        && call.body["enforce_nonce"] == true
        && at.elapsed() < NONCE_MEMORY
    {
        let first = state.messages.get(id).map(without_gateway_fields);
        return first.ok_or_else(|| Refusal::blameless(404, 10008));
    }
    let mut blank = as_reply(state, chat, &draft.body.get("message_reference"))?;
    if nonce.is_some() {
        blank = blank.with("nonce", call.body["nonce"].clone());
    }
    let id = blank.id();
    let message = writing::create(state, blank.data, &draft)?;
    state.nonces.extend(nonce.map(|nonce| (nonce, (id, Instant::now()))));
    Ok(message)
}

fn nonce(field: &Field) -> Outcome<Option<String>> {
    if field.value.is_i64() || field.value.is_u64() {
        return Ok(Some(field.value.to_string()));
    }
    field.text(0..=25)?;
    Ok(field.value.as_str().map(Into::into))
}

/// A blank message of the bot's, which replies if the reference names a message.
fn as_reply(state: &State, chat: Chat, reference: &Field) -> Outcome<Event> {
    let blank = events::message(chat, BOT_ID, "");
    if !reference.is_present() {
        return Ok(blank);
    }
    reference.get("message_id").require()?;
    match state.message(chat, id_of(&reference.value["message_id"]).unwrap_or_default()) {
        Ok(target) => Ok(blank.replying_to(&target)),
        Err(_) if reference.value["fail_if_not_exists"] == false => Ok(blank),
        Err(_) => Err(reference.refuse("MESSAGE_REFERENCE_UNKNOWN_MESSAGE", "Unknown message")),
    }
}

/// Gets, edits or deletes a message.
pub(super) fn message(state: &mut State, call: &Call) -> Outcome<Value> {
    let chat = state.chat(call.id_at(1))?;
    let message = state.message(chat, call.id_at(3))?;
    // Only the interaction's token reaches an ephemeral message.
    if writing::is_ephemeral(&message) {
        return Err(Refusal::violation(404, 10008));
    }
    match call.kind {
        Kind::EditMessage => writing::edit(state, message, &Draft::of(call, false)),
        Kind::DeleteMessage => Ok(writing::delete(state, chat, &message)),
        _ => {
            let mut message = without_gateway_fields(&message);
            if let Some(own) = state.reactions.get(&call.id_at(3)).filter(|own| !own.is_empty()) {
                message["reactions"] = own.iter().map(|emoji| own_reaction(emoji)).collect();
            }
            Ok(message)
        }
    }
}

fn own_reaction(emoji: &str) -> Value {
    let (name, id) = emoji.split_once(':').map_or((emoji, None), |(name, id)| (name, Some(id)));
    json!({"count": 1, "me": true, "emoji": {"id": id, "name": name}})
}

pub(super) fn react(state: &mut State, call: &Call) -> Outcome<Value> {
    let (chat, id, emoji) = (state.chat(call.id_at(1))?, call.id_at(3), &call.segments[5]);
    state.message(chat, id)?;
    let is_custom = emoji.split_once(':').is_some_and(|(_, id)| id.parse::<u64>().is_ok());
    if emoji.is_ascii() && !is_custom {
        return Err(Refusal::violation(400, 10014));
    }
    let own = state.reactions.entry(id).or_default();
    match (call.kind, own.iter().position(|known| known == emoji)) {
        (Kind::AddReaction, None) => {
            own.push(emoji.clone());
            state.dispatch(&events::reaction(chat, BOT_ID, id, emoji));
        }
        (Kind::RemoveReaction, Some(index)) => {
            own.remove(index);
            state.dispatch(&events::reaction_removed(chat, BOT_ID, id, emoji));
        }
        _ => {}
    }
    Ok(Value::Null)
}

pub(super) fn typing(state: &mut State, call: &Call) -> Outcome<Value> {
    let chat = state.chat(call.id_at(1))?;
    state.dispatch(&events::typing(chat, BOT_ID));
    Ok(Value::Null)
}
