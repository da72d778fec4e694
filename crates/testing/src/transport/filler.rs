//! Text that is hard to carry, or exactly as long as a limit.

use botmesh_spi::{Capabilities, Span, Style, Text, TextUnit};

/// Each is named for the failure's message.
pub(super) const AWKWARD: [(&str, &str); 7] = [
    ("a text with emoji", "👨‍👩‍👧 🇧🇷 👍🏽 ❤️"),
    ("a text with combining marks", "e\u{301} é नमस्ते שָׁלוֹם 日本語"),
    ("a text with quotes", r#"she said "it's" “fine”"#),
    ("a text with backslashes", r"C:\new\table \u0041 \\ \"),
    ("a text with markup characters", "*a* _b_ ~c~ `d` **e** [f](g) ||h|| <b>i</b> &amp; # > j"),
    ("a text with line breaks", "one\ntwo\n\n  three\tfour"),
    ("a text with URL escapes", "100% a+b=c&d %20 {e}"),
];

/// One, three and four bytes; one, one and two UTF-16 units. A limit that is declared in the wrong
/// unit is over the real one for at least one of them.
pub(super) const LETTERS: [char; 3] = ['x', '語', '😀'];

/// Where a limit is as good as none, this much stands in for it.
const LONGEST_TEXT: usize = 100_000;
const LONGEST_LABEL: usize = 4096;

/// Starts with `number`, so that no two choices are alike.
pub(super) fn label(number: usize, letter: char, limit: usize, unit: TextUnit) -> String {
    fill(number.to_string(), letter, limit.min(LONGEST_LABEL), unit)
}

pub(super) fn plain(letter: char, limit: usize, unit: TextUnit) -> String {
    fill(String::new(), letter, limit.min(LONGEST_TEXT), unit)
}

fn fill(mut text: String, letter: char, limit: usize, unit: TextUnit) -> String {
    text.truncate(limit);
    let (room, width) = (limit - text.len(), unit.measure(letter.encode_utf8(&mut [0; 4])));
    text.extend(std::iter::repeat_n(letter, room / width));
    text + &"x".repeat(room % width)
}

/// The longest run of `letter` that is within the limit once it is marked up.
pub(super) fn text(letter: char, limit: usize, can: &Capabilities) -> Text {
    longest(limit, can, |length| plain(letter, length, can.unit).into())
}

/// As [`text`], with every style, two of them nested.
pub(super) fn styled(letter: char, limit: usize, can: &Capabilities) -> Text {
    let link = Style::Link("https://example.com/a_(b)?c=d&e".into());
    let lines: [&[Style]; 7] = [
        &[Style::Bold, Style::Italic],
        &[Style::Italic],
        &[Style::Strike],
        &[Style::Code],
        &[Style::CodeBlock("rust".into())],
        &[Style::Quote],
        &[link],
    ];
    longest(limit, can, |length| {
        let (mut text, line) = (Text::default(), format!("{letter}*{letter}"));
        for styles in lines.iter().take(length.saturating_sub(1) / (can.unit.measure(&line) + 1)) {
            let range = text.plain.len()..text.plain.len() + line.len();
            text.spans.extend(styles.iter().map(|style| Span::new(range.clone(), style.clone())));
            text.plain.extend([&line, "\n"]);
        }
        text.plain += &plain(letter, length - can.unit.measure(&text.plain), can.unit);
        text
    })
}

/// Markup characters only, which is where escapes add the most.
pub(super) fn markup(limit: usize, can: &Capabilities) -> Text {
    longest(limit, can, |length| {
        "*_~`[<&\\".chars().cycle().take(length).collect::<String>().into()
    })
}

fn longest(limit: usize, can: &Capabilities, of_length: impl Fn(usize) -> Text) -> Text {
    let lengths: Vec<_> = (1..=limit.min(LONGEST_TEXT)).collect();
    let fits = |text| can.marked_up_length.is_none_or(|length| length(&text) <= limit);
    of_length(lengths.partition_point(|&length| fits(of_length(length))))
}
