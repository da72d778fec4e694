//! The HTTP side: recording, scripted faults and answers.

use std::io;

use axum::{
    Router,
    body::Body,
    extract::{self, Request},
    http::{StatusCode, header::CONTENT_TYPE},
    response::{AppendHeaders, Html, IntoResponse, Response},
    serve::ListenerExt,
};
use futures_util::stream;
use serde_json::Value;
use tokio::{net::TcpListener, time::sleep};

use super::{answer, buckets::Reading, request};
use crate::{
    Call, Fault, Kind, Scope, TOKEN,
    error::{Outcome, Refusal},
    fault,
    state::{Shared, State, change, stopped},
};

pub(crate) async fn serve(listener: TcpListener, state: Shared) -> io::Result<()> {
    let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
    let router = Router::new().fallback(route).with_state(state.clone());
    axum::serve(listener, router).with_graceful_shutdown(stopped(state)).await
}

async fn route(extract::State(state): extract::State<Shared>, request: Request) -> Response {
    let (call, body) = request::read(request).await;
    // One change, so that a test never sees a call without its prompt outcome.
    let (index, fault, prompt) = change(&state, |state| {
        let fault = fault::take_due(&mut state.faults, call.kind);
        if call.kind == Kind::Callback
            && let Some(interaction) = state.interactions.get_mut(&call.segments[2])
        {
            interaction.met_fault |= fault.is_some();
        }
        let index = state.calls.len();
        state.calls.push(call);
        let prompt = match fault {
            Some(Fault::Delay(_) | Fault::Disconnect) => Err(body),
            _ => Ok(settle(state, index, fault, body)),
        };
        (index, fault, prompt)
    });

    match (fault, prompt) {
        (Some(Fault::Delay(delay)), Err(body)) => {
            // A task of its own, because hyper drops this one when the client hangs up.
            let late = tokio::spawn(async move {
                sleep(delay).await;
                change(&state, |state| settle(state, index, None, body))
            });
            late.await.unwrap_or_else(|_| disconnect())
        }
        (Some(Fault::DelayAnswer(delay)), Ok(response)) => {
            sleep(delay).await;
            response
        }
        (Some(Fault::LoseAnswer), _) | (_, Err(_)) => disconnect(),
        (_, Ok(response)) => response,
    }
}

/// Answers a recorded call, and records the answer.
fn settle(state: &mut State, index: usize, fault: Option<Fault>, body: Outcome) -> Response {
    let mut call = state.calls[index].clone();
    let response = match (fault, body) {
        (Some(Fault::Error(status, code)), _) => {
            refuse(&mut call, &Refusal::blameless(status, code))
        }
        (Some(Fault::RateLimited(scope, wait)), _) => {
            Reading::scripted(call.kind, wait).refuse(scope)
        }
        (Some(Fault::Html(code)), _) => {
            (status(code), Html(format!("<h1>{code}</h1>"))).into_response()
        }
        (_, Err(refusal)) => refuse(&mut call, &refusal),
        _ if call.kind == Kind::Download => download(state, &mut call),
        _ => carry_out(state, &mut call),
    };
    call.status = Some(response.status().as_u16());
    state.calls[index] = call;
    response
}

fn carry_out(state: &mut State, call: &mut Call) -> Response {
    let bucket = state.buckets.as_mut().zip(call.channel);
    let headers = match bucket.map(|(buckets, channel)| buckets.take(call.kind, channel)) {
        Some(Err(empty)) => return empty.refuse(Scope::User),
        Some(Ok(reading)) => reading.headers(),
        None => Vec::new(),
    };
    let response = match answer(state, call) {
        Ok(Value::Null) => StatusCode::NO_CONTENT.into_response(),
        Ok(json) => respond(200, &json),
        Err(refusal) => refuse(call, &refusal),
    };
    (AppendHeaders(headers), response).into_response()
}

fn download(state: &State, call: &mut Call) -> Response {
    if call.authorization.is_some() || call.query.contains(TOKEN) {
        call.violation = Some("a token was sent to the file host".into());
    }
    match state.files.fetch(call) {
        Some(file) => ([(CONTENT_TYPE, file.mime.clone())], file.bytes.clone()).into_response(),
        None => (StatusCode::NOT_FOUND, "This content is no longer available.").into_response(),
    }
}

fn refuse(call: &mut Call, refusal: &Refusal) -> Response {
    call.code = Some(refusal.code);
    call.violation = refusal.is_violation.then(|| refusal.body.to_string());
    respond(refusal.status, &refusal.body)
}

pub(super) fn respond(code: u16, json: &Value) -> Response {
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
