//! From text to cues: the words and phrases that mean something to the shop.

use std::sync::LazyLock;

use regex::Regex;

use super::{
    fold,
    phrases::{ENGLISH, PRODUCTS, SPANISH},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cue<'a> {
    Cancel,
    /// A cancellation, unless it is for something that is being returned.
    Refund,
    Return,
    Status,
    Withdraw,
    DontCancel,
    Keep,
    Not,
    Only,
    Also,
    /// Takes back what came before it.
    Correction,
    /// Takes back the earlier items, from after the new ones.
    Instead,
    Everything,
    EverythingBut,
    TheRest,
    /// The order, without its number.
    TheOrder,
    The,
    Yes,
    Thanks,
    Goodbye,
    Greeting,
    Pause,
    Order(u32),
    Product(&'a str),
    Other,
}

/// A number that is marked as an order's, any other number, a word, or a pause.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let marked = r"(?:#|\b(?:number|numero|no|nr)\b|\border|\bpedido)[ .:#]*([0-9]{3,9})\b";
    Regex::new(&format!(r"{marked}|[0-9]+|\p{{L}}+|[,.;!?]")).expect("the pattern is valid")
});

/// How many digits make a bare number an order's, unlike a price, a year or a phone number.
const ORDER_DIGITS: usize = 5;

pub(super) fn read<'a>(line: &str, products: &[&'a str]) -> Vec<Cue<'a>> {
    let line = fold(line);
    let (words, orders): (Vec<&str>, Vec<Option<u32>>) = (TOKEN.captures_iter(&line))
        .map(|token| {
            let word = token.get_match().as_str();
            let bare = (word.len() == ORDER_DIGITS).then_some(word);
            let digits = token.get(1).map(|marked| marked.as_str()).or(bare);
            (word, digits.and_then(|digits| digits.parse().ok()))
        })
        .unzip();

    let (mut cues, mut at) = (Vec::new(), 0);
    while at < words.len() {
        let single = orders[at].map(Cue::Order).or_else(|| product(words[at], products));
        let (cue, length) = single.map_or_else(|| phrase(&words[at..]), |cue| (cue, 1));
        // Spanish puts its "not" last: "la alfombra no".
        let ends_clause =
            words.get(at + 1).is_none_or(|next| !next.starts_with(char::is_alphanumeric));
        if words[at] == "no" && ends_clause && at > 0 && in_english(words[at - 1]).is_some() {
            cues.insert(cues.len() - 1, Cue::Not);
        } else if words[at] == "back"
            && words[..at].iter().any(|word| matches!(*word, "send" | "post"))
        {
            // Anything can stand in the middle of "send it back".
            cues.push(Cue::Return);
        } else {
            cues.push(cue);
        }
        at += length;
    }
    cues
}

fn product<'a>(word: &str, products: &[&'a str]) -> Option<Cue<'a>> {
    let word = in_english(word).unwrap_or(word);
    let is_meant = |name: &&str| name.trim_end_matches('s') == word.trim_end_matches('s');
    products.iter().copied().find(is_meant).map(Cue::Product)
}

fn in_english(word: &str) -> Option<&'static str> {
    PRODUCTS.iter().find(|(_, all)| all.split('|').any(|one| one == word)).map(|(name, _)| *name)
}

/// The cue that `words` begin with, and how many of them it takes. The longest phrase wins.
fn phrase(words: &[&str]) -> (Cue<'static>, usize) {
    let phrases =
        ENGLISH.iter().chain(SPANISH).flat_map(|(cue, all)| all.split('|').map(|one| (*cue, one)));
    phrases
        .filter_map(|(cue, phrase)| {
            let length = phrase.split(' ').count();
            phrase.split(' ').eq(words.iter().copied().take(length)).then_some((cue, length))
        })
        .max_by_key(|(_, length)| *length)
        .unwrap_or((Cue::Other, 1))
}
