//! refbot against teloxide, as an SVG picture.

use crate::{bot::Bot, table::Row};

const WIDTH: f64 = 720.0;
const LABELS: f64 = 140.0;
const LONGEST_BAR: f64 = 440.0;
const GROUP: f64 = 56.0;
const TOP: f64 = 44.0;

const BARS: [(Bot, &str); 2] = [(Bot::Teloxide, "#9aa0a6"), (Bot::Refbot, "#1f6feb")];

/// A pair of bars for each comparison that has both bots.
pub(crate) fn svg(comparisons: &[Vec<Row>]) -> String {
    let pair = |rows| Some([find(rows, BARS[0].0)?, find(rows, BARS[1].0)?]);
    let pairs: Vec<_> = comparisons.iter().map(Vec::as_slice).filter_map(pair).collect();
    let fastest = pairs.iter().flatten().map(|row| row.rate()).fold(1.0, f64::max);
    let mut shapes = vec![text(12.0, 26.0, "Messages a second, on one core")];
    for (group, [teloxide, refbot]) in pairs.iter().enumerate() {
        let top = TOP + GROUP * group as f64;
        shapes.push(text(12.0, top + 25.0, &refbot.workload.to_string()));
        let ratio = format!(" ({:.2}x)", refbot.against(teloxide).median);
        for (y, row, (_, colour), note) in
            [(top, teloxide, BARS[0], ""), (top + 21.0, refbot, BARS[1], &ratio)]
        {
            let length = LONGEST_BAR * row.rate() / fastest;
            shapes.push(format!(
                r#"<rect x="{LABELS}" y="{y}" width="{length:.0}" height="19" fill="{colour}"/>"#
            ));
            let label = format!("{} {:.0}{note}", row.bot, row.rate());
            shapes.push(text(LABELS + length + 6.0, y + 14.0, &label));
        }
    }
    let (height, shapes) = (TOP + GROUP * pairs.len() as f64, shapes.join("\n"));
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="white"/>
{shapes}
</svg>
"#
    )
}

fn find(rows: &[Row], bot: Bot) -> Option<&Row> {
    rows.iter().find(|row| row.bot == bot)
}

fn text(x: f64, y: f64, words: &str) -> String {
    format!(r#"<text x="{x:.0}" y="{y}">{words}</text>"#)
}
