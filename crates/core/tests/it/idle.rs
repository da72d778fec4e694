use botmesh_core::prelude::*;
use botmesh_testing::{MockTransport, TestBot};

use crate::support::*;

fn nudging() -> Builder {
    eager()
        .on_idle("1h", async |ctx| Ok(ctx.reply("bye").await?))
        .on_idle("10m", async |ctx| Ok(ctx.reply(format!("{}?", ctx.user().id())).await?))
}

#[tokio::test(start_paused = true)]
async fn each_handler_runs_once_in_a_quiet_spell_and_a_turn_begins_a_new_one() {
    let test = TestBot::start(nudging()).await;
    let peer = test.user("a");
    peer.say("hi").await;
    test.advance("9m").await;
    peer.say("hi").await;
    peer.expect_silence("9m").await;
    assert_eq!(peer.expect("a?").await.at, time("19m"));
    test.crash().await;
    peer.expect_silence("49m").await;
    assert_eq!(peer.expect("bye").await.at, time("69m"));
    peer.expect_silence("2h").await;
    peer.say("hi").await;
    peer.expect_silence("9m").await;
    peer.expect("a?").await;
}

#[tokio::test(start_paused = true)]
async fn a_spell_that_ran_out_during_downtime_is_told_once() {
    let test = TestBot::start(nudging()).await;
    let peer = test.user("a");
    peer.say("hi").await;
    test.advance("1s").await;
    test.bot().abort().await;
    test.advance("1d").await;
    test.resume().await;
    peer.expect("a?").await;
    peer.expect("bye").await;
    peer.expect_silence("2h").await;
}

#[tokio::test(start_paused = true)]
async fn a_message_that_is_still_unread_has_ended_the_spell() {
    let test = TestBot::start(nudging().config(Config::new())).await;
    let peer = test.user("a");
    peer.say("hi").await;
    test.advance("10m 1s").await;
    peer.say("hi").await;
    peer.expect_silence("10m").await;
    assert_eq!(peer.expect("a?").await.at, time("20m 3s"));
}

#[tokio::test(start_paused = true)]
async fn ignored_stopped_and_failed_turns_begin_no_spell() {
    let builder = nudging()
        .before(async |ctx| Ok(if ctx.text() == "stop" { Next::Stop } else { Next::Continue }))
        .when("fail", async |_: Ctx| Err::<(), _>("no".into()));
    let test = TestBot::start(builder).await;
    test.member("group", "a").say("chatter").await;
    test.user("b").say("stop").await;
    test.user("c").say("fail").await;
    test.user("c").expect(APOLOGY).await;
    test.advance("2h").await;
    assert_eq!(test.transport().delivered().len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_handoff_or_a_block_silences_it() {
    let test = TestBot::start(nudging()).await;
    let (resumed, held, blocked) = (test.user("a"), test.user("b"), test.user("c"));
    test.bot().handoff(&held.chat(), Handoff::new("").lasting("1m")).await.unwrap();
    for peer in [&resumed, &held, &blocked] {
        peer.say("hi").await;
    }
    test.advance("1s").await;
    test.bot().handoff(&resumed.chat(), "").await.unwrap();
    test.bot().resume(&resumed.chat()).await.unwrap();
    test.bot().block(blocked.user()).await.unwrap();
    test.advance("2h").await;
    assert_eq!(test.transport().delivered(), []);
}

#[tokio::test(start_paused = true)]
async fn a_handler_resumes_after_a_crash_and_its_failure_brings_no_apology() {
    let builder = eager().on_idle("1m", async |ctx| {
        if ctx.user().id() == "a" {
            ctx.reply("one").await?;
            sleep("10s").await;
            ctx.reply("two").await?;
        }
        Err::<(), _>("no".into())
    });
    let test = TestBot::start(builder).await;
    test.user("a").say("hi").await;
    test.user("b").say("hi").await;
    test.user("a").expect("one").await;
    test.advance("1s").await;
    test.crash().await;
    test.user("a").expect("two").await;
    test.advance("10m").await;
    assert_eq!(test.transport().delivered().len(), 2);
    assert_eq!(test.bot().dead_letters(None, 9).await.unwrap().len(), 2);
}

#[test]
fn a_spell_has_a_length() {
    for length in ["0s", "a while"] {
        let builder = bot().transport(MockTransport::new()).on_idle(length, echo);
        assert!(builder.build().unwrap_err().to_string().contains(file!()));
    }
}
