//! Fits content to what a platform can do: by splitting it, by falling back to something plainer,
//! or else with an error. Nothing is ever cut off.

mod choices;

use botmesh_spi::{
    Capabilities, Content, Media, MediaKind, MediaLimits, Source, Span, Style, Text,
};

use crate::{
    records::Choice,
    split::{self, GraphemeTooLong, is_blank},
};

/// Content that a platform can take.
#[derive(Debug, Default)]
pub struct Adapted {
    /// What to send, in order. There is at least one part.
    pub parts: Vec<Content>,
    /// The choices, in order, if they had to become a numbered menu.
    pub menu: Vec<Choice>,
}

/// Why content cannot go to a platform.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unfit {
    /// The platform has nothing like it.
    #[error("this channel cannot send a {0}")]
    Unsupported(String),
    /// It is over a limit and cannot be split.
    #[error("{what} is over this channel's limit of {limit}")]
    TooLarge {
        /// Which part of it.
        what: &'static str,
        /// The limit, in the platform's unit or in bytes.
        limit: usize,
    },
    /// No platform could take it.
    #[error("{0}")]
    Invalid(&'static str),
}

/// Fits `content` to `caps`.
pub fn adapt(mut content: Content, caps: &Capabilities) -> Result<Adapted, Unfit> {
    if let Some(text) = content.text_mut() {
        check_spans(text)?;
        if !caps.styles {
            spell_out_links(text);
        }
    }
    let mut adapter = Adapter { caps, out: Adapted::default() };
    adapter.content(content)?;
    if adapter.out.parts.is_empty() {
        return Err(Unfit::Invalid("the text is empty"));
    }
    Ok(adapter.out)
}

struct Adapter<'a> {
    caps: &'a Capabilities,
    out: Adapted,
}

impl Adapter<'_> {
    fn content(&mut self, content: Content) -> Result<(), Unfit> {
        let caps = self.caps;
        let supported = match content {
            Content::Text(text) => return self.text(text),
            Content::Media(media) => return self.media(media),
            Content::Buttons(buttons) => return self.buttons(buttons),
            Content::List(list) => return self.list(list),
            Content::Poll(poll) => return self.poll(poll),
            Content::Card(card) => return self.card(card),
            Content::Location(ref location) if !location.is_valid() => {
                return Err(Unfit::Invalid("the location is not on the globe"));
            }
            Content::Edit { ref text, .. } if is_blank(&text.plain) => {
                return Err(Unfit::Invalid("the text is empty"));
            }
            Content::Edit { ref text, .. } if caps.edit && !self.fits(text, caps.text) => {
                return Err(Unfit::TooLarge { what: "the edited text", limit: caps.text });
            }
            Content::Edit { .. } => caps.edit,
            Content::Delete { .. } => caps.delete,
            Content::Reaction { .. } => caps.reaction,
            Content::Location(_) => caps.location,
            Content::Contact(_) => caps.contact,
            Content::Template(_) => caps.template,
            Content::Native(_) => caps.native,
            _ => false,
        };
        if !supported {
            return Err(Unfit::Unsupported(content.name().to_owned()));
        }
        self.out.parts.push(content);
        Ok(())
    }

    fn fits(&self, text: &Text, limit: usize) -> bool {
        split::fits(&text.plain, limit, self.caps.unit)
            && self.caps.marked_up_length.is_none_or(|length| length(text) <= limit)
    }

    fn split(&self, text: Text, first_limit: usize, limit: usize) -> Result<Vec<Text>, Unfit> {
        let parts = match self.caps.marked_up_length {
            None => split::split(text, first_limit, limit, self.caps.unit),
            Some(length) => {
                split::split_marked_up(&text, first_limit, limit, self.caps.unit, length)
            }
        };
        parts.map_err(|GraphemeTooLong| Unfit::TooLarge {
            what: "a character with its markup",
            limit,
        })
    }

    fn push_texts(&mut self, texts: impl IntoIterator<Item = Text>) {
        self.out.parts.extend(texts.into_iter().map(Content::Text));
    }

    fn text(&mut self, text: Text) -> Result<(), Unfit> {
        let texts = self.split(text, self.caps.text, self.caps.text)?;
        self.push_texts(texts);
        Ok(())
    }

    /// The limits on a kind of file, if this one is within them.
    fn media_limits(&self, kind: MediaKind, source: &Source) -> Result<MediaLimits, Unfit> {
        let Some(limits) = self.caps.media.iter().find(|limits| limits.kind == kind) else {
            return Err(Unfit::Unsupported(format!("{kind:?} file").to_lowercase()));
        };
        if matches!(source, Source::Bytes(blob) if blob.0.len() > limits.bytes) {
            return Err(Unfit::TooLarge { what: "the file's size in bytes", limit: limits.bytes });
        }
        Ok(*limits)
    }

    fn media(&mut self, mut media: Media) -> Result<(), Unfit> {
        let limits = self.media_limits(media.kind, &media.source)?;
        let caption = std::mem::take(&mut media.caption);
        if limits.caption == 0 {
            self.out.parts.push(media.into());
            return self.text(caption);
        }
        let mut texts = self.split(caption, limits.caption, self.caps.text)?.into_iter();
        self.out.parts.push(media.caption(texts.next().unwrap_or_default()).into());
        self.push_texts(texts);
        Ok(())
    }
}

/// Spans are public fields, so a hook that rewrites the text can leave them pointing nowhere.
fn check_spans(text: &mut Text) -> Result<(), Unfit> {
    if text.spans.iter().any(|span| text.plain.get(span.range.clone()).is_none()) {
        return Err(Unfit::Invalid("a style lies outside its text: replace the text as a whole"));
    }
    text.spans.retain(|span| !span.range.is_empty());
    text.spans.sort_by_key(|span| span.range.start);
    Ok(())
}

/// Drops the styles, writing each link's URL after its text.
fn spell_out_links(text: &mut Text) {
    if text.spans.is_empty() {
        return;
    }
    let mut plain = String::with_capacity(text.plain.len());
    let mut copied = 0;
    for Span { range, style, .. } in text.spans.drain(..) {
        if let Style::Link(url) = style
            && range.end >= copied
            && text.plain[range.clone()] != url
        {
            plain.extend([&text.plain[copied..range.end], " (", &url, ")"]);
            copied = range.end;
        }
    }
    text.plain = plain + &text.plain[copied..];
}
