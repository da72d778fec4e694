//! Which of several choices was meant.

use unicode_segmentation::UnicodeSegmentation;

use super::{
    Misread,
    typed::{is_digits, is_skin_tone, to_ascii, unpunctuated},
};
use crate::{fold::fold, records::Choice};

const KEYCAP: char = '\u{20e3}';

const NUMBER_WORDS: [&str; 10] = [
    "one uno una un um uma",
    "two dos dois duas",
    "three tres",
    "four cuatro quatro",
    "five cinco",
    "six seis",
    "seven siete sete",
    "eight ocho oito",
    "nine nueve nove",
    "ten diez dez",
];

/// Finds the index of a choice by its number from 1, its label, both (`2. Tea`), or its id.
///
/// People see labels and not ids, so a label wins over another choice's id. A number is ambiguous
/// if it could also stand for another choice, as `2` does among `2 people` and `4 people`. With a
/// bracket, as in `2)`, it is the place in the list.
pub fn choice(text: &str, choices: &[Choice]) -> Result<usize, Misread> {
    match meant(text, choices)[..] {
        [] => Err(Misread::Invalid),
        [only] => Ok(only),
        [one, other, ..] => Err(Misread::Ambiguous(reading(one, choices), reading(other, choices))),
    }
}

/// Every choice that `text` could stand for, in order.
fn meant(text: &str, choices: &[Choice]) -> Vec<usize> {
    let text = text.trim();
    let typed = key(text);
    let joins_digits = text.contains(['\n', '\r']) && typed.contains(|c: char| c.is_ascii_digit());
    if typed.is_empty() || joins_digits {
        return Vec::new();
    }
    let mut found = named(text, &typed, choices);
    if let Some((place, rest)) = numbered(&typed, choices) {
        let label = &choices[place].label;
        let is_label = |rest: &str| {
            [key(label), key(&without_emoji(label))].iter().any(|l| unpunctuated(l) == rest)
        };
        if rest.is_empty() {
            found.extend(rivals(place, choices));
            found.push(place);
        } else if rest == ")" {
            found.retain(|&index| key(&choices[index].label) == typed);
            found.push(place);
        } else if rest.strip_prefix([')', '.']).is_some_and(|r| is_label(r.trim())) {
            found.push(place);
        }
    }
    if found.is_empty() {
        found = matching(choices, |choice| choice.id == text);
    }
    if found.is_empty() {
        found = matching(choices, |choice| key(&choice.id) == unpunctuated(&typed));
    }
    found.sort_unstable();
    found.dedup();
    found
}

/// The choices with the closest labels, so that an accent or an emoji can tell two apart.
fn named(text: &str, typed: &str, choices: &[Choice]) -> Vec<usize> {
    let bare = unpunctuated(typed);
    let like = |label: &str| !bare.is_empty() && unpunctuated(&key(label)) == bare;
    let tests: [&dyn Fn(&Choice) -> bool; 4] = [
        &|choice| choice.label.trim() == text,
        &|choice| key(&choice.label) == typed,
        &|choice| like(&choice.label),
        &|choice| like(&without_emoji(&choice.label)),
    ];
    let mut found = tests.into_iter().map(|test| matching(choices, test));
    found.find(|found| !found.is_empty()).unwrap_or_default()
}

/// The index of the choice whose number `typed` begins with, and what follows the number.
fn numbered<'a>(typed: &'a str, choices: &[Choice]) -> Option<(usize, &'a str)> {
    let typed = unpunctuated(typed);
    let (number, rest) = typed.split_at(typed.bytes().take_while(u8::is_ascii_digit).count());
    let place = number.parse::<usize>().ok()?.checked_sub(1)?;
    // `1.5` is a number of its own, and not the first choice with its label.
    let is_fraction = rest.strip_prefix('.').is_some_and(|r| r.starts_with(char::is_numeric));
    (place < choices.len() && !is_fraction).then_some((place, rest))
}

/// The choices that someone who typed the number of `place` might have had in mind instead.
fn rivals(place: usize, choices: &[Choice]) -> Vec<usize> {
    let number = place + 1;
    if mentions(&choices[place].label, number) {
        return Vec::new();
    }
    // Ids that merely count from zero would put every number in doubt.
    let counted = choices.iter().enumerate().all(|(index, choice)| choice.id.parse() == Ok(index));
    matching(choices, |choice| {
        mentions(&choice.label, number) || (!counted && choice.id.parse() == Ok(number))
    })
}

fn mentions(label: &str, number: usize) -> bool {
    let label = key(label);
    let first = label.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty());
    let spelled = NUMBER_WORDS.get(number - 1).copied().unwrap_or_default();
    let mut figures =
        label.split([' ', '-', '/']).map(|word| word.trim_matches(|c: char| !c.is_ascii_digit()));
    spelled.split(' ').any(|word| Some(word) == first)
        || figures.any(|figure| is_digits(figure) && figure.parse() == Ok(number))
}

/// A way to name a choice that, typed back, names no other.
fn reading(index: usize, choices: &[Choice]) -> String {
    let label = choices[index].label.split_whitespace().collect::<Vec<_>>().join(" ");
    let number = index + 1;
    [format!("{number}) {label}"), format!("{number}. {label}")]
        .into_iter()
        .find(|reading| meant(reading, choices) == [index])
        .unwrap_or_else(|| format!("{number})"))
}

fn matching(choices: &[Choice], test: impl Fn(&Choice) -> bool) -> Vec<usize> {
    (0..choices.len()).filter(|&index| test(&choices[index])).collect()
}

fn key(text: &str) -> String {
    let kept = text.chars().filter(|&c| c != KEYCAP && !is_skin_tone(c));
    fold(&kept.map(to_ascii).collect::<String>())
}

fn without_emoji(label: &str) -> String {
    let is_emoji = |c| {
        matches!(c, '\u{2190}'..='\u{21ff}' | '\u{2300}'..='\u{23ff}' | '\u{25a0}'..='\u{27bf}')
            || matches!(c, '\u{2b00}'..='\u{2bff}' | '\u{1f000}'..='\u{1faff}')
            || matches!(c, '\u{fe0f}' | KEYCAP)
    };
    label.graphemes(true).map(|one| if one.contains(is_emoji) { " " } else { one }).collect()
}
