//! Finds a call's account, and the product that answers it.

use serde_json::{Value, json};

use crate::{
    Account, Call, GraphError, Kind, Product,
    check::has,
    error::Checked,
    files::{self, File},
    messenger,
    state::State,
    whatsapp,
};

pub(crate) enum Answer {
    Json(Value),
    File(File),
}

pub(crate) fn answer(state: &mut State, call: &mut Call) -> Checked<Answer> {
    if let Some(unreadable) = &call.violation {
        return Err(GraphError::invalid(unreadable));
    }
    if has(&call.body, "access_token") {
        // Meta takes it, but a URL ends up in logs.
        return Err(GraphError::violation(190, "The token belongs in the Authorization header"));
    }
    if call.kind == Kind::Download {
        return download(state, call).map(Answer::File);
    }
    let Some((node, edge)) = call.target().map(|(node, edge)| (node.to_owned(), edge.to_owned()))
    else {
        return Err(GraphError::invalid("The path must begin with a version such as /v26.0"));
    };
    let account = authenticate(state, call)?;
    let json = if call.kind == Kind::Lookup && account.answers_to(&node) {
        json!({ "id": account.path_id })
    } else if account.product == Product::WhatsApp {
        whatsapp::answer(state, &account, call, &node, &edge).map_err(with_details)?
    } else {
        messenger::answer(state, &account, call, &node, &edge)?
    };
    Ok(Answer::Json(json))
}

pub(crate) fn authenticate(state: &State, call: &Call) -> Checked<Account> {
    let wrong_token = || GraphError::violation(190, "Invalid OAuth access token");
    let has_token = |account: &&Account| Some(account.token.as_str()) == call.bearer_token();
    let mut candidates: Vec<_> = state.accounts.iter().filter(has_token).collect();
    if candidates.is_empty() {
        return Err(wrong_token());
    }
    let (node, edge) = call.target().unwrap_or_default();
    let is_account = state.accounts.iter().any(|account| account.path_id == node);
    if is_account || !edge.is_empty() {
        candidates.retain(|account| account.answers_to(node));
    }

    // Accounts may share a token, and a Page shares its path with its Instagram account.
    let subject = call.recipient.as_deref().or(call.body["mid"].as_str()).unwrap_or(node);
    let owner = candidates.iter().find(|account| {
        state.profiles.contains_key(&(account.id.clone(), subject.into()))
            || state.files.get(&account.id, subject).is_some()
    });
    match owner.or(candidates.first()) {
        Some(&account) => Ok(account.clone()),
        None if is_account => Err(wrong_token()),
        None => Err(GraphError::unknown_id(node)),
    }
}

fn download(state: &mut State, call: &Call) -> Checked<File> {
    if files::is_public(&call.path) {
        return state.files.download_public(call);
    }
    let account = authenticate(state, call).map_err(|error| error.status(401))?;
    state.files.download_media(&account.id, &call.body)
}

/// Only WhatsApp explains itself in `error_data`.
fn with_details(error: GraphError) -> GraphError {
    let details = error.message.clone();
    error.details(details)
}
