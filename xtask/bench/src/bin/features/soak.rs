//! Memory under a long, full load of signups on SQLite, each in a new chat.

use std::time::{Duration, Instant};

use botmesh_core::Outcome;

use crate::{
    meter::{resident, table},
    rig::{self, Backend},
};

const READINGS: u32 = 10;
const USERS_A_STEP: u64 = 2048;

pub(crate) async fn run(seconds: u64) -> Outcome {
    table("Seconds | Chats so far | Messages a second | Resident, MiB");
    let (store, _keeper) = Backend::Sqlite.open().await?;
    let (bot, platform) = rig::start(rig::usual(store)).await?;
    let (began, mut users) = (Instant::now(), 0);
    for reading in 1..=READINGS {
        let (since, before) = (Instant::now(), users);
        while users == before || began.elapsed() < Duration::from_secs(seconds) * reading / READINGS
        {
            rig::sign_up(&platform, users..users + USERS_A_STEP).await?;
            users += USERS_A_STEP;
        }
        let rate = 3.0 * (users - before) as f64 / since.elapsed().as_secs_f64();
        println!("| {} | {users} | {rate:.0} | {:.0} |", began.elapsed().as_secs(), resident()?);
    }
    bot.abort().await;
    Ok(())
}
