//! What the bot answers.

use std::time::Duration;

use botmesh_core::prelude::*;
use tokio::time::sleep;

use crate::environment;

/// The longest reply to `repeat`, in bytes. Anyone can ask for one.
const MAX_REPEAT: usize = 4 << 20;

const NOT_AN_AGE: &str = "Age must be a number.";

pub(crate) fn add(mut bot: Builder) -> Outcome<Builder> {
    for route in 0..environment::number("ROUTES")?.unwrap_or(0) {
        let reply = async move |ctx: Ctx| Ok(ctx.reply(format!("route {route}")).await?);
        bot = bot.when(format!("kw{route}"), reply);
    }
    let thinking = environment::millis("PLAN_MS")?.filter(|time| !time.is_zero());
    let mut echo = plan(async move |turn: Turn| {
        if let Some(time) = thinking {
            sleep(time).await;
        }
        Ok(match turn.text() {
            "" => format!("got {}", turn.messages().len()),
            text => ["echo: ", text].concat(),
        })
    });
    if environment::switch("SPECULATE")?.unwrap_or(false) {
        echo = echo.speculate();
    }
    Ok(bot
        .command("ping", async |ctx: Ctx| Ok(ctx.reply("pong").await?))
        .command("cancel", async |ctx: Ctx| Ok(ctx.reply("Cancelled.").await?))
        // An ambiguous `1,500` gets the same reply as any other bad age.
        .translations("en", &format!("botmesh-ambiguous-integer = {NOT_AN_AGE}"))
        .flow(signup())
        .conversation(conversation("sum", sum))
        .job("remind", async |job: Errand, ()| Ok(job.reply("reminder").await?))
        .when(Trigger::regex(r"\Aremind ([0-9]+)\z"), remind)
        .when("count", count)
        .when("menu", menu)
        .when("panic", panic)
        .when(Trigger::regex(r"\Arepeat ([0-9]+) (?s)(.+)\z"), repeat)
        .when(Trigger::regex(r"\Asteps ([0-9]+)\z"), steps)
        .when(MessageKind::Tap, tapped)
        .on_message(echo.act(async |ctx, reply| Ok(ctx.reply(reply).await?))))
}

fn signup() -> Flow {
    flow("signup")
        .ask("name", "Name?")
        .ask("age", Question::integer("Age?").invalid(NOT_AN_AGE))
        .say_with(|answers| format!("Saved {}, {}", answers.text("name"), answers.text("age")))
}

async fn sum(mut c: Conversation) -> Outcome {
    let total: i64 = c.data()?.unwrap_or(0);
    let answer = c.ask("number", Question::text("Number?").one_message()).await;
    if answer.eq_ignore_ascii_case("done") {
        c.say(format!("Total {total}")).await;
        return Ok(());
    }
    // Going round by a checkpoint keeps the record at one number, however many there are.
    c.checkpoint(total.saturating_add(answer.parse().unwrap_or(0)))
}

async fn remind(ctx: Ctx) -> Outcome<Delivery> {
    let delay = Duration::from_millis(ctx.capture(1).unwrap_or_default().parse()?);
    // `ok` is queued first, so even the shortest reminder follows it.
    let (ok, scheduled) =
        tokio::join!(biased; ctx.reply("ok"), ctx.schedule(Job::new("remind").after(delay)));
    Ok(scheduled.map(|_key| ok)??)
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
