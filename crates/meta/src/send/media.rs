//! Files in a message.

use botmesh_graph::{Graph, wire::is_web_url};
use botmesh_spi::{Failures, Id, Media, MediaKind, Source, TransportError};
use serde_json::{Value, json};

use super::{set_unless_blank, typed};
use crate::{
    errors::require,
    files::{File, essence},
    markup,
};

/// Uploads a send's file if Meta does not have it yet.
pub(super) struct Uploader<'a> {
    pub(super) graph: &'a Graph,
    pub(super) account: &'a str,
    pub(super) failures: Failures,
    pub(super) uploaded: Option<Id>,
}

impl Uploader<'_> {
    /// A message that is this media. It also serves as a header.
    pub(super) async fn attach(&mut self, media: &Media) -> Result<Value, TransportError> {
        let mut media = media.clone();
        if let Source::Bytes(blob) = &media.source {
            let file = File::new(&media, &blob.0)?;
            media.mime = Some(file.mime().to_owned());
            let id = file.upload(self.graph, self.account, self.failures).await?;
            media.source = Source::Id(self.uploaded.insert(id).clone());
        }
        let (kind, mut file) = (type_name(media.kind), reference(&media));
        check_reference(&file)?;
        set_unless_blank(&mut file, "caption", Some(&markup::render(&media.caption)));
        if media.kind == MediaKind::Voice && may_be_ogg(&media) {
            file["voice"] = true.into();
        }
        Ok(typed(kind, file))
    }
}

/// Media as the header of a template or a card. It is [checked](check_header) when it is sent.
pub(crate) fn header(media: &Media) -> Value {
    typed(type_name(media.kind), reference(media))
}

pub(super) fn check_header(header: &Value, kinds: &[&str]) -> Result<(), TransportError> {
    let kind = header["type"].as_str().unwrap_or_default();
    require(kinds.contains(&kind), &format!("this header must be one of: {}", kinds.join(", ")))?;
    check_reference(&header[kind])
}

fn type_name(kind: MediaKind) -> &'static str {
    match kind {
        MediaKind::Image => "image",
        MediaKind::Video => "video",
        MediaKind::Audio | MediaKind::Voice => "audio",
        MediaKind::Sticker => "sticker",
        _ => "document",
    }
}

fn reference(media: &Media) -> Value {
    let mut file = match &media.source {
        Source::Url(url) => json!({ "link": url }),
        Source::Id(id) => json!({ "id": id }),
        _ => json!({}),
    };
    if media.kind == MediaKind::Document {
        set_unless_blank(&mut file, "filename", media.file_name.as_deref());
    }
    file
}

fn check_reference(file: &Value) -> Result<(), TransportError> {
    let has_id = !file["id"].is_null() && file["id"] != "";
    require(
        has_id || file["link"].as_str().is_some_and(is_web_url),
        "the file needs an http(s) URL, or an id from `WhatsApp::upload`",
    )
}

/// Only Ogg Opus can be a voice note. Any other recording goes as plain audio.
fn may_be_ogg(media: &Media) -> bool {
    match (&media.mime, &media.source) {
        (Some(mime), _) => matches!(essence(mime).as_str(), "audio/ogg" | "audio/opus"),
        (None, Source::Url(url)) => {
            let path = url.split(['?', '#']).next().unwrap_or_default().to_ascii_lowercase();
            ![".aac", ".amr", ".m4a", ".mp3"].iter().any(|ending| path.ends_with(ending))
        }
        _ => true,
    }
}
