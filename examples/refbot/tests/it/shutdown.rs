//! SIGTERM and Ctrl-C.

use fake_telegram::{Fault, Update};
use rustix::process::Signal;

use crate::support::{ENDLESS_WINDOW, Rig, eventually};

async fn stop(rig: &Rig, signal: Signal) {
    rig.process().signal(signal);
    assert_eq!(rig.process().exit().await.code(), Some(0));
}

#[tokio::test]
async fn a_running_turn_finishes() {
    for signal in [Signal::TERM, Signal::INT] {
        let mut rig = Rig::start(&[]).await;
        rig.say(7, "steps 700").await;
        rig.expect(7, &["one"]).await;
        stop(&rig, signal).await;
        assert_eq!(rig.telegram.texts(7), ["one", "two"]);

        rig.resume().await;
        rig.expect_only(7, &["two"]).await;
    }
}

#[tokio::test]
async fn unread_messages_wait_in_sqlite() {
    let mut rig = Rig::start(&[ENDLESS_WINDOW]).await;
    rig.say(7, "before").await;
    stop(&rig, Signal::TERM).await;
    assert!(rig.telegram.sent().is_empty());

    rig.resume().await;
    rig.say(7, "after").await;
    rig.expect_only(7, &["echo: before\nafter"]).await;
}

#[tokio::test]
async fn unread_messages_in_memory_are_answered_first() {
    let rig = Rig::start(&[ENDLESS_WINDOW, ("STORE", "memory"), ("PLAN_MS", "100")]).await;
    for (chat, text) in [(7, "one"), (7, "two"), (8, "three")] {
        rig.say(chat, text).await;
    }
    stop(&rig, Signal::TERM).await;
    assert_eq!(rig.telegram.texts(7), ["echo: one\ntwo"]);
    assert_eq!(rig.telegram.texts(8), ["echo: three"]);
}

#[tokio::test]
async fn a_queued_reply_is_not_lost_on_either_store() {
    for store in [&[("STORE", "memory")][..], &[]] {
        let mut rig = Rig::start(store).await;
        rig.telegram.fail_next("sendMessage", Fault::TooManyRequests(1));
        rig.say(7, "hello").await;
        rig.telegram.wait_for_calls("sendMessage", 1).await;
        stop(&rig, Signal::TERM).await;
        rig.resume().await;
        rig.expect_only(7, &["echo: hello"]).await;
    }
}

#[tokio::test]
async fn a_stopping_bot_refuses_updates_and_takes_them_after_its_restart() {
    let mut rig = Rig::start(&[]).await;
    rig.say(7, "steps 600000").await;
    rig.expect(7, &["one"]).await;
    rig.process().signal(Signal::TERM);
    let unready = eventually(async || (rig.get("/readyz").await.0 == 503).then_some(()));
    unready.await.expect("a stopping bot is not ready");

    let update = Update::text(8, "too late");
    assert_eq!(rig.post(&update).await, 503);
    assert_eq!(rig.get("/healthz").await.0, 200);
    // A second signal does not wait for the turn.
    stop(&rig, Signal::TERM).await;

    rig.resume().await;
    rig.deliver(&update).await;
    rig.expect_only(8, &["echo: too late"]).await;
}

#[tokio::test]
async fn a_polling_bot_stops_in_the_middle_of_a_long_poll() {
    let mut rig = Rig::start(&[("TELEGRAM_WEBHOOK_SECRET", "")]).await;
    rig.say(7, "count").await;
    rig.expect(7, &["count 1"]).await;
    stop(&rig, Signal::TERM).await;

    rig.resume().await;
    rig.say(7, "count").await;
    rig.expect_only(7, &["count 2"]).await;
}
