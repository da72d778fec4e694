//! No character is lost, only markers, hair spaces and addresses are added, and a plain string is untouched.

use botmesh_fuzz::styled::is_within;
use botmesh_spi::{Style, Text};

pub fn check(text: &Text) {
    let written = botmesh_whatsapp_text::render(text);
    assert!(is_within(&text.plain, &written), "{written:?}");
    if text.spans.is_empty() && !text.is_composed {
        assert_eq!(written, text.plain);
    }
    if !text.spans.iter().any(|span| matches!(span.style, Style::Link(_))) {
        let words = |text: &str| text.replace(['*', '_', '~', '`', '>', ' ', '\u{200a}'], "");
        assert_eq!(words(&written), words(&text.plain));
        for marker in ['*', '_', '~', '`'] {
            let added = written.matches(marker).count() - text.plain.matches(marker).count();
            assert!(added.is_multiple_of(2), "{written:?}");
        }
    }
}
