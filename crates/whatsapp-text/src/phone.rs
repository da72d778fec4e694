//! Phone numbers as people type them.

const LONGEST_TYPED_NUMBER: usize = 64;

/// A number as people type or paste it, without its punctuation: digits, after a `+` if they
/// are known to start with a country code.
pub fn phone_number(typed: &str) -> Option<String> {
    if typed.len() > LONGEST_TYPED_NUMBER {
        return None;
    }
    // Address books add typographic dashes and direction marks.
    let is_punctuation = |it: char| {
        it.is_whitespace()
            || matches!(it, '-' | '.' | '(' | ')' | '\u{200E}'..='\u{2015}' | '\u{202A}'..='\u{202E}')
    };
    // The 0 of `+44 (0) 20…` is only dialled at home.
    let bare = typed.replace("(0)", "").replace(is_punctuation, "");
    let international = bare.strip_prefix('+').or_else(|| bare.strip_prefix("00"));
    let digits = international.unwrap_or(&bare);
    let is_number =
        (5..=20).contains(&digits.len()) && digits.bytes().all(|it| it.is_ascii_digit());
    is_number.then(|| format!("{}{digits}", international.map_or("", |_| "+")))
}
