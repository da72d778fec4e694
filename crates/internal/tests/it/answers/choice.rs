use botmesh_internal::{
    answers::{Misread, choice},
    records::Choice,
};
use proptest::prelude::*;

use super::ambiguous;

/// Choices written `id=label`, or as a label that is its own id.
fn menu(choices: &str) -> Vec<Choice> {
    let pairs = choices.split('|').map(|one| one.split_once('=').unwrap_or((one, one)));
    pairs.map(|(id, label)| Choice { id: id.into(), label: label.into() }).collect()
}

#[test]
fn a_number_a_label_or_an_id_picks_a_choice() {
    let drinks = menu("tea=1️⃣ Té|hot=☕ Café solo|none=👎");
    for text in "2| 2. |2)|２|٢|2️⃣|HOT|cafe  solo|Café solo!|☕ café solo|2. Café solo".split('|')
    {
        assert_eq!(choice(text, &drinks), Ok(1), "{text:?}");
    }
    assert_eq!(choice("te", &drinks), Ok(0));
    assert_eq!(choice("👎🏽", &drinks), Ok(2));
    for text in "|.|0|4|-1|1 2|1\n2|2?|cafe|☕|❌ café solo|1. Café solo|not tea".split('|') {
        assert_eq!(choice(text, &drinks), Err(Misread::Invalid), "{text:?}");
    }
}

#[test]
fn a_number_that_could_be_another_choice_is_asked_again() {
    for (choices, one, other) in [
        ("2|4|6", "1) 2", "2) 4"),
        ("a=Table for 2|b=Table for 4", "1) Table for 2", "2) Table for 4"),
        ("a=Dos|b=Cuatro", "1) Dos", "2) Cuatro"),
        ("2=Couple|4=Family", "1) Couple", "2) Family"),
    ] {
        assert_eq!(choice("2", &menu(choices)), ambiguous(one, other));
        assert_eq!(choice("2.", &menu(choices)), ambiguous(one, other));
        assert_eq!(choice("2)", &menu(choices)), Ok(1));
    }
    assert_eq!(choice("2)", &menu("2) ☕|Tea")), Ok(1));
    assert_eq!(choice("4", &menu("2|4|6")), Ok(1));
    assert_eq!(choice("2", &menu("1|2|3")), Ok(1));
    assert_eq!(choice("1", &menu("0=Red|1=Green")), Ok(0));
    assert_eq!(choice("1.2", &menu("2|4|6")), Err(Misread::Invalid));
}

#[test]
fn the_closest_label_wins() {
    assert_eq!(choice("b", &menu("b=A|a=B")), Ok(1));
    assert_eq!(choice("Papá", &menu("a=Papa|b=Papá")), Ok(1));
    let teams = menu("a=🔴 Team|b=🔵 Team");
    assert_eq!(choice("🔵 team", &teams), Ok(1));
    assert_eq!(choice("team", &teams), ambiguous("1) 🔴 Team", "2) 🔵 Team"));
}

proptest! {
    #![proptest_config(crate::seeded(512))]

    #[test]
    fn a_label_picks_or_offers_its_choice_and_readings_can_be_typed_back(
        labels in prop::collection::vec("([1-3][.)]? )?[1-3aáA☕][.!]?", 1..5),
    ) {
        let choices = menu(&labels.join("|"));
        for (index, label) in labels.iter().enumerate() {
            match choice(label, &choices) {
                Err(Misread::Ambiguous(one, other)) => {
                    let (one, other) = (choice(&one, &choices), choice(&other, &choices));
                    prop_assert!(one.is_ok() && other.is_ok() && one != other);
                }
                found => prop_assert_eq!(found, Ok(index)),
            }
        }
    }
}
