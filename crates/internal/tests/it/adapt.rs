use botmesh_internal::{
    adapt::{Unfit, adapt},
    markdown::render,
};
use botmesh_spi::{
    Button, Buttons, Capabilities, Card, ChoiceLimits, Content, List, Location, Media, MediaKind,
    MediaLimits, Poll, Source, Span, Style, Template, Text,
};

/// A channel with tight limits.
fn small() -> Capabilities {
    let mut caps = Capabilities::default();
    let mut buttons = ChoiceLimits::new(2, 12, 5);
    buttons.id_bytes = 4;
    (caps.text, caps.buttons, caps.edit) = (60, vec![buttons], true);
    caps.media =
        vec![MediaLimits::new(MediaKind::Image, 4, 10), MediaLimits::new(MediaKind::Sticker, 4, 0)];
    caps
}

fn shape(content: impl Into<Content>) -> Vec<String> {
    let parts = adapt(content.into(), &small()).unwrap().parts;
    parts.iter().map(|part| format!("{}: {}", part.name(), part.text().unwrap().plain)).collect()
}

fn unfit(content: impl Into<Content>) -> String {
    adapt(content.into(), &small()).map(drop).as_ref().map_err(Unfit::to_string).unwrap_err()
}

fn picture() -> Source {
    Source::url("https://example.com/a.png")
}

#[test]
fn a_long_caption_goes_on_as_text() {
    assert_eq!(
        shape(Media::image(picture()).caption("A lamp. It is brass.")),
        ["media: A lamp. ", "text: It is brass."]
    );
    assert_eq!(
        shape(Media::new(MediaKind::Sticker, picture()).caption("Hi")),
        ["media: ", "text: Hi"]
    );
    assert_eq!(shape(Media::image(picture())), ["media: "]);
}

#[test]
fn buttons_go_under_the_last_part_of_a_long_text() {
    assert_eq!(
        shape(Buttons::new("It is ready. Send it?").button("y", "Yes")),
        ["text: It is ready.", "buttons:  Send it?"]
    );
}

#[test]
fn choices_that_break_any_limit_become_a_numbered_menu() {
    let two = || Buttons::new("Pick").button("a", "A");
    assert_eq!(shape(two().button("b", "B")), ["buttons: Pick"]);
    assert_eq!(shape(two().button("b", "B").button("c", "C")), ["text: Pick\n\n1. A\n2. B\n3. C"]);
    assert_eq!(shape(two().button("b", "Longer")), ["text: Pick\n\n1. A\n2. Longer"]);
    assert_eq!(shape(two().button("ééé", "B")), ["text: Pick\n\n1. A\n2. B"]);
    assert_eq!(
        shape(two().link("https://example.com", "Web")),
        ["text: Pick\n\n1. A\nWeb: https://example.com"]
    );
    assert_eq!(shape(Poll::new("Tea?", ["Yes", "No"])), ["text: Tea?\n\n1. Yes\n2. No"]);
}

#[test]
fn a_list_becomes_buttons_only_if_nothing_is_lost() {
    assert_eq!(shape(List::new("Pick", "Open").row("a", "A", "")), ["buttons: Pick"]);
    assert_eq!(
        shape(List::new("Pick", "Open").row("a", "A", "first")),
        ["text: Pick\n\n1. A — first"]
    );
}

#[test]
fn a_card_becomes_a_picture_and_buttons() {
    let card = || Card::new("Lamp", "£24").image(picture());
    assert_eq!(shape(card()), ["media: Lamp\n£24"]);
    assert_eq!(shape(card().button(Button::tap("buy", "Buy"))), ["media: ", "buttons: Lamp\n£24"]);
}

#[test]
fn links_are_spelled_out_where_there_are_no_styles() {
    assert_eq!(
        shape(render("**See** [it](https://a.example) or <https://b.example>", &[])),
        ["text: See it (https://a.example) or https://b.example"]
    );
}

#[test]
fn what_cannot_be_adapted_is_an_error_that_says_why() {
    assert_eq!(unfit(" \n"), "the text is empty");
    assert_eq!(unfit(Location::new(1.0, 2.0)), "this channel cannot send a location");
    assert_eq!(unfit(Location::new(f64::NAN, 2.0)), "the location is not on the globe");
    assert_eq!(unfit(Template::new("hello", "en")), "this channel cannot send a template");
    assert_eq!(unfit(Media::document(picture())), "this channel cannot send a document file");
    assert_eq!(
        unfit(Media::image(Source::bytes("12345"))),
        "the file's size in bytes is over this channel's limit of 4"
    );
    assert_eq!(
        unfit(Content::Edit { target: "1".into(), text: "x".repeat(61).into() }),
        "the edited text is over this channel's limit of 60"
    );
    assert_eq!(unfit(Buttons::new("Pick").button("a", " ")), "a choice has an empty label");
    assert_eq!(unfit(Buttons::new("").button("a", "A")), "choices need a text above them");
    let mut text = Text::from("é");
    text.spans.push(Span::new(0..1, Style::Bold));
    assert!(unfit(text).starts_with("a style lies outside its text"));
}

#[test]
fn buttons_take_the_first_form_that_they_fit() {
    let (mut taps, mut link) = (ChoiceLimits::new(2, 60, 5), ChoiceLimits::new(1, 60, 5));
    (taps.distinct, taps.unit) = (true, Some(botmesh_spi::TextUnit::Chars));
    (link.taps, link.links) = (false, true);
    let mut caps = small();
    (caps.buttons, caps.unit) = (vec![taps, link], botmesh_spi::TextUnit::Bytes);
    let kind = |buttons: Buttons| adapt(buttons.into(), &caps).unwrap().parts[0].name();
    let ask = || Buttons::new("?");
    assert_eq!(kind(ask().button("a", "はいはい").button("b", "No")), "buttons");
    assert_eq!(kind(ask().link("https://a.example", "Open")), "buttons");
    assert_eq!(kind(ask().link("https://a.example", "Open").button("b", "No")), "text");
    assert_eq!(kind(ask().button("a", "Same").button("b", "Same")), "text");
    assert_eq!(kind(ask().button("a", "One").button("a", "Two")), "text");
}

#[test]
fn a_cards_picture_is_held_to_the_limit_on_pictures() {
    let mut caps = small();
    caps.card = Some(ChoiceLimits::new(2, 12, 5));
    let card = |bytes: &'static str| Card::new("Lamp", "Brass").image(Source::bytes(bytes)).into();
    assert_eq!(adapt(card("four"), &caps).unwrap().parts[0].name(), "card");
    assert!(matches!(adapt(card("seven"), &caps), Err(Unfit::TooLarge { limit: 4, .. })));
}
