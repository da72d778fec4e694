//! A reminder, an idle handler and a daily broadcast. Stop it, and what fell due comes afterwards.

use botmesh_core::{Broadcast, parse_duration, prelude::*};
use botmesh_store_sql::SqliteStore;
use botmesh_webchat::WebChat;

#[tokio::main]
async fn main() -> Outcome {
    let bot = bot(SqliteStore::open("jobs.db").await?);
    println!("Open http://127.0.0.1:8080/chat");
    Ok(bot.transport(WebChat::new().greeting("Send “/remind 10s tea”, or /forget.")).run().await?)
}

pub(crate) fn bot(store: impl Store) -> Builder {
    Bot::builder(store)
        .command("remind", remind)
        .command("forget", async |ctx: Ctx| {
            ctx.cancel_job("reminder").await?;
            Ok(ctx.reply("Forgotten.").await?)
        })
        .job("remind", async |errand: Errand, what: String| {
            Ok(errand.reply(format!("Reminder: {what}")).await?)
        })
        .on_idle("5m", async |ctx: Ctx| Ok(ctx.reply("Anything else to remember?").await?))
        .job("greet", async |errand: Errand, (): ()| {
            // A run that is made again has the same id, so it begins no second broadcast.
            let morning = Broadcast::to_everyone("Good morning!");
            Ok(errand.bot().broadcast(errand.id(), morning).await?)
        })
        .schedule(Job::new("greet").cron("0 9 * * MON-FRI", "Europe/Madrid"))
}

async fn remind(ctx: Ctx) -> Outcome<Delivery> {
    let (delay, what) = ctx.args().split_once(' ').unwrap_or_default();
    let Ok(delay) = parse_duration(delay) else {
        return Ok(ctx.reply("Say when and what, as in /remind 10s tea").await?);
    };
    // With a key, it replaces this chat's earlier reminder, and can be cancelled.
    ctx.schedule(Job::new("remind").payload(what).after(delay).key("reminder")).await?;
    Ok(ctx.reply("I will.").await?)
}
