//! Runs bots side by side under the same load, and reports their rates.

mod bot;
mod bot_api;
mod channel;
mod chart;
mod load;
mod options;
mod process;
mod store;
mod table;
mod workload;

use std::time::{Duration, Instant};

use anyhow::{Context as _, ensure};
use clap::Parser as _;

use crate::{
    bot::Bot,
    bot_api::BotApi,
    load::Load,
    options::Options,
    process::Running,
    table::{Row, Sample},
    workload::Workload,
};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let options = Options::parse();
    process::take_our_core()?;
    let mut comparisons = Vec::new();
    for workload in &options.workloads {
        comparisons.push(compare(*workload, &options).await?);
    }
    let lines: Vec<_> = comparisons.iter().flat_map(|rows| table::lines(rows)).collect();
    ensure!(!lines.is_empty(), "none of these bots has any of these workloads");
    println!("\n{}\n{}", table::HEADER, lines.join("\n"));
    if let Some(path) = &options.chart {
        let drawn = std::fs::write(path, chart::svg(&comparisons));
        drawn.with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

async fn compare(workload: Workload, options: &Options) -> anyhow::Result<Vec<Row>> {
    let row = |&bot: &Bot| Some(Row { bot, workload: bot.part_in(workload)?, samples: Vec::new() });
    let mut rows: Vec<_> = options.bots.iter().filter_map(row).collect();
    // The bots take turns, so that a noisy spell on the machine falls on all of them, and the order
    // flips, so that none always runs in another's wake.
    for round in 1..=options.rounds {
        let mut order: Vec<_> = rows.iter_mut().collect();
        if round.is_multiple_of(2) {
            order.reverse();
        }
        for Row { bot, workload, samples } in order {
            let run = format!("{workload}, round {round}: {bot}");
            let sample = measure(*bot, *workload, options).await.context(run.clone())?;
            eprintln!("{run}: {:.0} messages/s, {:.1} µs each", sample.rate, sample.cpu_micros);
            samples.push(sample);
        }
    }
    Ok(rows)
}

async fn measure(bot: Bot, workload: Workload, options: &Options) -> anyhow::Result<Sample> {
    let mut api = BotApi::start().await?;
    let bot = Running::start(bot, workload, api.address, options).await?;
    let mut load = Load::start(workload, bot.address, api.replies.drain(..)).await?;
    load.run_for(Duration::from_secs(options.warm_up)).await?;

    let (start, cpu_before) = (Instant::now(), bot.cpu_time()?);
    let replies = load.run_for(Duration::from_secs(options.seconds)).await? as f64;
    let (time, cpu) = (start.elapsed(), bot.cpu_time()? - cpu_before);

    load.finish().await?;
    ensure!(replies > 0.0, "no reply came in the measured time");
    Ok(Sample { rate: replies / time.as_secs_f64(), cpu_micros: cpu.as_secs_f64() * 1e6 / replies })
}
