//! Styles as WhatsApp's markup.
//!
//! A marker counts if it hugs what it marks, has no letter or digit on its outer side, and finds its
//! partner on the same line. A style that cannot be written so is left out, or its markers would show.

mod literals;
mod runs;

use std::borrow::Cow;

use botmesh_spi::{Span, Style, Text};

use self::runs::{Layout, Run};

/// What a character of the output is there for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Prose,
    /// Part of code or of a URL, which has to stay as it is.
    Verbatim,
    Opens,
    Closes,
}

/// Something to write before the byte at an offset.
struct Insertion<'a> {
    at: usize,
    text: Cow<'a, str>,
    role: Role,
}

/// A text with its styles written as WhatsApp's markup, and nothing else in it taken for a style. An
/// application's own string is left as it is, since there is no escape that would not alter it.
pub fn render(text: &Text) -> Cow<'_, str> {
    let needs_guard = text.is_composed && text.plain.contains(literals::is_special);
    if text.spans.is_empty() && !needs_guard {
        return Cow::Borrowed(&text.plain);
    }
    let layout = Layout::of(text);
    let mut insertions = insertions(text, &layout).into_iter().peekable();
    let mut written = Vec::with_capacity(text.plain.len());
    let ends = [(text.plain.len(), None)];
    for (at, character) in text.plain.char_indices().map(|(at, it)| (at, Some(it))).chain(ends) {
        while let Some(Insertion { text, role, .. }) = insertions.next_if(|it| it.at == at) {
            written.extend(text.chars().map(|it| (it, role)));
        }
        let role = if layout.is_verbatim(at) { Role::Verbatim } else { Role::Prose };
        written.extend(character.map(|it| (it, role)));
    }
    Cow::Owned(literals::keep_apart(&written))
}

fn insertions<'a>(text: &'a Text, layout: &Layout) -> Vec<Insertion<'a>> {
    let marker = |at, run: &Run, role| Insertion { at, text: run.marker.into(), role };
    let closers = layout.runs.iter().rev().map(|run| marker(run.range.end, run, Role::Closes));
    let urls = text.spans.iter().filter_map(|span| spelled_out_link(&text.plain, span));
    let quotes = layout.quoted_lines.iter().map(|&at| Insertion {
        at,
        text: "> ".into(),
        role: Role::Verbatim,
    });
    let openers = layout.runs.iter().map(|run| marker(run.range.start, run, Role::Opens));
    // The sort is stable, so this is their order at one offset.
    let mut all: Vec<_> = closers.chain(urls).chain(quotes).chain(openers).collect();
    all.sort_by_key(|it| it.at);
    all
}

fn spelled_out_link<'a>(plain: &str, span: &Span) -> Option<Insertion<'a>> {
    let Style::Link(url) = &span.style else { return None };
    let label = plain.get(span.range.clone())?.trim_end();
    let target = url.strip_prefix("mailto:").or_else(|| url.strip_prefix("tel:")).unwrap_or(url);
    (![url, target].contains(&label.trim_start())).then(|| Insertion {
        at: span.range.start + label.len(),
        text: format!(" ({target})").into(),
        role: Role::Verbatim,
    })
}

fn can_open(before: Option<char>, after: Option<char>) -> bool {
    before.is_none_or(|it| !it.is_alphanumeric()) && after.is_some_and(|it| !it.is_whitespace())
}

fn can_close(before: Option<char>, after: Option<char>) -> bool {
    can_open(after, before)
}
