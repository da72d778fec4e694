use botmesh_internal::markdown::render;
use botmesh_spi::{Style, Text};
use proptest::prelude::*;

fn styled(text: &Text) -> Vec<(&str, Style)> {
    text.spans.iter().map(|span| (&text.plain[span.range.clone()], span.style.clone())).collect()
}

fn with(source: &str, value: &str) -> Text {
    render(source, &[("it".to_owned(), value.to_owned())])
}

#[test]
fn inline_markup_becomes_styles() {
    let text =
        render("**a _b_** ~~c~~ `d` [e](https://example.com) [f](javascript:x) <b>g</b>", &[]);
    assert_eq!(text.plain, "a b c d e f <b>g</b>");
    let link = Style::Link("https://example.com".into());
    assert_eq!(
        styled(&text),
        [
            ("a b", Style::Bold),
            ("b", Style::Italic),
            ("c", Style::Strike),
            ("d", Style::Code),
            ("e", link)
        ]
    );
}

#[test]
fn blocks_keep_their_shape() {
    let text = render(
        "# Title\none\ntwo\n\n- a\n  1. b\n  2. c\n- d\n\n> q\n> > r\n\n```rust\nlet x;\n```\nend",
        &[],
    );
    assert_eq!(
        text.plain,
        "Title\n\none\ntwo\n\n• a\n  1. b\n  2. c\n• d\n\nq\n\nr\n\nlet x;\n\nend"
    );
    assert_eq!(
        styled(&text),
        [
            ("Title", Style::Bold),
            ("q\n\nr", Style::Quote),
            ("let x;", Style::CodeBlock("rust".into()))
        ]
    );
}

#[test]
fn a_link_with_no_text_shows_its_url() {
    assert_eq!(
        render("See ![](https://example.com/a.png)", &[]).plain,
        "See https://example.com/a.png"
    );
}

#[test]
fn values_ping_nobody_and_cannot_leave_a_url() {
    assert_eq!(
        with("{it} {other}", "@everyone a@example.com").plain,
        "@\u{2060}everyone a@example.com {other}"
    );
    let text = with("[track](https://example.com/{it})", "a/b?c) d");
    assert_eq!(
        styled(&text),
        [("track", Style::Link("https://example.com/a%2Fb%3Fc%29%20d".into()))]
    );
}

#[test]
fn deep_nesting_gives_output_no_larger_than_a_multiple_of_the_input() {
    for source in [
        ">".repeat(20_000) + " a",
        "- ".repeat(5000) + "a",
        "*a ".repeat(5000) + &"b* ".repeat(5000),
    ] {
        let text = render(&source, &[]);
        assert!(text.plain.len() < 16 * source.len() && text.spans.len() <= 1);
    }
}

const MARKUP: &str = "([ab é\n*_`~>#\\[\\](){}!-]|```|\n\n|1\\. |<p>|https://x|    ){0,40}";

proptest! {
    #![proptest_config(crate::seeded(1500))]

    #[test]
    fn a_value_stays_text(value in MARKUP) {
        let text = with("**[{it}]** `<{it}>`", &value);
        prop_assert_eq!(&text.plain, &format!("[{value}] <{value}>"));
        let (bold, code) = (format!("[{value}]"), format!("<{value}>"));
        prop_assert_eq!(styled(&text), [(&*bold, Style::Bold), (&*code, Style::Code)]);
    }

    #[test]
    fn styles_lie_in_the_text_and_nest(source in MARKUP) {
        let text = render(&source, &[]);
        for (index, span) in text.spans.iter().enumerate() {
            prop_assert!(text.plain.get(span.range.clone()).is_some_and(|it| !it.is_empty()));
            for later in &text.spans[index + 1..] {
                prop_assert!(later.range.start >= span.range.start);
                prop_assert!(later.range.start >= span.range.end || later.range.end <= span.range.end);
            }
        }
    }
}
