//! The record of one HTTP request.

use std::time::Instant;

use bytes::Bytes;
use serde_json::Value;

/// What a call asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// `GET /users/@me`.
    CurrentUser,
    /// `GET /applications/@me` or `/oauth2/applications/@me`.
    Application,
    /// `GET /gateway/bot`.
    GatewayBot,
    /// `GET /channels/{id}`.
    GetChannel,
    /// `POST /users/@me/channels`.
    OpenDirect,
    /// `POST /channels/{id}/messages`.
    CreateMessage,
    /// `GET /channels/{id}/messages/{id}`.
    GetMessage,
    /// `PATCH /channels/{id}/messages/{id}`.
    EditMessage,
    /// `DELETE /channels/{id}/messages/{id}`.
    DeleteMessage,
    /// `PUT /channels/{id}/messages/{id}/reactions/{emoji}/@me`.
    AddReaction,
    /// `DELETE /channels/{id}/messages/{id}/reactions/{emoji}/@me`.
    RemoveReaction,
    /// `POST /channels/{id}/typing`.
    Typing,
    /// `PUT /applications/{id}/commands`, or a guild's.
    SetCommands,
    /// `POST /attachments/refresh-urls`.
    RefreshUrls,
    /// A `GET` of a file's URL.
    Download,
    /// `POST /interactions/{id}/{token}/callback`.
    Callback,
    /// `POST /webhooks/{id}/{token}`.
    FollowUp,
    /// `GET /webhooks/{id}/{token}/messages/{id}`, where the last id may be `@original`.
    GetResponse,
    /// A `PATCH` of the same.
    EditResponse,
    /// A `DELETE` of the same.
    DeleteResponse,
    /// A route that the fake does not have.
    Other,
}

/// One request, and what became of it.
#[derive(Clone, Debug)]
pub struct Call {
    /// What it asks for.
    pub kind: Kind,
    /// The HTTP method.
    pub method: String,
    /// The path as it was sent.
    pub path: String,
    /// The query, without its `?`.
    pub query: String,
    /// The `Authorization` header. On a download, any is a violation.
    pub authorization: Option<String>,
    /// The channel that the path names.
    pub channel: Option<u64>,
    /// The JSON body or `payload_json`; null if there is none.
    pub body: Value,
    /// The files of a multipart body.
    pub files: Vec<Upload>,
    /// The answer's status. `None` while the call is delayed, or if it was cut off unheard.
    pub status: Option<u16>,
    /// Discord's error code, if the answer had one.
    pub code: Option<u32>,
    /// Why the fake refused it, unless the test arranged that.
    pub violation: Option<String>,
    /// When it arrived.
    pub at: Instant,
    /// The decoded segments of the path, after any version.
    pub(crate) segments: Vec<String>,
}

/// A file in a multipart body.
#[derive(Clone, PartialEq, Eq)]
pub struct Upload {
    /// The form field, such as `files[0]`.
    pub field: String,
    /// The file's name.
    pub file_name: String,
    /// Its media type, or nothing.
    pub mime: String,
    /// Its content.
    pub bytes: Bytes,
}

/// Leaves out the content, which would flood a failed test's output.
impl std::fmt::Debug for Upload {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            out,
            "{}: {} ({}, {} bytes)",
            self.field,
            self.file_name,
            self.mime,
            self.bytes.len()
        )
    }
}

impl Call {
    /// The id at a place in the path. Zero, which names nothing, if it is no number.
    pub(crate) fn id_at(&self, index: usize) -> u64 {
        self.segments[index].parse().unwrap_or_default()
    }

    pub(crate) fn parameter(&self, name: &str) -> Option<String> {
        let mut pairs = form_urlencoded::parse(self.query.as_bytes());
        pairs.find(|(key, _)| key == name).map(|(_, value)| value.into())
    }
}
