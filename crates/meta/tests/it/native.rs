//! Native payloads, and the types that make them.

use botmesh_core::{Button, prelude::*};
use botmesh_meta::{Carousel, ContactRequest, FlowMessage, LocationRequest};
use serde_json::json;

use crate::rig::*;

fn picture(caption: &str) -> Media {
    Media::image(Source::url("https://example.com/a.png")).caption(caption)
}

fn link() -> Vec<Button> {
    vec![Button::link("https://example.com", "Open")]
}

fn taps() -> Vec<Button> {
    vec![Button::tap("a", "A"), Button::tap("b", "B")]
}

fn carousel(first: Vec<Button>, second: Vec<Button>) -> Carousel {
    Carousel::new("Teas").card(picture("Green"), first).card(picture(""), second)
}

#[tokio::test]
async fn the_builders_make_what_meta_takes() {
    let rig = Rig::start().await;
    let flow = FlowMessage::by_id("7", "Book a table", "Book").token("t").header("H").footer("F");
    let sent = rig.sent(PHONE, flow.clone().screen("START", json!({ "seats": 2 }))).await;
    let expected = json!({
        "flow_message_version": "3", "flow_id": "7", "flow_cta": "Book", "flow_token": "t",
        "flow_action": "navigate", "flow_action_payload": { "screen": "START", "data": { "seats": 2 } },
    });
    assert_eq!(sent["interactive"]["action"]["parameters"], expected);
    let cases: [(Content, _); 5] = [
        (FlowMessage::by_name("table", "Book", "Book").data_exchange().into(), "flow"),
        (LocationRequest::new("Where?").into(), "location_request_message"),
        (ContactRequest::new("Your number?").into(), "request_contact_info"),
        (carousel(link(), link()).into(), "carousel"),
        (carousel(taps(), taps()).into(), "carousel"),
    ];
    for (content, kind) in cases {
        assert_eq!(rig.sent(PHONE, content).await["interactive"]["type"], kind);
    }
}

#[tokio::test]
async fn a_breach_of_their_limits_is_named_before_any_call() {
    let rig = Rig::start().await;
    let linked = || carousel(link(), link());
    let cases: [(Content, _); 10] = [
        (FlowMessage::by_id("7", "Book", "Book 🎉").into(), "emoji"),
        (FlowMessage::by_id("7", "Book", "Book").footer("f".repeat(61)).into(), "the footer"),
        (FlowMessage::by_id("", "Book", "Book").into(), "an id or a name"),
        (LocationRequest::new("w".repeat(1025)).into(), "1024 fit"),
        (ContactRequest::new(" ").into(), "is empty"),
        (Carousel::new("Teas").card(picture(""), link()).into(), "2 to 10"),
        (carousel(link(), taps()).into(), "same kind and number"),
        (carousel(link(), [link(), taps()].concat()).into(), "either one link"),
        (linked().card(picture("a\nb\nc\nd"), link()).into(), "line breaks"),
        (linked().card(Media::image(Source::bytes("x")), link()).into(), "WhatsApp::upload"),
    ];
    for (content, words) in cases {
        rig.refuses(PHONE, content, words).await;
    }
}

#[tokio::test]
async fn a_native_payload_keeps_its_fields_but_cannot_choose_its_recipient() {
    let rig = Rig::start().await;
    let text = json!({ "type": "text", "text": { "body": "hi", "preview_url": true } });
    let native = |more| Content::Native(with(text.clone(), more));
    let own = native(json!({ "biz_opaque_callback_data": "order 7", "recipient_type": "group" }));
    let sent = rig.sent(PHONE, Draft::new(own).quoting("wamid.1")).await;
    assert_eq!((&sent["text"], &sent["context"]["message_id"]), (&text["text"], &json!("wamid.1")));
    assert_eq!(sent["biz_opaque_callback_data"], "order 7");
    assert_eq!(sent["recipient_type"], "individual");

    for key in ["to", "recipient", "To", "to[]", "batch"] {
        rig.refuses(USER, native(json!({ key: "12025550102" })), "native payload").await;
    }
    rig.refuses(PHONE, Content::Native(json!("hi")), "JSON object").await;
}
