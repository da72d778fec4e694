//! Files, and the cards that are built on them.

use botmesh_spi::{Card, Media, MediaKind, Source, Span, Style, Text};
use serde_json::json;
use teloxide_core::types::InlineKeyboardMarkup;

use super::{
    compose::{Composed, Composer},
    entities, invalid, keyboard, unsupported,
};
use crate::api::Upload;

/// How one kind of file is sent.
struct FileMethod {
    method: &'static str,
    field: &'static str,
    default_name: &'static str,
}

const PHOTO: FileMethod = FileMethod::new("sendPhoto", "photo", "photo.jpg");

impl FileMethod {
    const fn new(method: &'static str, field: &'static str, default_name: &'static str) -> Self {
        Self { method, field, default_name }
    }
}

impl Composer<'_> {
    pub(super) fn card<'c>(&self, card: &'c Card) -> Composed<'c> {
        let (text, keyboard) = (card_text(card), keyboard::of_buttons(&card.buttons)?);
        match &card.image {
            None => Ok(self.text(&text, keyboard)),
            Some(_) if self.is_guest() => Err(unsupported("picture", "as a guest")),
            Some(image) => self.file(&PHOTO, image, (None, None), &text, keyboard),
        }
    }

    pub(super) fn media<'c>(&self, media: &'c Media) -> Composed<'c> {
        let (name, mime) = (media.file_name.as_deref(), media.mime.as_deref());
        let how = match media.kind {
            MediaKind::Image => PHOTO,
            MediaKind::Video if mime == Some("image/gif") => {
                FileMethod::new("sendAnimation", "animation", "animation.gif")
            }
            MediaKind::Video => FileMethod::new("sendVideo", "video", "video.mp4"),
            MediaKind::Audio => FileMethod::new("sendAudio", "audio", "audio.mp3"),
            MediaKind::Voice => FileMethod::new("sendVoice", "voice", "voice.ogg"),
            MediaKind::Sticker => FileMethod::new("sendSticker", "sticker", "sticker.webp"),
            _ => FileMethod::new("sendDocument", "document", "file"),
        };
        self.file(&how, &media.source, (name, mime), &media.caption, None)
    }

    /// teloxide's types for these methods can be sent only by its own client.
    fn file<'c>(
        &self,
        how: &FileMethod,
        source: &'c Source,
        (name, mime): (Option<&'c str>, Option<&'c str>),
        caption: &Text,
        keyboard: Option<InlineKeyboardMarkup>,
    ) -> Composed<'c> {
        let mut params = json!({ "chat_id": self.address.chat });
        if !caption.plain.is_empty() {
            params["caption"] = json!(caption.plain);
        }
        if let Some(entities) = entities::of(caption) {
            params["caption_entities"] = json!(entities);
        }
        if let Some(keyboard) = keyboard {
            params["reply_markup"] = json!(keyboard);
        }
        params[how.field] = match source {
            Source::Url(url) => json!(url),
            Source::Id(id) => json!(id),
            Source::Bytes(blob) => {
                let file_name = name.filter(|name| !name.is_empty()).unwrap_or(how.default_name);
                let upload = Upload { field: how.field, file_name, mime, bytes: &blob.0 };
                return Ok(self.placed(how.method, &params).upload(upload));
            }
            _ => return Err(invalid("a file must come as a URL, an id or bytes")),
        };
        Ok(self.placed(how.method, &params))
    }
}

/// The title in bold, above the text.
fn card_text(card: &Card) -> Text {
    let gap = if card.title.is_empty() || card.text.plain.is_empty() { "" } else { "\n" };
    let mut text = Text::from([&card.title, gap, &card.text.plain].concat());
    let shift = card.title.len() + gap.len();
    text.spans.push(Span::new(0..card.title.len(), Style::Bold));
    for Span { range, style, .. } in &card.text.spans {
        text.spans.push(Span::new(range.start + shift..range.end + shift, style.clone()));
    }
    text
}
