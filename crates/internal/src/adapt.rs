//! Fits content to what a platform can do: by splitting it, by falling back to something plainer,
//! or else with an error. Nothing is ever cut off.

use std::fmt::Write as _;

use botmesh_spi::{
    Button, ButtonAction, Buttons, Capabilities, Card, ChoiceLimits, Content, List, Media,
    MediaKind, MediaLimits, Poll, Source, Span, Style, Text,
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

/// A button, a list's row or a poll's option.
struct Offer {
    button: Button,
    description: String,
}

impl From<Button> for Offer {
    fn from(button: Button) -> Self {
        Self { button, description: String::new() }
    }
}

impl Adapter<'_> {
    fn content(&mut self, content: Content) -> Result<(), Unfit> {
        let caps = self.caps;
        let supported = match content {
            Content::Text(text) => return self.text(text),
            Content::Media(media) => return self.media(media),
            Content::Buttons(Buttons { text, buttons, .. }) => {
                return self.choices(text, buttons.into_iter().map(Offer::from).collect());
            }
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

    fn title_fits(&self, title: &str, limits: ChoiceLimits) -> bool {
        split::fits(title, limits.title, limits.unit.unwrap_or(self.caps.unit))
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

    /// The first of the forms that the offers fit.
    fn admit(&self, forms: &[ChoiceLimits], offers: &[Offer]) -> Option<ChoiceLimits> {
        let buttons: Vec<_> = offers.iter().map(|offer| offer.button.clone()).collect();
        forms.iter().copied().find(|form| {
            let unit = form.unit.unwrap_or(self.caps.unit);
            form.takes(&buttons, unit)
                && offers.iter().all(|it| split::fits(&it.description, form.description, unit))
        })
    }

    /// Sends as plain text what does not fit above the choices, and returns the rest.
    fn lead_in(&mut self, text: Text, limit: usize) -> Result<Text, Unfit> {
        let mut texts = self.split(text, self.caps.text, self.caps.text)?;
        let last = texts.pop().unwrap_or_default();
        texts.extend(self.split(last, limit, limit)?);
        let last = texts.pop().ok_or(Unfit::Invalid("choices need a text above them"))?;
        self.push_texts(texts);
        Ok(last)
    }

    fn choices(&mut self, text: Text, offers: Vec<Offer>) -> Result<(), Unfit> {
        check_offers(&offers)?;
        match self.admit(&self.caps.buttons, &offers) {
            Some(limits) if !offers.is_empty() => {
                let mut buttons = Buttons::new(self.lead_in(text, limits.text)?);
                buttons.buttons.extend(offers.into_iter().map(|offer| offer.button));
                self.out.parts.push(buttons.into());
                Ok(())
            }
            _ => self.menu(text, offers),
        }
    }

    fn list(&mut self, mut list: List) -> Result<(), Unfit> {
        let offers: Vec<_> = (list.rows.iter().cloned())
            .map(|row| Offer {
                button: Button::tap(row.id, row.label),
                description: row.description,
            })
            .collect();
        check_offers(&offers)?;
        match self.admit(self.caps.list.as_slice(), &offers) {
            Some(limits) if !offers.is_empty() && self.title_fits(&list.label, limits) => {
                list.text = self.lead_in(list.text, limits.text)?;
                self.out.parts.push(list.into());
                Ok(())
            }
            _ => self.choices(list.text, offers),
        }
    }

    fn poll(&mut self, poll: Poll) -> Result<(), Unfit> {
        if poll.options.is_empty() || is_blank(&poll.question) {
            return Err(Unfit::Invalid("a poll needs a question and an option"));
        }
        let offers: Vec<_> =
            poll.options.iter().map(|option| Button::tap(option, option).into()).collect();
        check_offers(&offers)?;
        match self.admit(self.caps.poll.as_slice(), &offers) {
            Some(limits) if split::fits(&poll.question, limits.text, self.caps.unit) => {
                self.out.parts.push(poll.into());
                Ok(())
            }
            _ => self.menu(poll.question.into(), offers),
        }
    }

    fn card(&mut self, card: Card) -> Result<(), Unfit> {
        let offers: Vec<_> = card.buttons.iter().cloned().map(Offer::from).collect();
        check_offers(&offers)?;
        if let Some(limits) = self.admit(self.caps.card.as_slice(), &offers)
            && self.title_fits(&card.title, limits)
            && self.fits(&card.text, limits.text)
            && (!limits.picture_by_url || matches!(card.image, None | Some(Source::Url(_))))
        {
            if let Some(image) = &card.image {
                self.media_limits(MediaKind::Image, image)?;
            }
            self.out.parts.push(card.into());
            return Ok(());
        }
        let text = under_heading(card.title, card.text, self.caps.styles);
        match card.image.map(Media::image) {
            Some(image) if offers.is_empty() => self.media(image.caption(text)),
            Some(image) => self.media(image).and_then(|()| self.choices(text, offers)),
            None => self.choices(text, offers),
        }
    }

    fn menu(&mut self, mut text: Text, offers: Vec<Offer>) -> Result<(), Unfit> {
        if !offers.is_empty() && !text.plain.is_empty() {
            text.plain.push('\n');
        }
        for Offer { button: Button { label, action, .. }, description } in offers {
            let _ = match action {
                ButtonAction::Tap(id) => {
                    let written = write!(text.plain, "\n{}. {label}", self.out.menu.len() + 1);
                    self.out.menu.push(Choice { id, label });
                    written
                }
                ButtonAction::Link(url) => write!(text.plain, "\n{label}: {url}"),
                _ => return Err(Unfit::Unsupported("button of this kind".to_owned())),
            };
            if !description.is_empty() {
                text.plain.extend([" — ", &description]);
            }
        }
        self.text(text)
    }
}

fn check_offers(offers: &[Offer]) -> Result<(), Unfit> {
    for Offer { button, .. } in offers {
        if is_blank(&button.label) {
            return Err(Unfit::Invalid("a choice has an empty label"));
        }
        if matches!(&button.action, ButtonAction::Tap(it) | ButtonAction::Link(it) if it.is_empty())
        {
            return Err(Unfit::Invalid("a choice has an empty id or URL"));
        }
    }
    Ok(())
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

fn under_heading(title: String, body: Text, styled: bool) -> Text {
    let mut text = Text::from(title);
    text.is_composed = body.is_composed;
    if !text.plain.is_empty() {
        text.spans.extend(styled.then(|| Span::new(0..text.plain.len(), Style::Bold)));
        text.plain.extend((!body.plain.is_empty()).then_some('\n'));
    }
    let shift = text.plain.len();
    text.plain.push_str(&body.plain);
    text.spans.extend(
        body.spans.into_iter().map(|Span { range, style, .. }| {
            Span::new(range.start + shift..range.end + shift, style)
        }),
    );
    text
}
