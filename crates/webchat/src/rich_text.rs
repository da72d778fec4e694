//! Styled text as a tree, which the page turns into DOM nodes without ever parsing markup.

use std::{iter::Peekable, ops::Range, slice};

use botmesh_spi::{Span, Style, Text};
use serde::Serialize;

/// Styles nested deeper than this are left out, which bounds the recursion here and in the page.
const MAX_DEPTH: usize = 16;

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Node<'a> {
    Plain(&'a str),
    Styled {
        style: &'static str,
        #[serde(skip_serializing_if = "Option::is_none")]
        url: Option<&'a str>,
        children: Vec<Node<'a>>,
    },
}

pub(crate) fn plain(text: &str) -> Vec<Node<'_>> {
    piece(text, 0..text.len()).into_iter().collect()
}

pub(crate) fn styled(text: &Text) -> Vec<Node<'_>> {
    nest(&text.plain, 0..text.plain.len(), &mut text.spans.iter().peekable(), 0)
}

/// Whether following `url` can do no more than open a page, an email or a call.
pub(crate) fn is_safe_link(url: &str) -> bool {
    ["https:", "http:", "mailto:", "tel:"].iter().any(|scheme| has_scheme(url, scheme))
}

pub(crate) fn has_scheme(url: &str, scheme: &str) -> bool {
    url.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme))
}

/// The nodes for `range`, taking the spans that start in it. A bad span costs only its style.
fn nest<'a>(
    text: &'a str,
    range: Range<usize>,
    spans: &mut Peekable<slice::Iter<'a, Span>>,
    depth: usize,
) -> Vec<Node<'a>> {
    let mut nodes = Vec::new();
    let mut done = range.start;
    while let Some(span) = spans.next_if(|span| span.range.start < range.end) {
        let inner = span.range.start.max(done)..span.range.end.min(range.end);
        if depth < MAX_DEPTH
            && piece(text, inner.clone()).is_some()
            && let Some((style, url)) = describe(&span.style)
        {
            nodes.extend(piece(text, done..inner.start));
            done = inner.end;
            nodes.push(Node::Styled { style, url, children: nest(text, inner, spans, depth + 1) });
        }
    }
    nodes.extend(piece(text, done..range.end));
    nodes
}

fn piece(text: &str, range: Range<usize>) -> Option<Node<'_>> {
    text.get(range).filter(|piece| !piece.is_empty()).map(Node::Plain)
}

fn describe(style: &Style) -> Option<(&'static str, Option<&str>)> {
    Some(match style {
        Style::Bold => ("bold", None),
        Style::Italic => ("italic", None),
        Style::Strike => ("strike", None),
        Style::Code => ("code", None),
        Style::CodeBlock(_) => ("code_block", None),
        Style::Quote => ("quote", None),
        Style::Link(url) if is_safe_link(url) => ("link", Some(url)),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn tree(plain: &str, spans: impl IntoIterator<Item = (Range<usize>, Style)>) -> Value {
        let mut text = Text::from(plain);
        text.spans = spans.into_iter().map(|(range, style)| Span::new(range, style)).collect();
        json!(styled(&text))
    }

    #[test]
    fn spans_nest() {
        let italic = json!({ "style": "italic", "children": ["é"] });
        assert_eq!(
            tree("a bé c", [(2..5, Style::Bold), (3..5, Style::Italic)]),
            json!(["a ", { "style": "bold", "children": ["b", italic] }, " c"]),
        );
    }

    #[test]
    fn a_link_that_could_run_code_is_only_text() {
        for url in ["javascript:alert(1)", " javascript:x", "data:text/html,x", "//a.example", ""] {
            assert_eq!(tree("here", [(0..4, Style::Link(url.into()))]), json!(["here"]), "{url}");
        }
        assert_eq!(
            tree("call", [(0..4, Style::Link("TEL:123".into()))]),
            json!([{ "style": "link", "url": "TEL:123", "children": ["call"] }]),
        );
    }

    #[test]
    fn a_span_inside_a_character_or_past_the_end_loses_no_text() {
        assert_eq!(tree("éa", [(1..3, Style::Bold), (7..9, Style::Code)]), json!(["éa"]));
    }

    #[test]
    fn nesting_is_bounded() {
        let tree = tree("deep", vec![(0..4, Style::Quote); 100_000]).to_string();
        assert_eq!(tree.matches("quote").count(), MAX_DEPTH);
        assert!(tree.contains("deep"));
    }
}
