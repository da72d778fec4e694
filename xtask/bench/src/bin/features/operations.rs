//! Each feature's operations a second, on a store that holds many chats.

use std::ops::Range;

use botmesh_core::prelude::*;
use futures_util::{StreamExt as _, TryStreamExt as _, stream};

use crate::{
    meter::{rate, table},
    platform::{SEATS, chat},
    rig::{self, Backend},
};

pub(crate) async fn run(chats: u64) -> Outcome {
    let chats = chats.max(1000);
    let (memory, sqlite) = (on(Backend::Memory, chats).await?, on(Backend::Sqlite, chats).await?);
    table("Operations a second | Memory | SQLite");
    for ((name, memory), (_, sqlite)) in memory.into_iter().zip(sqlite) {
        println!("| {name} | {memory:.0} | {sqlite:.0} |");
    }
    Ok(())
}

async fn endless(mut c: Conversation) -> Outcome {
    loop {
        c.ask("number", Question::integer("Number?")).await;
    }
}

async fn each(users: Range<u64>, at_once: u64, work: impl AsyncFn(u64) -> Outcome) -> Outcome {
    stream::iter(users).map(Ok).try_for_each_concurrent(at_once as usize, |user| work(user)).await
}

async fn on(backend: Backend, chats: u64) -> Outcome<Vec<(&'static str, f64)>> {
    let (store, _keeper) = backend.open().await?;
    let builder = rig::usual(store)
        .conversation(conversation("endless", endless))
        .job("remind", async |job: Errand, ()| Ok(job.reply("Reminder.").await?));
    let (bot, platform) = rig::start(builder).await?;
    let (some, mut rates) = (chats / 5, Vec::new());
    macro_rules! time {
        ($name:expr, $count:expr, $($step:expr),+) => {
            rates.push(($name, rate($count, async { $($step.await?;)+ Ok(()) }).await?))
        };
    }

    time!("Start a flow, in a new chat", chats, platform.say(0..chats, &["signup"]));
    time!("Answer a flow's question", 2 * some, platform.say(0..some, &["Ada", "41"]));
    time!("Echo", some, platform.say(0..some, &["hello"]));
    let members = platform.say_in(Some(chats), 0..some / 4, &["signup"]);
    time!("Start a flow, all in one group", some / 4, members);

    platform.say(0..16, &["endless"]).await?;
    time!("Answer a conversation, up to 100 steps in", 1600, platform.say(0..16, &["7"; 100]));
    platform.say(0..16, &["7"; 800]).await?;
    time!("The same, 900 to 1,000 steps in", 16 * 99, platform.say(0..16, &["7"; 99]));

    let remind =
        async |user| Ok(bot.schedule(Job::new("remind").chat(&chat(user))).await.map(drop)?);
    time!(
        "Schedule a job, run it and reply",
        some,
        each(0..some, SEATS, remind),
        platform.replies(0..some)
    );
    let trigger = async |user| Ok(bot.trigger("signup", &chat(user)).await.map(drop)?);
    time!("Trigger a flow", some - 16, each(16..some, SEATS, trigger), platform.replies(16..some));
    let broadcast = bot.broadcast("news", Broadcast::to_everyone("News."));
    time!("Broadcast, per chat", chats, broadcast, platform.replies(0..chats));

    let user = |user| chat(user).to_string().parse::<UserKey>();
    let export = async |nth| Ok(bot.export(&user(nth)?).await.map(drop)?);
    let erase = async |nth| Ok(bot.erase(&user(nth)?).await?);
    time!("Export a user", 100, each(some - 100..some, 1, export));
    time!("Erase a user", 100, each(some - 100..some, 1, erase));
    time!("Export a member of that group", 10, each(16..26, 1, export));
    bot.abort().await;
    Ok(rates)
}
