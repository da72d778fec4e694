//! How late turns start when many default windows are open.
//!
//! The messages come evenly over one window's length, so all are open as the first closes. Lateness
//! counts from when a message was to be handed over, so an intake that falls behind adds to it.

use std::{sync::mpsc, time::Duration};

use botmesh_core::prelude::*;
use tokio::{
    task::JoinSet,
    time::{Instant, sleep_until},
};

use crate::{
    meter::{spread, table},
    rig::{self, Backend},
};

const WINDOW: Duration = Duration::from_secs(2);

pub(crate) async fn run(windows: u64) -> Outcome {
    table("A turn's lateness, ms | Median | p99 | Worst");
    for backend in [Backend::Memory, Backend::Sqlite] {
        let (store, _keeper) = backend.open().await?;
        let (started, starts) = mpsc::channel();
        let note = plan(async move |turn: Turn| {
            Ok(started.send((turn.text().parse::<u64>()?, Instant::now()))?)
        });
        let builder =
            Bot::builder(store).on_message(note.act(async |ctx, ()| Ok(ctx.reply("ok").await?)));
        let (bot, platform) = rig::start(builder).await?;

        let (began, mut posts) = (Instant::now(), JoinSet::new());
        let arrival = |user: u64| began + WINDOW.mul_f64(user as f64 / windows as f64);
        for user in 0..windows {
            if arrival(user) > Instant::now() {
                sleep_until(arrival(user)).await;
            }
            let platform = platform.clone();
            posts.spawn(async move { platform.post(user, None, &user.to_string()).await });
        }
        posts.join_all().await.into_iter().collect::<Outcome>()?;
        platform.replies(0..windows).await?;
        let late: Vec<_> =
            starts.try_iter().map(|(user, at)| at - (arrival(user) + WINDOW)).collect();
        println!("| {} | {} |", backend.name(), spread(&late));
        bot.abort().await;
    }
    Ok(())
}
