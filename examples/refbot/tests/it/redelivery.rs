//! An update that Telegram sends more than once is answered once.

use fake_telegram::Update;
use futures_util::future::join_all;

use crate::support::{ENDLESS_WINDOW, Rig};

#[tokio::test]
async fn an_answered_message_and_tap_are_known_after_a_restart() {
    let mut rig = Rig::start(&[]).await;
    let updates = [Update::text(7, "count"), Update::tap(7, "red")];
    for update in &updates {
        rig.deliver(update).await;
    }
    rig.expect(7, &["count 1", "tapped red"]).await;
    rig.sends_are_recorded(2).await;
    rig.crash_and_resume().await;

    for update in &updates {
        rig.deliver(update).await;
    }
    rig.say(7, "count").await;
    rig.expect_only(7, &["count 2"]).await;
}

#[tokio::test]
async fn an_unread_message_is_known_after_a_restart() {
    let mut rig = Rig::start(&[ENDLESS_WINDOW]).await;
    let update = Update::text(7, "once");
    rig.deliver(&update).await;
    rig.crash_and_resume().await;
    rig.deliver(&update).await;
    rig.expect_only(7, &["echo: once"]).await;
}

#[tokio::test]
async fn simultaneous_copies_are_all_acknowledged_and_one_is_answered() {
    for store in [&[("STORE", "memory")][..], &[]] {
        let rig = Rig::start(store).await;
        let update = Update::text(7, "count");
        join_all((0..20).map(|_| rig.deliver(&update))).await;
        rig.expect_only(7, &["count 1"]).await;
        rig.expect_metric(r#"dropped_total{reason="duplicate""#, 19).await;
    }
}

#[tokio::test]
async fn one_message_id_in_two_chats_is_two_messages() {
    let rig = Rig::start(&[]).await;
    for chat in [7, 8] {
        rig.deliver(&Update::text(chat, "hello").with("message_id", 1)).await;
        rig.expect_only(chat, &["echo: hello"]).await;
    }
}
