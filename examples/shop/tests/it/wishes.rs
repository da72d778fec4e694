//! What the rules make of wishes, delays and remedies. A line break separates messages.

use shop::{Delay, Remedy, Wish};

#[test]
fn wishes() {
    use Wish::{Language, NoReminder, Person, Reminder};
    for (text, wish) in [
        ("HUMAN!!!", Some(Person)),
        ("person please", Some(Person)),
        ("can i speak with someone", Some(Person)),
        ("i dont want a bot i want a person", Some(Person)),
        ("pásame con una persona", Some(Person)),
        ("someone broke my clock", None),
        ("I don't need to talk to a person", None),
        ("no quiero hablar con un agente", None),
        ("talk to a person\nnever mind", None),
        ("remind me to cancel the lamp", Some(Reminder)),
        ("recuérdamelo mañana", Some(Reminder)),
        ("don't remind me", Some(NoReminder)),
        ("cancela el recordatorio", Some(NoReminder)),
        ("no me lo recuerdes", Some(NoReminder)),
        ("¿hablas español?", Some(Language("es"))),
        ("no hablo inglés", Some(Language("es"))),
        ("English please", Some(Language("en"))),
    ] {
        assert_eq!(Wish::read(text), wish, "{text:?}");
    }
}

#[test]
fn delays() {
    for (text, seconds) in [
        ("in 30s", Some(30)),
        ("about 48812 in ten minutes", Some(600)),
        ("half an hour", Some(1800)),
        ("an hour and a half", Some(5400)),
        ("1,5 horas", Some(5400)),
        ("1 hour and 10 mins", Some(4200)),
        ("in 10 min\nno, 5 min", Some(300)),
        ("en un par de días", Some(172_800)),
        ("pasado mañana", Some(172_800)),
        ("next week", Some(604_800)),
        ("tomorrow at 9", None),
        ("mañana a las 9", None),
        ("about the 2 mugs", None),
        ("0 minutes", None),
        ("99999999999999999999 days", None),
    ] {
        assert_eq!(Delay::read(text).map(|delay| delay.duration().as_secs()), seconds, "{text:?}");
    }
}

#[test]
fn remedies() {
    use Remedy::{Refund, Replacement};
    for (text, remedy) in [
        ("can I get a refund?", Some(Refund)),
        ("refund\nthanks", Some(Refund)),
        ("a refund rather than a replacement", Some(Refund)),
        ("not a refund, a new one", Some(Replacement)),
        ("mándame otro", Some(Replacement)),
        ("refund or replacement, whichever", None),
        ("refund\nwait", None),
        ("refund, wait no", None),
        ("here's another photo", None),
        ("no quiero el dinero", None),
    ] {
        assert_eq!(Remedy::read(text), remedy, "{text:?}");
    }
}
