//! Styles as WhatsApp's markup.

use botmesh_core::prelude::*;
use botmesh_spi::{Button, Card, List, Span, Style, Text, TextUnit};
use fake_graph::Call;
use proptest::{prelude::*, test_runner::TestRunner};

use crate::{rig::*, seeded};

const HAIR_SPACE: char = '\u{200A}';

async fn check(cases: &[(&str, &str)]) {
    let rig = Rig::start().await;
    for (markdown, expected) in cases {
        let sent = rig.parts(PHONE, Markdown::new(*markdown)).await;
        assert_eq!(sent[0].text().replace(HAIR_SPACE, "·"), *expected);
    }
}

#[tokio::test]
async fn styles_become_markers() {
    check(&[
        ("**a** *b* ~~c~~ `d`", "*a* _b_ ~c~ `d`"),
        ("***both***", "*_both_*"),
        ("**one\ntwo**", "*one*\n*two*"),
        ("**run `ls a*` now**", "run `ls a*` now"),
        ("**run `ls` now**", "*run `ls` now*"),
        ("```rust\nlet *a* = 1;\n  b\n```", "```let *a* = 1;\n  b```"),
        ("> one\n> **two**", "> one\n> *two*"),
        ("see [**this**](https://example.com/_a_).", "see *this* (https://example.com/_a_)."),
        (
            "<https://example.com> [me](mailto:a@example.com)",
            "https://example.com me (a@example.com)",
        ),
        ("un**believ**able", "unbelievable"),
    ])
    .await;
}

#[tokio::test]
async fn literal_markers_are_kept_apart_only_where_they_would_pair() {
    check(&[
        (r"**a** \*not bold\*", "*a* *·not bold*"),
        (r"\*note **a**", "*·note *a*"),
        (r"**a** 2 \* 3 \* 4, snake_case_name, \~5", "*a* 2 * 3 * 4, snake_case_name, ~5"),
        ("**a** \\_one\ntwo\\_", "*a* _one\ntwo_"),
        (
            r"**a** https://example.com/\_x\_/\*y\* example.com/\_x\_",
            "*a* https://example.com/_x_/*y* example.com/_x_",
        ),
        ("**a** `_x_`", "*a* `_x_`"),
    ])
    .await;
}

#[tokio::test]
async fn markers_hug_their_words() {
    let rig = Rig::start().await;
    let mut text = Text::from("a  b \n \n c  d");
    text.spans.push(Span::new(1..11, Style::Bold));
    assert_eq!(rig.parts(PHONE, text).await[0].text(), "a  *b* \n \n *c*  d");
}

#[tokio::test]
async fn values_are_not_taken_for_markup_and_a_plain_string_is_untouched() {
    let rig = Rig::start().await;
    let shown = |text: &str| text.replace(HAIR_SPACE, "·");
    for (plain, expected) in [
        ("*as* _typed_ ~x~ 👋", "*·as* _·typed_ ~·x~ 👋"),
        ("> one\n> two > three", ">· one\n>· two > three"),
        ("2 * 3, a_b_c, https://example.com/_x_", "2 * 3, a_b_c, https://example.com/_x_"),
    ] {
        let value = Markdown::new("{it}").with("it", plain);
        assert_eq!(shown(rig.parts(PHONE, value).await[0].text()), expected);
        assert_eq!(rig.parts(PHONE, plain).await[0].text(), plain);
    }
    let long =
        botmesh_core::t("botmesh-ambiguous").with("first", "*a* ".repeat(2000)).with("second", "b");
    let parts = rig.parts(PHONE, long).await;
    assert!(parts.len() > 1 && parts.iter().all(|part| !part.text().contains("*a*")));
    let sent = rig.sent(PHONE, botmesh_core::Template::new("hello", "en").parameter("*Zoë*")).await;
    let filled_in = sent["template"]["components"][0]["parameters"][0]["text"].as_str().unwrap();
    assert_eq!(shown(filled_in), "*·Zoë*");
}

fn styled() -> impl Strategy<Value = Text> {
    let link = Style::Link("https://example.com/_a".into());
    let block = Style::CodeBlock(String::new());
    let styles =
        vec![Style::Bold, Style::Italic, Style::Strike, Style::Code, Style::Quote, block, link];
    let piece =
        ("( |\n|x|x x|é|👋|\\*|_|~|`|\\.|a://b){1,8}", prop::sample::subsequence(styles, 0..3));
    (prop::collection::vec(piece, 1..12), prop_oneof![Just(1), 1..120]).prop_map(
        |(pieces, times)| {
            let mut text = Text::from("x ");
            for (words, styles) in (0..times).flat_map(|_| &pieces) {
                let range = text.plain.len()..text.plain.len() + words.len();
                text.spans
                    .extend(styles.iter().map(|style| Span::new(range.clone(), style.clone())));
                text.plain.push_str(words);
            }
            text
        },
    )
}

#[test]
fn whatever_the_engine_lets_through_fits_and_loses_no_letter() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let rig = runtime.block_on(Rig::start());
    let promised = rig.whatsapp.capabilities().marked_up_length.unwrap();
    let letters = |text: &str| text.matches('é').count();
    let property = |(text, shape): (Text, u8)| {
        let image = || Source::url("https://example.com/a.png");
        let content: Content = match shape {
            0 => Media::image(image()).caption(text.clone()).into(),
            1 => Buttons::new(text.clone()).button("a", "A").into(),
            2 => List::new(text.clone(), "Open").row("a", "A", "").into(),
            3 => Card::new("*t* ".repeat(15), text.clone())
                .image(image())
                .button(Button::tap("a", "A"))
                .into(),
            _ => text.clone().into(),
        };
        let parts = runtime.block_on(rig.parts(PHONE, content));
        prop_assert_eq!(
            parts.iter().map(Call::text).map(letters).sum::<usize>(),
            letters(&text.plain)
        );
        if let (4.., [only], false) = (shape, &parts[..], text.plain.ends_with(char::is_whitespace))
        {
            prop_assert_eq!(TextUnit::Utf16.measure(only.text()), promised(&text));
        }
        Ok(())
    };
    TestRunner::new(seeded(200)).run(&(styled(), 0..7_u8), property).unwrap();
}
