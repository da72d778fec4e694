//! `kill -9` at each stage of a turn.

use fake_telegram::Fault;

use crate::support::{ENDLESS_WINDOW, Rig};

#[tokio::test]
async fn a_window_stays_open_across_a_kill() {
    let mut rig = Rig::start(&[ENDLESS_WINDOW]).await;
    rig.say(7, "before").await;
    rig.crash_and_resume().await;
    rig.say(7, "after").await;
    rig.expect_only(7, &["echo: before\nafter"]).await;
}

#[tokio::test]
async fn a_window_closes_after_a_kill_with_no_further_message() {
    let mut rig = Rig::start(&[("QUIET_MS", "2000")]).await;
    rig.say(7, "one").await;
    rig.say(7, "two").await;
    rig.kill();
    assert!(rig.telegram.sent().is_empty());

    rig.resume().await;
    rig.expect(7, &["echo: one\ntwo"]).await;
    rig.expect_only(7, &[]).await;
}

#[tokio::test]
async fn a_killed_plan_runs_again() {
    let mut rig = Rig::start(&[("QUIET_MS", "50"), ("PLAN_MS", "600000")]).await;
    rig.say(7, "think about it").await;
    rig.handler_is_running().await;
    rig.set("PLAN_MS", "");
    rig.crash_and_resume().await;
    rig.expect(7, &["echo: think about it"]).await;
    rig.expect_only(7, &[]).await;
}

#[tokio::test]
async fn a_killed_handler_resumes_first_and_does_not_repeat_its_reply() {
    let mut rig = Rig::start(&[("QUIET_MS", "50")]).await;
    rig.say(7, "steps 2500").await;
    rig.sends_are_recorded(1).await;
    rig.say(7, "later").await;
    rig.kill();
    assert_eq!(rig.telegram.texts(7), ["one"]);

    rig.resume().await;
    rig.expect(7, &["one", "two", "echo: later"]).await;
    rig.expect_only(7, &[]).await;
}

#[tokio::test]
async fn a_queued_reply_goes_out_after_a_kill() {
    let mut rig = Rig::start(&[]).await;
    rig.telegram.fail_next("sendMessage", Fault::TooManyRequests(2));
    rig.say(7, "count").await;
    rig.process().logged("will be tried again").await;
    rig.say(7, "count").await;
    rig.kill();
    assert!(rig.telegram.sent().is_empty());

    rig.resume().await;
    rig.expect(7, &["count 1", "count 2"]).await;
    rig.expect_only(7, &[]).await;
}

#[tokio::test]
async fn a_reply_that_was_in_flight_is_sent_again() {
    let mut rig = Rig::start(&[]).await;
    rig.telegram.fail_next("sendMessage", Fault::Hang);
    rig.say(7, "count").await;
    rig.telegram.wait_for_calls("sendMessage", 1).await;
    rig.crash_and_resume().await;
    rig.expect(7, &["count 1"]).await;
    rig.expect_only(7, &[]).await;
}

#[tokio::test]
async fn a_turn_that_never_outlives_the_process_stops_blocking_its_chat() {
    let mut rig = Rig::start(&[("PLAN_MS", "600000")]).await;
    rig.say(7, "think about it").await;
    for run in 1..=5 {
        // Typing shows that this process has entered the plan.
        rig.telegram.wait_for_calls("sendChatAction", run).await;
        rig.crash_and_resume().await;
    }
    rig.expect_metric("dead_letters_total", 1).await;
    rig.expect_only(7, &[crate::answers::APOLOGY]).await;
}
