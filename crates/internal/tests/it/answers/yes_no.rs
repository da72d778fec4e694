use botmesh_internal::answers::{Misread, yes_no};

#[test]
fn only_a_plain_yes_or_no_counts() {
    for (texts, meant) in [
        ("YES|sí|si|¡Sí!|sim.|yes please|yes\nplease|sí, gracias|ok|Ok!!|👍|👍🏿|y", Ok(true)),
        ("No.|não|nao|no, gracias|no thank you|Não, obrigada!|claro que no|👎🏻", Ok(false)),
        (
            "|!|yes\nwait, don't|wait, don't|yes?|yes?!|¿sí?|no problem|yes but|yes\nno|yes...|\
             not ok|no sé|pois não|please|thanks|ok thanks|👍👎|1",
            Err(Misread::Invalid),
        ),
    ] {
        for text in texts.split('|') {
            assert_eq!(yes_no(text), meant, "{text:?}");
        }
    }
}
