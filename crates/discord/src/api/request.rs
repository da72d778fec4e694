//! One call, before it is made.

use std::time::Duration;

use bytes::Bytes;
use reqwest::{
    Client, Method, RequestBuilder, Url, header,
    multipart::{Form, Part},
};
use serde_json::Value;

const TIMEOUT: Duration = Duration::from_secs(15);
const UPLOAD_TIMEOUT: Duration = Duration::from_secs(90);

#[derive(Clone)]
pub(crate) struct Upload {
    pub(crate) name: String,
    pub(crate) mime: Option<String>,
    pub(crate) bytes: Bytes,
}

/// It has no `Debug`, as an interaction's token is part of its path.
#[derive(Clone)]
pub(crate) struct Request {
    method: Method,
    path: Vec<String>,
    body: Option<String>,
    upload: Option<Upload>,
    /// What Discord counts it under: its method, its kind of route, and its channel or webhook.
    pub(super) bucket: String,
    /// Whether it carries the bot's token, and so counts towards the global limit.
    pub(super) as_bot: bool,
}

impl Request {
    pub(crate) fn new(method: Method, path: &[&str]) -> Self {
        let as_bot = !matches!(path, ["interactions" | "webhooks", ..]);
        let bucket = match path {
            ["channels", channel, "messages", _, "reactions", ..] => format!("reactions {channel}"),
            _ => format!("{method} {}", path[..path.len().min(3)].join("/")),
        };
        let path = path.iter().map(|&segment| segment.to_owned()).collect();
        Self { method, path, body: None, upload: None, bucket, as_bot }
    }

    pub(crate) fn get(path: &[&str]) -> Self {
        Self::new(Method::GET, path)
    }

    pub(crate) fn json(self, body: &Value) -> Self {
        Self { body: Some(body.to_string()), ..self }
    }

    pub(crate) fn upload(self, upload: Option<Upload>) -> Self {
        Self { upload, ..self }
    }

    pub(super) fn build(self, client: &Client, root: &Url) -> RequestBuilder {
        let mut url = root.clone();
        url.path_segments_mut().expect("the root is an HTTP URL").extend(&self.path);
        let has_no_body = matches!(self.method, Method::GET | Method::DELETE);
        let call = client.request(self.method, url).timeout(TIMEOUT);
        match (self.body, self.upload) {
            (Some(body), Some(upload)) => {
                let form = Form::new().text("payload_json", body).part("files[0]", upload.part());
                call.multipart(form).timeout(UPLOAD_TIMEOUT)
            }
            (Some(body), None) => call.header(header::CONTENT_TYPE, "application/json").body(body),
            (None, _) if has_no_body => call,
            // Without a length, a POST or PUT is answered with 411.
            (None, _) => call.header(header::CONTENT_LENGTH, 0),
        }
    }
}

impl Upload {
    fn part(&self) -> Part {
        let length = self.bytes.len() as u64;
        let part =
            || Part::stream_with_length(self.bytes.clone(), length).file_name(self.name.clone());
        self.mime.as_ref().and_then(|mime| part().mime_str(mime).ok()).unwrap_or_else(part)
    }
}
