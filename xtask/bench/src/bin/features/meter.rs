//! Clocks, gauges and tables.

use std::time::{Duration, Instant};

use botmesh_core::Outcome;
use rustix::time::{ClockId, clock_gettime};

/// How often two things that are compared take turns, as a machine's speed drifts.
pub(crate) const ROUNDS: u64 = 5;

/// Begins a Markdown table. The names are separated by ` | `.
pub(crate) fn table(columns: &str) {
    println!("\n| {columns} |\n|---|{}", "--:|".repeat(columns.matches('|').count()));
}

/// How many a second `work` does, if it does `count`.
pub(crate) async fn rate(count: u64, work: impl Future<Output = Outcome>) -> Outcome<f64> {
    let began = Instant::now();
    work.await?;
    Ok(count as f64 / began.elapsed().as_secs_f64())
}

/// The CPU time that all this process's threads use during `work`, in seconds.
pub(crate) async fn cpu(work: impl Future<Output = Outcome>) -> Outcome<f64> {
    let used = || Duration::try_from(clock_gettime(ClockId::ProcessCPUTime));
    let before = used()?;
    work.await?;
    Ok((used()? - before).as_secs_f64())
}

/// This process's resident memory, in MiB.
pub(crate) fn resident() -> Outcome<f64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.strip_suffix("kB"));
    let kib: f64 =
        line.ok_or("the system does not say how much memory is in use")?.trim().parse()?;
    Ok(kib / 1024.0)
}

pub(crate) fn millis(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[(values.len() as f64 * share).ceil() as usize - 1]
}

pub(crate) fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    quantile(values, 0.5)
}

/// Three cells: the median, the 99th percentile and the worst, in milliseconds.
pub(crate) fn spread(times: &[Duration]) -> String {
    let cell = |share| format!("{:.2}", quantile(times.iter().copied().map(millis), share));
    [0.5, 0.99, 1.0].map(cell).join(" | ")
}

/// Three cells: each side's median, and the median and the range of the rounds' ratios.
pub(crate) fn compare(rounds: &[[f64; 2]]) -> String {
    let [base, other] = [0, 1].map(|side| median(rounds.iter().map(|round| round[side])));
    let ratios = || rounds.iter().map(|[base, other]| other / base);
    let [low, middle, high] = [f64::EPSILON, 0.5, 1.0].map(|share| quantile(ratios(), share));
    format!("{base:.0} | {other:.0} | {middle:.2}x ({low:.2}–{high:.2})")
}
