//! Styles as WhatsApp's markup.

use botmesh_spi::{Span, Style, Text};
pub(crate) use botmesh_whatsapp_text::render;

use crate::limits::{HEADING, length};

/// A title in bold above a text. It adds at most three characters to their lengths.
pub(crate) fn under_title(title: &str, text: &Text) -> String {
    let mut bold = Text::from(title);
    bold.spans.push(Span::new(0..title.len(), Style::Bold));
    let bold = render(&bold);
    let title = if length(&bold) <= HEADING + 2 { &bold } else { title };
    let lines = [title, &render(text)];
    lines.into_iter().filter(|it| !it.trim().is_empty()).collect::<Vec<_>>().join("\n")
}
