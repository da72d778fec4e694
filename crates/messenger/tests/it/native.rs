//! Messages in Meta's own format.

use botmesh_core::{Button, Card, Content, Refusal, Source};
use botmesh_messenger::Native;
use fake_graph::Product;
use serde_json::json;

use crate::rig::{BOTH, PNG, Rig, refusal};

fn album(count: usize) -> Result<Native, botmesh_core::TransportError> {
    Native::album(vec![Source::url("https://files.example/a.png"); count])
}

#[tokio::test]
async fn each_goes_where_it_exists_and_is_refused_elsewhere_without_a_call() {
    let call = Native::call_button("Questions?", "Call", "+1 (202) 555-0101").unwrap();
    let only_messenger = [album(30).unwrap(), call, Native::ask_email("é".repeat(501))];
    let only_instagram = [Native::heart(), Native::share_post("9")];
    for product in BOTH {
        let rig = Rig::start(product).await;
        let (own, foreign) = match product {
            Product::Messenger => (&only_messenger[..], &only_instagram[..]),
            _ => (&only_instagram[..], &only_messenger[..]),
        };
        for native in foreign {
            let refusal = rig.refusal_of(native.clone()).await;
            assert!(matches!(refusal, Refusal::Unsupported | Refusal::TooLarge));
        }
        assert!(rig.fake.calls().is_empty());
        let carousel = Native::carousel(vec![Card::new("a", "b"); 10]).unwrap();
        let shared = [album(10).unwrap(), carousel, Native::ask_phone_number("Number?")];
        for native in own.iter().chain(&shared) {
            rig.message_for(native.clone()).await;
        }
    }
}

#[test]
fn what_no_platform_takes_cannot_be_built() {
    let card = || Card::new("a", "b");
    let crowded = (0..4).fold(card(), |card, _| card.button(Button::tap("a", "b")));
    let cases = [
        (album(0), Refusal::Invalid),
        (album(31), Refusal::TooLarge),
        (Native::album([Source::bytes(PNG)]), Refusal::Unsupported),
        (Native::carousel(vec![card(); 11]), Refusal::TooLarge),
        (Native::carousel([crowded]), Refusal::TooLarge),
        (Native::carousel([Card::new("a".repeat(81), "b")]), Refusal::TooLarge),
        (Native::carousel([Card::new("a", "")]), Refusal::Invalid),
        (Native::call_button("a", "b", "555-0101"), Refusal::Invalid),
        (Native::call_button(&"a".repeat(641), "b", "+1"), Refusal::TooLarge),
    ];
    for (built, expected) in cases {
        assert_eq!(refusal(&built.unwrap_err()), expected);
    }
}

#[tokio::test]
async fn a_raw_payload_cannot_choose_its_recipient_or_tag() {
    let rig = Rig::start(Product::Messenger).await;
    for field in ["recipient", "recipient[id]", "access_token", "batch", "tag"] {
        let payload = json!({ "message": { "text": "a" }, field: { "id": "8" } });
        assert_eq!(rig.refusal_of(Content::Native(payload)).await, Refusal::Invalid);
    }
    for payload in [json!([]), json!({}), json!({ "message": "a" })] {
        assert_eq!(rig.refusal_of(Content::Native(payload)).await, Refusal::Invalid);
    }
    assert!(rig.fake.calls().is_empty());

    let message = json!({ "text": "a", "metadata": "mine" });
    let quiet = Content::Native(json!({ "message": message, "notification_type": "NO_PUSH" }));
    let body = &rig.send(quiet).await[0].body;
    assert_eq!(
        [&body["notification_type"], &body["message"]["metadata"]],
        ["NO_PUSH", "botmesh:mine"]
    );
}
