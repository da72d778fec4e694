use std::time::Duration;

use fake_graph::{Fault, GraphError, Kind, webhook};
use serde_json::json;

use crate::{Rig, USER, codes, json_of, messenger::message};

#[tokio::test]
async fn a_call_needs_its_own_token_in_the_header() {
    let rig = Rig::start().await;
    for (path, token, expected) in [
        ("page/messages", "wrong", (190, None)),
        ("page/messages", "token-number", (190, None)),
        ("page/messages?access_token=token-page", "token-page", (190, None)),
        ("ig/messages", "token-linked", (100, Some(33))),
        ("me/subscribed_apps?subscribed_fields=messages", "token-page", (0, None)),
    ] {
        let request = rig.client.post(format!("{}/v21.0/{path}", rig.graph.url()));
        assert_eq!(codes(&json_of(request.bearer_auth(token)).await), expected, "{path}");
    }
}

#[tokio::test]
async fn faults_strike_the_calls_they_name() {
    let rig = Rig::start().await;
    let body = message(json!({ "text": "hi" }));
    rig.graph.fail_nth(Kind::Message, 2, GraphError::new(613).subcode(2534040));
    rig.graph.fail_nth(Kind::Message, 3, Fault::LoseAnswer);
    rig.graph.fail_nth(Kind::Message, 4, Fault::Delay(Duration::from_millis(50)));
    assert!(rig.send("page", &body).await["error"].is_null());
    assert_eq!(codes(&rig.send("page", &body).await), (613, Some(2534040)));
    assert!(rig.message("page", &body).send().await.is_err());
    assert!(rig.send("page", &body).await["error"].is_null());
    assert_eq!(rig.graph.messages(USER).len(), 3);
    rig.graph.assert_no_violations();
}

#[test]
fn webhooks_are_written_and_signed_as_meta_does() {
    assert_eq!(webhook::to_meta_json(&json!("ä/😀")), r#""\u00e4\/\ud83d\ude00""#);
    // Test case 2 of RFC 4231.
    assert_eq!(
        webhook::sign("Jefe", "what do ya want for nothing?"),
        "sha256=5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"
    );
}
