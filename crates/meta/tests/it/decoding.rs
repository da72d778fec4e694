//! What each type of message becomes.

use botmesh_meta::{Decoded, Decoder};
use botmesh_spi::{ChatKind, EventKind, MessageKind, Origin, Part, Timestamp};
use fake_graph::webhook::whatsapp::{self, contact, text};
use serde_json::{Value, json};

use crate::rig::*;

fn item(kind: &str, content: Value) -> Value {
    whatsapp::message("wamid.1", PHONE, kind, content)
}

fn part(kind: &str, content: Value) -> Part {
    let [part] = message(item(kind, content)).parts.try_into().expect("one part");
    part
}

#[test]
fn a_text_has_its_account_chat_sender_and_time() {
    let item = with(text("wamid.1", PHONE, "olá 👋"), json!({ "timestamp": "1700000000" }));
    let event = event(&body([contact(PHONE, "Zoë"), item]));
    assert_eq!((&*event.account, &*event.chat.id), (NUMBER_ID, PHONE));
    assert_eq!(event.sender.unwrap().name.unwrap(), "Zoë");
    let EventKind::Message(message) = event.kind else { panic!() };
    assert_eq!((&*message.id, &*message.text, message.raw), ("wamid.1", "olá 👋", None));
    assert_eq!(message.sent_at, Some(Timestamp::from_secs(1_700_000_000)));
}

#[test]
fn each_kind_of_file_is_an_attachment() {
    for (name, voice, kind) in [
        ("image", false, MessageKind::Image),
        ("video", false, MessageKind::Video),
        ("audio", false, MessageKind::Audio),
        ("audio", true, MessageKind::Voice),
        ("document", false, MessageKind::Document),
        ("sticker", false, MessageKind::Sticker),
    ] {
        let file =
            json!({ "id": 7, "mime_type": "a/b", "filename": "f", "caption": "c", "voice": voice });
        let message = message(item(name, file));
        let file = message.attachments().next().unwrap();
        assert_eq!((message.kind(), &*message.text, &*file.id), (kind, "c", "7"));
        assert_eq!((file.mime.as_deref(), file.file_name.as_deref()), (Some("a/b"), Some("f")));
    }
}

#[test]
fn places_cards_and_orders_keep_their_details() {
    let place = json!({ "latitude": 1.5, "longitude": "-2", "name": "Shop" });
    let Part::Location(place) = part("location", place) else { panic!() };
    assert_eq!((place.latitude, place.longitude, place.name.as_deref()), (1.5, -2.0, Some("Shop")));

    let cards = json!([
        { "name": { "formatted_name": "A B" }, "phones": [{ "phone": "+1 2" }, { "wa_id": "13" }] },
        { "name": { "first_name": "C", "last_name": "D" } },
    ]);
    let [Part::Contact(a), Part::Contact(c)] = &message(item("contacts", cards)).parts[..] else {
        panic!()
    };
    assert_eq!((&*a.name, a.phones.join(","), &*c.name), ("A B", "+1 2,13".into(), "C D"));

    let line = json!({ "product_retailer_id": "tea", "quantity": "2", "item_price": 3.5, "currency": "EUR" });
    let Part::Order(order) = part("order", json!({ "catalog_id": "9", "product_items": [line] }))
    else {
        panic!()
    };
    let line = &order.items[0];
    assert_eq!((&*order.id, &*line.product, line.quantity, &*line.price), ("9", "tea", 2, "3.5"));
}

#[test]
fn buttons_lists_and_quick_replies_are_taps() {
    let reply = json!({ "id": "yes", "title": "Yes" });
    for item in [
        item("interactive", json!({ "type": "button_reply", "button_reply": reply })),
        item("interactive", json!({ "type": "list_reply", "list_reply": reply })),
        item("button", json!({ "payload": "yes", "text": "Yes" })),
    ] {
        assert_eq!(message(item.clone()).tap().unwrap().on, None);
        let message = message(with(item, json!({ "context": { "id": "wamid.0" } })));
        let tap = message.tap().unwrap();
        assert_eq!((&*tap.id, &*message.text, tap.on.as_deref()), ("yes", "Yes", Some("wamid.0")));
    }
}

#[test]
fn a_flow_reply_is_a_form_named_by_its_token() {
    for (answers, name) in
        [(json!({ "flow_token": "t", "size": 4 }), "t"), (json!({ "size": 4 }), "")]
    {
        let reply =
            json!({ "type": "nfm_reply", "nfm_reply": { "response_json": answers.to_string() } });
        let Part::Form(form) = part("interactive", reply) else { panic!() };
        assert_eq!((&*form.name, form.data), (name, answers));
    }
}

#[test]
fn what_cannot_be_read_is_an_unknown_part() {
    for (kind, content, name) in [
        ("request_welcome", Value::Null, "request_welcome"),
        ("unsupported", json!({ "type": "poll_creation" }), "poll_creation"),
        ("interactive", Value::Null, "interactive"),
        ("hologram", json!({}), "hologram"),
        ("image", json!({ "caption": "no id" }), "image"),
        ("location", json!({ "latitude": 91, "longitude": 0 }), "location"),
        ("order", json!({ "product_items": [{ "quantity": 1 }] }), "order"),
    ] {
        assert_eq!(part(kind, content), Part::Unknown(name.into()));
    }
}

#[test]
fn a_file_that_was_too_large_is_also_reported() {
    let with_error =
        |code| body([with(item("video", Value::Null), json!({ "errors": [{ "code": code }] }))]);
    assert!(matches!(decode(&with_error(131052))[..], [Decoded::Event(_), Decoded::Fault(_)]));
    assert!(matches!(decode(&with_error(131051))[..], [Decoded::Event(_)]));
}

#[test]
fn context_is_a_quote_a_forward_or_a_product() {
    let in_context =
        |context| message(with(text("wamid.1", PHONE, "hi"), json!({ "context": context })));
    assert!(in_context(json!({ "id": "q", "from": BUSINESS })).quote.unwrap().from_bot);
    assert!(!in_context(json!({ "id": "q", "from": PHONE })).quote.unwrap().from_bot);
    let forward = in_context(json!({ "frequently_forwarded": true }));
    assert!(forward.forwarded && forward.quote.is_none());
    let enquiry = in_context(json!({ "referred_product": { "product_retailer_id": "tea" } }));
    assert_eq!(enquiry.referral.unwrap().id, "tea");

    let ad = json!({ "referral": { "source_id": "5", "source_url": "u", "headline": "h" } });
    let ad = message(with(text("wamid.1", PHONE, "hi"), ad)).referral.unwrap();
    assert_eq!((&*ad.id, ad.url.as_deref(), ad.title.as_deref()), ("5", Some("u"), Some("h")));
}

#[test]
fn a_group_message_mentions_the_bot_by_its_number() {
    let in_group = |words: &str| with(text("wamid.1", USER, words), json!({ "group_id": GROUP }));
    let event = event(&body([in_group("hi")]));
    assert_eq!((&*event.chat.id, event.chat.kind), (GROUP, ChatKind::Group));
    assert_eq!(event.sender.unwrap().id, USER);
    for (words, is_mention) in [
        ("@12025550199, hi", true),
        ("hi @+12025550199", true),
        ("@120255501990", false),
        ("me@12025550199", false),
        ("12025550199 @", false),
    ] {
        assert_eq!(message(in_group(words)).mentions_bot, is_mention, "{words}");
    }
}

#[test]
fn reactions_edits_and_deletes_are_events_with_their_own_id() {
    let kind = |name, content| {
        let event = event(&body([item(name, content)]));
        assert_eq!(event.id, "wamid.1");
        event.kind
    };
    let EventKind::Reaction(it) = kind("reaction", json!({ "message_id": "m", "emoji": "👍" }))
    else {
        panic!()
    };
    assert_eq!((&*it.target, it.added), ("m", vec!["👍".to_owned()]));
    for removal in [json!({ "message_id": "m" }), json!({ "message_id": "m", "emoji": "" })] {
        assert!(matches!(kind("reaction", removal), EventKind::Reaction(it) if it.removed == [""]));
    }
    let edit = json!({ "original_message_id": "m", "message": { "type": "text", "text": { "body": "new" } } });
    assert!(matches!(kind("edit", edit), EventKind::Edit(it) if it.id == "m" && it.text == "new"));
    assert_eq!(
        kind("revoke", json!({ "original_message_id": "m" })),
        EventKind::Delete("m".into())
    );
    let permission = kind("interactive", json!({ "type": "call_permission_reply" }));
    assert!(matches!(permission, EventKind::Other(it) if it.name == "call_permission_reply"));
}

#[test]
fn an_echo_is_an_agents_message_in_the_customers_chat() {
    let echo = with(text("wamid.1", BUSINESS, "hi"), json!({ "to": PHONE, "to_user_id": USER }));
    let event = event(&body_of("smb_message_echoes", json!({ "message_echoes": [echo] })));
    assert_eq!((event.origin, &*event.chat.id), (Origin::Agent, PHONE));
    assert_eq!(event.chat.aliases, [USER]);
    let sender = event.sender.unwrap();
    assert_eq!((&*sender.id, sender.aliases), (BUSINESS, vec![]));
}

#[test]
fn a_message_keeps_only_its_own_json() {
    let items = [text("wamid.1", PHONE, "mine"), text("wamid.2", USER, "another's")];
    let decoded =
        Decoder::default().keep_raw(true).decode(body(items.clone()).to_string().as_bytes());
    let Decoded::Event(event) = decoded.unwrap().remove(0) else { panic!() };
    assert!(matches!(event.kind, EventKind::Message(it) if it.raw == Some(items[0].to_string())));
}
