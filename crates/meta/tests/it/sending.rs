//! Addresses, and the content that every channel has.

use botmesh_core::{Button, Card, Contact, List, Location, Poll, prelude::*};
use fake_graph::{Kind, webhook::whatsapp::text};
use serde_json::json;

use crate::rig::*;

const OPAQUE_GROUP: &str = "Y2FwaV9ncm91cDoxMjAyNTU1MDE5OToxMjAzNjMZD";

#[tokio::test]
async fn each_kind_of_address_goes_in_its_own_field() {
    let rig = Rig::start().await;
    for (chat, key, recipient, kind) in [
        (PHONE, "to", PHONE, "individual"),
        ("+1 (202) 555-0102", "to", "+12025550102", "individual"),
        ("\u{202A}+1\u{A0}202\u{2011}555.0103\u{202C}", "to", "+12025550103", "individual"),
        ("0044 (0) 20 7946 0000", "to", "+442079460000", "individual"),
        ("5215500000001", "to", "5215500000001", "individual"),
        (USER, "recipient", USER, "individual"),
        ("US.ENT.1181", "recipient", "US.ENT.1181", "individual"),
        (GROUP, "to", GROUP, "group"),
        (OPAQUE_GROUP, "to", OPAQUE_GROUP, "group"),
    ] {
        let sent = rig.sent(chat, "hi").await;
        assert_eq!((&sent[key], &sent["recipient_type"]), (&json!(recipient), &json!(kind)));
    }
    for chat in ["zoe", "+", "123", "1202555010l", "zoe@example.com"] {
        rig.refuses(chat, "hi", "not a phone number").await;
    }
}

#[tokio::test]
async fn a_test_number_can_dial_without_the_mobile_digit() {
    let rig = Rig::with(|it| it.rewrite_test_recipients(true), |it| it).await;
    for (chat, to) in
        [("5215500000001", "+525500000001"), ("5491100000001", "+541100000001"), (PHONE, PHONE)]
    {
        assert_eq!(rig.sent(chat, "hi").await["to"], to);
    }
}

#[tokio::test]
async fn a_turn_can_read_type_react_and_quote() {
    let handler = async |ctx: Ctx| {
        ctx.mark_read().await;
        ctx.typing().await;
        ctx.react("👍").await?;
        Ok(ctx.quote("pong").await?)
    };
    let rig = Rig::with(|it| it, |it| it.on_message(handler)).await;
    rig.post(&body([text("wamid.1", PHONE, "ping")])).await;
    let sent = rig.fake.next_messages(PHONE, 2).await;
    assert_eq!(sent[0].body["reaction"], json!({ "message_id": "wamid.1", "emoji": "👍" }));
    assert_eq!(sent[1].body["context"]["message_id"], "wamid.1");
    let marks = rig.fake.wait_for_calls(Kind::Action, 2).await;
    assert!(marks.iter().all(|it| it.body["message_id"] == "wamid.1"));
    assert_eq!(marks.iter().filter(|it| it.body["typing_indicator"].is_object()).count(), 1);

    rig.whatsapp.presence(NUMBER_ID, PHONE, botmesh_spi::Presence::Typing("")).await.unwrap();
    assert_eq!(rig.fake.calls_of(Kind::Action).len(), 2);
    rig.fake.assert_no_violations();
}

#[tokio::test]
async fn choices_take_the_form_that_fits() {
    let rig = Rig::start().await;
    let taps = |count, label: usize| {
        (0..count).fold(Buttons::new("b".repeat(1024)), |it, n| {
            it.button(format!("{n:0256}"), format!("{n:0label$}"))
        })
    };
    let rows = |count, label: &str| {
        let row = |it: List, n| it.row(format!("{n:0200}"), format!("{n:024}"), "d".repeat(72));
        (0..count).fold(List::new("Pick", label), row)
    };
    let link = |url| Buttons::new("Go").link(url, "Open");
    let cases: [(Content, _); 11] = [
        (taps(3, 20).into(), Some("button")),
        (taps(4, 20).into(), None),
        (taps(3, 21).into(), None),
        (Buttons::new("Twins").button("a", "Same").button("b", "Same").into(), None),
        (link("https://example.com").into(), Some("cta_url")),
        (link("https://example.com").button("a", "A").into(), None),
        (link("tel:+12025550100").into(), None),
        (rows(10, "Open").into(), Some("list")),
        (rows(1, "").into(), Some("list")),
        (rows(11, "Open").into(), None),
        (Poll::new("Tea?", ["Yes", "No"]).into(), None),
    ];
    for (place, (content, form)) in cases.into_iter().enumerate() {
        assert_eq!(
            rig.sent(PHONE, content).await["interactive"]["type"].as_str(),
            form,
            "case {place}"
        );
    }
}

#[tokio::test]
async fn the_largest_card_is_one_message() {
    let rig = Rig::start().await;
    let card = || Card::new("t".repeat(60), "b".repeat(901));
    let (image, tap) = (|| Source::url("https://example.com/a.png"), || Button::tap("a", "A"));
    let whole = rig.sent(PHONE, card().image(image()).button(tap())).await;
    assert_eq!(whole["interactive"]["header"]["image"]["link"], "https://example.com/a.png");
    assert!(whole["interactive"]["body"]["text"].as_str().unwrap().contains("t*\nb"));
    assert_eq!(rig.sent(PHONE, card().button(tap())).await["type"], "interactive");
    assert_eq!(rig.sent(PHONE, card().image(image())).await["type"], "image");
    assert_eq!(rig.sent(PHONE, card()).await["type"], "text");
    let linked = card().image(image()).button(Button::link("https://example.com", "Open"));
    assert_eq!(rig.parts(PHONE, linked).await.len(), 2);
    rig.refuses(PHONE, Card::new("", "").button(tap()), "a title or a text").await;
}

#[tokio::test]
async fn places_and_contacts_go_to_people_but_not_to_groups() {
    let rig = Rig::start().await;
    let place = rig.sent(PHONE, Location::new(1.5, -2.0)).await;
    assert_eq!(place["location"], json!({ "latitude": 1.5, "longitude": -2.0 }));
    let card = &rig.sent(PHONE, Contact::new("Shop", "+1 202-555-0100")).await["contacts"][0];
    assert_eq!(card["phones"], json!([{ "phone": "+1 202-555-0100", "wa_id": "12025550100" }]));
    rig.sent(PHONE, Contact::new("", "555-0100")).await;

    rig.refuses(GROUP, Location::new(1.5, -2.0), "a group takes").await;
    assert_eq!(rig.sent(GROUP, Buttons::new("Pick").button("a", "A")).await["type"], "text");
}
