//! Buttons, lists, polls and cards: each in its own form if it fits, and at worst as a numbered menu.

use std::fmt::Write as _;

use botmesh_spi::{
    Button, ButtonAction, Buttons, Card, ChoiceLimits, List, Media, MediaKind, Poll, Source, Span,
    Style, Text,
};

use super::{Adapter, Unfit};
use crate::{
    records::Choice,
    split::{self, is_blank},
};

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
    fn title_fits(&self, title: &str, limits: ChoiceLimits) -> bool {
        split::fits(title, limits.title, limits.unit.unwrap_or(self.caps.unit))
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

    pub(super) fn buttons(&mut self, Buttons { text, buttons, .. }: Buttons) -> Result<(), Unfit> {
        self.choices(text, buttons.into_iter().map(Offer::from).collect())
    }

    pub(super) fn list(&mut self, mut list: List) -> Result<(), Unfit> {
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

    pub(super) fn poll(&mut self, poll: Poll) -> Result<(), Unfit> {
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

    pub(super) fn card(&mut self, card: Card) -> Result<(), Unfit> {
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
