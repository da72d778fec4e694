//! A call, ready to go out as JSON or as a form with a file.

use std::time::Duration;

use bytes::Bytes;
use http::{HeaderValue, header::CONTENT_TYPE};
use reqwest::{
    RequestBuilder,
    multipart::{Form, Part},
};
use serde::Serialize;
use serde_json::{Map, Value};

use super::TRANSFER_TIMEOUT;

#[derive(Clone)]
pub(crate) struct Request<'a> {
    pub(crate) method: &'a str,
    /// A JSON object.
    params: Vec<u8>,
    upload: Option<Upload<'a>>,
    timeout: Option<Duration>,
}

#[derive(Clone, Copy)]
pub(crate) struct Upload<'a> {
    pub(crate) field: &'static str,
    pub(crate) file_name: &'a str,
    pub(crate) mime: Option<&'a str>,
    pub(crate) bytes: &'a Bytes,
}

impl<'a> Request<'a> {
    pub(crate) fn new(method: &'a str, params: &impl Serialize) -> Self {
        let params = serde_json::to_vec(params).expect("parameters have string keys");
        Self { method, params, upload: None, timeout: None }
    }

    pub(crate) fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    pub(crate) fn upload(self, upload: Upload<'a>) -> Self {
        Self { upload: Some(upload), ..self.timeout(TRANSFER_TIMEOUT) }
    }

    pub(super) fn attach_to(self, mut http: RequestBuilder) -> RequestBuilder {
        if let Some(timeout) = self.timeout {
            http = http.timeout(timeout);
        }
        match self.upload {
            Some(upload) => http.multipart(form(&self.params).part(upload.field, upload.part())),
            None => http
                .header(CONTENT_TYPE, HeaderValue::from_static("application/json"))
                .body(self.params),
        }
    }
}

impl Upload<'_> {
    fn part(self) -> Part {
        let untyped = || {
            Part::stream_with_length(self.bytes.clone(), self.bytes.len() as u64)
                .file_name(self.file_name.to_owned())
        };
        // A malformed media type is no reason to lose the file.
        self.mime.and_then(|mime| untyped().mime_str(mime).ok()).unwrap_or_else(untyped)
    }
}

/// In a form, Telegram takes strings as they are and everything else as JSON.
fn form(params: &[u8]) -> Form {
    let params: Map<_, _> = serde_json::from_slice(params).expect("parameters are an object");
    params.into_iter().fold(Form::new(), |form, (name, value)| match value {
        Value::String(text) => form.text(name, text),
        json => form.text(name, json.to_string()),
    })
}
