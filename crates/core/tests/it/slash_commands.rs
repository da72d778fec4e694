use botmesh_core::{Status, prelude::*};
use botmesh_testing::{MockTransport, TestBot};

use crate::support::*;

#[tokio::test(start_paused = true)]
async fn start_id_and_ping_answer() {
    let config = Config::new().command_prefix("!");
    let test = TestBot::start(bot().config(config).plugin(SlashCommands::new())).await;
    let peer = test.member("group", "a");
    for (command, reply) in [
        ("!start", "Hello! Send !help to see what I can do."),
        ("!id", "Chat: mock/bot/group\nUser: mock/bot/a"),
        ("!PING", "pong"),
    ] {
        peer.say(command).await;
        peer.expect(reply).await;
    }
}

#[tokio::test(start_paused = true)]
async fn help_and_the_platforms_menu_list_the_commands_that_there_are() {
    let slash = ["start", "/reset", "cancel", "id"];
    let builder = bot()
        .command(Command::new("order").description("Place an order"), echo)
        .plugin(slash.into_iter().fold(SlashCommands::new(), SlashCommands::without))
        .command("start", says("mine"))
        .translations("en", "botmesh-about-ping = Knock");
    let test = TestBot::start(builder).await;
    let peer = test.user("a");
    peer.say("/help").await;
    peer.expect(
        "Commands:\n/order - Place an order\n/help - List the commands\n/ping - Knock\n/start",
    )
    .await;
    peer.say("/start").await;
    peer.expect("mine").await;
    let menu = test.transport().menus().remove(0);
    let descriptions: Vec<_> = menu.iter().map(|it| &it.description).collect();
    assert_eq!(descriptions, ["Place an order", "List the commands", "Knock", ""]);
}

#[test]
fn leaving_out_a_command_that_it_lacks_is_a_mistake() {
    let builder = bot().transport(MockTransport::new()).plugin(SlashCommands::new().without("pin"));
    assert!(builder.build().unwrap_err().to_string().ends_with("to leave out, got \"pin\""));
}

#[tokio::test(start_paused = true)]
async fn cancel_drops_what_is_unanswered() {
    let builder = bot().plugin(SlashCommands::new()).on_message(slow_echo("10s"));
    let test = TestBot::start(builder).await;
    let peer = test.user("a");
    peer.say("never mind").await;
    test.advance("3s").await;
    peer.say("/cancel").await;
    assert_eq!(peer.expect("Cancelled.").await.at, time("3s"));
    peer.expect_silence("1m").await;
    assert_eq!(statuses(&test, &peer).await[0], Status::Cancelled);
}

#[tokio::test(start_paused = true)]
async fn reset_clears_a_direct_chats_state_and_neither_a_groups_nor_the_profile() {
    let count = async |ctx: Ctx| {
        let here = ctx.chat_state().update("count", |n: u32| n + 1).await?;
        let anywhere = ctx.profile().update("count", |n: u32| n + 1).await?;
        Ok(ctx.reply(format!("{here} {anywhere}")).await?)
    };
    let test = TestBot::start(bot().plugin(SlashCommands::new()).command("count", count)).await;
    for (peer, after) in [(test.user("a"), "1 2"), (test.member("group", "b"), "2 2")] {
        for (command, reply) in
            [("/count", "1 1"), ("/reset", "Done. Let's start afresh."), ("/count", after)]
        {
            peer.say(command).await;
            peer.expect(reply).await;
        }
    }
}

#[tokio::test(start_paused = true)]
async fn reset_and_cancel_end_a_waiting_conversation() {
    let survey = flow("survey").ask("age", "Age?");
    let builder = bot().plugin(SlashCommands::new()).flow(survey).on_message(echo);
    let peer = TestBot::start(builder).await.user("a");
    for (command, done) in [("/reset", "Done. Let's start afresh."), ("/cancel", "Cancelled.")] {
        for (said, reply) in [("survey", "Age?"), (command, done), ("41", "41")] {
            peer.say(said).await;
            peer.expect(reply).await;
        }
    }
}
