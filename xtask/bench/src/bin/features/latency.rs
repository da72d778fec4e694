//! From handing over one message to its reply, on a bot that has nothing else to do.

use std::time::{Duration, Instant};

use botmesh_core::Outcome;

use crate::{
    meter::{spread, table},
    rig::{self, Backend},
};

/// Long enough for the last turn's commit to be over, and for the threads to sleep.
const PAUSE: Duration = Duration::from_millis(10);

pub(crate) async fn run(messages: u64) -> Outcome {
    table("Time to the reply, ms | Median | p99 | Worst");
    for backend in [Backend::Memory, Backend::Sqlite] {
        let (store, _keeper) = backend.open().await?;
        let (bot, platform) = rig::start(rig::usual(store)).await?;
        let mut times = Vec::new();
        for user in 0..messages {
            tokio::time::sleep(PAUSE).await;
            let began = Instant::now();
            platform.say(user..user + 1, &["hello"]).await?;
            times.push(began.elapsed());
        }
        println!("| {} | {} |", backend.name(), spread(&times));
        bot.abort().await;
    }
    Ok(())
}
