//! A new process on a SQLite file that is full of waiting conversations, and on an empty one.

use std::{path::Path, time::Instant};

use botmesh_core::Outcome;
use botmesh_store_sql::SqliteStore;

use crate::{
    again, alone,
    meter::{ROUNDS, compare, median, millis, resident, table},
    output_of, rig,
};

const SIGNUPS: u64 = 10_000;

/// What [`reopen`] reports, before the rate.
const FIGURES: [&str; 3] =
    ["Ready after, ms", "Resident when ready, MiB", "Resident after load, MiB"];

pub(crate) fn run(waiting: u64) -> Outcome {
    let folder = tempfile::tempdir()?;
    let full = folder.path().join("full.db");
    alone(fill(&full, waiting))?;

    let mut rounds = Vec::new();
    for round in 0..ROUNDS {
        let reopen = |file: &Path| -> Outcome<[f64; 4]> {
            let (mut command, first_user) = (again()?, waiting + round * SIGNUPS);
            command.args(["waiting", "--size", &first_user.to_string(), "--reopen"]).arg(file);
            Ok(serde_json::from_slice(&output_of(&mut command)?)?)
        };
        rounds.push([reopen(&folder.path().join(format!("{round}.db")))?, reopen(&full)?]);
    }
    table("A new process | Empty | Full | Ratio");
    for (figure, name) in FIGURES.iter().enumerate() {
        let [empty, full] = [0, 1].map(|side| median(rounds.iter().map(|it| it[side][figure])));
        println!("| {name} | {empty:.0} | {full:.0} | |");
    }
    let rates: Vec<_> = rounds.iter().map(|round| round.map(|[.., rate]| rate)).collect();
    println!("| Messages of new signups a second | {} |", compare(&rates));
    Ok(())
}

async fn fill(file: &Path, waiting: u64) -> Outcome {
    let (bot, platform) = rig::start(rig::usual(SqliteStore::open(file).await?)).await?;
    platform.say(0..waiting, &["signup"]).await?;
    bot.stop().await;
    Ok(())
}

pub(crate) async fn reopen(file: &Path, first_user: u64) -> Outcome {
    let began = Instant::now();
    let (bot, platform) = rig::start(rig::usual(SqliteStore::open(file).await?)).await?;
    let (ready, at_first) = (millis(began.elapsed()), resident()?);
    let rate = rig::sign_up(&platform, first_user..first_user + SIGNUPS).await?;
    println!("{:?}", [ready, at_first, resident()?, rate]);
    bot.stop().await;
    Ok(())
}
