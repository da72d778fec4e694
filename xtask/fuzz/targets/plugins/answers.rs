//! What holds of a model's answer once its links are screened.

use std::sync::LazyLock;

use botmesh_core::{Markdown, Text};
use botmesh_spi::Style;
use regex::Regex;
use reqwest::Url;

use crate::links::{Links, Screen, inert};

static LINKS: LazyLock<Links> = LazyLock::new(|| {
    let mut links = Links::default();
    links.allow("https://post.example/track").unwrap();
    links.learn("Our terms are at https://docs.example/terms.");
    links
});

/// A URL as a platform finds it in plain text. This shares nothing with the plugin's own pattern.
static URL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?i-u)https?://[a-z0-9][!#-'*-;=?-Z\\^-~]*"#).unwrap());
/// A host that stands as a word. One with an `@` before it is an email address.
static HOST: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:^|[ \n])[a-z0-9]+\.(?:com|net|io|rs)(?:$|[ \n/])").unwrap());

pub fn check(answer: &str) {
    for has_styles in [false, true] {
        let whole = Screen::new(&LINKS, has_styles).finish(answer).ok();
        if let Some(whole) = &whole {
            check_sent(whole, has_styles);
            // A channel that cannot edit gets each paragraph rendered by itself.
            paragraphs(whole).iter().for_each(|it| check_sent(it.trim_matches('\n'), has_styles));
        }
        // A stream may also fail on a beginning that the rest would have made harmless. With styles,
        // it may take for prose what turns out to be code.
        if let Some(streamed) = stream(answer, has_styles).filter(|_| !has_styles) {
            assert_eq!(Some(streamed), whole);
        }
    }

    let shown = inert(answer);
    assert_eq!(shown.replace('\u{2060}', ""), answer.replace('\u{2060}', ""));
    assert!(!URL.is_match(&shown) && !HOST.is_match(&shown), "{shown:?}");
}

fn paragraphs(text: &str) -> Vec<String> {
    let (mut paragraphs, mut is_fenced) = (vec![String::new()], false);
    for line in text.split_inclusive('\n') {
        *paragraphs.last_mut().unwrap() += line;
        is_fenced ^= line.trim_start().starts_with("```");
        if line.ends_with('\n') && line.trim().is_empty() && !is_fenced {
            paragraphs.push(String::new());
        }
    }
    paragraphs
}

fn stream(answer: &str, has_styles: bool) -> Option<String> {
    let (mut screen, mut sent) = (Screen::new(&LINKS, has_styles), String::new());
    for piece in answer.chars().collect::<Vec<_>>().chunks(1 + answer.len() % 8) {
        let ready = screen.push(&String::from_iter(piece)).ok()?;
        if !ready.is_empty() {
            sent += &ready;
            check_sent(&sent, has_styles);
        }
    }
    Some(sent + &screen.finish("").ok()?)
}

fn check_sent(markdown: &str, has_styles: bool) {
    let text = Text::from(Markdown::new(markdown));
    for span in &text.spans {
        if let Style::Link(url) = &span.style {
            assert!(is_allowed(url), "{markdown:?} links to {url}");
        }
    }
    for url in URL.find_iter(&text.plain) {
        let url = url.as_str().trim_end_matches(|c| ".,;:!?'*_~`\\".contains(c));
        assert!(is_allowed(url), "{markdown:?} shows {url}");
    }
    let mut prose = text.plain.clone();
    let is_code = |style: &Style| has_styles && matches!(style, Style::Code | Style::CodeBlock(_));
    for span in text.spans.iter().rev().filter(|span| is_code(&span.style)) {
        prose.replace_range(span.range.clone(), "#");
    }
    assert!(!HOST.is_match(&prose), "{markdown:?} shows a host: {prose:?}");
}

fn is_allowed(url: &str) -> bool {
    let Ok(url) = Url::parse(url).map(String::from) else { return false };
    let below = url.strip_prefix("https://post.example/track");
    url == "https://docs.example/terms"
        || below.is_some_and(|it| it.is_empty() || it.starts_with(['/', '?', '#']))
}
