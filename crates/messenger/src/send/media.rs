//! Files to send: by URL, by id or as an upload.

use botmesh_graph::{Request, Upload, wire::is_web_url};
use botmesh_spi::{Media, MediaKind, Source, TransportError};
use serde_json::{Value, json};

use super::{invalid, unsupported};

/// A message's `attachment`, and the bytes that have to go with it.
pub(crate) fn attachment(media: &Media) -> Result<(Value, Option<Upload>), TransportError> {
    let Source::Bytes(blob) = &media.source else {
        return Ok((reference(media.kind, &media.source)?, None));
    };
    // Only a reusable upload gets an id, which the transcript keeps in place of the bytes.
    let attachment = json!({ "type": type_of(media.kind)?, "payload": { "is_reusable": true } });
    Ok((attachment, Some(Upload::new(media, blob.0.clone()))))
}

/// The `attachment` for a file that Meta has or can fetch.
pub(crate) fn reference(kind: MediaKind, source: &Source) -> Result<Value, TransportError> {
    let payload = match (url_of(source), source) {
        (Some(url), _) => json!({ "url": url }),
        (_, Source::Id(id)) if !id.is_empty() => json!({ "attachment_id": id }),
        (_, Source::Id(_)) => return Err(invalid("the file's id is empty")),
        (_, Source::Path(_)) => return Err(unsupported("read the file and upload its bytes")),
        _ => return Err(unsupported("this takes a URL or an id: upload the file first")),
    };
    Ok(json!({ "type": type_of(kind)?, "payload": payload }))
}

pub(crate) fn attach(request: Request<'_>, upload: Option<Upload>) -> Request<'_> {
    match upload {
        Some(upload) => request.with_file("filedata", upload),
        None => request,
    }
}

/// The id of a file that came in is its URL.
pub(super) fn url_of(source: &Source) -> Option<&str> {
    match source {
        Source::Url(url) => Some(url),
        Source::Id(id) if is_web_url(id) => Some(id),
        _ => None,
    }
}

fn type_of(kind: MediaKind) -> Result<&'static str, TransportError> {
    match kind {
        MediaKind::Image => Ok("image"),
        MediaKind::Video => Ok("video"),
        MediaKind::Audio | MediaKind::Voice => Ok("audio"),
        MediaKind::Document => Ok("file"),
        _ => Err(unsupported("only images, video, audio and documents can be sent")),
    }
}
