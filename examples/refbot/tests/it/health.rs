//! What an operator's probes see.

use std::time::Duration;

use fake_telegram::Fault;

use crate::support::{ENDLESS_WINDOW, Rig};

#[tokio::test]
async fn the_port_opens_only_once_the_bot_is_ready() {
    let delay = Duration::from_millis(500);
    let mut rig = Rig::prepare(&[]).await;
    rig.telegram.fail_next("getMe", Fault::Delay(delay));
    rig.resume().await;

    assert!(rig.telegram.calls_to("getMe")[0].at.elapsed() >= delay);
    assert_eq!(rig.get("/readyz").await.0, 200);
    assert_eq!(rig.get("/healthz").await.0, 200);
}

#[tokio::test]
async fn metrics_count_by_transport() {
    let rig = Rig::start(&[ENDLESS_WINDOW]).await;
    rig.say(7, "one").await;
    rig.say(7, "two").await;
    rig.expect_only(7, &["echo: one\ntwo"]).await;
    for (name, value) in [("messages", 3), ("turns", 2), ("multi_message_turns", 1), ("sends", 2)] {
        rig.expect_metric(&format!(r#"{name}_total{{transport="telegram"}}"#), value).await;
    }
}

#[tokio::test]
async fn the_web_chat_is_served_only_when_asked_for() {
    assert_eq!(Rig::start(&[]).await.get("/chat").await.0, 404);
    let rig = Rig::start(&[("WEBCHAT", "1"), ("TELEGRAM_TOKEN", "")]).await;
    assert_eq!(rig.get("/chat").await.0, 200);
    assert!(rig.telegram.calls().is_empty());
}
