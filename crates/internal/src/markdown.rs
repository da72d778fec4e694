//! Turns Markdown into plain text with styles, which each transport writes in its own markup.

use std::{fmt::Write as _, mem::discriminant};

use botmesh_spi::{Span, Style, Text};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd, TextMergeStream};

/// Lists nested deeper than this are indented no further, so that output stays linear in input.
const MAX_INDENT: usize = 8;

/// Renders `source`, replacing each `{name}` that `values` lists.
///
/// Values go in after parsing, so nothing in them can be taken for markup.
pub fn render(source: &str, values: &[(String, String)]) -> Text {
    let mut writer = Writer { values, ..Writer::default() };
    // Whether the line holds only a bullet, which the next block should follow.
    let mut after_bullet = false;
    for event in TextMergeStream::new(Parser::new_ext(source, Options::ENABLE_STRIKETHROUGH)) {
        let starts_item = matches!(event, Event::Start(Tag::Item));
        match event {
            Event::Start(tag) => writer.start(tag, after_bullet),
            Event::End(tag) => writer.end(tag),
            Event::Code(code) => {
                writer.open(Style::Code);
                writer.write(&code);
                writer.close();
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => writer.write(&text),
            Event::SoftBreak | Event::HardBreak => writer.text.plain.push('\n'),
            Event::Rule => {
                writer.gap(2);
                writer.text.plain.push_str("———");
            }
            _ => {}
        }
        after_bullet = starts_item;
    }
    writer.text.spans.retain(|span| !span.range.is_empty());
    writer.text.is_composed = true;
    writer.text
}

#[derive(Default)]
struct Writer<'a> {
    values: &'a [(String, String)],
    text: Text,
    /// For each open element, whether it has a span.
    open: Vec<bool>,
    /// The spans of the open elements: at most one of each style.
    active: Vec<usize>,
    /// For each open list, its next number, unless it has bullets.
    lists: Vec<Option<u64>>,
    ends_with_written_newline: bool,
}

impl Writer<'_> {
    fn start(&mut self, tag: Tag<'_>, after_bullet: bool) {
        let is_block = matches!(
            tag,
            Tag::Paragraph
                | Tag::Heading { .. }
                | Tag::BlockQuote(_)
                | Tag::CodeBlock(_)
                | Tag::HtmlBlock
                | Tag::List(_)
        );
        if is_block && !after_bullet {
            self.gap(if self.lists.is_empty() { 2 } else { 1 });
        }
        match tag {
            Tag::Strong | Tag::Heading { .. } => self.open(Style::Bold),
            Tag::Emphasis => self.open(Style::Italic),
            Tag::Strikethrough => self.open(Style::Strike),
            Tag::BlockQuote(_) => self.open(Style::Quote),
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => {
                self.open(Style::CodeBlock(info.split_whitespace().take(1).collect()));
            }
            Tag::CodeBlock(CodeBlockKind::Indented) => self.open(Style::CodeBlock(String::new())),
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } if is_web_link(&dest_url) => {
                let mut url = String::new();
                fill(&dest_url, self.values, &mut url, push_url_encoded);
                self.open(Style::Link(url));
            }
            Tag::List(first) => {
                self.lists.push(first);
                self.open.push(false);
            }
            Tag::Item => {
                self.bullet();
                self.open.push(false);
            }
            _ => self.open.push(false),
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::List(_) => drop(self.lists.pop()),
            // These blocks keep their last line end, which would double the gap after them.
            TagEnd::CodeBlock | TagEnd::HtmlBlock if self.ends_with_written_newline => {
                self.text.plain.pop();
            }
            _ => {}
        }
        self.ends_with_written_newline = false;
        self.close();
    }

    fn bullet(&mut self) {
        self.gap(1);
        let plain = &mut self.text.plain;
        plain.push_str(&"  ".repeat(self.lists.len().saturating_sub(1).min(MAX_INDENT)));
        match self.lists.last_mut() {
            Some(Some(number)) => {
                let _ = write!(plain, "{number}. ");
                *number += 1;
            }
            _ => plain.push_str("• "),
        }
    }

    /// Ends the text so far, if any, with at least this many line ends.
    fn gap(&mut self, lines: usize) {
        let plain = &mut self.text.plain;
        if !plain.is_empty() {
            let present = plain.bytes().rev().take(lines).take_while(|byte| *byte == b'\n').count();
            plain.push_str(&"\n".repeat(lines - present));
        }
    }

    fn open(&mut self, style: Style) {
        // A style inside itself adds nothing, and platforms refuse some, such as nested quotes.
        let repeats = self.open_styles().any(|open| discriminant(open) == discriminant(&style));
        self.open.push(!repeats);
        if !repeats {
            let at = self.text.plain.len();
            self.active.push(self.text.spans.len());
            self.text.spans.push(Span::new(at..at, style));
        }
    }

    fn close(&mut self) {
        if self.open.pop() == Some(true)
            && let Some(index) = self.active.pop()
        {
            let Span { range, style, .. } = &mut self.text.spans[index];
            if let Style::Link(url) = style
                && range.start == self.text.plain.len()
            {
                self.text.plain.push_str(url);
            }
            range.end = self.text.plain.len();
        }
    }

    fn open_styles(&self) -> impl Iterator<Item = &Style> {
        self.active.iter().map(|index| &self.text.spans[*index].style)
    }

    fn write(&mut self, text: &str) {
        let in_code =
            self.open_styles().any(|style| matches!(style, Style::Code | Style::CodeBlock(_)));
        let push = if in_code { String::push_str } else { push_without_mentions };
        fill(text, self.values, &mut self.text.plain, push);
        self.ends_with_written_newline = text.ends_with('\n');
    }
}

fn is_web_link(url: &str) -> bool {
    let scheme = url.split_once(':').map_or("", |(scheme, _)| scheme);
    ["https", "http", "mailto", "tel"].iter().any(|known| scheme.eq_ignore_ascii_case(known))
}

/// Appends `template` to `out`, with `push` writing the value of each known `{name}`.
fn fill(
    template: &str,
    values: &[(String, String)],
    out: &mut String,
    push: fn(&mut String, &str),
) {
    let mut pieces = template.split('{');
    out.extend(pieces.next());
    for piece in pieces {
        let known = piece.split_once('}').and_then(|(name, rest)| {
            values.iter().find(|(known, _)| known == name).map(|(_, value)| (value, rest))
        });
        match known {
            Some((value, rest)) => {
                push(out, value);
                out.push_str(rest);
            }
            None => out.extend(["{", piece]),
        }
    }
}

/// Platforms find `@name` even in plain text. An invisible word joiner stops that.
fn push_without_mentions(out: &mut String, value: &str) {
    for c in value.chars() {
        let starts_mention = c == '@' && !out.ends_with(char::is_alphanumeric);
        out.push(c);
        if starts_mention {
            out.push('\u{2060}');
        }
    }
}

fn push_url_encoded(out: &mut String, value: &str) {
    out.extend(percent_encoding::utf8_percent_encode(value, percent_encoding::NON_ALPHANUMERIC));
}
