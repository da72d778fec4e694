//! Email addresses and phone numbers. Only their form is checked.

use super::{
    Misread,
    typed::{is_digits, plain},
};

/// Reads an email address, in lower case, since phones capitalise its first letter unasked.
///
/// The name before the `@` is ASCII. The domain may be in any script.
pub fn email(text: &str) -> Result<String, Misread> {
    let text = plain(text)?.to_lowercase();
    let address = text.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')).unwrap_or(&text);
    let address = address.strip_prefix("mailto:").unwrap_or(address);
    let (name, domain) = address.split_once('@').ok_or(Misread::Invalid)?;
    let valid = address.len() <= 254 && is_mailbox(name) && is_domain(domain);
    valid.then(|| address.to_owned()).ok_or(Misread::Invalid)
}

fn is_mailbox(name: &str) -> bool {
    let allowed = |c: char| c.is_ascii_alphanumeric() || "_-+'%&=#".contains(c);
    name.len() <= 64
        // Anything else in front is a bullet or a quotation mark.
        && name.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
        && name.split('.').all(|part| !part.is_empty() && part.chars().all(allowed))
}

fn is_domain(domain: &str) -> bool {
    let is_label = |label: &str| {
        (1..=63).contains(&label.chars().count())
            && label.trim_matches('-') == label
            && label.chars().all(|c| c.is_alphanumeric() || c == '-')
    };
    let is_top = |top: &str| {
        top.starts_with("xn--") || (top.chars().count() > 1 && top.chars().all(char::is_alphabetic))
    };
    domain.split('.').all(is_label) && domain.rsplit_once('.').is_some_and(|(_, top)| is_top(top))
}

/// Reads a phone number as its 7 to 15 digits, after a `+` if it began with `+` or `00`.
pub fn phone(text: &str) -> Result<String, Misread> {
    let text = plain(text)?.replace([' ', '-', '.'], "");
    let number = unbracketed(&text).ok_or(Misread::Invalid)?;
    let (plus, digits) = match number.strip_prefix('+').or_else(|| number.strip_prefix("00")) {
        Some(abroad) if abroad.starts_with('0') => return Err(Misread::Invalid),
        Some(abroad) => ("+", abroad),
        None => ("", number.as_str()),
    };
    let valid = is_digits(digits) && (7..=15).contains(&digits.len());
    valid.then(|| format!("{plus}{digits}")).ok_or(Misread::Invalid)
}

fn unbracketed(text: &str) -> Option<String> {
    let mut pieces = text.split('(');
    let mut number = pieces.next()?.to_owned();
    for piece in pieces {
        let (inside, after) = piece.split_once(')')?;
        // The zero of `+44 (0)20` or `+44 (020)` is not dialled from abroad.
        let abroad = number.starts_with('+') || number.starts_with("00");
        number += inside.strip_prefix('0').filter(|_| abroad).unwrap_or(inside);
        number += after;
    }
    Some(number)
}
