//! The engine alone, on one thread and on two.

use botmesh_core::prelude::*;
use tokio::runtime;

use crate::{
    alone,
    meter::{ROUNDS, compare, rate, table},
    platform::SEATS,
    rig,
};

pub(crate) fn run(turns: u64) -> Outcome {
    table("Turns a second, in memory | One core | Two cores | Ratio");
    for (name, is_flow) in [("Echo", false), ("Flow", true)] {
        let mut rounds = Vec::new();
        for _ in 0..ROUNDS {
            let one = alone(round(is_flow, turns))?;
            let two =
                runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
            rounds.push([one, two.block_on(round(is_flow, turns))?]);
        }
        println!("| {name} | {} |", compare(&rounds));
    }
    Ok(())
}

async fn round(is_flow: bool, turns: u64) -> Outcome<f64> {
    let (bot, platform) = rig::start(rig::usual(MemoryStore::new())).await?;
    let each = turns.div_ceil(SEATS);
    let rate = match is_flow {
        true => rig::sign_up(&platform, 0..turns.div_ceil(3)).await,
        false => rate(each * SEATS, platform.say(0..SEATS, &vec!["hello"; each as usize])).await,
    };
    bot.abort().await;
    rate
}
