//! What customers ask for besides their orders: a person, a reminder or a language.

use std::sync::LazyLock;

use regex::Regex;

use super::{Intent, Request, words};

/// A request that is not about an order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wish {
    /// To talk to a person.
    Person,
    /// To be reminded.
    Reminder,
    /// Not to be reminded after all.
    NoReminder,
    /// To be answered in the language with this tag.
    Language(&'static str),
}

const STAFF: &str = "human|agent|operator|representative|humano|humana|agente|operador|operadora";
/// These count only when they are asked for, unlike in "someone broke it".
const ANYONE: &str = "person|someone|somebody|staff|manager|persona|alguien|encargado|encargada";
const TALK: &str = "talk|speak|chat|connect|transfer|put me|hablar|pasame|pasarme|ponme";
const REMIND: &str = "remind|reminder|recuerdame|recuerdamelo|recordarme|recordarmelo|recordatorio\
    |recuerdes|avisame|avises";
const REFUSE: &str = "dont want|dont need|do not want|do not need|no need for|no need to|no quiero\
    |no necesito";

/// Each is tried on a line's words. The first that fits wins, and `None` stands for no wish.
static RULES: LazyLock<Vec<(Option<Wish>, Regex)>> = LazyLock::new(|| {
    let language = |names| format!("^(?:{names})|(?:in|en|speak|hablas|habla|to|al|a) (?:{names})");
    let drop = "cancel|delete|remove|forget|stop|dont|do not|cancela|cancelar|quita|borra|olvida";
    let filler = "to|talk|speak|with|a|an|the|my|that|real|hablar|con|un|una|el|mi|que|me|lo";
    [
        (
            Some(Wish::NoReminder),
            format!("(?:{drop}|{REFUSE}|no me)(?: (?:{filler}))* (?:{REMIND})"),
        ),
        (Some(Wish::Reminder), REMIND.to_owned()),
        (None, format!("(?:{REFUSE})(?: (?:{filler}))* (?:{STAFF}|{ANYONE})")),
        (Some(Wish::Person), format!("{STAFF}|real person|customer service|atencion al cliente")),
        (Some(Wish::Person), format!(r"(?:{TALK})(?: \w+){{0,4}} (?:{ANYONE})")),
        (
            Some(Wish::Person),
            "(?:^|(?:^| )(?:a|una) )(?:person|persona)(?: please| por favor)?$".into(),
        ),
        // Whoever does not speak the one wants the other.
        (
            Some(Wish::Language("es")),
            "(?:dont speak|no hablo|no entiendo) (?:english|ingles)".into(),
        ),
        (Some(Wish::Language("en")), "(?:dont speak|no hablo) (?:spanish|espanol)".into()),
        (Some(Wish::Language("es")), language("spanish|espanol|castellano")),
        (Some(Wish::Language("en")), language("english|ingles")),
    ]
    .into_iter()
    .map(|(wish, rule)| (wish, Regex::new(&format!(r"\b(?:{rule})\b")).expect("the rule is valid")))
    .collect()
});

impl Wish {
    /// The last wish in a turn's text, unless a later line takes it back.
    pub fn read(text: &str) -> Option<Self> {
        text.lines().fold(None, |earlier, line| {
            let said = words(line).join(" ");
            if let Some((wish, _)) = RULES.iter().find(|(_, rule)| rule.is_match(&said)) {
                return *wish;
            }
            let mut request = Request::default();
            request.hear(line, &[]);
            earlier.filter(|_| request.intent != Some(Intent::Withdraw))
        })
    }
}
