//! From text to cues: the words and phrases that mean something to the shop.

use std::sync::LazyLock;

use regex::Regex;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cue<'a> {
    Cancel,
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
    Greeting,
    Pause,
    Order(u32),
    Product(&'a str),
    Other,
}

/// Each cue's phrases, in lower case and without apostrophes. The longest one that fits wins.
const PHRASES: &[(Cue<'_>, &str)] = &[
    (Cue::Cancel, "cancel|cancelling|canceling|cancellation|refund|remove|money back"),
    (Cue::Cancel, "dont want|do not want|dont need|do not need|no longer want|no longer need"),
    (Cue::Status, "where|wheres|when|status|track|tracking|shipped|arrive|arrived|delivery"),
    (Cue::Status, "cancelled|canceled|did you cancel"),
    (Cue::Withdraw, "never mind|nevermind|nvm|forget it|forget that|keep it|keep them|leave it"),
    (Cue::DontCancel, "dont cancel|do not cancel|not cancel|not to cancel|no need to cancel"),
    (Cue::DontCancel, "dont want to cancel|do not want to cancel|dont need to cancel"),
    (Cue::Keep, "keep|keeping|leave|except|apart from|other than|still want"),
    (Cue::Not, "not"),
    (Cue::Only, "only|just"),
    (Cue::Also, "also|too|as well"),
    (Cue::Correction, "actually|no|sorry|i mean|i meant|make that"),
    (Cue::Instead, "instead"),
    (Cue::Not, "instead of|rather than"),
    (Cue::Everything, "everything|all|the lot|the whole|the entire|whole order"),
    (Cue::EverythingBut, "everything but|all but|everything except|all except"),
    (Cue::TheRest, "the rest|everything else|the others"),
    (Cue::TheOrder, "the order|my order|the last order|my last order|the purchase|my purchase"),
    (Cue::The, "the|my"),
    (Cue::Other, "all right|at all|thats all|all of the|all the"),
    (Cue::Yes, "yes|yeah|yep|ok|okay|sure|confirm|go ahead|do it"),
    (Cue::Thanks, "thanks|thank you|cheers"),
    (Cue::Greeting, "hi|hello|hey|good morning|good afternoon|good evening|help|what can you do"),
    (Cue::Pause, ",|.|;|!|?|but"),
];

/// A number that is marked as an order's, any other number, a word, or a pause.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let marked = r"(?:#|\b(?:number|no|nr)\b|\border)[ .:#]*([0-9]{3,9})\b";
    Regex::new(&format!(r"{marked}|[0-9]+|\p{{L}}+|[,.;!?]")).expect("the pattern is valid")
});

/// How many digits make a bare number an order's, unlike a price, a year or a phone number.
const ORDER_DIGITS: usize = 5;

pub(super) fn read<'a>(line: &str, products: &[&'a str]) -> Vec<Cue<'a>> {
    let line = line.to_lowercase().replace(['\'', '’'], "");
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
        cues.push(cue);
        at += length;
    }
    cues
}

fn product<'a>(word: &str, products: &[&'a str]) -> Option<Cue<'a>> {
    let is_meant = |name: &&str| name.trim_end_matches('s') == word.trim_end_matches('s');
    products.iter().copied().find(is_meant).map(Cue::Product)
}

/// The cue that `words` begin with, and how many of them it takes.
fn phrase(words: &[&str]) -> (Cue<'static>, usize) {
    let phrases = PHRASES.iter().flat_map(|(cue, all)| all.split('|').map(|one| (*cue, one)));
    phrases
        .filter_map(|(cue, phrase)| {
            let length = phrase.split(' ').count();
            phrase.split(' ').eq(words.iter().copied().take(length)).then_some((cue, length))
        })
        .max_by_key(|(_, length)| *length)
        .unwrap_or((Cue::Other, 1))
}
