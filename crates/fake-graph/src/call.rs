//! The record of one call.

use std::{fmt, time::Instant};

use bytes::Bytes;
use serde_json::Value;

use crate::Product;

/// What a call asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A send that gets a message id, which includes a WhatsApp reaction.
    Message,
    /// Typing, a read mark, or a reaction on Messenger or Instagram.
    Action,
    /// `media` or `message_attachments`.
    Upload,
    /// `GET /{id}`: WhatsApp media, a user's profile or the account itself.
    Lookup,
    /// A request for a file's bytes.
    Download,
    /// `pass_thread_control` or `take_thread_control`.
    ThreadControl,
    /// `subscribed_apps`.
    Subscription,
    /// Anything else.
    Other,
}

/// One request, and what became of it.
#[derive(Clone, Debug)]
pub struct Call {
    /// What it asks for.
    pub kind: Kind,
    /// The account's product, if the token and the path name an account.
    pub product: Option<Product>,
    /// The account's own id, even where the path has a Page's or `me`.
    pub account: Option<String>,
    /// The HTTP method.
    pub method: String,
    /// The path, with its version and without its query.
    pub path: String,
    /// The `Authorization` header.
    pub authorization: Option<String>,
    /// `to`, `recipient` or `recipient.id`, as written.
    pub recipient: Option<String>,
    /// The JSON body, with form fields and query parameters folded in.
    pub body: Value,
    /// The file of a multipart body.
    pub upload: Option<Upload>,
    /// The id that the fake gave the message.
    pub message_id: Option<String>,
    /// The id that the fake gave the upload.
    pub media_id: Option<String>,
    /// Whether the call has been carried out.
    pub accepted: bool,
    /// The rule that the call broke.
    pub violation: Option<String>,
    /// When it arrived.
    pub at: Instant,
}

impl Call {
    /// The message's text, caption, interactive body or button template text; otherwise `""`.
    pub fn text(&self) -> &str {
        let content = &self.body[self.body["type"].as_str().unwrap_or("text")];
        let message = &self.body["message"];
        let places = [
            &content["body"],
            &content["caption"],
            &content["body"]["text"],
            &message["text"],
            &message["attachment"]["payload"]["text"],
        ];
        places.into_iter().find_map(Value::as_str).unwrap_or_default()
    }

    pub(crate) fn bearer_token(&self) -> Option<&str> {
        self.authorization.as_deref()?.strip_prefix("Bearer ")
    }

    /// The id and the edge of `/vNN.N/{id}/{edge}`. Without an edge, that is `""`.
    pub(crate) fn target(&self) -> Option<(&str, &str)> {
        let (version, rest) = self.path.strip_prefix("/v")?.split_once('/')?;
        let (major, minor) = version.split_once('.')?;
        (is_digits(major) && is_digits(minor)).then(|| rest.split_once('/').unwrap_or((rest, "")))
    }
}

/// A file in a multipart body.
#[derive(Clone, PartialEq, Eq)]
pub struct Upload {
    /// The part's name.
    pub field: String,
    /// The part's file name.
    pub file_name: String,
    /// The part's MIME type, or `""`.
    pub mime: String,
    /// The content.
    pub bytes: Bytes,
}

/// Leaves out the bytes, which would drown a failing test's output.
impl fmt::Debug for Upload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { field, file_name, mime, bytes } = self;
        write!(f, "{field}: {file_name:?} ({mime}, {} bytes)", bytes.len())
    }
}

pub(crate) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// A phone number without its punctuation, or any other id as it is.
pub(crate) fn bare_recipient(recipient: &str) -> String {
    let bare = recipient.replace(['+', ' ', '-', '(', ')'], "");
    if is_digits(&bare) { bare } else { recipient.into() }
}
