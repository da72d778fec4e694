//! Cuts long text into parts that a platform accepts.

use botmesh_spi::{Span, Text, TextUnit};
use unicode_segmentation::UnicodeSegmentation;

/// One grapheme, such as a letter under a pile of accents, is longer than a whole part may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GraphemeTooLong;

/// Splits `text` so that the first part is at most `first_limit` long and the rest at most `limit`.
///
/// Each cut is at the last paragraph break that fits, or else line, sentence, word or grapheme.
/// Styles are closed at a cut and reopened after it. Joined, the parts give the text back, except
/// for any that would be all white space, which platforms refuse.
pub fn split(
    text: Text,
    first_limit: usize,
    limit: usize,
    unit: TextUnit,
) -> Result<Vec<Text>, GraphemeTooLong> {
    if fits(&text.plain, first_limit, unit) {
        return Ok(if is_blank(&text.plain) { Vec::new() } else { vec![text] });
    }
    let mut parts = Vec::new();
    let mut later_spans = text.spans.iter().peekable();
    let mut open_spans: Vec<&Span> = Vec::new();
    let mut start = 0;
    while start < text.plain.len() {
        let limit = if parts.is_empty() { first_limit } else { limit };
        let end = start + cut(&text.plain[start..], limit, unit)?;
        open_spans
            .extend(std::iter::from_fn(|| later_spans.next_if(|span| span.range.start < end)));
        if !is_blank(&text.plain[start..end]) {
            let mut part = Text::from(&text.plain[start..end]);
            part.is_composed = text.is_composed;
            part.spans.extend(open_spans.iter().map(|Span { range, style, .. }| {
                Span::new(range.start.max(start) - start..range.end.min(end) - start, style.clone())
            }));
            parts.push(part);
        }
        open_spans.retain(|span| span.range.end > end);
        start = end;
    }
    Ok(parts)
}

/// As [`split`], where it is each part's `length` with its markup that has to be within the limit.
pub fn split_marked_up(
    text: &Text,
    first_limit: usize,
    limit: usize,
    unit: TextUnit,
    length: fn(&Text) -> usize,
) -> Result<Vec<Text>, GraphemeTooLong> {
    // The whole text is cut again with less room: cutting only the parts that are over would follow
    // each of them with a scrap.
    let mut room = [first_limit, limit];
    loop {
        let parts = split(text.clone(), room[0], room[1], unit)?;
        let tried = room;
        for (place, part) in parts.iter().enumerate() {
            let (which, length) = (place.min(1), length(part));
            let limit = [first_limit, limit][which];
            if length > limit {
                let in_proportion = unit.measure(&part.plain).saturating_mul(limit) / length;
                room[which] = room[which].min(in_proportion).min(tried[which] * 49 / 50);
            }
        }
        if room == tried {
            return Ok(parts);
        }
    }
}

/// Whether `text` is at most `limit` long.
pub fn fits(text: &str, limit: usize, unit: TextUnit) -> bool {
    // No unit counts more than bytes do, so most text need not be measured.
    text.len() <= limit || unit.measure(text) <= limit
}

/// Whether `text` has nothing to show.
pub fn is_blank(text: &str) -> bool {
    text.chars().all(char::is_whitespace)
}

/// The places to cut, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Break {
    Grapheme,
    Word,
    Sentence,
    Line,
    Paragraph,
}

/// The length in bytes of the first part of `text`.
fn cut(text: &str, limit: usize, unit: TextUnit) -> Result<usize, GraphemeTooLong> {
    let mut best = None;
    let mut length = 0;
    let mut has_ink = false;
    for (offset, grapheme) in text.grapheme_indices(true) {
        if offset > 0 {
            let quality = if has_ink { classify(text.split_at(offset)) } else { Break::Grapheme };
            best = best.max(Some((quality, offset)));
        }
        length += unit.measure(grapheme);
        if length > limit {
            return best.map(|(_, offset)| offset).ok_or(GraphemeTooLong);
        }
        has_ink = has_ink || !is_blank(grapheme);
    }
    Ok(text.len())
}

fn classify((before, after): (&str, &str)) -> Break {
    let is_space = |c: char| c.is_whitespace() && !matches!(c, '\u{a0}' | '\u{2007}' | '\u{202f}');
    let touches = |marks: [&str; 2]| {
        marks.iter().any(|mark| before.ends_with(mark) || after.starts_with(mark))
    };
    if before.ends_with(['。', '！', '？']) && !after.starts_with(is_space) {
        Break::Sentence
    } else if !before.ends_with(is_space) && !after.starts_with(is_space) {
        Break::Grapheme
    } else if touches(["\n\n", "\r\n\r\n"]) {
        Break::Paragraph
    } else if touches(["\n", "\r\n"]) {
        Break::Line
    } else if before.strip_suffix(is_space).unwrap_or(before).ends_with(SENTENCE_ENDS) {
        Break::Sentence
    } else {
        Break::Word
    }
}

const SENTENCE_ENDS: [char; 9] = ['.', '!', '?', '…', '।', '؟', '。', '！', '？'];
