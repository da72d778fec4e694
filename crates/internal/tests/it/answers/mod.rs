mod choice;
mod contact;
mod date;
mod number;
mod yes_no;

use botmesh_internal::{
    answers::{self, Misread},
    records::Choice,
};
use botmesh_spi::Timestamp;
use proptest::prelude::*;

/// In June 2026.
const NOW: Timestamp = Timestamp::from_secs(1_781_000_000);

fn ambiguous<T>(one: &str, other: &str) -> Result<T, Misread> {
    Err(Misread::Ambiguous(one.into(), other.into()))
}

fn anything_reads(text: &str) -> bool {
    answers::integer(text).is_ok()
        | answers::decimal(text).is_ok()
        | answers::email(text).is_ok()
        | answers::phone(text).is_ok()
        | answers::yes_no(text).is_ok()
        | answers::date(text, text, NOW).is_ok()
        | answers::choice(text, &[Choice { id: "tea".into(), label: "1 500".into() }]).is_ok()
}

#[test]
fn a_megabyte_is_refused() {
    for piece in ["1", "1,", " ", "(", "a@", "\u{301}\u{323}", "🇪"] {
        assert!(!anything_reads(&piece.repeat((1 << 20) / piece.len())), "{piece:?}");
    }
}

proptest! {
    #![proptest_config(crate::seeded(512))]

    #[test]
    fn a_line_break_never_joins_digits(text in "[0-9]{1,4}[ ,./-]?\r?\n[ ,./-]?[0-9]{1,4}") {
        prop_assert!(!anything_reads(&text));
    }

    #[test]
    fn nothing_panics(text in r"([0-9 .,/()@+-]|\PC){0,12}") {
        anything_reads(&text);
    }
}
