//! What becomes of Meta's errors.

use botmesh_core::{Connection, ErrorClass, Event, Refusal};
use botmesh_messenger::Request;
use fake_graph::{Account, Fault, GraphError, Kind, Product, webhook::messaging::text};
use serde_json::json;

use crate::rig::{PAGE, PAGE_TOKEN, Rig, USER};

/// `code` or `code/subcode`.
fn error(codes: &str) -> GraphError {
    let mut numbers = codes.split('/').map(|number| number.parse().unwrap());
    let error = GraphError::new(numbers.next().unwrap());
    numbers.fold(error, GraphError::subcode)
}

#[tokio::test]
async fn every_known_error_has_its_class_and_advice() {
    let table = [
        ("Permanent(WindowClosed)", "10/2018278 10/2534022 10/2018065"),
        ("SlowDownAccount", "4 17 32 613/2534040 80001 80002 80006"),
        ("SlowDown(", "613"),
        ("Permanent(Quota)", "613/2018338"),
        ("Retry", "1 2 1200 1200/2018024"),
        ("Permanent(Unconfirmed)", "1/1357046"),
        ("Unavailable", "190 190/460 102 1/99 10/2534077 200/2534041"),
        ("Permanent(Account)", "10 200 230 200/2018028 100/2534013 100/2534029 10/1893063"),
        (
            "Permanent(Unreachable)",
            "551 551/1545041 200/1545041 10/2018108 100/2018001 100/2534014",
        ),
        ("Permanent(Invalid)", "100 100/2018014 100/2534015 100/2534025"),
        ("Permanent(Invalid)", "100/2018008 100/2018047 100/2018294 100/2018074"),
        ("Permanent(TooLarge)", "100/2018109"),
        ("Permanent(HeldElsewhere)", "100/2534037 10/2018300 10/2018321 2018300 2018321"),
    ];
    let rig = Rig::start(Product::Messenger).await;
    let body = json!({ "recipient": { "id": USER }, "message": { "text": "a" } });
    for (class, rows) in table {
        for codes in rows.split(' ') {
            rig.fake.fail_next(Kind::Message, error(codes).message("Meta's words"));
            let request = Request::post(&[PAGE, "messages"], &body);
            let error = rig.messenger.call(PAGE, request).await.unwrap_err();
            assert!(format!("{:?}", error.class()).starts_with(class), "{error:?}");
            let words = error.to_string();
            assert!(words.contains(codes) && !words.contains("the request failed"), "{words}");
        }
    }
}

#[tokio::test]
async fn a_passing_fault_is_retried_and_a_send_that_may_have_gone_out_is_not() {
    let rig = Rig::start(Product::Instagram).await;
    rig.fake.fail_next(Kind::Message, Fault::Html(502));
    rig.fake.fail_next(Kind::Message, error("2"));
    assert_eq!(rig.message_for("a").await["text"], "a");

    (0..6).for_each(|_| rig.fake.fail_next(Kind::Message, error("2")));
    assert_eq!(rig.message_for("b").await["text"], "b");
    rig.fake.fail_next(Kind::Message, error("1/1357046"));
    assert_eq!(rig.refusal_of("c").await, Refusal::Unconfirmed);
    assert_eq!(rig.fake.calls_of(Kind::Message).len(), 3 + 7 + 1);
}

#[tokio::test]
async fn a_user_with_no_role_does_not_pause_the_page() {
    let rig = Rig::start(Product::Messenger).await;
    rig.fake.fail_next(Kind::Message, error("200/2018028"));
    let error = rig.error_for("a").await;
    assert_eq!(error.class(), ErrorClass::Permanent(Refusal::Account));
    assert!(error.to_string().contains("App Review"));
    assert_eq!(rig.message_for("b").await["text"], "b");
}

#[tokio::test]
async fn sends_wait_for_a_new_token() {
    let rig = Rig::start(Product::Messenger).await;
    rig.fake.add_account(Account::messenger(PAGE, "new"));
    rig.post(text(PAGE, USER, "m", "hi")).await;
    rig.heard(|event| {
        matches!(event, Event::Connection { state: Connection::Disconnected(_), .. }).then_some(())
    })
    .await;
    rig.messenger.replace_token(PAGE, "new").unwrap();
    assert_eq!(rig.fake.next_message(USER).await.text(), "re: hi");
}

#[tokio::test]
async fn no_secret_or_text_is_shown() {
    let rig = Rig::start(Product::Messenger).await;
    rig.fake.fail_next(Kind::Message, error("100").message(format!("{PAGE_TOKEN}: my diagnosis")));
    let shown = format!("{:?} {:?}", rig.error_for("my diagnosis").await, rig.messenger);
    for secret in [PAGE_TOKEN, "diagnosis", "app-secret", "verify-me"] {
        assert!(!shown.contains(secret), "{shown}");
    }
}
