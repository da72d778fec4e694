use std::sync::atomic::{AtomicU32, Ordering};

use botmesh_core::{Attachment, MediaKind, Message, Part, SendError, prelude::*};
use botmesh_testing::{Shown, TestBot};

use crate::support::*;

#[tokio::test(start_paused = true)]
async fn handlers_share_typed_state_and_read_regex_groups() {
    let add = async |ctx: Ctx<AtomicU32>| {
        let more = ctx.capture(1).unwrap().parse()?;
        Ok(ctx.reply((ctx.state().fetch_add(more, Ordering::SeqCst) + more).to_string()).await?)
    };
    let bot = eager()
        .when("hi", says("stateless"))
        .state(AtomicU32::new(10))
        .when(Trigger::regex(r"add (\d+)"), add);
    let user = TestBot::start(bot).await.user("a");
    for (text, reply) in [("add 5", "15"), ("hi", "stateless"), ("please add 1", "16")] {
        user.say(text).await;
        user.expect(reply).await;
    }
}

#[tokio::test(start_paused = true)]
async fn the_profile_follows_the_user_and_chat_state_stays_with_the_chat() {
    let bot = eager()
        .command("set", async |ctx: Ctx| {
            ctx.profile().set("name", ctx.args())?;
            ctx.chat_state().set("topic", "lamps")?;
            Ok(ctx.reply(ctx.profile().get::<String>("name").await?.unwrap()).await?)
        })
        .command("forget", async |ctx: Ctx| Ok(ctx.profile().delete("name")?))
        .command("show", async |ctx: Ctx| {
            let name = ctx.profile().get::<String>("name").await?;
            let topic = ctx.chat_state().get::<String>("topic").await?;
            let wrong_type = ctx.profile().get::<u32>("name").await.is_err();
            Ok(ctx.reply(format!("{name:?} {topic:?} {wrong_type}")).await?)
        });
    let test = TestBot::start(bot).await;
    let (direct, group) = (test.user("a"), test.member("g", "a"));
    direct.say("/set A").await;
    direct.expect("A").await;
    test.advance("1ms").await;
    group.say("/show").await;
    group.expect("Some(\"A\") None true").await;
    direct.say("/forget").await;
    direct.say("/show").await;
    direct.expect("None Some(\"lamps\") false").await;
}

#[tokio::test(start_paused = true)]
async fn two_chats_of_one_user_lose_no_update() {
    let disk = Disk::default();
    disk.faults.lock().latency = time("3ms");
    let count = async |ctx: Ctx| {
        Ok(ctx.reply(ctx.profile().update("n", |n: u32| n + 1).await?.to_string()).await?)
    };
    let test = TestBot::start(Bot::builder(disk).command("count", count)).await;
    let chats = ["g1", "g2", "g3", "g4"].map(|group| test.member(group, "a"));
    for _ in 0..5 {
        futures_util::future::join_all(chats.iter().map(|chat| chat.say("/count"))).await;
    }
    test.advance("1m").await;
    let mut counts: Vec<u32> =
        test.transport().delivered().iter().map(|it| it.text().parse().unwrap()).collect();
    counts.sort();
    assert_eq!(counts, (1..=20).collect::<Vec<_>>());
}

#[tokio::test(start_paused = true)]
async fn history_is_what_was_said_outside_the_turn() {
    let recall = plan(async |turn: Turn| {
        Ok(turn.history(3).await.iter().map(|it| it.text()).collect::<Vec<_>>().join("|"))
    });
    let bot = bot()
        .command("cancel", async |_: Ctx| Ok(()))
        .when("recall", recall.act(async |ctx, text| Ok(ctx.reply(text).await?)));
    let user = TestBot::start(bot.on_message(says("ok"))).await.user("a");
    for text in ["old", "new"] {
        user.say(text).await;
        user.expect("ok").await;
    }
    for text in ["taken back", "/cancel", "recall"] {
        user.say(text).await;
    }
    user.expect("new|ok|/cancel").await;
}

#[tokio::test(start_paused = true)]
async fn files_are_downloaded_on_demand_under_a_cap() {
    let size = async |ctx: Ctx| {
        let file = ctx.download(ctx.attachments().next().unwrap()).await;
        Ok(ctx
            .reply(file.map_or_else(|error| error.to_string(), |bytes| bytes.len().to_string()))
            .await?)
    };
    let test =
        TestBot::start(bot().config(Config::new().max_download_bytes(4)).on_message(size)).await;
    for (file, reply) in [("1234", "4"), ("12345", "mock: the file is too large")] {
        test.transport().add_file(file, file);
        test.user("a")
            .send(
                Message::default().with(Part::Attachment(Attachment::new(MediaKind::Voice, file))),
            )
            .await;
        test.user("a").expect(reply).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_handler_can_quote_react_edit_delete_and_mark_read() {
    let busy = async |ctx: Ctx| {
        ctx.mark_read().await;
        ctx.react("👍").await?;
        let sent = ctx.quote("draft").await?;
        ctx.edit(sent.id().unwrap(), "final").await?;
        Ok(ctx.delete(sent.id().unwrap()).await?)
    };
    let test = TestBot::start(eager().on_message(busy)).await;
    let user = test.user("a");
    let id = user.say("x").await;
    assert_eq!(
        user.reply().await.content,
        Content::Reaction { target: id.clone(), emoji: "👍".into() }
    );
    assert_eq!(user.expect("draft").await.quote, Some(id));
    assert_eq!(
        user.reply().await.content,
        Content::Edit { target: "out-2".into(), text: "final".into() }
    );
    assert_eq!(user.reply().await.content, Content::Delete { target: "out-2".into() });
    assert_eq!(test.transport().shown()[0].1, Shown::Read);
}

#[tokio::test(start_paused = true)]
async fn a_context_that_outlives_its_turn_can_do_nothing() {
    let (kept, mut contexts) = tokio::sync::mpsc::unbounded_channel();
    let test =
        TestBot::start(eager().on_message(async move |ctx: Ctx| Ok(kept.send(ctx).is_ok()))).await;
    test.user("a").say("x").await;
    let ctx = contexts.recv().await.unwrap();
    test.advance("1ms").await;
    assert!(matches!(ctx.reply("late").await, Err(SendError::TurnOver)));
    assert!(ctx.profile().set("late", &1).is_err());
}

#[tokio::test(start_paused = true)]
async fn an_effect_that_a_handler_stops_polling_blocks_neither_intake_nor_the_handler() {
    let disk = Disk::default();
    let impatient = async |ctx: Ctx| {
        let mut work = std::pin::pin!(async {
            tokio::join!(ctx.reply("one"), ctx.profile().update("n", |n: u8| n + 1))
        });
        tokio::select! {
            _ = &mut work => return Err("the store should have been slower".into()),
            () = sleep("150ms") => ctx.reply("two").await?,
        };
        sleep("1m").await;
        Ok(())
    };
    let test = TestBot::start(Bot::builder(disk.clone()).command("go", impatient)).await;
    disk.faults.lock().latency = time("100ms");
    let user = test.user("a");
    user.say("/go").await;
    user.expect("one").await;
    user.expect("two").await;
    user.say("more").await;
    assert!(test.transport().elapsed() < time("3s"));
}

#[tokio::test(start_paused = true)]
async fn a_turn_reads_its_own_replies_as_they_stand() {
    let test = TestBot::start(bot().on_message(async |ctx: Ctx| {
        let first = ctx.reply("draft").await?;
        ctx.edit(first.id().unwrap(), ctx.text()).await?;
        ctx.reply("last").await?;
        let replies = ctx.replies().await;
        let texts: Vec<_> = replies.iter().map(|row| row.text()).collect();
        Ok(ctx.reply(texts.join(" + ")).await?)
    }))
    .await;
    for text in ["one", "two"] {
        test.user("customer").say(text).await;
        test.advance("1m").await;
        assert_eq!(test.transport().delivered().last().unwrap().text(), format!("{text} + last"));
    }
}

#[tokio::test(start_paused = true)]
async fn a_turn_knows_its_chat_its_sender_and_its_newest_message() {
    let describe = async |ctx: Ctx| {
        let (name, newest) = (ctx.sender().name.as_deref(), &ctx.message().id);
        let place = format!("{} {} {}", ctx.chat(), ctx.is_group(), ctx.is_first_contact());
        Ok(ctx.reply(format!("{place} {name:?} {:?} {newest}", ctx.kind())).await?)
    };
    let test = TestBot::start(bot().on_message(describe)).await;
    let (direct, member) = (test.user("a").named("A"), test.member("g", "a"));
    direct.say("look").await;
    let photo = direct.attach(MediaKind::Image, "bytes", "").await;
    direct.expect(&format!(r#"mock/bot/a false true Some("A") Image {photo}"#)).await;
    let text = member.say("@test_bot hi").await;
    member.expect(&format!(r#"mock/bot/g true false Some("A") Text {text}"#)).await;
}

#[tokio::test(start_paused = true)]
async fn a_handler_can_show_typing_where_the_bot_does_not_by_itself() {
    let slow = async |ctx: Ctx| {
        sleep("1s").await;
        ctx.typing().await;
        sleep("9s").await;
        Ok(())
    };
    let config = Config::new().quiet_window("0s").auto_typing(false);
    let test = TestBot::start(bot().config(config).on_message(slow)).await;
    test.user("a").say("x").await;
    test.advance("1m").await;
    let shown = [(time("1s"), Shown::Typing), (time("10s"), Shown::TypingStopped)];
    assert_eq!(test.transport().shown(), shown);
}

#[tokio::test(start_paused = true)]
async fn no_two_turns_have_one_id_even_if_they_say_the_same_at_the_same_time() {
    let test = TestBot::start(eager().on_message(async |ctx: Ctx| Ok(ctx.reply(ctx.id()).await?)));
    let test = test.await;
    for id in ["a", "a", "b", "b"] {
        test.user(id).say("x").await;
    }
    test.advance("1ms").await;
    let delivered = test.transport().delivered();
    let ids: std::collections::HashSet<_> = delivered.iter().map(|it| it.text()).collect();
    assert_eq!(ids.len(), 4);
}
