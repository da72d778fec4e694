//! Uploads and downloads.

use botmesh_graph::{Graph, Request, Upload, wire::Scalar};
use botmesh_spi::{ErrorClass, Failures, Id, Media, MediaKind, Refusal, TransportError};
use bytes::Bytes;
use serde_json::{Value, json};

use crate::{
    errors::{refused, require},
    limits::{STILL_STICKER, largest_file},
};

/// A file that WhatsApp takes, going by its type and size.
pub(crate) struct File(Upload);

impl File {
    pub(crate) fn new(media: &Media, bytes: &Bytes) -> Result<Self, TransportError> {
        require(!bytes.is_empty(), "the file is empty")?;
        let upload = Upload::new(media, bytes.clone());
        let mime = essence(upload.mime());
        let wanted = if media.kind == MediaKind::Voice { MediaKind::Audio } else { media.kind };
        // Whatever can be uploaded can also go as a document.
        let kind = kind_of(&mime).filter(|kind| *kind == wanted || wanted == MediaKind::Document);
        let Some(kind) = kind else {
            let why = format!("{}, not {mime:.80}", accepted_as(wanted));
            return Err(refused(Refusal::Unsupported, why));
        };
        let is_still_sticker = kind == MediaKind::Sticker && !is_animated(bytes);
        let limit = if is_still_sticker { STILL_STICKER } else { largest_file(kind) };
        if bytes.len() > limit {
            let why = format!("this {mime} file has {} bytes, and {limit} fit", bytes.len());
            return Err(refused(Refusal::TooLarge, why));
        }
        Ok(Self(upload))
    }

    pub(crate) fn mime(&self) -> &str {
        self.0.mime()
    }

    pub(crate) async fn upload(
        self,
        graph: &Graph,
        account: &str,
        failures: Failures,
    ) -> Result<Id, TransportError> {
        let path = [account, "media"];
        let fields = json!({ "messaging_product": "whatsapp", "type": essence(self.mime()) });
        let request = Request::post(&path, &fields).with_file("file", self.0);
        let answer = graph.call(account, request.repeatable().after(failures)).await?;
        Ok(Scalar::of(&answer["id"]).ok_or_else(|| answer_lacks("an upload's id"))?.0)
    }
}

/// A media type without its parameters.
pub(crate) fn essence(mime: &str) -> String {
    mime.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}

fn kind_of(mime: &str) -> Option<MediaKind> {
    Some(match mime.split_once('/')? {
        ("image", "jpeg" | "png") => MediaKind::Image,
        ("image", "webp") => MediaKind::Sticker,
        ("video", "mp4" | "3gpp") => MediaKind::Video,
        ("audio", "aac" | "amr" | "mpeg" | "mp4" | "ogg") => MediaKind::Audio,
        ("text", "plain")
        | (
            "application",
            "pdf"
            | "msword"
            | "vnd.ms-excel"
            | "vnd.ms-powerpoint"
            | "vnd.openxmlformats-officedocument.wordprocessingml.document"
            | "vnd.openxmlformats-officedocument.spreadsheetml.sheet"
            | "vnd.openxmlformats-officedocument.presentationml.presentation",
        ) => MediaKind::Document,
        _ => return None,
    })
}

fn accepted_as(kind: MediaKind) -> &'static str {
    match kind {
        MediaKind::Image => "an image must be JPEG or PNG",
        MediaKind::Video => "a video must be MP4 or 3GP",
        MediaKind::Audio => "audio must be AAC, AMR, MP3, M4A or Ogg Opus",
        MediaKind::Sticker => "a sticker must be WebP",
        _ => "a document must be PDF, Office or text (declare any text as text/plain)",
    }
}

/// Reads the flag in an extended WebP header.
fn is_animated(webp: &[u8]) -> bool {
    matches!(webp.get(12..21), Some([b'V', b'P', b'8', b'X', .., flags]) if flags & 0b10 != 0)
}

pub(crate) async fn download(
    graph: &Graph,
    account: &str,
    id: &str,
    max_bytes: usize,
) -> Result<Bytes, TransportError> {
    require(!id.is_empty(), "the file has no id")?;
    // A file's URL lasts five minutes, so a missing one is looked up again.
    let mut may_repeat = true;
    loop {
        let found = graph.call(account, Request::get(&[id], &Value::Null)).await?;
        graph.check_size(
            Scalar::of(&found["file_size"]).and_then(|it| it.0.parse().ok()),
            max_bytes,
        )?;
        let url = found["url"].as_str().ok_or_else(|| answer_lacks("the file's URL"))?;
        match graph.download(url, Some(account), max_bytes).await {
            Err(failure) if may_repeat && failure.http_status().is_some_and(|it| it == 404) => {
                may_repeat = false;
            }
            outcome => return Ok(outcome?),
        }
    }
}

fn answer_lacks(what: &str) -> TransportError {
    TransportError::new(ErrorClass::Retry, format!("WhatsApp: the answer lacks {what}"))
}
