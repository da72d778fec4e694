//! Runs bots side by side under the same load, and reports their rates.

mod bot_api;
mod channel;
mod load;
mod process;

use std::{path::PathBuf, time::Duration};

use clap::Parser;

use crate::{bot_api::BotApi, channel::Channel, process::Running};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
struct Options {
    /// The refbot binary
    refbot: PathBuf,
    /// The teloxide bot's binary
    teloxide: PathBuf,
    /// How many times to run each bot
    #[arg(long, default_value_t = 9, value_parser = clap::value_parser!(u32).range(1..=50))]
    rounds: u32,
    /// How long to measure each run
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u64).range(1..=600))]
    seconds: u64,
    /// Leave out the run on SQLite
    #[arg(long)]
    memory_only: bool,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let options = Options::parse();
    let bots = [
        ("teloxide (stores nothing)", &options.teloxide, false, Channel::Telegram),
        ("refbot, memory", &options.refbot, false, Channel::Telegram),
        ("refbot, SQLite", &options.refbot, true, Channel::Telegram),
        ("refbot, memory, on WhatsApp", &options.refbot, false, Channel::WhatsApp),
        ("refbot, memory, on Messenger", &options.refbot, false, Channel::Messenger),
    ];
    let bots: Vec<_> = bots.into_iter().filter(|bot| !(bot.2 && options.memory_only)).collect();
    // The bots take turns, so that a noisy spell on the machine falls on all of them.
    let mut rates = vec![Vec::new(); bots.len()];
    for round in 1..=options.rounds {
        for ((name, binary, is_durable, channel), rates) in bots.iter().zip(&mut rates) {
            let api = BotApi::start().await?;
            let bot = Running::start(binary, api.address, *is_durable).await?;
            let rate = load::echo(*channel, bot.address, api, Duration::from_secs(options.seconds))
                .await?;
            eprintln!("round {round}: {name}: {rate:.0} messages/s");
            rates.push(rate);
        }
    }

    println!("\n| Bot | Echo, messages/s | Against teloxide |\n|---|--:|--:|");
    for ((name, ..), own) in bots.iter().zip(&rates) {
        let ratio = median(own.iter().zip(&rates[0]).map(|(own, peer)| own / peer));
        println!("| {name} | {:.0} | {ratio:.2}x |", median(own.iter().copied()));
    }
    Ok(())
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}
