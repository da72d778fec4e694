//! What the bot answers.

use std::time::Duration;

use botmesh_core::prelude::*;
use tokio::time::sleep;

use crate::environment;

/// The longest reply to `repeat`, in bytes. Anyone can ask for one.
const MAX_REPEAT: usize = 4 << 20;

pub(crate) fn add(mut bot: Builder) -> Outcome<Builder> {
    for route in 0..environment::number("ROUTES")?.unwrap_or(0) {
        let reply = async move |ctx: Ctx| Ok(ctx.reply(format!("route {route}")).await?);
        bot = bot.when(format!("kw{route}"), reply);
    }
    let thinking = environment::millis("PLAN_MS")?.filter(|time| !time.is_zero());
    Ok(bot
        .command("ping", async |ctx: Ctx| Ok(ctx.reply("pong").await?))
        .command("cancel", async |ctx: Ctx| Ok(ctx.reply("Cancelled.").await?))
        .when("count", count)
        .when("menu", menu)
        .when("panic", panic)
        .when(Trigger::regex(r"\Arepeat ([0-9]+) (?s)(.+)\z"), repeat)
        .when(Trigger::regex(r"\Asteps ([0-9]+)\z"), steps)
        .when(MessageKind::Tap, tapped)
        .on_message(
            plan(async move |turn: Turn| {
                if let Some(time) = thinking {
                    sleep(time).await;
                }
                Ok(match turn.text() {
                    "" => format!("got {}", turn.messages().len()),
                    text => ["echo: ", text].concat(),
                })
            })
            .act(async |ctx, reply| Ok(ctx.reply(reply).await?)),
        ))
}

async fn count(ctx: Ctx) -> Outcome<Delivery> {
    let count = ctx.profile().update("count", |count: u64| count + 1).await?;
    Ok(ctx.reply(format!("count {count}")).await?)
}

async fn menu(ctx: Ctx) -> Outcome<Delivery> {
    Ok(ctx.reply(Buttons::new("Pick one").button("red", "Red").button("blue", "Blue")).await?)
}

async fn panic(_: Ctx) -> Outcome {
    panic!("asked to panic")
}

async fn repeat(ctx: Ctx) -> Outcome<Delivery> {
    let times: usize = ctx.capture(1).unwrap_or_default().parse()?;
    let text = ctx.capture(2).unwrap_or_default();
    if text.len().saturating_mul(times) > MAX_REPEAT {
        return Err("the reply would be over 4 MiB".into());
    }
    Ok(ctx.reply(text.repeat(times)).await?)
}

async fn steps(ctx: Ctx) -> Outcome<Delivery> {
    let pause = Duration::from_millis(ctx.capture(1).unwrap_or_default().parse()?);
    ctx.reply("one").await?;
    sleep(pause).await;
    Ok(ctx.reply("two").await?)
}

async fn tapped(ctx: Ctx) -> Outcome<Delivery> {
    Ok(ctx.reply(format!("tapped {}", ctx.tap().unwrap_or_default())).await?)
}
