//! Slash commands: their acknowledgement, and where replies go.

use std::time::Duration;

use botmesh_core::{UserKey, prelude::*};
use fake_discord::{BOT_ID, FakeDiscord, Fault, Kind, events};

use crate::rig::*;

async fn start() -> Rig {
    let long = async |ctx: Ctx| Ok(ctx.reply("a".repeat(2000) + "b").await?);
    let bot = bot()
        .command("ping", async |ctx: Ctx| Ok(ctx.reply("pong").await?))
        .command("long", long)
        .command("silent", async |_: Ctx| Ok(()));
    Rig::start(bot).await
}

#[tokio::test]
async fn only_the_first_part_lands_on_the_interaction() {
    let rig = start().await;
    assert_eq!(rig.fake.commands(None).len(), 3);
    let command = events::command(CHANNEL, USER, "long");
    rig.fake.dispatch(&command);
    rig.fake.dispatch(&command);
    assert!(rig.expect(CHANNEL, &"a".repeat(2000)).await.by_interaction);
    assert!(!rig.expect(CHANNEL, "b").await.by_interaction);
    assert_eq!(rig.fake.calls_of(Kind::Callback).len(), 1);
    rig.fake.assert_no_violations();
}

#[tokio::test]
async fn a_turn_that_says_nothing_removes_its_placeholder() {
    let rig = start().await;
    rig.fake.dispatch(&events::command(CHANNEL, USER, "silent"));
    rig.fake.wait_for_calls(Kind::DeleteResponse, 1).await;
    rig.fake.assert_no_violations();
}

#[tokio::test]
async fn a_reply_exists_once_whatever_goes_wrong() {
    for (kind, fault, by_interaction) in [
        (Kind::Callback, Fault::Html(502), true),
        (Kind::Callback, Fault::Disconnect, true),
        (Kind::Callback, Fault::LoseAnswer, true),
        (Kind::Callback, Fault::Error(404, 10062), false),
        (Kind::EditResponse, Fault::LoseAnswer, true),
        (Kind::EditResponse, Fault::Error(401, 50027), false),
    ] {
        let rig = start().await;
        rig.fake.fail_next(kind, fault);
        rig.fake.dispatch(&events::command(DIRECT, USER, "ping"));
        assert_eq!(rig.expect(DIRECT, "pong").await.by_interaction, by_interaction);
        rig.send("last").await;
        assert_eq!(rig.fake.messages(DIRECT.channel).len(), 2);
    }
}

#[tokio::test]
async fn the_token_is_in_no_error_or_export() {
    let mut rig = start().await;
    (0..2).for_each(|_| rig.fake.fail_next(Kind::Callback, Fault::LoseAnswer));
    let command = events::command(DIRECT, USER, "ping");
    rig.fake.dispatch(&command);
    let error =
        rig.event(|event| matches!(event, Event::Error { .. }).then(|| format!("{event:?}"))).await;
    rig.expect(DIRECT, "pong").await;
    let user = UserKey::new("discord", &BOT_ID.to_string(), "20");
    let export = serde_json::to_string(&rig.bot.export(&user).await.unwrap()).unwrap();
    assert!(export.contains("/ping") && !(export + &error).contains(command.token()));
}

#[tokio::test]
async fn a_command_that_gets_no_answer_stops_thinking_at_once() {
    let bot = bot().config(config().quiet_window("1m")).plugin(SlashCommands::new());
    let rig = Rig::start(bot).await;
    rig.bot.block(UserKey::new("discord", &BOT_ID.to_string(), "21")).await.unwrap();
    let unanswered = [
        events::command(CHANNEL, 21, "ping"),
        // An unknown one is ordinary text, so the next command cancels it, or closes its turn.
        events::command(CHANNEL, 22, "cancelled"),
        events::command(CHANNEL, 23, "unknown"),
    ];
    unanswered.iter().for_each(|command| rig.fake.dispatch(command));
    rig.fake.dispatch(&events::message(CHANNEL, 23, "and more").mentioning(BOT_ID));
    rig.fake.dispatch(&events::command(CHANNEL, 22, "cancel"));
    rig.fake.dispatch(&events::command(CHANNEL, 23, "ping"));
    let removed = rig.fake.wait_for_calls(Kind::DeleteResponse, 3).await;
    for command in &unanswered {
        assert!(removed.iter().any(|call| call.path.contains(command.token())));
    }
}

#[tokio::test]
async fn a_timer_removes_the_placeholder_that_no_handler_attends_to_and_no_answer() {
    let bot = bot().config(config().auto_typing(false).handler_timeout("10m"));
    let bot = bot
        .command("ping", async |ctx: Ctx| Ok(ctx.reply("pong").await?))
        .command("stuck", async |_: Ctx| std::future::pending::<Outcome>().await);
    let rig = Rig::start(bot).await;
    let stuck = events::command(fake_discord::Chat::guild(1, 13), 21, "stuck");
    rig.fake.dispatch(&stuck);
    rig.fake.wait_for_callback(&stuck).await;
    rig.fake.dispatch(&events::command(CHANNEL, USER, "ping"));
    rig.expect(CHANNEL, "pong").await;
    rig.send("nothing is in flight after this").await;

    tokio::time::pause();
    tokio::time::advance(Duration::from_secs(190)).await;
    tokio::time::resume();
    let removed = rig.fake.wait_for_calls(Kind::DeleteResponse, 1).await;
    assert!(removed[0].path.contains(stuck.token()));
    assert!(!rig.fake.messages(CHANNEL.channel)[0].deleted);
}

#[tokio::test]
async fn the_gateway_can_name_the_application() {
    let fake = FakeDiscord::start().await;
    (0..2).for_each(|_| fake.fail_next(Kind::Application, Fault::Error(404, 0)));
    let rig = Rig::launch(fake, |it| it, bot().command("ping", async |_: Ctx| Ok(()))).await;
    until(|| rig.fake.commands(None).len() == 1).await;
}

#[tokio::test]
async fn a_reply_that_is_accepted_with_no_body_is_not_repeated() {
    let rig = start().await;
    rig.fake.fail_next(Kind::EditResponse, Fault::Html(204));
    rig.fake.dispatch(&events::command(DIRECT, USER, "ping"));
    rig.fake.wait_for_calls(Kind::EditResponse, 1).await;
    assert_eq!(rig.send("last").await.content, "last");
    assert_eq!(rig.fake.calls_of(Kind::EditResponse).len(), 1);
}
