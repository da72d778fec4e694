//! Reads an HTTP request into a [`Call`].

use std::{convert::Infallible, time::Instant};

use axum::{
    body::{Body, to_bytes},
    extract::Request,
    http::header::{AUTHORIZATION, CONTENT_TYPE},
};
use futures_util::stream;
use serde_json::{Map, Value, json};

use crate::{Call, Kind, Upload, files};

/// Above the largest media limit, so that the limit is what refuses.
const LARGEST_BODY: usize = 128 << 20;

/// A body that cannot be read is the call's violation.
pub(crate) async fn read(request: Request) -> Call {
    let (head, body) = request.into_parts();
    let header = |name| head.headers.get(name).and_then(|value| value.to_str().ok());
    let mut call = Call {
        kind: Kind::Other,
        product: None,
        account: None,
        method: head.method.to_string(),
        path: head.uri.path().into(),
        authorization: header(AUTHORIZATION).map(Into::into),
        recipient: None,
        body: json!({}),
        upload: None,
        message_id: None,
        media_id: None,
        accepted: false,
        violation: None,
        at: Instant::now(),
    };
    let outcome = read_body(&mut call, header(CONTENT_TYPE).unwrap_or_default(), body).await;
    call.violation = outcome.err().map(|error| format!("The body cannot be read: {error}"));
    fold_form(&mut call.body, head.uri.query().unwrap_or_default().as_bytes());

    let recipient = &call.body["recipient"];
    let [id, user_ref, comment] = ["id", "user_ref", "comment_id"].map(|key| &recipient[key]);
    let places = [&call.body["to"], recipient, id, user_ref, comment];
    call.recipient = places.into_iter().find_map(Value::as_str).map(Into::into);
    call.kind = kind(&call);
    call
}

async fn read_body(call: &mut Call, content_type: &str, body: Body) -> Result<(), axum::BoxError> {
    let body = to_bytes(body, LARGEST_BODY).await?;
    if let Ok(boundary) = multer::parse_boundary(content_type) {
        let mut parts = multer::Multipart::new(stream::iter([Ok::<_, Infallible>(body)]), boundary);
        while let Some(part) = parts.next_field().await? {
            let field = part.name().unwrap_or_default().to_owned();
            let Some(file_name) = part.file_name().map(str::to_owned) else {
                fold(&mut call.body, &field, &part.text().await?);
                continue;
            };
            let mime = part.content_type().map(ToString::to_string).unwrap_or_default();
            let upload = Upload { field, file_name, mime, bytes: part.bytes().await? };
            if call.upload.replace(upload).is_some() {
                return Err("it has more than one file".into());
            }
        }
    } else if content_type.starts_with("application/json") {
        call.body = serde_json::from_slice::<Map<_, _>>(&body)?.into();
    } else if content_type.starts_with("application/x-www-form-urlencoded") {
        fold_form(&mut call.body, &body);
    } else if !body.is_empty() {
        return Err(format!("its content type is {content_type:?}").into());
    }
    Ok(())
}

fn fold_form(body: &mut Value, form: &[u8]) {
    form_urlencoded::parse(form).for_each(|(name, text)| fold(body, &name, &text));
}

/// Only objects and arrays are parsed, so that an id stays a string.
fn fold(body: &mut Value, name: &str, text: &str) {
    let parsed = text.starts_with(['{', '[']).then(|| serde_json::from_str(text).ok());
    body[name] = parsed.flatten().unwrap_or_else(|| text.into());
}

fn kind(call: &Call) -> Kind {
    let is_action = ["sender_action", "status"].iter().any(|key| call.body.get(key).is_some());
    match (call.method.as_str(), call.target().map(|(_, edge)| edge)) {
        ("GET", None) if files::is_download(&call.path) => Kind::Download,
        ("GET", Some("")) => Kind::Lookup,
        ("POST", Some("messages")) if is_action => Kind::Action,
        ("POST", Some("messages")) => Kind::Message,
        ("POST", Some("media" | "message_attachments")) => Kind::Upload,
        ("POST", Some("pass_thread_control" | "take_thread_control")) => Kind::ThreadControl,
        ("POST", Some("subscribed_apps")) => Kind::Subscription,
        _ => Kind::Other,
    }
}
