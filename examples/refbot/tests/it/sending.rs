//! What Telegram can do to a send, and the pace that sends keep.

use std::time::{Duration, Instant};

use fake_telegram::Fault;

use crate::support::Rig;

/// The engine's clock counts whole milliseconds.
const ROUNDING: Duration = Duration::from_millis(10);

#[tokio::test]
async fn a_429_is_waited_out_and_later_replies_stay_behind_it() {
    let rig = Rig::start(&[]).await;
    rig.telegram.fail_next("sendMessage", Fault::TooManyRequests(2));
    rig.say(7, "first").await;
    rig.say(7, "second").await;
    rig.expect_only(7, &["echo: first", "echo: second"]).await;

    let tries = rig.telegram.calls_to("sendMessage");
    assert_eq!(tries.len(), 4);
    assert!(tries[1].at - tries[0].at + ROUNDING >= Duration::from_secs(2));
}

#[tokio::test]
async fn a_5xx_is_retried_after_a_pause() {
    let rig = Rig::start(&[]).await;
    rig.telegram.fail_next("sendMessage", Fault::Error(500, "Internal Server Error".into()));
    rig.telegram.fail_next("sendMessage", Fault::Html(502));
    rig.say(7, "count").await;
    rig.expect_only(7, &["count 1"]).await;

    let tries = rig.telegram.calls_to("sendMessage");
    assert_eq!(tries.len(), 4);
    assert!(tries[2].at - tries[0].at >= Duration::from_secs(1));
}

#[tokio::test]
async fn a_403_is_neither_retried_nor_apologised_for() {
    let rig = Rig::start(&[]).await;
    rig.telegram.fail_next("sendMessage", Fault::Blocked);
    rig.say(7, "hello").await;
    rig.expect_only(7, &[]).await;
    assert_eq!(rig.telegram.calls_to("sendMessage").len(), 2);
}

#[tokio::test]
async fn a_user_who_blocked_the_bot_holds_up_nobody_else() {
    let rig = Rig::start(&[]).await;
    rig.telegram.block(7);
    rig.say(7, "hello").await;
    rig.process().logged("failed for good").await;
    rig.expect_only(8, &[]).await;
}

#[tokio::test]
async fn a_send_whose_answer_is_lost_is_repeated_once_and_no_more() {
    let rig = Rig::start(&[]).await;
    rig.telegram.fail_next("sendMessage", Fault::LoseAnswer);
    rig.telegram.fail_next("sendMessage", Fault::LoseAnswer);
    rig.say(7, "count").await;
    rig.expect_only(7, &["count 1", "count 1"]).await;
    // One for the send, and one for the turn whose handler passed the error on.
    rig.expect_metric("dead_letters_total", 2).await;
}

#[tokio::test]
async fn a_send_that_a_dropped_connection_lost_arrives_once() {
    let rig = Rig::start(&[]).await;
    rig.telegram.fail_next("sendMessage", Fault::Disconnect);
    rig.say(7, "steps 0").await;
    rig.expect_only(7, &["one", "two"]).await;
}

#[tokio::test]
async fn pacing_holds_a_chat_to_one_a_second_after_three() {
    let rig = Rig::start(&[("RATE_LIMIT", "")]).await;
    let began = Instant::now();
    for _ in 0..5 {
        rig.say(7, "count").await;
    }
    rig.expect(7, &["count 1", "count 2", "count 3", "count 4", "count 5"]).await;

    let sent = rig.telegram.sent();
    assert!(sent[3].at - began + ROUNDING >= Duration::from_secs(1));
    assert!(sent[4].at - began + ROUNDING >= Duration::from_secs(2));
}

#[tokio::test]
async fn pacing_holds_the_bot_to_thirty_a_second() {
    let rig = Rig::start(&[("RATE_LIMIT", ""), ("STORE", "memory")]).await;
    let began = Instant::now();
    for chat in 1..=40 {
        rig.say(chat, "/ping").await;
    }
    for (earlier, call) in (0..).zip(rig.telegram.wait_for_sent(40).await) {
        assert!(call.at - began + ROUNDING >= Duration::from_secs(earlier) / 30, "send {earlier}");
    }
}
