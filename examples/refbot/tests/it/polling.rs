//! Long polling, and what its failures may put in the log.

use fake_telegram::{Fault, TOKEN, Update};
use serde_json::json;

use crate::support::{ENDLESS_WINDOW, Rig};

const POLLING: (&str, &str) = ("TELEGRAM_WEBHOOK_SECRET", "");

#[tokio::test]
async fn a_dropped_poll_is_retried_at_the_same_offset() {
    let rig = Rig::start(&[POLLING]).await;
    // The first poll is being held open, so the faults meet the ones after it.
    rig.telegram.wait_for_calls("getUpdates", 1).await;
    rig.telegram.fail_next("getUpdates", Fault::Disconnect);
    rig.telegram.fail_next("getUpdates", Fault::LoseAnswer);
    rig.telegram.queue(&Update::text(7, "first"));
    rig.expect(7, &["echo: first"]).await;
    rig.telegram.queue(&Update::text(7, "second"));
    rig.expect(7, &["echo: second"]).await;
    rig.expect_only(7, &[]).await;

    let polls = rig.telegram.calls_to("getUpdates");
    let offsets: Vec<_> = polls[1..4].iter().map(|poll| &poll.params["offset"]).collect();
    assert_eq!(offsets, [2, 2, 2]);
}

#[tokio::test]
async fn no_secret_or_message_text_is_logged_even_at_trace() {
    let mut rig = Rig::prepare(&[POLLING, ("RUST_LOG", "trace")]).await;
    for method in ["getUpdates", "sendMessage"] {
        rig.telegram.fail_next(method, Fault::Disconnect);
        // This page repeats the request's path, and with it the token.
        rig.telegram.fail_next(method, Fault::Html(502));
    }
    rig.resume().await;
    rig.say(7, "private words").await;
    rig.expect_only(7, &["echo: private words"]).await;

    let log = rig.process().log();
    assert!(log.contains("TRACE") && log.contains("502"));
    assert!(!log.contains(TOKEN.split_once(':').unwrap().1));
    assert!(!log.contains("private words"));
}

#[tokio::test]
async fn a_confirmed_update_survives_a_kill() {
    let mut rig = Rig::start(&[POLLING, ENDLESS_WINDOW]).await;
    rig.say(7, "before").await;
    rig.kill();
    rig.telegram.queue(&Update::text(7, "meanwhile"));
    rig.resume().await;
    rig.expect_only(7, &["echo: before\nmeanwhile"]).await;
}

#[tokio::test]
async fn an_update_that_was_answered_but_not_confirmed_is_not_answered_again() {
    let mut rig = Rig::start(&[POLLING]).await;
    rig.telegram.wait_for_calls("getUpdates", 1).await;
    rig.telegram.fail_next("getUpdates", Fault::Hang);
    rig.telegram.queue(&Update::text(7, "count"));
    rig.telegram.wait_for_calls("getUpdates", 2).await;
    rig.sends_are_recorded(1).await;
    assert_eq!(rig.telegram.unconfirmed(), 1);

    rig.crash_and_resume().await;
    rig.expect_only(7, &["count 1"]).await;
}

#[tokio::test]
async fn an_unreadable_update_does_not_cost_its_batch() {
    let mut rig = Rig::prepare(&[POLLING]).await;
    rig.telegram.queue(&Update::text(7, "first"));
    rig.telegram.queue(&Update::new("message", json!("nonsense")));
    rig.telegram.queue(&Update::new("not_invented_yet", json!({})));
    rig.telegram.queue(&Update::text(7, "last"));
    rig.resume().await;
    rig.expect_only(7, &["echo: first", "echo: last"]).await;
}
