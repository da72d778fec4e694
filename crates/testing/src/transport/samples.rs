//! Content of which only the platform knows what is valid.

use std::collections::HashMap;

use botmesh_spi::{Content, Media, MediaKind, Source, Template};

/// What the suite sends where it cannot make content up. Start from the default and set fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Samples {
    /// A file of each kind. The defaults are a whole PNG and WebP, and the headers of an MP4, an
    /// M4A, an Ogg Opus file and a PDF. Bytes are padded with zeros to the size under test.
    pub files: HashMap<MediaKind, Media>,
    /// A card's picture. The default is the header of a JPEG.
    pub card_image: Source,
    /// A template that the platform knows. The default is `hello_world` in `en_US`.
    pub template: Template,
    /// An emoji that the bot may react with. The default is 👍.
    pub reaction: String,
    /// Anything else that has to be accepted, such as a native payload. The default is nothing.
    pub others: Vec<Content>,
}

const PNG: &[u8] =
    b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x06\0\0\0\x1f\x15\xc4\x89\
    \0\0\0\nIDATx\x9cc\0\x01\0\0\x05\0\x01\r\n-\xb4\0\0\0\0IEND\xaeB`\x82";
const JPEG: &[u8] = b"\xff\xd8\xff\xe0\0\x10JFIF\0\x01\x01\0\0\x01\0\x01\0\0\
    \xff\xc0\0\x0b\x08\0\x01\0\x01\x01\x01\x11\0\xff\xd9";
const WEBP: &[u8] = b"RIFF\x1a\0\0\0WEBPVP8L\r\0\0\0/\0\0\0\x10\x07\x10\x11\x11\x88\x88\xfe\x07\0";
const MP4: &[u8] = b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom\0\0\0\0mdat";
const M4A: &[u8] = b"\0\0\0\x18ftypM4A \0\0\0\0M4A isom\0\0\0\0mdat";
const OGG: &[u8] = b"OggS\0\x02\0\0\0\0\0\0\0\0\x01\0\0\0\0\0\0\0\x1c\x9f\xf5\xd9\x01\x13\
    OpusHead\x01\x01\x38\x01\x80\xbb\0\0\0\0\0";
const PDF: &[u8] = b"%PDF-1.4\n%%EOF\n";

impl Default for Samples {
    fn default() -> Self {
        let files = [
            (MediaKind::Image, "sample.png", "image/png", PNG),
            (MediaKind::Video, "sample.mp4", "video/mp4", MP4),
            (MediaKind::Audio, "sample.m4a", "audio/mp4", M4A),
            (MediaKind::Voice, "sample.ogg", "audio/ogg", OGG),
            (MediaKind::Document, "sample.pdf", "application/pdf", PDF),
            (MediaKind::Sticker, "sample.webp", "image/webp", WEBP),
        ];
        let files = files.map(|(kind, name, mime, bytes)| {
            (kind, Media::new(kind, Source::bytes(bytes)).file_name(name).mime(mime))
        });
        Self {
            files: files.into(),
            card_image: Source::bytes(JPEG),
            template: Template::new("hello_world", "en_US"),
            reaction: "👍".into(),
            others: Vec::new(),
        }
    }
}

impl Samples {
    pub(super) fn file(&self, kind: MediaKind) -> Media {
        let file = self.files.get(&kind).cloned();
        file.unwrap_or_else(|| panic!("there is no {kind:?} file: add one in `Platform::samples`"))
    }
}
