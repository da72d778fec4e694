//! The HTTP side: paths, the token, scripted faults and long polls.

use std::{io, time::Duration};

use axum::{
    Router,
    body::{Body, to_bytes},
    extract::{self, Request},
    http::{StatusCode, header::CONTENT_TYPE},
    response::{Html, IntoResponse, Redirect, Response},
    serve::ListenerExt,
};
use futures_util::stream;
use serde_json::{Value, json};
use tokio::{
    net::TcpListener,
    sync::watch,
    time::{sleep, timeout},
};

use crate::{
    Call, Fault,
    fault::Refusal,
    methods::{self, Answer},
    state::State,
};

type Shared = watch::Sender<State>;

pub(crate) async fn serve(listener: TcpListener, state: Shared) -> io::Result<()> {
    let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
    let router = Router::new().fallback(route).with_state(state.clone());
    axum::serve(listener, router).with_graceful_shutdown(stopped(state)).await
}

async fn stopped(state: Shared) {
    let _ = state.subscribe().wait_for(|state| state.stopped).await;
}

fn change<T>(state: &Shared, change: impl FnOnce(&mut State) -> T) -> T {
    let mut outcome = None;
    state.send_modify(|state| outcome = Some(change(state)));
    outcome.expect("the closure has run")
}

async fn route(extract::State(state): extract::State<Shared>, request: Request) -> Response {
    let (head, body) = request.into_parts();
    // teloxide sends a file's whole path as one segment.
    let path = head.uri.path().replace("%2F", "/");
    let after = |prefix| path.strip_prefix(prefix)?.split_once('/');
    if let Some((token, file_path)) = after("/file/bot") {
        return download(&state.borrow(), token, file_path);
    }
    let Some((token, method)) = after("/bot") else {
        return refuse(Refusal::not_found());
    };
    let Ok(body) = to_bytes(body, 64 << 20).await else {
        return refuse(Refusal::new(413, "Request Entity Too Large"));
    };
    let Some(call) = Call::read(method, &head, body).await else {
        return refuse(Refusal::bad_request("can't parse the request"));
    };
    let fault = change(&state, |state| {
        state.calls.push(call.clone());
        state.take_fault(&call)
    });

    let usual = carry_out(&state, token, &call);
    match fault {
        None => usual.await,
        Some(Fault::TooManyRequests(seconds)) => refuse(Refusal::too_many_requests(seconds)),
        Some(Fault::Blocked) => refuse(Refusal::blocked()),
        Some(Fault::Migrated(chat)) => refuse(Refusal::migrated(chat)),
        Some(Fault::Error(code, description)) => refuse(Refusal::new(code, description)),
        Some(Fault::Html(code)) => {
            // Proxies like to repeat the path, and with it the token.
            (status(code), Html(format!("<h1>{code}</h1><p>{path}</p>"))).into_response()
        }
        Some(Fault::Body(body)) => body.into_response(),
        Some(Fault::Redirect(url)) => Redirect::temporary(&url).into_response(),
        Some(Fault::Delay(delay)) => {
            sleep(delay).await;
            usual.await
        }
        Some(Fault::Hang) => {
            stopped(state.clone()).await;
            disconnect()
        }
        Some(Fault::Disconnect) => disconnect(),
        Some(Fault::LoseAnswer) => {
            usual.await;
            disconnect()
        }
    }
}

async fn carry_out(state: &Shared, token: &str, call: &Call) -> Response {
    let answer = if token != state.borrow().token {
        Err(Refusal::new(401, "Unauthorized"))
    } else if call.is("getUpdates") {
        get_updates(state, token, call).await
    } else {
        change(state, |state| methods::answer(state, call))
    };
    answer.map_or_else(refuse, |result| respond(200, &json!({ "ok": true, "result": result })))
}

async fn get_updates(state: &Shared, token: &str, call: &Call) -> Answer {
    let this_poll = change(state, |state| {
        if state.webhook.is_none() {
            let offset = call.integer("offset").unwrap_or_default();
            state.updates.retain(|&id, _| id >= offset);
        }
        state.polls += 1;
        state.polls
    });
    let interruption = |state: &State| {
        if state.token != token {
            Some(Refusal::new(401, "Unauthorized"))
        } else if state.webhook.is_some() {
            Some(Refusal::new(409, "Conflict: can't use getUpdates method while webhook is active"))
        } else if state.polls != this_poll {
            Some(Refusal::new(409, "Conflict: terminated by other getUpdates request"))
        } else {
            None
        }
    };

    let seconds = call.integer("timeout").unwrap_or_default().clamp(0, 50).unsigned_abs();
    let over =
        |state: &State| state.stopped || !state.updates.is_empty() || interruption(state).is_some();
    let _ = timeout(Duration::from_secs(seconds), state.subscribe().wait_for(over)).await;

    let state = state.borrow();
    let limit = call.integer("limit").unwrap_or(100).clamp(1, 100) as usize;
    interruption(&state)
        .map_or_else(|| Ok(state.updates.values().take(limit).cloned().collect()), Err)
}

fn download(state: &State, token: &str, path: &str) -> Response {
    match path.strip_prefix("documents/").and_then(|id| state.files.get(id)) {
        Some(bytes) if token == state.token => bytes.clone().into_response(),
        _ => refuse(Refusal::not_found()),
    }
}

fn refuse(refusal: Refusal) -> Response {
    respond(refusal.code, &refusal.into_json())
}

fn respond(code: u16, json: &Value) -> Response {
    (status(code), [(CONTENT_TYPE, "application/json")], json.to_string()).into_response()
}

fn status(code: u16) -> StatusCode {
    StatusCode::from_u16(code).expect("a status of three digits")
}

/// hyper closes the connection when a body fails.
fn disconnect() -> Response {
    let failure = Err::<Vec<u8>, _>(io::Error::from(io::ErrorKind::ConnectionReset));
    Body::from_stream(stream::iter([failure])).into_response()
}
