//! The HTTP side: recording, scripted faults and answers.

use std::io;

use axum::{
    Router,
    body::Body,
    extract::{self, Request},
    http::{
        StatusCode,
        header::{CONTENT_TYPE, LOCATION},
    },
    response::{Html, IntoResponse, Response},
    serve::ListenerExt,
};
use futures_util::stream;
use serde_json::Value;
use tokio::{net::TcpListener, sync::watch, time::sleep};

use crate::{
    Fault, GraphError,
    endpoints::{self, Answer},
    fault, request,
    state::{State, change},
    webhook::to_meta_json,
};

type Shared = watch::Sender<State>;

pub(crate) async fn serve(listener: TcpListener, state: Shared) -> io::Result<()> {
    let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
    let router = Router::new().fallback(route).with_state(state.clone());
    let stopped = async move { drop(state.subscribe().wait_for(|state| state.stopped).await) };
    axum::serve(listener, router).with_graceful_shutdown(stopped).await
}

async fn route(extract::State(state): extract::State<Shared>, request: Request) -> Response {
    let mut call = request::read(request).await;
    // One change, so that a test never sees a call without its prompt outcome.
    let (index, fault, answer) = change(&state, |state| {
        if let Ok(account) = endpoints::authenticate(state, &call) {
            call.product = Some(account.product);
            call.account = Some(account.id);
        }
        let fault = fault::take_due(&mut state.faults, call.kind);
        let index = state.calls.len();
        state.calls.push(call);
        let is_prompt = matches!(fault, None | Some(Fault::DelayAnswer(_) | Fault::LoseAnswer));
        (index, fault, is_prompt.then(|| carry_out(state, index)))
    });

    let usual = || answer.expect("the call has been carried out");
    match fault {
        None => usual(),
        Some(Fault::Error(error)) => refuse(&error),
        Some(Fault::Html(code)) => (status(code), Html(format!("<h1>{code}</h1>"))).into_response(),
        Some(Fault::Body(body)) => body.into_response(),
        Some(Fault::Redirect(url)) => (StatusCode::FOUND, [(LOCATION, url)]).into_response(),
        Some(Fault::Delay(delay)) => {
            // A task of its own, because hyper drops this one when the client hangs up.
            let late = tokio::spawn(async move {
                sleep(delay).await;
                change(&state, |state| carry_out(state, index))
            });
            late.await.unwrap_or_else(|_| disconnect())
        }
        Some(Fault::DelayAnswer(delay)) => {
            sleep(delay).await;
            usual()
        }
        Some(Fault::Disconnect | Fault::LoseAnswer) => disconnect(),
    }
}

fn carry_out(state: &mut State, index: usize) -> Response {
    let mut call = state.calls[index].clone();
    let answer = endpoints::answer(state, &mut call);
    if let Err(error) = &answer {
        call.violation = error.is_violation.then(|| error.message.clone());
    }
    call.accepted = answer.is_ok() && call.violation.is_none();
    if call.accepted && call.message_id.is_some() {
        state.messages.push(call.clone());
    }
    state.calls[index] = call;
    match answer {
        Ok(Answer::Json(json)) => respond(200, &json),
        Ok(Answer::File(file)) => ([(CONTENT_TYPE, file.mime)], file.bytes).into_response(),
        Err(error) => refuse(&error),
    }
}

fn refuse(error: &GraphError) -> Response {
    respond(error.status, &error.to_json())
}

fn respond(code: u16, json: &Value) -> Response {
    (status(code), [(CONTENT_TYPE, "application/json")], to_meta_json(json)).into_response()
}

fn status(code: u16) -> StatusCode {
    StatusCode::from_u16(code).expect("a status of three digits")
}

/// hyper closes the connection when a body fails.
fn disconnect() -> Response {
    let failure = Err::<Vec<u8>, _>(io::Error::from(io::ErrorKind::ConnectionReset));
    Body::from_stream(stream::iter([failure])).into_response()
}
