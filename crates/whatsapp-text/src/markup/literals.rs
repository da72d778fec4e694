//! Keeps marker characters that are meant as text from pairing up. WhatsApp has no escape, but a marker
//! that is followed by a space opens nothing.

use super::{Role, can_close, can_open};

const MARKERS: [char; 4] = ['*', '_', '~', '`'];
const HAIR_SPACE: char = '\u{200A}';
const QUOTE: char = '>';

pub(super) fn is_special(character: char) -> bool {
    MARKERS.contains(&character) || character == QUOTE
}

/// Puts the thinnest of spaces after each one that could open a style and has a partner to close it, or
/// that would make its line a quote.
pub(super) fn keep_apart(written: &[(char, Role)]) -> String {
    let character_at = |at: usize| written.get(at).map(|(character, _)| *character);
    let mut reversed = Vec::with_capacity(written.len());
    let mut has_partner = [false; MARKERS.len()];
    for (at, &(character, role)) in written.iter().enumerate().rev() {
        if character == '\n' {
            has_partner.fill(false);
        }
        let (before, after) = (at.checked_sub(1).and_then(character_at), character_at(at + 1));
        if (character, role, after) == (QUOTE, Role::Prose, Some(' '))
            && before.is_none_or(|it| it == '\n')
        {
            reversed.push(HAIR_SPACE);
        }
        if let Some(marker) = MARKERS.iter().position(|it| *it == character) {
            // A fence's partner may be on any later line.
            let is_fence = (at..at + 3).all(|at| character_at(at) == Some('`'));
            let ends_a_run = written.get(at + 1).is_some_and(|(_, role)| *role == Role::Closes);
            let would_open = is_fence || has_partner[marker] && can_open(before, after);
            if role == Role::Prose && would_open && !ends_a_run {
                reversed.push(HAIR_SPACE);
            }
            has_partner[marker] |= can_close(before, after);
        }
        reversed.push(character);
    }
    reversed.into_iter().rev().collect()
}
