//! Starting a flow with no message.

use botmesh_core::{Error, Triggered};

use super::*;
use crate::support::{bot, eager, metric, sleep};

fn survey() -> Flow {
    flow("survey")
        .manual()
        .ask_with("stars", |it| format!("Rate {}?", it.text("order")))
        .say("Thanks.")
}

fn about(order: u32) -> Start {
    Start::new("survey").data(serde_json::json!({ "order": order }))
}

async fn trigger(test: &TestBot, start: Start, user: &Peer) -> Triggered {
    test.bot().trigger(start, &user.chat()).await.unwrap().outcome().await.unwrap()
}

#[tokio::test(start_paused = true)]
async fn it_starts_with_its_data_and_no_hook_or_turn_event() {
    let seen = Log::default();
    let (before, after) = (seen.clone(), seen.clone());
    let bot =
        seen.listen(bot(), |event| matches!(event, Event::Turn { .. }).then(|| "event".into()));
    let bot =
        bot.flow(survey()).after(async move |_| Ok(after.push("after"))).before(async move |_| {
            before.push("before");
            Ok(Next::Continue)
        });
    let (test, user, _) = start(bot).await;
    assert_eq!(trigger(&test, about(7), &user).await, Triggered::Started);
    user.expect("Rate 7?").await;
    assert!(seen.settled().await.is_empty());
    assert_eq!(metric(&test, "botmesh_turns_total"), 0);
    talk(&user, &[("5", "Thanks.")]).await;
    assert_eq!(seen.settled().await, ["before", "after", "event"]);
}

#[tokio::test(start_paused = true)]
async fn it_refuses_or_replaces_a_waiting_conversation_and_a_key_is_used_once() {
    let (test, user, log) = start(bot().flow(survey())).await;
    assert_eq!(trigger(&test, about(1).idempotency_key("k"), &user).await, Triggered::Started);
    test.crash().await;
    assert_eq!(
        trigger(&test, about(2).idempotency_key("k").replacing(), &user).await,
        Triggered::Duplicate
    );
    assert_eq!(trigger(&test, about(3), &user).await, Triggered::Busy);
    assert_eq!(trigger(&test, about(4).replacing(), &user).await, Triggered::Started);
    user.expect("Rate 1?").await;
    user.expect("Rate 4?").await;
    assert_eq!(log.settled().await, ["survey: Cancelled"]);
}

#[tokio::test(start_paused = true)]
async fn it_passes_the_access_lists_and_the_handoff_gate_and_reports_a_failure() {
    let broken = flow("broken").run("it", async |_, _| Err::<(), _>("no luck".into()));
    let (test, user, _) = start(bot().flow(survey()).flow(broken)).await;
    test.bot().block(user.user()).await.unwrap();
    assert_eq!(trigger(&test, about(1), &user).await, Triggered::Blocked);
    test.bot().unblock(user.user()).await.unwrap();
    assert_eq!(trigger(&test, "broken".into(), &user).await, Triggered::Failed("no luck".into()));
    test.bot().handoff(&user.chat(), "busy").await.unwrap();
    assert_eq!(trigger(&test, about(1), &user).await, Triggered::HandedOff);
    assert!(matches!(
        test.bot().trigger("nope", &user.chat()).await,
        Err(Error::NoConversation(_))
    ));
    user.expect_silence("1m").await;
}

#[tokio::test(start_paused = true)]
async fn a_handler_can_trigger_its_own_chat_which_waits_its_turn_through_a_crash() {
    let order = async |ctx: Ctx| {
        sleep("1s").await;
        ctx.bot().trigger(about(7).idempotency_key(ctx.id()), ctx.chat()).await?;
        sleep("5s").await;
        Ok(ctx.reply("Ordered.").await?)
    };
    let (test, user, _) = start(eager().flow(survey()).when("order", order)).await;
    user.say("order").await;
    user.say("earlier").await;
    test.advance("2s").await;
    test.crash().await;
    for reply in ["Ordered.", "earlier", "Rate 7?"] {
        user.expect(reply).await;
    }
    user.expect_silence("1h").await;
}

#[tokio::test(start_paused = true)]
async fn what_the_user_was_typing_before_it_does_not_answer_it() {
    let (test, user, _) = start(bot().flow(survey())).await;
    user.say("where is my parcel?").await;
    test.bot().trigger(about(7), &user.chat()).await.unwrap();
    user.expect("where is my parcel?").await;
    user.expect("Rate 7?").await;
}

#[tokio::test(start_paused = true)]
async fn in_a_group_it_is_for_one_member_or_for_anyone() {
    let (test, _, _) = start(bot().flow(survey())).await;
    let (a, b) = (test.member("g", "a"), test.member("g", "b"));
    talk(&a, &[("@test_bot hi", "@test_bot hi")]).await;
    trigger(&test, about(1).user(&a.user()), &a).await;
    a.expect("Rate 1?").await;
    b.say("1").await;
    b.expect_silence("10s").await;
    talk(&a, &[("5", "Thanks.")]).await;

    trigger(&test, about(2), &a).await;
    a.expect("Rate 2?").await;
    talk(&b, &[("5", "Thanks.")]).await;
}

#[tokio::test(start_paused = true)]
async fn erasing_a_member_who_never_wrote_takes_what_was_triggered_for_them() {
    let (test, _, _) = start(bot().flow(survey().timeout("1m"))).await;
    let (a, b) = (test.member("g", "a"), test.member("g", "b"));
    talk(&a, &[("@test_bot hi", "@test_bot hi")]).await;
    trigger(&test, about(1).user(&b.user()), &b).await;
    b.expect("Rate 1?").await;
    test.bot().erase(&b.user()).await.unwrap();
    b.expect_silence("2m").await;
    assert_eq!(crate::support::rows(&test, &a).await.len(), 2);
}

#[tokio::test(start_paused = true)]
async fn without_a_key_each_one_runs_and_no_matcher_sees_it() {
    let bot = bot().flow(flow("notice").say("Shipped."));
    let (test, user, _) = start(bot.when(Trigger::welcome(), crate::support::says("Hello."))).await;
    for _ in 0..2 {
        assert_eq!(trigger(&test, "notice".into(), &user).await, Triggered::Started);
        user.expect("Shipped.").await;
    }
    talk(&user, &[("hi", "Hello.")]).await;
}

#[tokio::test(start_paused = true)]
async fn a_hundred_can_wait_in_one_chat_and_the_next_is_refused() {
    let (test, user, _) = start(bot().flow(survey())).await;
    user.say("still typing").await;
    for order in 0..100 {
        test.bot().trigger(about(order), &user.chat()).await.unwrap();
    }
    let refused = test.bot().trigger(about(100), &user.chat()).await;
    assert!(matches!(refused, Err(Error::TooManyTriggers(100))));
}
