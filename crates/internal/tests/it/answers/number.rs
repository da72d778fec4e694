use botmesh_internal::answers::{Misread, decimal, integer};
use proptest::prelude::*;

use super::ambiguous;

#[test]
fn whole_numbers_read_as_meant() {
    for (spellings, meant) in [
        (&[" 41 ", "41.", "+41", "41!", "041", "41,00", "４１", "\u{200f}٤١", "۴۱\n"][..], 41),
        (&["-5", "−5"], -5),
        (&["1 500", "1\u{a0}500", "1\u{202f}500", "1’500", "١٬٥٠٠", "1.500,00"], 1500),
        (&["1,500,000", "1.500.000", "1 500 000."], 1_500_000),
    ] {
        for text in spellings {
            assert_eq!((integer(text), decimal(text)), (Ok(meant), Ok(meant as f64)), "{text:?}");
        }
    }
}

#[test]
fn a_fraction_is_no_integer() {
    for (text, meant) in [
        ("41,5", 41.5),
        ("41.5.", 41.5),
        ("-.5", -0.5),
        ("0,500", 0.5),
        ("1.500,25", 1500.25),
        ("1,500.25", 1500.25),
        ("1 500,250", 1500.25),
        ("1234.567", 1234.567),
    ] {
        assert_eq!((integer(text), decimal(text)), (Err(Misread::Invalid), Ok(meant)), "{text:?}");
    }
}

#[test]
fn one_mark_before_three_digits_is_ambiguous() {
    for (text, large, small) in [
        ("1,500", "1500", "1.5"),
        ("1.500", "1500", "1.5"),
        ("-1,234", "-1234", "-1.2340"),
        ("2.000", "2000", "2"),
        ("1500,000", "1500000", "1500"),
    ] {
        assert_eq!(integer(text), ambiguous(large, small));
        assert_eq!(decimal(text), ambiguous(large, small));
    }
}

#[test]
fn the_rest_is_refused() {
    let texts = "|-|.|NaN|inf|1e9|4 1|4\n1|1\n500|1\t500|2²|1½|--5|- 5|5-|1,2,3|1,500 000,5,|\
                 1.5,25|1,500.000,25|41...|5k|$5|0 500|0x10";
    for text in texts.split('|').chain([&*"9".repeat(400)]) {
        assert_eq!(integer(text), Err(Misread::Invalid), "{text:?}");
        assert_eq!(decimal(text), Err(Misread::Invalid), "{text:?}");
    }
    assert_eq!(integer("-9223372036854775808"), Ok(i64::MIN));
    assert_eq!(integer("9223372036854775808"), Err(Misread::Invalid));
    assert!(decimal("-0").unwrap().is_sign_positive());
}

proptest! {
    #![proptest_config(crate::seeded(512))]

    #[test]
    fn grouping_changes_nothing(
        text in r"-?[1-9][0-9]{0,2}(_[0-9]{3}){0,4}\.[0-9]{1,2}",
        marks in prop::sample::select(&[(",", "."), (".", ","), (" ", ","), ("'", ".")][..]),
    ) {
        let typed = text.replace('.', marks.1).replace('_', marks.0);
        prop_assert_eq!(decimal(&typed), Ok(text.replace('_', "").parse().unwrap()));
    }

    #[test]
    fn both_readings_can_be_typed_back(text in "-?[1-9][0-9]{0,2}[.,][0-9]{3}") {
        let Err(Misread::Ambiguous(large, small)) = decimal(&text) else { panic!("{text}") };
        prop_assert_eq!(integer(&large), Ok(text.replace(['.', ','], "").parse().unwrap()));
        prop_assert_eq!(decimal(&small), Ok(text.replace(',', ".").parse().unwrap()));
    }
}
