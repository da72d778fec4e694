//! A request to the Bot API, read from any of the encodings that Telegram takes.

use std::{convert::Infallible, fmt, time::Instant};

use axum::http::{header::CONTENT_TYPE, request::Parts};
use bytes::Bytes;
use futures_util::stream;
use serde_json::{Map, Value};

/// One call that the bot made.
#[derive(Clone)]
pub struct Call {
    /// The method, as the bot spelled it.
    pub method: String,
    /// Its parameters, as a JSON object however they were encoded.
    pub params: Value,
    /// The file that came with it.
    pub upload: Option<Upload>,
    /// When it arrived.
    pub at: Instant,
    /// The id of the message that it delivered. Only calls from the list of sent ones have it.
    pub message_id: Option<i64>,
}

/// A file in a multipart call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Upload {
    /// The parameter that carried it.
    pub field: String,
    /// Its name.
    pub file_name: String,
    /// Its media type.
    pub mime: Option<String>,
    /// Its content.
    pub bytes: Bytes,
}

impl Call {
    /// Whether it is a call to this method. Telegram ignores letter case.
    pub fn is(&self, method: &str) -> bool {
        self.method.eq_ignore_ascii_case(method)
    }

    /// Its `chat_id`.
    pub fn chat(&self) -> Option<i64> {
        self.integer("chat_id")
    }

    /// Its `message_thread_id`.
    pub fn topic(&self) -> Option<i64> {
        self.integer("message_thread_id")
    }

    /// Its text or caption, or an empty string.
    pub fn text(&self) -> &str {
        self.string("text").or(self.string("caption")).unwrap_or_default()
    }

    /// The label and the callback data or URL of each of its inline buttons.
    pub fn buttons(&self) -> Vec<(&str, &str)> {
        self.keys()
            .filter_map(|key| {
                let action = key["callback_data"].as_str().or(key["url"].as_str())?;
                Some((key["text"].as_str()?, action))
            })
            .collect()
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &Value> {
        items(&self.params["reply_markup"]["inline_keyboard"]).iter().flat_map(items)
    }

    pub(crate) fn string(&self, name: &str) -> Option<&str> {
        self.params[name].as_str()
    }

    pub(crate) fn integer(&self, name: &str) -> Option<i64> {
        self.params[name].as_i64().or_else(|| self.string(name)?.parse().ok())
    }

    /// `None` if the body is not what its content type says.
    pub(crate) async fn read(method: &str, head: &Parts, body: Bytes) -> Option<Self> {
        let at = Instant::now();
        let content_type = head.headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
        let content_type = content_type.unwrap_or_default();
        let mut params = form(head.uri.query().unwrap_or_default().as_bytes());
        let mut upload = None;

        if content_type.starts_with("application/json") && !body.is_empty() {
            params.extend(serde_json::from_slice::<Map<_, _>>(&body).ok()?);
        } else if let Ok(boundary) = multer::parse_boundary(content_type) {
            let body = stream::iter([Ok::<_, Infallible>(body)]);
            let mut parts = multer::Multipart::new(body, boundary);
            while let Some(part) = parts.next_field().await.ok()? {
                let field = part.name()?.to_owned();
                if let Some(file_name) = part.file_name().map(str::to_owned) {
                    let mime = part.content_type().map(ToString::to_string);
                    let bytes = part.bytes().await.ok()?;
                    upload = Some(Upload { field, file_name, mime, bytes });
                } else {
                    params.extend([parameter(&field, &part.text().await.ok()?)]);
                }
            }
        } else {
            params.extend(form(&body));
        }
        Some(Self { method: method.into(), params: params.into(), upload, at, message_id: None })
    }
}

impl fmt::Debug for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:.300}", self.method, self.params.to_string())
    }
}

/// The items of a JSON array, or none for anything else.
pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn form(encoded: &[u8]) -> Map<String, Value> {
    form_urlencoded::parse(encoded).map(|(name, text)| parameter(&name, &text)).collect()
}

/// A form holds only strings, so numbers, lists and objects are written in it as JSON.
fn parameter(name: &str, text: &str) -> (String, Value) {
    let is_prose = matches!(name, "text" | "caption" | "question");
    let json = serde_json::from_str(text).ok().filter(|_| !is_prose);
    (name.to_owned(), json.unwrap_or_else(|| text.into()))
}
