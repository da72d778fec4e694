//! Where markers can go.

use std::{cmp::Reverse, collections::BTreeSet, ops::Range};

use botmesh_spi::{Style, Text};

use super::{can_close, can_open};

const CODE: &str = "`";
const BLOCK: &str = "```";

/// Bytes to put between two markers.
pub(super) struct Run {
    pub(super) range: Range<usize>,
    pub(super) marker: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Zone {
    Prose,
    /// A URL, or code within a line.
    Inline,
    Block,
}

pub(super) struct Layout {
    /// By where they start, the outer one first.
    pub(super) runs: Vec<Run>,
    /// Where each starts.
    pub(super) quoted_lines: BTreeSet<usize>,
    /// One for each byte.
    zones: Vec<Zone>,
}

impl Layout {
    pub(super) fn of(text: &Text) -> Self {
        let plain = text.plain.as_str();
        let zones = vec![Zone::Prose; plain.len()];
        let mut layout = Self { runs: Vec::new(), quoted_lines: BTreeSet::new(), zones };
        urls(plain).for_each(|url| layout.zones[url].fill(Zone::Inline));

        let spans = |wanted: fn(&Style) -> bool| {
            let spans = text.spans.iter().filter(move |span| wanted(&span.style));
            spans.map(|span| span.range.clone()).filter(|range| plain.get(range.clone()).is_some())
        };
        // Code comes first, since no other style works within it.
        spans(|it| matches!(it, Style::CodeBlock(_))).for_each(|it| layout.add_block(plain, it));
        layout.add_inline(plain, CODE, spans(|it| *it == Style::Code));
        layout.add_inline(plain, "~", spans(|it| *it == Style::Strike));
        layout.add_inline(plain, "_", spans(|it| *it == Style::Italic));
        layout.add_inline(plain, "*", spans(|it| *it == Style::Bold));
        spans(|it| *it == Style::Quote).for_each(|it| layout.add_quote(plain, it));

        // Of two runs over the same bytes, the one added first is the inner one.
        layout.runs.reverse();
        layout.runs.sort_by_key(|run| (run.range.start, Reverse(run.range.end)));
        layout
    }

    pub(super) fn is_verbatim(&self, at: usize) -> bool {
        self.zones.get(at).is_some_and(|zone| *zone != Zone::Prose)
    }

    fn cuts_verbatim(&self, at: usize) -> bool {
        at > 0 && self.is_verbatim(at - 1) && self.is_verbatim(at)
    }

    fn has_room_for(&self, range: &Range<usize>) -> bool {
        !self.cuts_verbatim(range.start)
            && !self.cuts_verbatim(range.end)
            && !self.zones[range.clone()].contains(&Zone::Block)
    }

    fn add_block(&mut self, plain: &str, range: Range<usize>) {
        let code = &plain[range.clone()];
        let ends_early = code.contains(BLOCK) || code.ends_with(CODE);
        if !code.trim().is_empty() && !ends_early && self.has_room_for(&range) {
            self.zones[range.clone()].fill(Zone::Block);
            self.runs.push(Run { range, marker: BLOCK });
        }
    }

    fn add_inline(
        &mut self,
        plain: &str,
        marker: &'static str,
        spans: impl Iterator<Item = Range<usize>>,
    ) {
        let mut last_end = None;
        for range in spans.flat_map(|span| trimmed_lines(plain, span)) {
            let is_apart = last_end.is_none_or(|end| end < range.start);
            if is_apart && self.has_room_for(&range) && can_mark(plain, &range, marker) {
                last_end = Some(range.end);
                if marker == CODE {
                    self.zones[range.clone()].fill(Zone::Inline);
                }
                self.runs.push(Run { range, marker });
            }
        }
    }

    fn add_quote(&mut self, plain: &str, span: Range<usize>) {
        for Range { start, end } in lines(plain, span) {
            let starts_line = start == 0 || plain[..start].ends_with('\n');
            if starts_line && start < end && self.zones[start] != Zone::Block {
                self.quoted_lines.insert(start);
            }
        }
    }
}

fn can_mark(plain: &str, range: &Range<usize>, marker: &str) -> bool {
    let inside = &plain[range.clone()];
    let ends_early = inside.match_indices(marker).any(|(at, _)| {
        let (before, after) = (&inside[..at], &inside[at + marker.len()..]);
        marker == CODE || at == 0 || can_close(before.chars().next_back(), after.chars().next())
    });
    !ends_early
        && can_open(plain[..range.start].chars().next_back(), inside.chars().next())
        && can_close(inside.chars().next_back(), plain[range.end..].chars().next())
}

fn lines(plain: &str, span: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    plain[span.clone()].split('\n').scan(span.start, |next, line| {
        let start = std::mem::replace(next, *next + line.len() + 1);
        Some(start..start + line.len())
    })
}

fn trimmed_lines(plain: &str, span: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    lines(plain, span)
        .map(|range| {
            let line = &plain[range.clone()];
            range.end - line.trim_start().len()..range.start + line.trim_end().len()
        })
        .filter(|range| !range.is_empty())
}

/// Web and mail addresses, without the punctuation of the sentence around them.
fn urls(plain: &str) -> impl Iterator<Item = Range<usize>> {
    let words = plain
        .split_inclusive(char::is_whitespace)
        .scan(0, |next, word| Some((std::mem::replace(next, *next + word.len()), word.trim_end())));
    words.filter_map(|(at, word)| {
        let word = word.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', '"', '\'']);
        let start = match word.find("://") {
            Some(end) => word[..end].trim_end_matches(|it: char| it.is_ascii_alphabetic()).len(),
            None if has_host(word) => word.find(char::is_alphanumeric)?,
            None => return None,
        };
        Some(at + start..at + word.len())
    })
}

/// Whether it is like `example.com/path` or `name@example.com`, which WhatsApp links too.
fn has_host(word: &str) -> bool {
    let is_host = |host: &str| {
        host.rsplit_once('.').is_some_and(|(_, last)| {
            last.len() >= 2 && last.bytes().all(|it| it.is_ascii_alphabetic())
        })
    };
    word.split_once(['/', '?']).is_some_and(|(host, _)| is_host(host))
        || word.split_once('@').is_some_and(|(_, host)| is_host(host))
}
