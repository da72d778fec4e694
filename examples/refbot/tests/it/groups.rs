//! Groups, their topics and their upgrades.

use fake_telegram::Update;

use crate::support::{ENDLESS_WINDOW, Rig};

const GROUP: i64 = -100;
const SUPERGROUP: i64 = -1_000_000_000_100;

#[tokio::test]
async fn each_member_has_their_own_turn() {
    let rig = Rig::start(&[ENDLESS_WINDOW]).await;
    for (user, text) in [(1, "a"), (2, "b"), (1, "c"), (2, "/ping")] {
        rig.deliver(&Update::text(GROUP, text).by(user)).await;
    }
    rig.expect(GROUP, &["echo: b", "pong"]).await;
    rig.expect_only(GROUP, &["echo: a\nc"]).await;
}

#[tokio::test]
async fn a_reply_names_a_thread_only_in_a_real_topic() {
    let rig = Rig::start(&[]).await;
    rig.telegram.add_topic(GROUP, 33);
    rig.deliver(&Update::text(GROUP, "in a topic").in_topic(33)).await;
    rig.expect(GROUP, &["echo: in a topic"]).await;
    // Telegram also gives this field to an ordinary chain of replies.
    rig.deliver(&Update::text(GROUP, "in a chain").with("message_thread_id", 44)).await;
    rig.expect(GROUP, &["echo: in a chain"]).await;

    let tries = rig.telegram.calls_to("sendMessage");
    assert_eq!(tries.iter().map(|call| call.topic()).collect::<Vec<_>>(), [Some(33), None]);
}

#[tokio::test]
async fn a_topic_is_a_chat_of_its_own() {
    let rig = Rig::start(&[ENDLESS_WINDOW]).await;
    rig.telegram.add_topic(GROUP, 33);
    rig.deliver(&Update::text(GROUP, "in a topic").in_topic(33)).await;
    rig.say(GROUP, "outside").await;
    rig.expect_only(GROUP, &["echo: outside"]).await;

    rig.deliver(&Update::text(GROUP, "/ping").in_topic(33)).await;
    rig.expect(GROUP, &["echo: in a topic", "pong"]).await;
}

#[tokio::test]
async fn an_upgraded_group_stays_one_chat_whichever_notice_comes() {
    for notice in [
        Update::message(GROUP).with("migrate_to_chat_id", SUPERGROUP),
        Update::message(SUPERGROUP).with("migrate_from_chat_id", GROUP),
    ] {
        let mut rig = Rig::start(&[ENDLESS_WINDOW]).await;
        // Telegram numbers a supergroup's messages afresh.
        rig.deliver(&Update::text(GROUP, "before").with("message_id", 1)).await;
        rig.telegram.migrate(GROUP, SUPERGROUP);
        rig.deliver(&notice).await;
        rig.crash_and_resume().await;
        rig.deliver(&Update::text(SUPERGROUP, "after").with("message_id", 1)).await;

        rig.expect_only(SUPERGROUP, &["echo: before\nafter"]).await;
        assert_eq!(rig.telegram.calls_to("sendMessage").len(), 2, "none went to the old id");
    }
}

#[tokio::test]
async fn a_message_that_overtakes_the_upgrade_notice_is_not_lost() {
    let rig = Rig::start(&[ENDLESS_WINDOW]).await;
    rig.say(GROUP, "before").await;
    rig.telegram.migrate(GROUP, SUPERGROUP);
    rig.say(SUPERGROUP, "after").await;
    rig.deliver(&Update::message(SUPERGROUP).with("migrate_from_chat_id", GROUP)).await;
    rig.expect_only(SUPERGROUP, &["echo: before\nafter"]).await;
}

#[tokio::test]
async fn a_reply_follows_an_upgrade_that_was_never_announced() {
    let rig = Rig::start(&[]).await;
    rig.telegram.migrate(GROUP, SUPERGROUP);
    rig.say(GROUP, "steps 0").await;
    rig.expect(SUPERGROUP, &["one", "two"]).await;
    rig.expect_only(SUPERGROUP, &[]).await;

    let tries = rig.telegram.calls_to("sendMessage");
    assert_eq!(tries.iter().filter(|call| call.chat() == Some(GROUP)).count(), 1);
}
