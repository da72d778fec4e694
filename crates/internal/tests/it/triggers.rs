use botmesh_internal::triggers::{Index, IndexBuilder};
use proptest::{collection::vec, prelude::*, sample::select};
use regex::Regex;

fn index(regexes: &[Regex]) -> Index {
    let mut index = IndexBuilder::default();
    regexes.iter().enumerate().for_each(|(route, regex)| index.regex(regex, route));
    index.build().unwrap()
}

#[test]
fn regexes_are_not_too_large_together() {
    let regex = |number| Regex::new(&format!(r"\w{{20}} {number}$")).unwrap();
    let index = index(&(0..30).map(regex).collect::<Vec<_>>());
    assert_eq!(index.matching("abcdefghijklmnopqrst 17"), [17]);
}

const PIECES: &[&str] = &[
    "a",
    "B",
    "k",
    "é",
    "Д",
    " ",
    "ab",
    "(?i)",
    "|",
    "^",
    "$",
    r"\b",
    ".",
    "a*",
    "b?",
    "k+",
    "[aB]",
    r"\d",
    "(a|é)",
    "(ab){2}",
    "(?i:kakakaka)",
    r"[^\s\S]",
];

proptest! {
    #![proptest_config(crate::seeded(500))]

    #[test]
    fn the_index_finds_just_the_regexes_that_match(
        patterns in vec(vec(select(PIECES), 0..5), 1..8),
        texts in vec("([aAbBkK\u{212a}éÉдД 1]|ab|KaKa){0,8}", 30),
    ) {
        let regexes: Vec<_> = patterns.iter().map(|it| Regex::new(&it.concat()).unwrap()).collect();
        let index = index(&regexes);
        for text in texts {
            let expected: Vec<_> = (0..regexes.len()).filter(|it| regexes[*it].is_match(&text)).collect();
            prop_assert_eq!(index.matching(&text), expected, "{}", text);
        }
    }
}
