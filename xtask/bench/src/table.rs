//! The figures, as a Markdown table.

use crate::{bot::Bot, workload::Workload};

pub(crate) const HEADER: &str = "\
| Workload | Bot | Messages/s | Bot's CPU, µs a message | Against teloxide | Range |
|---|---|--:|--:|--:|--:|";

/// What one run measured.
pub(crate) struct Sample {
    pub(crate) rate: f64,
    pub(crate) cpu_micros: f64,
}

/// One bot's runs in a workload, a sample a round.
pub(crate) struct Row {
    pub(crate) bot: Bot,
    pub(crate) workload: Workload,
    pub(crate) samples: Vec<Sample>,
}

/// The median of some figures, and their range.
pub(crate) struct Spread {
    pub(crate) median: f64,
    least: f64,
    most: f64,
}

impl Spread {
    fn of(values: impl Iterator<Item = f64>) -> Self {
        let mut values: Vec<_> = values.collect();
        values.sort_by(f64::total_cmp);
        let last = values.len() - 1;
        let median = values[last / 2].midpoint(values[last.div_ceil(2)]);
        Self { median, least: values[0], most: values[last] }
    }
}

impl Row {
    pub(crate) fn rate(&self) -> f64 {
        Spread::of(self.samples.iter().map(|sample| sample.rate)).median
    }

    /// Ratios are taken within a round, where the noise is shared.
    pub(crate) fn against(&self, peer: &Self) -> Spread {
        Spread::of(self.samples.iter().zip(&peer.samples).map(|(own, peer)| own.rate / peer.rate))
    }
}

/// The lines of rows that took turns.
pub(crate) fn lines(rows: &[Row]) -> impl Iterator<Item = String> {
    let teloxide = rows.iter().find(|row| row.bot == Bot::Teloxide);
    rows.iter().map(move |row @ Row { bot, workload, samples }| {
        let cpu = Spread::of(samples.iter().map(|sample| sample.cpu_micros)).median;
        let against = teloxide.filter(|peer| peer.bot != *bot).map_or("|".to_owned(), |peer| {
            let Spread { median, least, most } = row.against(peer);
            format!("{median:.2}x | {least:.2}–{most:.2}")
        });
        format!("| {workload} | {bot} | {:.0} | {cpu:.1} | {against} |", row.rate())
    })
}
