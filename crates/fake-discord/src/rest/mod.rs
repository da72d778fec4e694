//! The REST API: which handler answers a call.

mod application;
pub(crate) mod buckets;
mod channels;
pub(crate) mod interactions;
mod request;
pub(crate) mod server;
mod writing;

use serde_json::Value;

use crate::{
    Call, Kind, TOKEN,
    error::{Outcome, Refusal},
    events::objects::current_user,
    state::State,
};

/// Null stands for 204.
fn answer(state: &mut State, call: &Call) -> Outcome<Value> {
    authenticate(call)?;
    match call.kind {
        Kind::CurrentUser => Ok(current_user()),
        Kind::Application => Ok(application::describe(state)),
        Kind::GatewayBot => Ok(application::gateway(state)),
        Kind::SetCommands => application::set_commands(state, call),
        Kind::RefreshUrls => application::refresh_urls(state, call),
        Kind::GetChannel => channels::get(state, call.id_at(1)),
        Kind::OpenDirect => channels::open_direct(state, call),
        Kind::CreateMessage => channels::create_message(state, call),
        Kind::Typing => channels::typing(state, call),
        Kind::AddReaction | Kind::RemoveReaction => channels::react(state, call),
        Kind::GetMessage | Kind::EditMessage | Kind::DeleteMessage => {
            channels::message(state, call)
        }
        Kind::Callback => interactions::callback(state, call),
        Kind::FollowUp => interactions::follow_up(state, call),
        Kind::GetResponse | Kind::EditResponse | Kind::DeleteResponse => {
            interactions::response(state, call)
        }
        Kind::Download | Kind::Other => Err(Refusal::violation(404, 0)),
    }
}

fn authenticate(call: &Call) -> Outcome {
    let is_token_in_path =
        call.segments.first().is_some_and(|first| first == "interactions" || first == "webhooks");
    match call.authorization.as_deref().and_then(|header| header.strip_prefix("Bot ")) {
        _ if is_token_in_path => Ok(()),
        Some(TOKEN) => Ok(()),
        Some(_) => Err(Refusal::blameless(401, 0)),
        None => Err(Refusal::violation(401, 0)),
    }
}
