//! What an earlier version left waiting has to go on.
//!
//! `format_1_waiting.sql` is a dump of the database that `leave_things_waiting` made in format 1. It is
//! never regenerated. `format_1_waiting_pockets.sql` has the same, with some carried in their chats' heads.

use std::{path::Path, time::Duration};

use botmesh_core::{Builder, ErrorClass, Timestamp, TransportError, prelude::*};
use botmesh_store_sql::SqliteStore;
use botmesh_testing::TestBot;

use crate::format::{THEN, restore, until};

async fn start(path: &Path, now: Timestamp) -> TestBot {
    let is_first_run = now == THEN;
    let chat = async move |mut c: Conversation| {
        let (began, was) = (c.now().await, c.once("run", async |_| Ok(is_first_run)).await?);
        let name = c.ask("name", "Name?").await;
        let planned = c.plan("plan", async |_| Ok(is_first_run)).await?;
        c.say("Wait.").await;
        let stick = async |_| if is_first_run { std::future::pending().await } else { Ok(()) };
        c.once("stick", stick).await?;
        c.say(format!("{name} {was} {planned} {}", began < THEN + Duration::from_secs(300))).await;
        Ok(())
    };
    let later = async |ctx: Ctx| {
        ctx.profile().lasting("5m").set("brief", &true)?;
        ctx.profile().lasting("1h").set("long", &true)?;
        ctx.schedule(Job::new("say").payload("reminder").after("5m")).await?;
        Ok(ctx.reply("ok").await?)
    };
    let form = flow("form").ask("name", "Name?").choose("size", "Size?", [("s", "Small")]);
    let bot: Builder = Bot::builder(SqliteStore::open(path).await.unwrap())
        .clock_at(now)
        .config(Config::new().quiet_window("0s"))
        .translations("es", "news = Novedades")
        .translations("en", "news = News")
        .conversation(conversation("chat", chat))
        .flow(form.say_with(|it| format!("{} {}", it.text("name"), it.text("size"))))
        .flow(flow("nap").say("Napping.").delay("nap", "5m").say("Up."))
        .flow(flow("triggered").say_with(|it| it.text("text")))
        .when("later", later)
        .on_idle("6m", async |ctx: Ctx| Ok(ctx.chat_state().set("idle", &true)?))
        .job("say", async |job: Errand, text: String| Ok(job.reply(text).await?));
    TestBot::start(bot).await
}

async fn leave_things_waiting(path: &Path) {
    let test = start(path, THEN).await;
    let bot = test.bot();
    for (user, script) in [
        ("form", &["form", "A"][..]),
        ("nap", &["nap"]),
        ("later", &["later"]),
        ("chat", &["chat", "B"]),
    ] {
        let user = test.user(user);
        for text in script {
            user.say(text).await;
            user.reply().await;
        }
        until(async || {
            let sent = bot.transcript(&user.chat(), None, 9).await.unwrap();
            let turns = bot.turns(&user.chat(), None, 9).await.unwrap().len();
            sent.len() == 2 * script.len() && (turns == script.len() || script[0] == "chat")
        })
        .await;
    }
    let text = std::collections::BTreeMap::from([("text", "triggered")]);
    bot.trigger(Start::new("triggered").data(text), &test.user("chat").chat()).await.unwrap();
    bot.handoff(&test.user("held").chat(), Handoff::new("why").lasting("1h")).await.unwrap();
    let cron = Job::new("say").payload("cron").cron("5 9 * * *", "Europe/Madrid");
    bot.schedule(cron.chat(&test.user("cron").chat())).await.unwrap();

    let (listener, tries) = (test.user("listener"), test.transport().tries().len());
    bot.profile(&listener.user()).set("lang", "es").await.unwrap();
    let busy = TransportError::new(ErrorClass::SlowDown(Duration::from_secs(300)), "busy");
    test.transport().answer_next(Err(busy));
    bot.broadcast("news", Broadcast::to([listener.chat()], t("news"))).await.unwrap();
    until(async || test.transport().tries().len() > tries).await;
    bot.abort().await;
}

async fn go_on(path: &Path) {
    let test = start(path, THEN + Duration::from_secs(600)).await;
    let bot = test.bot();
    for (user, text) in [
        ("chat", "B true true true"),
        ("chat", "triggered"),
        ("nap", "Up."),
        ("later", "reminder"),
        ("cron", "cron"),
        ("listener", "Novedades"),
    ] {
        test.user(user).expect(text).await;
    }
    test.user("form").send(botmesh_core::Message::new("new", "small")).await;
    test.user("form").expect("A s").await;

    let later = test.user("later");
    assert_eq!(bot.profile(&later.user()).get::<bool>("brief").await.unwrap(), None);
    assert_eq!(bot.profile(&later.user()).get("long").await.unwrap(), Some(true));
    assert_eq!(bot.handoffs(None, 9).await.unwrap()[0].reason, "why");
    until(async || bot.turns(&later.chat(), None, 9).await.unwrap().len() == 2).await;
    until(async || bot.broadcast_progress("news").await.unwrap().unwrap().is_over).await;
    bot.stop().await;
}

#[tokio::test]
async fn all_that_waits_goes_on_after_a_crash() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bot.db");
    leave_things_waiting(&path).await;
    go_on(&path).await;
}

#[tokio::test]
async fn all_that_waits_in_format_1_goes_on() {
    let carried =
        concat!(include_str!("format_1_waiting.sql"), include_str!("format_1_waiting_pockets.sql"));
    for dump in [include_str!("format_1_waiting.sql"), carried] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("bot.db");
        sqlx::Connection::close(restore(dump, &path).await).await.unwrap();
        go_on(&path).await;
    }
}
