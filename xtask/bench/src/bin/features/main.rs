//! Times the engine's features in one process, with no network: `cargo xtask bench-features`.

mod platform;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use botmesh_core::prelude::*;
use botmesh_store_sql::SqliteStore;
use futures_util::{StreamExt as _, TryStreamExt as _, stream};
use platform::{Platform, chat};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const WAITING: u64 = 100_000;
const MANY: u64 = 20_000;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Outcome {
    let folder = tempfile::tempdir()?;
    println!("SQLite");
    measure(Arc::new(SqliteStore::open(folder.path().join("bot.db")).await?)).await?;
    println!("Memory");
    measure(Arc::new(MemoryStore::new())).await
}

async fn endless(mut c: Conversation) -> Outcome {
    loop {
        c.ask("number", Question::integer("Number?")).await;
    }
}

async fn start(store: Arc<dyn Store>, platform: &Platform) -> Outcome<Bot> {
    let signup =
        flow("signup").ask("name", "Name?").ask("age", Question::integer("Age?")).say("Saved.");
    let bot = Bot::builder(store)
        .config(Config::new().quiet_window("0s").group_mode(GroupMode::All))
        .transport(platform.clone())
        .flow(signup)
        .conversation(conversation("endless", endless))
        .job("remind", async |job: Errand, ()| Ok(job.reply("Reminder.").await?))
        .on_message(async |ctx: Ctx| Ok(ctx.reply(ctx.text()).await?))
        // A failed turn sends an apology, which must not pass for its reply.
        .on_error(async |_, failure| -> Outcome {
            eprintln!("a turn failed: {failure}");
            std::process::exit(1)
        })
        .build()?;
    bot.start().await?;
    Ok(bot)
}

async fn measure(store: Arc<dyn Store>) -> Outcome {
    let platform = Platform::default();
    let bot = start(store, &platform).await?;

    for from in (0..WAITING).step_by(MANY as usize) {
        time("flow: start", MANY, platform.say(from..from + MANY, None, "signup")).await?;
        tokio::time::sleep(Duration::from_millis(200)).await;
        let tasks = tokio::runtime::Handle::current().metrics().num_alive_tasks();
        println!("    {} waiting: {tasks} tasks, {} resident", from + MANY, resident()?);
    }
    time("flow: answer", MANY, platform.say(0..MANY, None, "A")).await?;
    time("flow: finish", MANY, platform.say(0..MANY, None, "41")).await?;
    time("echo", MANY, platform.say(0..MANY, None, "hello")).await?;
    time("flow: start, all in one group", 5000, platform.say(0..5000, Some("group"), "signup"))
        .await?;

    platform.say(0..16, None, "endless").await?;
    for (what, answers) in
        [("answers 1-100", 100), ("answers 101-900", 800), ("answers 901-999", 99)]
    {
        let answer_all =
            stream::iter(0..answers).map(Ok).try_for_each(|_| platform.say(0..16, None, "7"));
        time(&format!("conversation: {what}"), 16 * answers, answer_all).await?;
    }

    let schedule =
        async |user| Ok(bot.schedule(Job::new("remind").chat(&chat(user))).await.map(drop)?);
    let jobs = stream::iter(0..MANY).map(Ok).try_for_each_concurrent(256, schedule);
    time("job: schedule, run and reply", MANY, platform.expect(MANY, jobs)).await?;

    let trigger = async |user| Ok(bot.trigger("signup", &chat(user)).await.map(drop)?);
    let triggers = stream::iter(16..MANY).map(Ok).try_for_each_concurrent(256, trigger);
    time("trigger", MANY - 16, platform.expect(MANY - 16, triggers)).await?;

    let broadcast =
        async { Ok(bot.broadcast("news", Broadcast::to_everyone("News.")).await.map(drop)?) };
    time("broadcast", WAITING, platform.expect(WAITING, broadcast)).await?;

    let users = || stream::iter(10_000..10_100).map(|user| Ok(chat(user).to_string().parse()?));
    time("export", 100, users().try_for_each(async |user| Ok(bot.export(&user).await.map(drop)?)))
        .await?;
    time("erase", 100, users().try_for_each(async |user| Ok(bot.erase(&user).await?))).await?;
    bot.abort().await;
    Ok(())
}

async fn time(what: &str, count: u64, work: impl Future<Output = Outcome>) -> Outcome {
    let began = Instant::now();
    work.await?;
    println!("  {what:<36}{:>8.0} a second", count as f64 / began.elapsed().as_secs_f64());
    Ok(())
}

fn resident() -> Outcome<String> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
    Ok(line.ok_or("the system does not say how much memory is in use")?.trim().to_owned())
}
