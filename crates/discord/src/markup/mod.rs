//! Text and its styles as Discord's Markdown.

mod escapes;

use std::{iter::Peekable, ops::Range, slice};

use botmesh_spi::{Span, Style, Text};

/// Parts markers that would otherwise be read as one.
const ZERO_WIDTH_SPACE: char = '\u{200B}';

pub(crate) fn write(text: &Text) -> String {
    let mut writer = Writer {
        plain: &text.plain,
        escapes: escapes::find(&text.plain, !text.spans.is_empty()),
        spans: text.spans.iter().peekable(),
        open: Vec::new(),
        closed_at: None,
        out: String::with_capacity(text.plain.len()),
    };
    writer.range(0..text.plain.len());
    writer.out
}

struct Writer<'a> {
    plain: &'a str,
    /// For each byte, whether a backslash goes before it.
    escapes: Vec<bool>,
    spans: Peekable<slice::Iter<'a, Span>>,
    open: Vec<&'a Style>,
    /// Where the newest closing marker ends in `out`.
    closed_at: Option<usize>,
    out: String,
}

impl<'a> Writer<'a> {
    /// Writes a range, with the styles that start in it.
    fn range(&mut self, Range { mut start, end }: Range<usize>) {
        while let Some(span) = self.spans.next_if(|span| span.range.start < end) {
            let range = span.range.start.max(start)..span.range.end.min(end);
            if let Some(range) = self.place(range, &span.style) {
                self.literal(start..range.start);
                start = range.end;
                self.open.push(&span.style);
                self.styled(range, &span.style);
                self.open.pop();
            }
        }
        self.literal(start..end);
    }

    /// Where a style's markers go, if it can be shown.
    fn place(&self, range: Range<usize>, style: &Style) -> Option<Range<usize>> {
        let text = self.plain.get(range.clone()).filter(|text| !text.trim().is_empty())?;
        let is_alike =
            |open: &&Style| std::mem::discriminant(*open) == std::mem::discriminant(style);
        match style {
            _ if self.open.iter().any(is_alike) => None,
            Style::Link(url) if url == text => None,
            Style::Quote => (range.start == 0 || self.plain[..range.start].ends_with('\n'))
                .then(|| range.start..range.start + text.trim_end().len()),
            Style::Code | Style::CodeBlock(_) => Some(range),
            // A marker beside a space has no effect.
            _ => Some(range.end - text.trim_start().len()..range.start + text.trim_end().len()),
        }
    }

    fn styled(&mut self, range: Range<usize>, style: &'a Style) {
        let text = &self.plain[range.clone()];
        match style {
            Style::Bold => self.between("**", range, "**"),
            Style::Italic => self.between("*", range, "*"),
            Style::Strike => self.between("~~", range, "~~"),
            Style::Quote => self.between("> ", range, ""),
            Style::Link(url) if url.starts_with("https://") || url.starts_with("http://") => {
                let url =
                    url.replace('(', "%28").replace(')', "%29").replace(char::is_whitespace, "%20");
                self.between("[", range, &format!("]({url})"));
            }
            // Discord links to nothing else, so the reader gets the address.
            Style::Link(url) => self.between("", range, &format!(" ({})", write(&url.into()))),
            Style::Code if text.contains('`') => self.code("`` ", text, " ``"),
            Style::Code => self.code("`", text, "`"),
            Style::CodeBlock(language) => {
                let is_name =
                    language.chars().all(|c| c.is_ascii_alphanumeric() || "+-#._".contains(c));
                let opening = format!("```{}\n", if is_name { language.as_str() } else { "" });
                self.code(&opening, text.strip_suffix('\n').unwrap_or(text), "\n```");
                self.out.extend(text.ends_with('\n').then_some('\n'));
            }
            _ => self.range(range),
        }
    }

    fn between(&mut self, opening: &str, range: Range<usize>, closing: &str) {
        self.begin(opening);
        self.range(range);
        self.end(closing);
    }

    /// Code has no escapes, so its backticks are kept apart.
    fn code(&mut self, opening: &str, text: &str, closing: &str) {
        self.begin(opening);
        for c in text.chars() {
            if c == '`' && self.out.ends_with('`') {
                self.out.push(ZERO_WIDTH_SPACE);
            }
            self.push(c);
        }
        self.end(closing);
    }

    fn begin(&mut self, marker: &str) {
        if self.closed_at == Some(self.out.len())
            && self.out.chars().next_back() == marker.chars().next()
        {
            self.out.push(ZERO_WIDTH_SPACE);
        }
        marker.chars().for_each(|c| self.push(c));
    }

    fn end(&mut self, marker: &str) {
        marker.chars().for_each(|c| self.push(c));
        self.closed_at = Some(self.out.len());
    }

    fn literal(&mut self, range: Range<usize>) {
        let is_in_link = self.open.iter().any(|style| matches!(style, Style::Link(_)));
        for (offset, c) in self.plain[range.clone()].char_indices() {
            if self.escapes[range.start + offset] || (is_in_link && c == ']') {
                self.out.push('\\');
            }
            self.push(c);
        }
    }

    fn push(&mut self, c: char) {
        self.out.push(c);
        if c == '\n' && self.open.contains(&&Style::Quote) {
            self.out.push_str("> ");
        }
    }
}
