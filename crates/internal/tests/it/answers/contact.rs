use botmesh_internal::answers::{Misread, email, phone};

#[test]
fn an_address_is_normalised() {
    for text in
        [" Ana@Example.COM.", "<ana@example.com>", "mailto:ana@example.com", "ana＠example.com"]
    {
        assert_eq!(email(text).as_deref(), Ok("ana@example.com"), "{text:?}");
    }
    for text in ["o'neil+shop@mail.example.org", "a.b@españa.example"] {
        assert_eq!(email(text).as_deref(), Ok(text));
    }
}

#[test]
fn anything_but_one_address_is_refused() {
    let texts = "|ana|ana@|@example.com|ana@example|ana@example,com|a..b@example.com|\
                 a@b@example.com|\
                 ana b@example.com|ana\n@example.com|a@example.com\nb@example.com|a@-example.com|\
                 a@example.c|a@192.0.2.10|'a@example.com|a@example.com?|josé@example.com";
    for text in texts.split('|') {
        assert_eq!(email(text), Err(Misread::Invalid), "{text:?}");
    }
}

#[test]
fn a_phone_number_is_its_digits() {
    for (text, meant) in [
        ("(202) 555-0123", "2025550123"),
        ("\u{202a}+1 202\u{2011}555\u{2011}0123\u{202c}", "+12025550123"),
        ("(+1) 202.555.0123.", "+12025550123"),
        ("(020) 7946 0000", "02079460000"),
        ("0044 20 7946 0000", "+442079460000"),
        ("+44 (0)20 7946 0000", "+442079460000"),
        ("٥٥٥٠١٢٣", "5550123"),
    ] {
        assert_eq!(phone(text).as_deref(), Ok(meant));
    }
}

#[test]
fn anything_but_one_phone_number_is_refused() {
    let texts = "|+|555012|1234567890123456|555\n0123|555 0123 x12|555 0123 / 555 0124|\
                 1+2025550123|+02025550123|(202 555 0123|202) 555 0123";
    for text in texts.split('|') {
        assert_eq!(phone(text), Err(Misread::Invalid), "{text:?}");
    }
}
