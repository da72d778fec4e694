use botmesh_internal::split::{GraphemeTooLong, split, split_marked_up};
use botmesh_spi::{Span, Style, Text, TextUnit};
use proptest::prelude::*;
use unicode_segmentation::UnicodeSegmentation;

fn parts(text: &str, limit: usize) -> Vec<String> {
    let parts = split(text.into(), limit, limit, TextUnit::Utf16).unwrap();
    parts.into_iter().map(|part| part.plain).collect()
}

#[test]
fn it_prefers_paragraphs_then_lines_then_sentences_then_words() {
    assert_eq!(parts("One.\n\nTwo.\nSix. Ten more", 20), ["One.\n\n", "Two.\nSix. Ten more"]);
    assert_eq!(parts("One.\nTwo. Six ten more", 20), ["One.\n", "Two. Six ten more"]);
    assert_eq!(parts("One. Two six ten more", 20), ["One. ", "Two six ten more"]);
    assert_eq!(parts("One two six ten 3.5kg", 20), ["One two six ten ", "3.5kg"]);
    assert_eq!(parts("abcdefgh", 3), ["abc", "def", "gh"]);
    assert_eq!(parts("一二。三四五六", 5), ["一二。", "三四五六"]);
    assert_eq!(parts("ab cd\r\n\r\nef\r\ngh", 14), ["ab cd\r\n\r\n", "ef\r\ngh"]);
}

#[test]
fn a_paragraph_that_just_fits_stays_whole() {
    assert_eq!(parts("a b\ncd\n\nef", 6), ["a b\ncd", "\n\nef"]);
}

#[test]
fn it_counts_in_the_platforms_unit() {
    let count = |unit| split("😀😀😀😀".into(), 4, 4, unit).unwrap().len();
    assert_eq!([TextUnit::Chars, TextUnit::Utf16, TextUnit::Bytes].map(count), [1, 2, 4]);
}

#[test]
fn a_grapheme_over_the_limit_is_an_error_and_not_a_cut() {
    let piled = format!("e{}", "\u{301}".repeat(20));
    assert_eq!(split(piled.into(), 10, 10, TextUnit::Utf16), Err(GraphemeTooLong));
}

const PIECES: [&str; 14] =
    ["a", "word", " ", "  ", "\n", "\n\n", "\r\n", ". ", "。", "e\u{301}", "😀", "👩‍👩‍👧", "🇧🇷", "कि"];

fn without_space(text: &str) -> String {
    text.split_whitespace().collect()
}

/// The characters under bold, apart from white space.
fn bold(text: &Text) -> String {
    text.spans.iter().map(|span| without_space(&text.plain[span.range.clone()])).collect()
}

proptest! {
    #![proptest_config(crate::seeded(1500))]

    #[test]
    fn nothing_is_lost_and_nothing_is_over_the_limit(
        pieces in prop::collection::vec((prop::sample::select(&PIECES[..]), any::<bool>()), 0..80),
        first_limit in 18..40usize,
        limit in 18..60usize,
        unit in prop::sample::select(&[TextUnit::Utf16, TextUnit::Chars, TextUnit::Bytes][..]),
    ) {
        let mut text = Text::default();
        for (piece, is_bold) in pieces {
            let start = text.plain.len();
            text.plain.push_str(piece);
            match text.spans.last_mut() {
                Some(span) if is_bold && span.range.end == start => span.range.end = text.plain.len(),
                _ if is_bold => text.spans.push(Span::new(start..text.plain.len(), Style::Bold)),
                _ => {}
            }
        }
        let parts = split(text.clone(), first_limit, limit, unit).unwrap();

        for (index, part) in parts.iter().enumerate() {
            let limit = if index == 0 { first_limit } else { limit };
            prop_assert!(unit.measure(&part.plain) <= limit);
            prop_assert!(!part.plain.trim().is_empty());
        }
        // The parts follow one another in the text, grapheme for grapheme, skipping only white
        // space.
        let mut graphemes = text.plain.graphemes(true);
        for grapheme in parts.iter().flat_map(|part| part.plain.graphemes(true)) {
            prop_assert_eq!(graphemes.find(|it| *it == grapheme || !it.trim().is_empty()), Some(grapheme));
        }
        prop_assert!(graphemes.all(|rest| rest.trim().is_empty()));
        prop_assert_eq!(parts.iter().map(bold).collect::<String>(), bold(&text));
    }

    #[test]
    fn without_long_runs_of_space_the_parts_join_to_exactly_the_text(
        words in prop::collection::vec(("[a-zé😀]{1,30}", prop::sample::select(&[" ", ". ", "\n", "\n\n"][..])), 0..40),
        limit in 8..60usize,
    ) {
        let text = words.iter().flat_map(|(word, gap)| [word, *gap]).collect::<String>() + "end";
        prop_assert_eq!(parts(&text, limit).concat(), text);
    }
}

/// The splitter reads at most one limit's worth of text for each part that it makes, so its time is
/// linear exactly when the number of parts is.
#[test]
fn a_megabyte_of_any_shape_makes_a_linear_number_of_parts() {
    let worst = format!("a\n\nb\nc. d {}", "x".repeat(4096));
    for unit in ["x", "word ", "a\n\n", "🇧🇷", "Sentence one. ", &worst] {
        let text = unit.repeat((1 << 20) / unit.len());
        let parts = parts(&text, 4096);
        assert!(parts.len() <= 6 * (text.len() / 4096 + 1), "{} parts", parts.len());
        assert!(without_space(&parts.concat()) == without_space(&text));
    }
}

#[test]
fn parts_leave_room_for_their_markup() {
    fn length(text: &Text) -> usize {
        text.plain.len() + 2 * text.spans.len()
    }
    let mut text = Text::from("word ".repeat(400));
    text.spans
        .extend((0..400).step_by(3).map(|word| Span::new(word * 5..word * 5 + 4, Style::Bold)));
    for (first, rest) in [(30, 100), (100, 100), (2000, 2000), (7, 7)] {
        let parts = split_marked_up(&text, first, rest, TextUnit::Bytes, length).unwrap();
        assert!(length(&parts[0]) <= first && parts.iter().all(|part| length(part) <= rest));
        assert!(parts.len() <= length(&text) * 3 / 2 / rest + 2, "{} parts", parts.len());
        assert_eq!(parts.iter().map(|part| &*part.plain).collect::<String>(), text.plain);
    }
    assert_eq!(split_marked_up(&text, 2, 2, TextUnit::Bytes, length), Err(GraphemeTooLong));
}
