//! Keeps word joiners out of code, which people copy and platforms do not link.

use std::ops::Range;

use botmesh_core::{Markdown, Text};
use botmesh_spi::Style;

use super::{JOINER, Links};

/// Telegram ignores a message's styles after this many, and would then link what is in code.
const MOST_STYLES: usize = 100;
/// It also limits their size, so this many bytes of a URL or a language count as one more.
const STYLE_BYTES: usize = 64;

/// The parts of a text that will be shown as code, in order.
fn ranges(text: &Text) -> Vec<Range<usize>> {
    let (mut ranges, mut open, mut styles) = (Vec::new(), Vec::<(usize, &Style)>::new(), 0);
    for span in &text.spans {
        open.retain(|(end, _)| *end > span.range.start);
        // A platform may have to close each style around this one, and open it again.
        styles += 1 + open.len();
        if let Style::Link(data) | Style::CodeBlock(data) = &span.style {
            styles += data.len() / STYLE_BYTES;
        }
        if styles > MOST_STYLES {
            break;
        }
        let is_in_link = open.iter().any(|(_, style)| matches!(style, Style::Link(_)));
        if matches!(span.style, Style::Code | Style::CodeBlock(_)) && !is_in_link {
            ranges.push(span.range.clone());
        }
        open.push((span.range.end, &span.style));
    }
    ranges
}

/// The Markdown that follows `before`, less the joiners that it has in code, if there are any.
pub(super) fn spared(before: &str, markdown: &str) -> Option<String> {
    if !markdown.contains(JOINER) {
        return None;
    }
    let text = Text::from(Markdown::new([before, markdown].concat()));
    let code = ranges(&text);
    // They are paired with the rendered ones by their order. A wrong guess does not pass the screen.
    let mut rendered = text.plain.rmatch_indices(JOINER).map(|(at, _)| at);
    let mut is_in_code =
        || rendered.next().is_some_and(|at| code.iter().any(|it| it.contains(&at)));
    let kept: Vec<_> = markdown.chars().rev().filter(|c| *c != JOINER || !is_in_code()).collect();
    Some(String::from_iter(kept.iter().rev())).filter(|it| it.len() < markdown.len())
}

/// The plain text with the joiners that its code was spared, so that only the rest is judged by them.
pub(super) fn disarmed(links: &Links, text: &Text) -> String {
    let (mut plain, mut done) = (String::new(), 0);
    for range in ranges(text) {
        let (code, clean) = (&text.plain[range.clone()], links.clean(&text.plain[range.clone()]));
        // A URL that is not allowed is refused in code too.
        if clean.replace(JOINER, "") == code.replace(JOINER, "") {
            plain.extend([&text.plain[done..range.start], &clean]);
            done = range.end;
        }
    }
    plain + &text.plain[done..]
}

/// Whether Markdown seems to end within inline code.
pub(super) fn is_open(markdown: &str) -> bool {
    markdown.rsplit('\n').next().unwrap_or_default().matches('`').count() % 2 == 1
}
