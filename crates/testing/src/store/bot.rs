//! The real engine on the store.

use botmesh_core::{Bot, Config, Ctx};
use botmesh_spi::{Message, store::Store};
use futures_util::future::join_all;

use crate::TestBot;

/// The engine itself runs on the store: a burst is stored, survives a crash, and is answered once.
pub async fn carries_a_bot_through_a_crash(store: impl Store) {
    let count = async |ctx: Ctx| {
        let count = ctx.profile().update("count", |count: u32| count + 1).await?;
        Ok(ctx.reply(format!("{count}: {}", ctx.text())).await?)
    };
    // The command ends the turn, so nothing here depends on how fast the store is.
    let bot = Bot::builder(store)
        .config(Config::new().quiet_window("1h"))
        .command("go", count)
        .on_message(count);
    let test = TestBot::start(bot).await;
    let user = test.user("a/b:c\0");
    let first = user.say("one").await;
    user.say("two").await;
    test.crash().await;
    user.send(Message::new(first, "one")).await;
    user.say("/go").await;
    user.expect("1: one\ntwo").await;
    user.expect("2: /go").await;
    test.bot().stop().await;
    let transcript = test.bot().transcript(&user.chat(), None, 10).await.expect("the transcript");
    let texts: Vec<_> = transcript.iter().map(|entry| entry.text()).collect();
    assert_eq!(texts, ["one", "two", "/go", "1: one\ntwo", "2: /go"]);
}

/// Text may hold NUL, and chats, users and messages whose ids differ only in separators stay apart.
pub async fn keeps_awkward_ids_apart_in_a_bot(store: impl Store) {
    let count = async |ctx: Ctx| {
        let count = ctx.profile().update("count", |count: u32| count + 1).await?;
        Ok(ctx.reply(format!("{count}: {}", ctx.text())).await?)
    };
    let config = Config::new().quiet_window("1h");
    let bot = Bot::builder(store).config(config).command("go", count).on_message(count);
    let test = TestBot::start(bot).await;

    // Each is a chat and its user. Joined to a message's id, several of them spell the same.
    let users = ["a", "a:b", "a/b", "a\0b", "a\0", "a%3Ab"];
    let messages = ["c", "b:c", "b/c", "b\0c", "c\0"];
    let lines = |user: &str| messages.map(|id| format!("<{user}|{id}> \0 \\ud800 \\u0000"));
    let write = async |id: &str| {
        for (message, line) in messages.into_iter().zip(lines(id)) {
            test.user(id).send(Message::new(message, line)).await;
        }
    };
    join_all(users.map(write)).await;
    // After this the bot has only the store to go by, and all that is sent again is a duplicate.
    test.crash().await;
    join_all(users.map(write)).await;

    let finish = async |id: &str| {
        let (user, answer) = (test.user(id), format!("1: {}", lines(id).join("\n")));
        user.say("/go").await;
        user.expect(&answer).await;
        user.expect("2: /go").await;
    };
    join_all(users.map(finish)).await;
    test.bot().stop().await;
    for id in users {
        let chat = test.user(id).chat();
        let transcript = test.bot().transcript(&chat, None, 20).await.expect("the transcript");
        let texts: Vec<_> = transcript.iter().map(|entry| entry.text()).collect();
        assert_eq!(texts.len(), messages.len() + 3, "the transcript of {id:?}: {texts:?}");
        assert_eq!(texts[..messages.len()], lines(id), "the transcript of {id:?}");
    }
}
