//! Buttons, lists, polls and cards, with every limit reached at once.

use botmesh_spi::{
    Button, Buttons, Capabilities, Card, ChoiceLimits, List, MediaKind, Poll, Text, TextUnit,
};

use super::{
    Platform,
    filler::{self, LETTERS},
    rig::Rig,
};

/// A larger limit is tried at this count.
const MOST_CHOICES: usize = 200;

/// Each form of buttons is accepted at its fullest: as taps, as links and as both.
pub async fn sends_buttons_at_their_limits(platform: impl Platform) {
    let (rig, user) = Rig::in_chat(platform).await;
    let can = &rig.can;
    for full in Full::each(&can.buttons, can) {
        for (actions, buttons) in full.button_sets() {
            // The engine fits the text to the first form that takes the buttons.
            let first = can.buttons.iter().find(|form| form.takes(&buttons, can.unit));
            let mut menu = Buttons::new(full.text(first.unwrap_or(full.form).text.min(can.text)));
            menu.buttons = buttons;
            rig.expect_accepted(&user, &full.describe(&format!("a set of {actions}")), menu).await;
        }
    }
    rig.stop().await;
}

/// A list is accepted at its fullest.
pub async fn sends_a_list_at_its_limits(platform: impl Platform) {
    let (rig, user) = Rig::in_chat(platform).await;
    for full in Full::each(rig.can.list.as_slice(), &rig.can) {
        let form = full.form;
        let mut list = List::new(full.text(form.text.min(rig.can.text)), full.label(0, form.title));
        for row in full.numbers() {
            let description = full.label(row, form.description);
            list = list.row(full.id(row), full.label(row, form.label), description);
        }
        rig.expect_accepted(&user, &full.describe("a list"), list).await;
    }
    rig.stop().await;
}

/// A poll is accepted at its fullest.
pub async fn sends_a_poll_at_its_limits(platform: impl Platform) {
    let (rig, user) = Rig::in_chat(platform).await;
    for full in Full::each(rig.can.poll.as_slice(), &rig.can) {
        let option = |number| {
            let mut option = full.label(number, full.form.label);
            // An option is its own id.
            option.truncate(option.floor_char_boundary(full.form.id_bytes));
            option
        };
        let question = filler::plain(full.letter, full.form.text, rig.can.unit);
        let poll = Poll::new(question, full.numbers().map(option));
        rig.expect_accepted(&user, &full.describe("a poll"), poll).await;
    }
    rig.stop().await;
}

/// A card is accepted at its fullest, with a picture and without.
pub async fn sends_a_card_at_its_limits(platform: impl Platform) {
    let (rig, user) = Rig::in_chat(platform).await;
    let has_images = rig.can.media.iter().any(|limits| limits.kind == MediaKind::Image);
    let image = rig.platform.samples().card_image;
    for full in Full::each(rig.can.card.as_slice(), &rig.can) {
        for (actions, buttons) in full.button_sets().chain([("no buttons", Vec::new())]) {
            let mut card = Card::new(full.label(0, full.form.title), full.text(full.form.text));
            card.buttons = buttons;
            let what = full.describe(&format!("a card with {actions}"));
            rig.expect_accepted(&user, &what, card.clone()).await;
            if has_images {
                let what = full.describe(&format!("a card with a picture and {actions}"));
                rig.expect_accepted(&user, &what, card.image(image.clone())).await;
            }
        }
    }
    rig.stop().await;
}

/// Fills one form with one letter.
struct Full<'a> {
    form: &'a ChoiceLimits,
    can: &'a Capabilities,
    letter: char,
}

impl<'a> Full<'a> {
    fn each(forms: &'a [ChoiceLimits], can: &'a Capabilities) -> impl Iterator<Item = Self> {
        forms.iter().flat_map(move |form| LETTERS.map(|letter| Self { form, can, letter }))
    }

    fn describe(&self, what: &str) -> String {
        format!("{what}, filled with {:?} up to {:?},", self.letter, self.form)
    }

    fn numbers(&self) -> impl Iterator<Item = usize> {
        0..self.form.count.min(MOST_CHOICES)
    }

    fn text(&self, limit: usize) -> Text {
        filler::text(self.letter, limit, self.can)
    }

    fn label(&self, number: usize, limit: usize) -> String {
        filler::label(number, self.letter, limit, self.form.unit.unwrap_or(self.can.unit))
    }

    fn id(&self, number: usize) -> String {
        filler::label(number, self.letter, self.form.id_bytes, TextUnit::Bytes)
    }

    fn button_sets(&self) -> impl Iterator<Item = (&'static str, Vec<Button>)> {
        let set = |is_link: fn(usize) -> bool| {
            let button = |number| match (is_link(number), self.label(number, self.form.label)) {
                (true, label) => Button::link(format!("https://example.com/{number}"), label),
                (false, label) => Button::tap(self.id(number), label),
            };
            self.numbers().map(button).collect()
        };
        let ChoiceLimits { taps, links, .. } = *self.form;
        let sets = [
            taps.then(|| ("taps", set(|_| false))),
            links.then(|| ("links", set(|_| true))),
            (taps && links).then(|| ("taps and links", set(|number| number % 2 == 1))),
        ];
        sets.into_iter().flatten()
    }
}
