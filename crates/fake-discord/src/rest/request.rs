//! Reads an HTTP request into a [`Call`].

use std::{convert::Infallible, time::Instant};

use axum::{
    body::{Body, to_bytes},
    extract::Request,
    http::header::{AUTHORIZATION, CONTENT_TYPE},
};
use bytes::Bytes;
use futures_util::stream;
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use crate::{
    Call, Kind, Upload,
    error::{Outcome, Refusal},
    rules::LARGEST_REQUEST,
};

/// Well above the limit, so that a client gets to finish sending and read its 413.
const LARGEST_BODY: usize = 128 << 20;

/// Also returns whether the body could be read.
pub(super) async fn read(request: Request) -> (Call, Outcome) {
    let (head, body) = request.into_parts();
    let header = |name| head.headers.get(name).and_then(|value| value.to_str().ok());
    let path = head.uri.path();
    let route = path.strip_prefix("/api/v10/");
    let decode = |segment| percent_decode_str(segment).decode_utf8_lossy().into_owned();
    let segments: Vec<_> =
        route.unwrap_or(path.trim_start_matches('/')).split('/').map(decode).collect();
    let names: Vec<_> = segments.iter().map(String::as_str).collect();
    let mut call = Call {
        kind: match (route, head.method.as_str(), &names[..]) {
            (Some(_), method, names) => kind(method, names),
            (None, "GET", ["attachments", _, _, _]) => Kind::Download,
            _ => Kind::Other,
        },
        method: head.method.to_string(),
        path: path.into(),
        query: head.uri.query().unwrap_or_default().into(),
        authorization: header(AUTHORIZATION).map(Into::into),
        channel: if let ["channels", id, ..] = names[..] { id.parse().ok() } else { None },
        body: Value::Null,
        files: Vec::new(),
        status: None,
        code: None,
        violation: None,
        at: Instant::now(),
        segments,
    };
    let outcome = read_body(&mut call, header(CONTENT_TYPE).unwrap_or_default(), body).await;
    (call, outcome)
}

async fn read_body(call: &mut Call, content_type: &str, body: Body) -> Outcome {
    // A client that is stopped halfway through a request has done nothing wrong.
    let body = to_bytes(body, LARGEST_BODY).await.map_err(|_| Refusal::blameless(413, 40005))?;
    if body.len() > LARGEST_REQUEST {
        return Err(Refusal::violation(413, 40005));
    }
    let not_json = || Refusal::violation(400, 50109);
    if let Ok(boundary) = multer::parse_boundary(content_type) {
        read_form(call, body, boundary).await.map_err(|_| not_json())?;
    } else if !body.is_empty() {
        if !content_type.starts_with("application/json") {
            return Err(Refusal::invalid("", "CONTENT_TYPE_INVALID", "Expected JSON or a form."));
        }
        call.body = serde_json::from_slice(&body).map_err(|_| not_json())?;
    }
    Ok(())
}

async fn read_form(call: &mut Call, body: Bytes, boundary: String) -> Result<(), axum::BoxError> {
    let mut parts = multer::Multipart::new(stream::iter([Ok::<_, Infallible>(body)]), boundary);
    let (mut payload, mut plain_fields) = (None, json!({}));
    while let Some(part) = parts.next_field().await? {
        let field = part.name().unwrap_or_default().to_owned();
        if let Some(file_name) = part.file_name().map(str::to_owned) {
            let mime = part.content_type().map(ToString::to_string).unwrap_or_default();
            call.files.push(Upload { field, file_name, mime, bytes: part.bytes().await? });
        } else if field == "payload_json" {
            payload = Some(serde_json::from_slice(&part.bytes().await?)?);
        } else {
            plain_fields[field] = part.text().await?.into();
        }
    }
    call.body = payload.unwrap_or(plain_fields);
    Ok(())
}

fn kind(method: &str, route: &[&str]) -> Kind {
    match (method, route) {
        ("GET", ["users", "@me"]) => Kind::CurrentUser,
        ("GET", ["applications", "@me"] | ["oauth2", "applications", "@me"]) => Kind::Application,
        ("GET", ["gateway", "bot"]) => Kind::GatewayBot,
        ("GET", ["channels", _]) => Kind::GetChannel,
        ("POST", ["users", "@me", "channels"]) => Kind::OpenDirect,
        ("POST", ["channels", _, "messages"]) => Kind::CreateMessage,
        ("GET", ["channels", _, "messages", _]) => Kind::GetMessage,
        ("PATCH", ["channels", _, "messages", _]) => Kind::EditMessage,
        ("DELETE", ["channels", _, "messages", _]) => Kind::DeleteMessage,
        ("PUT", ["channels", _, "messages", _, "reactions", _, "@me"]) => Kind::AddReaction,
        ("DELETE", ["channels", _, "messages", _, "reactions", _, "@me"]) => Kind::RemoveReaction,
        ("POST", ["channels", _, "typing"]) => Kind::Typing,
        ("PUT", ["applications", _, "commands"]) => Kind::SetCommands,
        ("PUT", ["applications", _, "guilds", _, "commands"]) => Kind::SetCommands,
        ("POST", ["attachments", "refresh-urls"]) => Kind::RefreshUrls,
        ("POST", ["interactions", _, _, "callback"]) => Kind::Callback,
        ("POST", ["webhooks", _, _]) => Kind::FollowUp,
        ("GET", ["webhooks", _, _, "messages", _]) => Kind::GetResponse,
        ("PATCH", ["webhooks", _, _, "messages", _]) => Kind::EditResponse,
        ("DELETE", ["webhooks", _, _, "messages", _]) => Kind::DeleteResponse,
        _ => Kind::Other,
    }
}
