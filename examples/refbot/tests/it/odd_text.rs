//! Text and ids that a database or a key's layout could mangle.

use fake_telegram::Update;

use crate::support::{ENDLESS_WINDOW, Rig};

/// As it stands in the webhook's body, and as it should come back.
const RAW: &str = r"a\u0000b \ud83d c \udc00 \ud83d\ude00 \\u0000";
const READ: &str = "a\0b \u{fffd} c \u{fffd} 😀 \\u0000";

/// A business connection's id is part of its chats' ids, so these are all different chats.
const CONNECTIONS: [&str; 6] = ["a", "a:7", "a/7", "a:7/", "a%2F7", "a\0"];

#[tokio::test]
async fn it_comes_back_from_memory() {
    let rig = Rig::start(&[ENDLESS_WINDOW, ("STORE", "memory")]).await;
    store(&rig).await;
    read_back(&rig).await;
}

#[tokio::test]
async fn it_comes_back_from_sqlite() {
    let mut rig = Rig::start(&[ENDLESS_WINDOW]).await;
    store(&rig).await;
    rig.crash_and_resume().await;
    read_back(&rig).await;
}

/// Leaves it in a flow's answers and in open windows. The window must be endless.
pub(crate) async fn store(rig: &Rig) {
    rig.say(1, "signup").await;
    rig.expect_only(1, &["Name?"]).await;
    say_raw(rig, 1).await;
    rig.expect_only(1, &["Age?"]).await;
    say_raw(rig, 2).await;
    for connection in CONNECTIONS {
        rig.deliver(&through(connection, &format!("<{connection}>"))).await;
    }
    rig.expect_metric("turns_total", 4).await;
}

pub(crate) async fn read_back(rig: &Rig) {
    rig.say(1, "41").await;
    rig.expect_only(1, &[&format!("Saved {READ}, 41")]).await;
    rig.expect_only(2, &[&format!("echo: {READ}")]).await;
    for connection in CONNECTIONS {
        rig.deliver(&through(connection, "/ping")).await;
        rig.expect(7, &[&format!("echo: <{connection}>"), "pong"]).await;
        assert_eq!(rig.telegram.sent().pop().unwrap().params["business_connection_id"], connection);
    }
}

async fn say_raw(rig: &Rig, chat: i64) {
    let body = Update::text(chat, "RAW").to_string().replace("RAW", RAW);
    assert_eq!(rig.telegram.post(&rig.webhook(), rig.secret(), body).await.unwrap(), 200);
}

fn through(connection: &str, text: &str) -> Update {
    Update::text(7, text).kind("business_message").with("business_connection_id", connection)
}
