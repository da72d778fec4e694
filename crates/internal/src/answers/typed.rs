//! Evens out what differs between keyboards.

use super::Misread;

/// In bytes: more than any number, date or address takes.
const LONGEST: usize = 1024;

/// The zeros of the Arabic, Persian, Devanagari, Bengali, Thai and Burmese digits.
const ZEROS: [u32; 6] = [0x660, 0x6f0, 0x966, 0x9e6, 0xe50, 0x1040];

/// A short answer in ASCII as far as it goes, without the punctuation that ends a sentence.
///
/// Not Unicode's compatibility form, in which `2²` is `22`.
pub(super) fn plain(text: &str) -> Result<String, Misread> {
    let text = text.trim();
    if text.len() > LONGEST {
        return Err(Misread::Invalid);
    }
    let text: String = text.chars().filter(|&c| !is_invisible(c)).map(to_ascii).collect();
    Ok(unpunctuated(text.trim()).to_owned())
}

/// Drops one full stop, or any exclamation marks. An ellipsis stays: there is more to come.
pub(super) fn unpunctuated(text: &str) -> &str {
    text.strip_suffix('.').unwrap_or_else(|| text.trim_end_matches('!')).trim_end()
}

pub(super) fn to_ascii(c: char) -> char {
    match c {
        _ if c.is_ascii() => c,
        '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{3000}' => ' ',
        '\u{2010}'..='\u{2013}' | '−' => '-',
        // With the Arabic thousands separator, which like an apostrophe never marks a fraction.
        '’' | '\u{66c}' => '\'',
        '。' | '\u{66b}' => '.',
        '！'..='～' => char::from((u32::from(c) - 0xfee0) as u8),
        _ => {
            let digit = |zero| char::from_digit(u32::from(c).checked_sub(zero)?, 10);
            ZEROS.into_iter().find_map(digit).unwrap_or(c)
        }
    }
}

pub(super) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|b| b.is_ascii_digit())
}

pub(super) fn is_skin_tone(c: char) -> bool {
    matches!(c, '\u{1f3fb}'..='\u{1f3ff}')
}

/// Zero-width spaces and direction marks, which come along when a number is pasted.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}')
        || matches!(c, '\u{202a}'..='\u{202d}' | '\u{2066}'..='\u{2069}')
}
