//! Which messages make a turn.

use std::time::{Duration, Instant};

use fake_telegram::Update;
use tokio::time::sleep;

use crate::support::{ENDLESS_WINDOW, PATIENCE, Rig};

#[tokio::test]
async fn a_burst_gets_one_reply_after_the_default_window() {
    for store in [&[("STORE", "memory")][..], &[]] {
        let rig = Rig::start(&[&[("QUIET_MS", "")], store].concat()).await;
        rig.say(7, "hi i need to cancel").await;
        rig.say(7, "order 48812").await;
        let last = Instant::now();
        rig.say(7, "actually only the lamp").await;

        rig.expect(7, &["echo: hi i need to cancel\norder 48812\nactually only the lamp"]).await;
        assert!(rig.telegram.sent()[0].at - last >= Duration::from_millis(1990));
        rig.expect_only(7, &[]).await;
    }
}

#[tokio::test]
async fn interleaved_bursts_stay_in_their_chats() {
    let rig = Rig::start(&[ENDLESS_WINDOW]).await;
    for fragment in ["a", "b"] {
        for chat in 1..=5 {
            rig.say(chat, &format!("{fragment}{chat}")).await;
        }
    }
    for chat in 1..=5 {
        rig.expect_only(chat, &[&format!("echo: a{chat}\nb{chat}")]).await;
    }
}

#[tokio::test]
async fn a_message_during_the_plan_joins_the_turn() {
    let rig = Rig::start(&[("QUIET_MS", "50"), ("PLAN_MS", "3000")]).await;
    rig.say(7, "cancel my order").await;
    rig.handler_is_running().await;
    rig.say(7, "only the lamp").await;

    rig.expect(7, &["echo: cancel my order\nonly the lamp"]).await;
    rig.expect_only(7, &[]).await;
    rig.expect_metric("give_ways_total", 1).await;
}

#[tokio::test]
async fn a_plain_handler_finishes_before_a_newer_message_is_read() {
    let rig = Rig::start(&[("QUIET_MS", "50")]).await;
    rig.say(7, "steps 1000").await;
    rig.expect(7, &["one"]).await;
    rig.say(7, "later").await;
    rig.expect_only(7, &["two", "echo: later"]).await;
}

#[tokio::test]
async fn a_sender_who_never_stops_is_answered_while_still_sending() {
    let rig =
        Rig::start(&[("QUIET_MS", "60000"), ("MAX_WAIT_MS", "400"), ("PLAN_MS", "250")]).await;
    let (mut said, began) = (Vec::new(), Instant::now());
    while rig.telegram.texts(7).len() < 2 {
        // Staying under a hundred shows that time made the cut, and not the count.
        assert!(said.len() < 100 && began.elapsed() < PATIENCE, "the sender was never cut off");
        said.push(format!("m{}", said.len()));
        rig.say(7, &said[said.len() - 1]).await;
        sleep(Duration::from_millis(100)).await;
    }

    let mut echoed = Vec::new();
    while echoed.len() < said.len() {
        let reply = rig.reply(7).await;
        echoed.extend(reply.strip_prefix("echo: ").unwrap().lines().map(String::from));
    }
    assert_eq!(echoed, said);
    rig.expect_only(7, &[]).await;
}

#[tokio::test]
async fn a_turn_is_cut_at_a_hundred_messages() {
    let rig = Rig::start(&[ENDLESS_WINDOW]).await;
    let said: Vec<_> = (0..102).map(|number| number.to_string()).collect();
    for text in &said {
        rig.say(7, text).await;
    }
    rig.expect(7, &[&format!("echo: {}", said[..100].join("\n"))]).await;
    rig.expect_only(7, &["echo: 100\n101"]).await;
}

#[tokio::test]
async fn an_album_is_one_turn() {
    let rig = Rig::start(&[ENDLESS_WINDOW]).await;
    let photo = |album: &str| Update::photo(7, "photo").with("media_group_id", album);
    for item in [photo("a"), photo("a"), photo("a")] {
        rig.deliver(&item).await;
    }
    rig.expect_only(7, &["got 3"]).await;

    for item in [photo("b"), photo("b").with("caption", "it came broken"), photo("b")] {
        rig.deliver(&item).await;
    }
    rig.expect_only(7, &["echo: it came broken"]).await;
}

#[tokio::test]
async fn an_edit_replaces_an_unread_message() {
    let rig = Rig::start(&[ENDLESS_WINDOW]).await;
    let typo = Update::text(7, "order 48821");
    rig.deliver(&typo).await;
    rig.deliver(&typo.edited("order 48812")).await;
    rig.expect_only(7, &["echo: order 48812"]).await;
}

#[tokio::test]
async fn a_slow_chat_delays_no_other() {
    let rig = Rig::start(&[]).await;
    rig.say(7, "steps 600000").await;
    rig.expect(7, &["one"]).await;
    rig.say(8, "hello").await;
    rig.expect_only(8, &["echo: hello"]).await;
}
