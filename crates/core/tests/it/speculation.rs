use botmesh_core::{EventKind, PlanAct, prelude::*};
use botmesh_testing::{MockTransport, TestBot};

use crate::support::*;

/// An echo whose plan logs the text that it starts on, and again in capitals when it has finished.
fn early_echo(log: &Log, thinking: &'static str) -> PlanAct {
    let log = log.clone();
    plan(async move |turn: Turn| {
        log.push(turn.text());
        sleep(thinking).await;
        log.push(turn.text().to_uppercase());
        if turn.text() == "flaky" && log.lines().len() < 3 {
            return Err("not yet".into());
        }
        Ok(turn.text().to_owned())
    })
    .speculate()
    .act(async |ctx, text| Ok(ctx.reply(text).await?))
}

#[tokio::test(start_paused = true)]
async fn the_reply_waits_for_the_longer_of_the_window_and_the_plan() {
    for (thinking, expected) in [("1500ms", "2s"), ("5s", "5s")] {
        let log = Log::default();
        let test = TestBot::start(bot().on_message(early_echo(&log, thinking))).await;
        test.user("a").say("hi").await;
        assert_eq!(test.user("a").expect("hi").await.at, time(expected));
        assert_eq!(log.lines(), ["hi", "HI"]);
    }
}

#[tokio::test(start_paused = true)]
async fn new_input_starts_it_again_without_giving_way_and_typing_does_not() {
    let log = Log::default();
    let test = TestBot::start(bot().on_message(early_echo(&log, "1500ms"))).await;
    let peer = test.user("a");
    let first = peer.say("a").await;
    test.advance("1s").await;
    let second = peer.say("b").await;
    test.advance("1s").await;
    peer.edit(&first, "c").await;
    test.advance("1s").await;
    peer.signal(EventKind::Delete(second)).await;
    test.advance("500ms").await;
    peer.signal(EventKind::Typing).await;
    assert_eq!(peer.expect("c").await.at, time("5500ms"));
    assert_eq!(log.lines(), ["a", "a\nb", "c\nb", "c", "C"]);
    assert_eq!(metric(&test, "give_ways"), 0);
}

#[tokio::test(start_paused = true)]
async fn once_the_turn_has_begun_it_gives_way_like_any_plan() {
    let log = Log::default();
    let test = TestBot::start(bot().on_message(early_echo(&log, "5s"))).await;
    let peer = test.user("a");
    peer.say("a").await;
    test.advance("3s").await;
    peer.say("b").await;
    assert_eq!(peer.expect("a\nb").await.at, time("8s"));
    assert_eq!(log.lines(), ["a", "a\nb", "A\nB"]);
    assert_eq!(metric(&test, "give_ways"), 1);
}

#[tokio::test(start_paused = true)]
async fn its_result_is_not_used_if_a_hook_has_changed_what_it_reads() {
    for (text, reply, runs) in
        [("same", "same", 1), ("rewrite", "new", 2), ("write", "write", 2), ("speak", "speak", 2)]
    {
        let log = Log::default();
        let builder = bot().translations("es", "").on_message(early_echo(&log, "1s"));
        let test = TestBot::start(builder.before(async |ctx| {
            match ctx.text() {
                "rewrite" => return Ok(Next::Rewrite("new".into())),
                "write" => ctx.profile().set("tier", "gold")?,
                "speak" => _ = ctx.set_language("es"),
                _ => {}
            }
            Ok(Next::Continue)
        }))
        .await;
        test.user("a").say(text).await;
        test.user("a").expect(reply).await;
        assert_eq!(log.lines().len(), 2 * runs, "{text}");
    }
}

#[tokio::test(start_paused = true)]
async fn it_is_dropped_or_never_begun_for_a_turn_that_will_not_reach_it() {
    let log = Log::default();
    let builder = (bot().on_message(early_echo(&log, "3s")).when("keyword", echo))
        .when(Trigger::contains(["order"]), echo);
    let test = TestBot::start(builder).await;
    test.bot().handoff(&test.user("held").chat(), "").await.unwrap();
    test.user("held").say("hi").await;
    test.member("group", "a").say("chatter").await;
    test.user("a").say("keyword").await;
    test.user("b").say("my order").await;
    test.advance("1m").await;
    assert_eq!(log.lines(), ["my order"]);
    assert_eq!(test.transport().delivered().len(), 2);
}

#[tokio::test(start_paused = true)]
async fn a_handoff_or_a_crash_drops_it_at_once() {
    let log = Log::default();
    let test = TestBot::start(bot().on_message(early_echo(&log, "1s"))).await;
    test.user("a").say("held").await;
    test.advance("500ms").await;
    test.bot().handoff(&test.user("a").chat(), "").await.unwrap();
    test.user("a").expect_silence("1m").await;
    test.user("b").say("hi").await;
    test.advance("500ms").await;
    test.crash().await;
    test.user("b").expect("hi").await;
    assert_eq!(log.lines(), ["held", "hi", "hi", "HI"]);
}

#[tokio::test(start_paused = true)]
async fn an_early_failure_is_tried_again() {
    let test = TestBot::start(bot().on_message(early_echo(&Log::default(), "1s"))).await;
    test.user("a").say("flaky").await;
    test.user("a").expect("flaky").await;
}

#[tokio::test(start_paused = true)]
async fn it_counts_against_the_running_turns() {
    let log = Log::default();
    let builder = bot().config(Config::new().max_running_turns(1));
    let test = TestBot::start(builder.on_message(early_echo(&log, "5s"))).await;
    test.user("a").say("a").await;
    test.advance("1s").await;
    test.user("b").say("b").await;
    test.user("b").expect("b").await;
    assert_eq!(log.lines(), ["a", "A", "b", "B"]);
}

#[test]
fn only_a_catch_all_can() {
    let builder =
        bot().transport(MockTransport::new()).when("hi", early_echo(&Log::default(), "1s"));
    assert!(builder.build().unwrap_err().to_string().ends_with("only a catch-all can speculate"));
}
