//! Puts spoken words among the typed ones.

use botmesh_core::{Attachment, Turn};

/// The turn's text, with each note's words after its caption.
pub(crate) fn with_words<'a>(
    turn: &'a Turn,
    mut heard: impl Iterator<Item = &'a str>,
    is_note: impl Fn(&Attachment) -> bool,
) -> String {
    let own_lines = |text: &str| if text.is_empty() { 0 } else { text.split('\n').count() };
    // An earlier hook's rewrite must not be undone, so the typed text is found in it by its lines.
    let typed_lines: usize = turn.messages().map(|message| own_lines(&message.text)).sum();
    if own_lines(turn.text()) != typed_lines {
        return lines([turn.text()].into_iter().chain(heard));
    }
    let (mut typed, mut pieces) = (turn.text().split('\n'), Vec::new());
    for message in turn.messages() {
        pieces.extend(typed.by_ref().take(own_lines(&message.text)));
        let notes = message.attachments().filter(|file| is_note(file)).count();
        pieces.extend(heard.by_ref().take(notes).filter(|words| !words.is_empty()));
    }
    pieces.join("\n")
}

/// The words on one line, as line breaks divide a turn's messages. A lone sentence loses the full stop
/// that services add, so that "Menu." is the keyword.
pub(crate) fn as_typed(words: &str) -> String {
    let line = words.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.strip_suffix(['.', '。']) {
        Some(sentence) if !sentence.contains(". ") && !sentence.ends_with('.') => sentence.into(),
        _ => line,
    }
}

fn lines<'a>(pieces: impl Iterator<Item = &'a str>) -> String {
    pieces.filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join("\n")
}
