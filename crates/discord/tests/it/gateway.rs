//! Sessions, intents and what the gateway brings.

use std::time::{Duration, Instant};

use botmesh_core::{Connection, EventKind, prelude::*};
use fake_discord::{BOT_ID, BOT_ROLE_ID, Budget, FakeDiscord, Fault, Kind, TOKEN, events};
use tokio::sync::watch;

use crate::rig::*;

#[tokio::test]
async fn message_content_is_asked_for_only_if_it_is_granted() {
    for is_granted in [true, false] {
        let fake = FakeDiscord::start().await;
        fake.refuse_privileged_intents(!is_granted);
        let rig = Rig::launch(fake, |it| it, bot()).await;
        assert_eq!(rig.fake.wait_for_sessions(1).await[0].intents & 1 << 15 != 0, is_granted);
    }
}

#[tokio::test]
async fn the_bots_role_is_known_after_a_restart() {
    let rig =
        Rig::start(echo_bot().when("hi", async |ctx: Ctx| Ok(ctx.reply("hello").await?))).await;
    rig.fake.dispatch(&events::guild_create(1, &[11]));
    rig.say(CHANNEL, "not for the bot");
    rig.say(CHANNEL, &format!("<@{BOT_ID}> hi"));
    rig.expect(CHANNEL, "hello").await;
    rig.bot.stop().await;
    rig.say(CHANNEL, &format!("<@&{BOT_ROLE_ID}> hi"));
    rig.bot.start().await.unwrap();
    rig.expect(CHANNEL, "hello").await;
    assert_eq!(rig.fake.identifies(), 1);
}

#[tokio::test]
async fn votes_add_up_to_the_voters_choice_until_they_are_erased() {
    let mut rig = Rig::start(bot()).await;
    for (dispatch, choice) in [
        (events::poll_vote(CHANNEL, USER, 5, 1), vec![0]),
        (events::poll_vote(CHANNEL, USER, 5, 3), vec![0, 2]),
        (events::poll_vote_removed(CHANNEL, USER, 5, 1), vec![2]),
    ] {
        assert_eq!(vote(&mut rig, &dispatch).await, choice);
    }
    let voter = botmesh_core::UserKey::new("discord", &fake_discord::BOT_ID.to_string(), "20");
    rig.bot.erase(&voter).await.unwrap();
    assert_eq!(vote(&mut rig, &events::poll_vote(CHANNEL, USER, 5, 2)).await, [1]);
}

async fn vote(rig: &mut Rig, dispatch: &fake_discord::Event) -> Vec<usize> {
    rig.fake.dispatch(dispatch);
    rig.event(|event| match event {
        Event::Platform { kind: EventKind::PollVote(vote), .. } => Some(vote.options),
        _ => None,
    })
    .await
}

#[tokio::test]
async fn a_dead_link_a_reconnect_and_a_bad_frame_lose_nothing() {
    let fake = FakeDiscord::start().await;
    fake.set_heartbeat_interval(Duration::from_millis(300));
    let rig = Rig::launch(fake, |it| it, echo_bot()).await;
    rig.fake.wait_for_sessions(1).await;
    let mishaps: [fn(&FakeDiscord); 4] = [
        FakeDiscord::go_silent,
        FakeDiscord::request_reconnect,
        |it| it.invalidate_sessions(true),
        |it| it.send_raw("{not json"),
    ];
    for (number, mishap) in mishaps.into_iter().enumerate() {
        mishap(&rig.fake);
        rig.say(DIRECT, &number.to_string());
        rig.expect(DIRECT, &number.to_string()).await;
    }
    assert_eq!(rig.fake.identifies(), 1);
}

#[tokio::test]
async fn a_session_that_cannot_be_resumed_is_reported_and_replaced() {
    let mut rig = Rig::start(echo_bot()).await;
    rig.fake.invalidate_sessions(false);
    rig.expect_error("cannot be resumed").await;
    rig.fake.wait_for_sessions(1).await;
    rig.say(DIRECT, "hi");
    rig.expect(DIRECT, "hi").await;
}

#[tokio::test]
async fn no_session_is_opened_on_a_spent_budget() {
    let fake = FakeDiscord::start().await;
    let budget = |remaining| Budget {
        remaining,
        reset_after: Duration::from_secs(1),
        shards: 1,
        max_concurrency: 1,
    };
    fake.set_budget(budget(0));
    let mut rig = Rig::launch(fake, |it| it, bot()).await;
    rig.expect_error("used up").await;
    assert_eq!(rig.fake.identifies(), 0);
    rig.fake.set_budget(budget(1));
    rig.fake.wait_for_sessions(1).await;
}

#[tokio::test]
async fn a_new_token_reconnects_a_bot_that_was_shut_out() {
    let mut rig = Rig::start(bot()).await;
    rig.fake.close_sockets(4004);
    rig.event(|event| {
        matches!(event, Event::Connection { state: Connection::Disconnected(_), .. }).then_some(())
    })
    .await;
    rig.discord.replace_token("wrong").await.unwrap_err();
    rig.discord.replace_token(TOKEN).await.unwrap();
    rig.fake.wait_for_sessions(1).await;
}

#[tokio::test]
async fn a_bot_that_takes_nothing_still_beats_and_acknowledges_and_loses_nothing() {
    let (open, gate) = watch::channel(false);
    let held = async move |ctx: Ctx| {
        gate.clone().wait_for(|is_open| *is_open).await?;
        Ok(ctx.reply(ctx.text().to_owned()).await?)
    };
    let fake = FakeDiscord::start().await;
    fake.set_heartbeat_interval(Duration::from_secs(1));
    let bot = Bot::builder(MemoryStore::default()).config(config().max_backlog(1)).on_message(held);
    let mut rig = Rig::launch(fake, |it| it, bot).await;
    rig.fake.wait_for_sessions(1).await;
    rig.say(DIRECT, "stored");
    rig.fake.wait_for_calls(Kind::Typing, 1).await;

    let command = events::command(DIRECT, USER, "buffered");
    rig.fake.dispatch(&command);
    rig.fake.wait_for_callback(&command).await;
    rig.fake.wait_for_heartbeats(rig.fake.heartbeats() + 1).await;
    (0..10_200).for_each(|_| rig.fake.dispatch(&events::typing(DIRECT, 21)));
    rig.say(DIRECT, "left with Discord");
    rig.expect_error("taking no events").await;
    until(|| rig.fake.sessions().iter().all(|session| !session.is_connected())).await;

    open.send_replace(true);
    for text in ["stored", "/buffered", "left with Discord"] {
        rig.expect(DIRECT, text).await;
    }
    assert_eq!(rig.fake.identifies(), 1);
}

#[tokio::test]
async fn repeated_closes_are_backed_off_from_and_reported() {
    let (mut rig, began) = (Rig::start(bot()).await, Instant::now());
    for resumes in 1..=4 {
        rig.fake.close_sockets(4000);
        until(|| rig.fake.resumes() == resumes).await;
    }
    assert!(began.elapsed() > Duration::from_millis(2500));
    rig.expect_error("keeps failing").await;
    rig.fake.close_sockets(4009);
    rig.expect_error("cannot be resumed (it timed out)").await;
}

#[tokio::test]
async fn the_gateway_can_name_the_bot() {
    let fake = FakeDiscord::start().await;
    for kind in [Kind::CurrentUser, Kind::Application] {
        (0..8).for_each(|_| fake.fail_next(kind, Fault::Error(404, 0)));
    }
    let bot = echo_bot().command("ping", async |_: Ctx| Ok(()));
    let rig = Rig::launch(fake, |it| it, bot).await;
    assert_ne!(rig.fake.wait_for_sessions(1).await[0].intents & 1 << 15, 0);
    until(|| rig.fake.commands(None).len() == 1).await;
    rig.say(CHANNEL, &format!("<@{BOT_ID}> one"));
    rig.expect(CHANNEL, "@bot one").await;
    rig.bot.stop().await;
    rig.say(CHANNEL, &format!("<@{BOT_ID}> two"));
    rig.bot.start().await.unwrap();
    rig.expect(CHANNEL, "@bot two").await;
    assert_eq!(rig.fake.identifies(), 1);
}

#[tokio::test]
async fn a_passing_fault_does_not_start_a_bot_without_its_intent() {
    let fake = FakeDiscord::start().await;
    fake.fail_next(Kind::Application, Fault::Html(502));
    let error =
        bot().transport(transport(&fake, TOKEN)).build().unwrap().start().await.unwrap_err();
    assert!(error.to_string().contains("may read message content"), "{error}");
}

#[tokio::test]
async fn sockets_that_drop_with_no_close_frame_are_backed_off_from() {
    let (rig, began) = (Rig::start(bot()).await, Instant::now());
    for resumes in 1..=3 {
        rig.fake.drop_sockets();
        until(|| rig.fake.resumes() == resumes).await;
    }
    assert!(began.elapsed() > Duration::from_millis(1200));
}

#[tokio::test]
async fn a_command_between_frequent_drops_is_acknowledged_in_time() {
    let rig = Rig::start(echo_bot()).await;
    for _ in 0..6 {
        rig.fake.close_sockets(4000);
        rig.fake.dispatch(&events::command(DIRECT, USER, "tea"));
        assert!(rig.expect(DIRECT, "/tea").await.by_interaction);
    }
}
