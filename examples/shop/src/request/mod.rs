//! What the customer wants. Their words are applied in order, so later ones correct earlier ones.

mod cues;
mod delay;
mod phrases;
mod remedy;
mod wish;

use cues::Cue;
pub use delay::Delay;
pub use remedy::Remedy;
use serde::{Deserialize, Serialize};
pub use wish::Wish;

/// A request, as far as it has been made. It can grow over several turns.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    /// What they want done.
    pub intent: Option<Intent>,
    /// To which order.
    pub order: Option<u32>,
    /// To which of its items.
    pub selection: Selection,
}

/// What a customer wants done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Intent {
    /// Cancel some or all of an order.
    Cancel,
    /// Send back an item that has shipped.
    Return,
    /// Say how far an order has come.
    Status,
    /// Nothing after all.
    Withdraw,
}

/// Which items are meant. By default, all of them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Selection {
    /// Only these, if there are any.
    pub named: Vec<String>,
    /// Never these.
    pub kept: Vec<String>,
    /// Whether they named something that is not a known product.
    pub has_unknown: bool,
}

/// What a text amounts to, from the least telling to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Remark {
    /// Nothing that the rules know.
    Unclear,
    /// A greeting, or a call for help.
    Greeting,
    /// Agreement.
    Yes,
    /// A goodbye.
    Goodbye,
    /// Thanks.
    Thanks,
    /// It makes or changes a request.
    Request,
}

/// What the words so far say about the next items or order number.
#[derive(Clone, Copy, Default)]
struct Mood {
    /// The cue that said to leave them alone.
    sparing: Option<Cue<'static>>,
    /// Whether they take the place of the items named before.
    replacing: bool,
}

impl Request {
    /// Applies a turn's text. `products` are the names that items go by.
    pub fn hear(&mut self, text: &str, products: &[&str]) -> Remark {
        let (before, mut remark) = (self.clone(), Remark::Unclear);
        for line in text.lines() {
            if is_plain_no(line) {
                self.intend(Intent::Withdraw);
                remark = Remark::Request;
                continue;
            }
            let mut cues = cues::read(line, products);
            if self.intent != Some(Intent::Return) && !cues.contains(&Cue::Return) {
                cues.iter_mut()
                    .filter(|cue| **cue == Cue::Refund)
                    .for_each(|cue| *cue = Cue::Cancel);
            }
            let mut mood = Mood::default();
            let goes_on = |a: &Cue, b: &Cue| *a != Cue::Pause && *b != Cue::Correction;
            for clause in cues.chunk_by(goes_on) {
                self.apply(clause, &mut mood);
            }
            remark = cues.into_iter().map(Remark::of).fold(remark, Remark::max);
        }
        if *self == before { remark } else { Remark::Request }
    }

    fn apply(&mut self, clause: &[Cue<'_>], mood: &mut Mood) {
        let has = |cue| clause.contains(&cue);
        let names_products = clause.iter().any(|cue| matches!(cue, Cue::Product(_)));
        // "Keep the lamp, the rug and the mugs" is one list, unlike "not the lamp, the rug".
        if mood.sparing != Some(Cue::Keep) || has(Cue::Only) || has(Cue::Correction) {
            mood.sparing = None;
        }
        mood.replacing |= has(Cue::Only) || has(Cue::Correction) || has(Cue::Instead);
        mood.replacing &= !has(Cue::Also);

        for (at, &cue) in clause.iter().enumerate() {
            match (cue, mood.sparing) {
                (Cue::Cancel, _) => {
                    mood.sparing = None;
                    self.intend(Intent::Cancel);
                }
                (Cue::Return, _) => {
                    mood.sparing = None;
                    self.intend(Intent::Return);
                }
                // "Cancel it if it has not shipped" and "it arrived broken" are no questions.
                (Cue::Status, _) if !has(Cue::Cancel) && !has(Cue::Return) => {
                    self.intend(Intent::Status)
                }
                (Cue::DontCancel, _) if names_products => mood.sparing = Some(Cue::Keep),
                (Cue::Withdraw | Cue::DontCancel, _) => {
                    mood.sparing = Some(Cue::Not);
                    self.intend(Intent::Withdraw);
                }
                (Cue::Keep, _) => mood.sparing = Some(Cue::Keep),
                (Cue::Not, _) => mood.sparing = Some(Cue::Not),
                (Cue::Everything | Cue::TheOrder | Cue::Order(_), Some(Cue::Keep))
                    if !names_products =>
                {
                    self.intend(Intent::Withdraw);
                }
                (Cue::Everything, None) => self.selection = Selection::default(),
                (Cue::EverythingBut, None) => {
                    self.selection = Selection::default();
                    mood.sparing = Some(Cue::Keep);
                }
                // "Keep everything but the lamp".
                (Cue::EverythingBut, Some(_)) => {
                    *mood = Mood { sparing: None, replacing: true };
                    self.intend(Intent::Cancel);
                }
                (Cue::TheRest, None) => self.selection.named.clear(),
                (Cue::Order(number), Some(Cue::Not)) if !names_products => {
                    self.order.take_if(|order| *order == number);
                }
                (Cue::Order(number), _) => {
                    // Asking to cancel another order starts afresh. A number alone mends a typo.
                    let is_another = self.order.replace(number).is_some_and(|old| old != number);
                    if is_another && has(Cue::Cancel) && !names_products {
                        self.selection = Selection::default();
                    }
                }
                (Cue::Product(name), Some(_)) => self.selection.keep(name),
                (Cue::Product(name), None) => {
                    // "Don't cancel everything, just the lamp".
                    if self.intent == Some(Intent::Withdraw) && has(Cue::Only) {
                        self.intend(Intent::Cancel);
                    }
                    self.selection.name(name, std::mem::take(&mut mood.replacing));
                }
                // "Cancel the sofa" must not be taken for the whole order.
                (Cue::The, None) if !names_products && clause.get(at + 1) == Some(&Cue::Other) => {
                    let follows = clause[..at].last();
                    self.selection.has_unknown |=
                        matches!(follows, Some(Cue::Cancel | Cue::Return | Cue::Only));
                }
                _ => {}
            }
        }
    }

    fn intend(&mut self, intent: Intent) {
        if intent == Intent::Withdraw {
            self.selection = Selection::default();
        }
        self.intent = Some(intent);
    }
}

/// "No" withdraws when it stands alone. Before other words it corrects.
fn is_plain_no(line: &str) -> bool {
    let letters = words(line).concat();
    matches!(letters.as_str(), "no" | "nope" | "nothanks" | "nothankyou" | "nogracias" | "stop")
}

/// In lower case, and without the accents and apostrophes that people leave out anyway.
fn fold(text: &str) -> String {
    let plain = |letter| match letter {
        'á' => Some('a'),
        'é' => Some('e'),
        'í' => Some('i'),
        'ó' | 'º' => Some('o'),
        'ú' | 'ü' => Some('u'),
        'ñ' => Some('n'),
        '\'' | '’' | '\u{300}'..='\u{36f}' => None,
        other => Some(other),
    };
    text.to_lowercase().chars().filter_map(plain).collect()
}

pub(crate) fn words(text: &str) -> Vec<String> {
    let text = fold(text);
    let words = text.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

impl Selection {
    /// Whether the item with this name is meant.
    pub fn includes(&self, name: &str) -> bool {
        let is_in = |names: &[String]| names.iter().any(|other| other == name);
        (self.named.is_empty() || is_in(&self.named)) && !is_in(&self.kept)
    }

    fn name(&mut self, name: &str, replacing: bool) {
        self.named.retain(|other| !replacing && other != name);
        self.named.push(name.to_owned());
        self.kept.retain(|other| other != name);
        self.has_unknown = false;
    }

    fn keep(&mut self, name: &str) {
        self.kept.retain(|other| other != name);
        self.kept.push(name.to_owned());
    }
}

impl Remark {
    fn of(cue: Cue<'_>) -> Self {
        match cue {
            Cue::Cancel | Cue::Status | Cue::Withdraw | Cue::DontCancel => Self::Request,
            Cue::Order(_) | Cue::TheOrder | Cue::Product(_) => Self::Request,
            Cue::Everything | Cue::TheRest | Cue::Return | Cue::Refund => Self::Request,
            Cue::Thanks => Self::Thanks,
            Cue::Goodbye => Self::Goodbye,
            Cue::Yes => Self::Yes,
            Cue::Greeting => Self::Greeting,
            _ => Self::Unclear,
        }
    }
}
