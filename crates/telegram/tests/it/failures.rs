//! What the engine is told to do about each failed send.

use std::time::Duration;

use botmesh_spi::{
    Buttons,
    ErrorClass::{OutcomeUnknown, Permanent, Retry, SlowDown, Unavailable},
    Refusal,
};
use fake_telegram::{FakeTelegram, Fault};
use tokio::{net::TcpSocket, time};

use crate::rig::Rig;

#[tokio::test]
async fn each_fault_has_its_class_and_is_tried_once() {
    let rig = Rig::webhook().await;
    let error = |code, description: &str| Fault::Error(code, description.into());
    let cases = [
        (Fault::TooManyRequests(7), SlowDown(Duration::from_secs(7))),
        (Fault::Html(429), Retry),
        (error(500, "Internal Server Error"), Retry),
        (Fault::Html(502), Retry),
        (Fault::Html(504), OutcomeUnknown),
        (Fault::Html(200), OutcomeUnknown),
        (Fault::Disconnect, OutcomeUnknown),
        (Fault::LoseAnswer, OutcomeUnknown),
        (error(401, "Unauthorized"), Unavailable),
        (error(404, "Not Found"), Unavailable),
        (Fault::Blocked, Permanent(Refusal::Unreachable)),
        (error(400, "Bad Request: chat not found"), Permanent(Refusal::Unreachable)),
        (error(400, "Bad Request: not enough rights"), Permanent(Refusal::Invalid)),
        (Fault::Html(413), Permanent(Refusal::TooLarge)),
    ];
    for (tried, (fault, class)) in cases.into_iter().enumerate() {
        rig.fake.fail_next("sendMessage", fault.clone());
        assert_eq!(rig.send("7", "hi").await.unwrap_err().class(), class, "{fault:?}");
        assert_eq!(rig.fake.calls_to("sendMessage").len(), tried + 1);
    }
}

#[tokio::test]
async fn content_over_a_limit_is_refused_for_good() {
    let rig = Rig::webhook().await;
    rig.send("7", "😀".repeat(2048)).await.unwrap();
    assert_eq!(
        rig.send("7", "x".repeat(4097)).await.unwrap_err().class(),
        Permanent(Refusal::TooLarge)
    );
    for refused in [
        rig.send("7", " ").await,
        rig.send("7", Buttons::new("Pick").button("é".repeat(33), "Long")).await,
        rig.send("7/topic:1", "no such topic").await,
        rig.send("@name", "no such id").await,
    ] {
        assert_eq!(refused.unwrap_err().class(), Permanent(Refusal::Invalid));
    }
}

#[tokio::test]
async fn a_success_counts_however_little_it_says() {
    let rig = Rig::webhook().await;
    for result in ["true", r#"{"message_id":0}"#, r#"{"message_id":"x","photo":1}"#] {
        rig.fake
            .fail_next("sendMessage", Fault::Body(format!(r#"{{"ok":true,"result":{result}}}"#)));
        assert_eq!(rig.send("7", "hi").await.unwrap().id, "");
    }
}

#[tokio::test]
async fn a_send_that_never_left_is_retried() {
    // Bound but not listening, so connections are refused and nobody else can take the port.
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let url = format!("http://{}", socket.local_addr().unwrap());
    let rig = Rig::unstarted(|telegram| telegram.api_url(url).unwrap()).await;
    assert_eq!(rig.send("7", "hi").await.unwrap_err().class(), Retry);
}

#[tokio::test]
async fn a_send_that_is_never_answered_times_out_as_unknown() {
    let rig = Rig::webhook().await;
    rig.fake.fail_next("sendMessage", Fault::Hang);
    let (sent, ()) = tokio::join!(rig.send("7", "hi"), async {
        rig.fake.wait_for_calls("sendMessage", 1).await;
        time::pause();
    });
    assert_eq!(sent.unwrap_err().class(), OutcomeUnknown);
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let (rig, elsewhere) = (Rig::webhook().await, FakeTelegram::start().await);
    rig.fake.fail_next("sendMessage", Fault::Redirect(format!("{}/botx/getMe", elsewhere.url())));
    assert_eq!(rig.send("7", "hi").await.unwrap_err().class(), Unavailable);
    assert!(elsewhere.calls().is_empty());
}
