//! Numbers, with either a point or a comma before the fraction.

use super::{
    Misread,
    typed::{is_digits, plain},
};

/// Reads a whole number. Zero cents, as in `41.00`, are let through.
///
/// `1,500` is ambiguous as it is for [`decimal`], and the second reading is then one that only
/// [`decimal`] accepts.
pub fn integer(text: &str) -> Result<i64, Misread> {
    let (whole, fraction) = parts(&plain(text)?)?;
    match fraction.as_str() {
        "" | "0" | "00" => whole.parse().map_err(|_| Misread::Invalid),
        _ => Err(Misread::Invalid),
    }
}

/// Reads a finite number.
///
/// `1,500` and `1.500` are ambiguous in every locale: people follow their keypad as often as their
/// country.
pub fn decimal(text: &str) -> Result<f64, Misread> {
    let (whole, fraction) = parts(&plain(text)?)?;
    match format!("{whole}.{fraction}").parse::<f64>() {
        // Adding zero turns -0 into 0.
        Ok(number) if number.is_finite() => Ok(number + 0.0),
        _ => Err(Misread::Invalid),
    }
}

/// The sign and digits of the whole part, and the digits of the fraction.
fn parts(text: &str) -> Result<(String, String), Misread> {
    let (sign, text) = match text.strip_prefix('-') {
        Some(rest) => ("-", rest),
        None => ("", text.strip_prefix('+').unwrap_or(text)),
    };
    // A mark that comes twice separates thousands.
    let mark = text.rfind(['.', ',']).filter(|&at| !text[..at].contains(&text[at..=at]));
    let Some(at) = mark else {
        return Ok((format!("{sign}{}", ungrouped(text)?), String::new()));
    };
    let (whole, fraction) = (if at == 0 { "0" } else { &text[..at] }, &text[at + 1..]);
    if !is_digits(fraction) {
        return Err(Misread::Invalid);
    }
    if could_be_thousands(whole, fraction) {
        let small = match fraction.trim_end_matches('0') {
            "" => format!("{sign}{whole}"),
            // Three places would raise the same question again.
            places if places.len() == 3 => format!("{sign}{whole}.{places}0"),
            places => format!("{sign}{whole}.{places}"),
        };
        return Err(Misread::Ambiguous(format!("{sign}{whole}{fraction}"), small));
    }
    Ok((format!("{sign}{}", ungrouped(whole)?), fraction.to_owned()))
}

fn could_be_thousands(before: &str, after: &str) -> bool {
    // `1500,000` is badly grouped, but hardly meant as 1500.
    let longest = if after == "000" { 6 } else { 3 };
    after.len() == 3 && leads(before, longest)
}

fn leads(group: &str, longest: usize) -> bool {
    is_digits(group) && group.len() <= longest && !group.starts_with('0')
}

/// The digits of `text`, which has no separators or the same one before every three.
fn ungrouped(text: &str) -> Result<String, Misread> {
    if is_digits(text) {
        return Ok(text.to_owned());
    }
    let separator = text.chars().find(|c| ".,' ".contains(*c)).ok_or(Misread::Invalid)?;
    let mut groups = text.split(separator);
    let regular = groups.next().is_some_and(|first| leads(first, 3))
        && groups.all(|group| group.len() == 3 && is_digits(group));
    regular.then(|| text.replace(separator, "")).ok_or(Misread::Invalid)
}
