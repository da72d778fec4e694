//! Platforms that hold a place for the answer to a message.

use botmesh_core::{ErrorClass, prelude::*};
use botmesh_testing::{MockTransport, Shown, TestBot};

use crate::support::*;

async fn start(bot: Builder) -> TestBot {
    TestBot::start_on(MockTransport::new().with(|it| it.placeholders = true), bot).await
}

fn unanswered(test: &TestBot) -> usize {
    test.transport().shown().iter().filter(|(_, shown)| *shown == Shown::Unanswered).count()
}

#[tokio::test(start_paused = true)]
async fn a_reply_names_the_newest_message_of_its_turn_even_after_a_crash() {
    let test = start(bot().on_message(says("hello"))).await;
    let user = test.user("a");
    test.transport().answer_next(failure(ErrorClass::SlowDown(time("1m"))));
    user.say("one").await;
    let newest = user.say("two").await;
    test.advance("30s").await;
    test.crash().await;
    test.advance("1m").await;
    assert_eq!(user.expect("hello").await.answers, Some(newest));

    test.bot().send(&user.chat(), "news").await.unwrap();
    assert_eq!(user.expect("news").await.answers, None);
    assert_eq!(unanswered(&test), 1, "the older message");
}

#[tokio::test(start_paused = true)]
async fn a_turn_that_sends_no_message_says_so() {
    let bot = eager()
        .when("react", async |ctx: Ctx| Ok(ctx.react("👍").await?))
        .when("stopped", says("never sent"))
        .before_send(async |_, content: Content| Ok(content.text().is_none().then_some(content)));
    let test = start(bot).await;
    for (count, text) in (1..).zip(["matches nothing", "react", "stopped"]) {
        test.user("a").say(text).await;
        test.advance("1s").await;
        assert_eq!(unanswered(&test), count, "after {text:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_turn_that_gives_way_keeps_its_place() {
    let test = start(bot().on_message(slow_echo("2s"))).await;
    let user = test.user("a");
    user.say("one").await;
    test.advance("3s").await;
    let newest = user.say("two").await;
    assert_eq!(user.reply().await.answers, Some(newest));
    test.advance("1s").await;
    assert_eq!(unanswered(&test), 1, "the older message");
}

#[tokio::test(start_paused = true)]
async fn other_platforms_hear_of_neither() {
    let test = TestBot::start(eager().when("hi", says("hello"))).await;
    let user = test.user("a");
    user.say("matches nothing").await;
    user.say("hi").await;
    assert_eq!(user.expect("hello").await.answers, None);
    assert_eq!(unanswered(&test), 0);
}

#[tokio::test(start_paused = true)]
async fn a_message_that_is_cancelled_over_the_limit_or_blocked_gives_up_its_place() {
    let config = Config::new().max_unread(1);
    let bot = bot().config(config).plugin(SlashCommands::new());
    let test = start(bot.on_message(says("hello"))).await;
    let user = test.user("a");
    for text in ["cancelled", "one too many", "/cancel"] {
        user.say(text).await;
    }
    test.advance("1s").await;
    assert_eq!(unanswered(&test), 2);
    test.bot().block(user.user()).await.unwrap();
    user.say("blocked").await;
    test.advance("1s").await;
    assert_eq!(unanswered(&test), 3);
}
