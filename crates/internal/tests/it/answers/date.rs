use botmesh_internal::answers::{Date, Misread, date};
use proptest::prelude::*;

use super::{NOW, ambiguous};

fn read(text: &str, locale: &str) -> Result<String, Misread> {
    date(text, locale, NOW).map(|date| date.to_string())
}

#[test]
fn a_date_with_one_reading_needs_no_locale() {
    for (text, meant) in [
        ("2027-03-04", "2027-03-04"),
        ("2027/3/4", "2027-03-04"),
        ("13/04", "2026-04-13"),
        ("4-13", "2026-04-13"),
        ("04/04", "2026-04-04"),
        ("13. 4. 2027.", "2027-04-13"),
        ("٢٩/٢/٢٠٢٨", "2028-02-29"),
        ("13/04/36", "2036-04-13"),
        ("13/04/57", "1957-04-13"),
        ("13/04/25", "2025-04-13"),
    ] {
        for locale in ["", "en-US", "es"] {
            assert_eq!(read(text, locale).as_deref(), Ok(meant), "{text:?} in {locale:?}");
        }
    }
}

#[test]
fn only_a_locale_beyond_doubt_settles_the_order() {
    for locale in ["en-GB", "es", "pt-BR", "PT_br", "es-419", "sr-Latn-RS", "de-u-ca-gregory"] {
        assert_eq!(read("03/04", locale).as_deref(), Ok("2026-04-03"), "{locale}");
    }
    for locale in ["en-US", "EN_us", "en-Latn-US", "en_US.UTF-8"] {
        assert_eq!(read("03/04", locale).as_deref(), Ok("2026-03-04"), "{locale}");
    }
    for locale in ["", "en", "en-CA", "es-US", "fr-CA", "ja", "und", "en-x-us"] {
        assert_eq!(read("03/04", locale), ambiguous("2026-04-03", "2026-03-04"), "{locale}");
    }
}

#[test]
fn a_short_year_is_not_guessed_at() {
    assert_eq!(read("13/04/45", "es"), ambiguous("1945-04-13", "2045-04-13"));
    assert_eq!(read("25/04/13", "ja"), Err(Misread::Invalid));
}

#[test]
fn a_date_with_no_year_is_not_guessed_at_around_new_year() {
    let on = |today: &str, text| {
        let now = format!("{today}T12:00Z").parse::<jiff::Timestamp>().unwrap().as_second();
        date(text, "es", botmesh_spi::Timestamp::from_secs(now)).map(|date| date.to_string())
    };
    assert_eq!(on("2027-12-30", "2/1"), ambiguous("2028-01-02", "2027-01-02"));
    assert_eq!(on("2027-01-02", "31/12"), ambiguous("2026-12-31", "2027-12-31"));
    assert_eq!(on("2027-12-30", "29/2").as_deref(), Ok("2028-02-29"));
    assert_eq!(on("2027-12-30", "31/12").as_deref(), Ok("2027-12-31"));
    assert_eq!(on("2027-04-10", "25/12").as_deref(), Ok("2027-12-25"));
}

#[test]
fn impossible_dates_are_refused() {
    let texts = "|13|31/04|29/02|29/02/2100|13/13|0/4|2027-13-04|2027-04|13/04-2027|13/04/202|\
                 13/04/0027|13/\n04|13/04/2027/1|13/+4|013/04";
    for text in texts.split('|') {
        assert_eq!(read(text, "es"), Err(Misread::Invalid), "{text:?}");
    }
}

#[test]
fn it_is_stored_in_iso_form() {
    let date = Date { year: 2027, month: 3, day: 4 };
    assert_eq!(serde_json::to_value(date).unwrap(), "2027-03-04");
    assert_eq!(serde_json::from_value::<Date>("2027-03-04".into()).unwrap(), date);
    assert!(serde_json::from_value::<Date>("2027-02-30".into()).is_err());
}

proptest! {
    #![proptest_config(crate::seeded(512))]

    #[test]
    fn the_date_meant_is_read_or_offered(
        (year, month, day) in (1900..2100i16, 1..=12u8, 1..=28u8),
        locale in "|en|en-GB|es|ja",
    ) {
        let meant = Date { year, month, day }.to_string();
        match read(&format!("{day}/{month}/{year}"), &locale) {
            Err(Misread::Ambiguous(one, other)) => {
                prop_assert_eq!(read(&one, &locale), Ok(meant));
                prop_assert_eq!(read(&other, &locale), Ok(other));
            }
            found => prop_assert_eq!(found, Ok(meant)),
        }
    }
}
