//! Whether a customer wants their money back or another item.

use serde::{Deserialize, Serialize};

use super::words;

/// What a customer gets for a return.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Remedy {
    /// Their money back.
    Refund,
    /// The same item again.
    Replacement,
}

const REFUND: &str = "refund|refunded|money|reembolso|reembolsar|reembolsame|dinero";
const REPLACEMENT: &str = "replacement|replace|replaced|exchange|swap|new|another\
    |cambio|cambiar|cambiarlo|cambiarla|cambialo|reemplazo|nuevo|nueva|otro|otra";
/// What follows one of these in a clause is turned down, or only asked about.
const DOUBT: &str = "not|no|dont|cant|never|than|of|how|what|when|which|if|whats|cancel\
    |sin|ni|vez|lugar|cuanto|cuando|como|cual|cancela|cancelar";
/// Beside one of these, "another" and "new" are not about the item.
const ELSEWHERE: &str = "photo|picture|pic|question|thing|order|foto|pregunta|cosa|pedido|de";
const COURTESY: &str = "please|pls|thanks|thank|you|por|favor|porfa|gracias";

impl Remedy {
    /// The one remedy that the last message asks for. This books a return, so doubt gives `None`.
    pub fn read(text: &str) -> Option<Self> {
        let is_in = |list: &str, word: &str| list.split('|').any(|other| other == word);
        let says_more = |line: &&str| !words(line).iter().all(|word| is_in(COURTESY, word));
        let clauses = text.lines().rfind(says_more)?.split([',', '.', ';', '?', '!']).map(words);
        let (mut refund, mut replacement) = (false, false);
        for clause in clauses {
            let is_beside_the_point = clause.iter().any(|word| is_in(ELSEWHERE, word));
            for word in clause.iter().take_while(|word| !is_in(DOUBT, word)) {
                refund |= is_in(REFUND, word);
                replacement |= is_in(REPLACEMENT, word) && !is_beside_the_point;
            }
            // "Refund, wait" has taken it back.
            if matches!(
                clause.join(" ").as_str(),
                "no" | "wait" | "wait no" | "never mind" | "espera" | "mejor no"
            ) {
                (refund, replacement) = (false, false);
            }
        }
        match (refund, replacement) {
            (true, false) => Some(Self::Refund),
            (false, true) => Some(Self::Replacement),
            _ => None,
        }
    }

    /// Its name in the flow's choice and in the table.
    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Refund => "refund",
            Self::Replacement => "replacement",
        }
    }
}
