//! What a bot uses while some conversations wait and nobody writes. A server's share is not counted.

use std::time::Duration;

use botmesh_core::Outcome;
use tokio::time::sleep;

use crate::{
    meter::{cpu, table},
    rig::{self, Backend},
};

pub(crate) async fn run(seconds: u64) -> Outcome {
    table("Store | Share of a core");
    for backend in [Backend::Memory, Backend::Sqlite, Backend::Postgres, Backend::Redis] {
        let (store, _keeper) = backend.open().await?;
        let (bot, platform) = rig::start(rig::usual(store)).await?;
        platform.say(0..1000, &["signup"]).await?;
        sleep(Duration::from_secs(1)).await;
        let used = cpu(async {
            sleep(Duration::from_secs(seconds)).await;
            Ok(())
        });
        println!("| {} | {:.3}% |", backend.name(), 100.0 * used.await? / seconds as f64);
        bot.abort().await;
    }
    Ok(())
}
