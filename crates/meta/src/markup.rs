//! Styles as WhatsApp's markup.

use botmesh_spi::{Span, Style, Text};
pub(crate) use botmesh_whatsapp_text::render;

/// A title in bold above a text. It adds three characters to their lengths, and at most one for each of
/// the title's.
pub(crate) fn under_title(title: &str, text: &Text) -> String {
    let mut bold = Text::from(title);
    bold.spans.push(Span::new(0..title.len(), Style::Bold));
    let lines = [render(&bold), render(text)];
    lines.into_iter().filter(|it| !it.trim().is_empty()).collect::<Vec<_>>().join("\n")
}
