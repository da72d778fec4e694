//! What each kind of update becomes.

use botmesh_spi::{ChatKind, EventKind, GroupChange, MediaKind, Origin};
use botmesh_telegram::Decoded;
use fake_telegram::{BOT_ID, Update};
use serde_json::{Value, json};

use crate::rig::{GROUP, decoder, event, message};

fn parts(update: Update) -> Value {
    json!(message(update).parts)
}

fn change(update: Update) -> GroupChange {
    match event(update).kind {
        EventKind::Group(change) => change,
        other => panic!("expected a group change, got {other:?}"),
    }
}

#[test]
fn a_text_comes_with_its_chat_sender_and_time() {
    let from = json!({ "id": 7, "first_name": "Test", "last_name": "User", "username": "tester", "language_code": "pt-br" });
    let update = Update::text(7, "olá").with("message_id", 5).with("date", 9).with("from", from);
    let expected = json!({
        "account": "4242",
        "chat": { "id": "7", "kind": "direct" },
        "sender": { "id": "7", "name": "Test User", "username": "tester", "language": "pt-br" },
        "kind": { "message": { "id": "5", "sent_at": 9000, "text": "olá" } },
    });
    assert_eq!(json!(event(update)), expected);
}

#[test]
fn the_raw_update_is_kept_only_on_request() {
    let update = Update::text(7, "hi").to_string();
    let kept = decoder().keep_raw(true).decode(update.as_bytes()).unwrap();
    let Decoded::Events(events) = kept else { panic!("no events") };
    assert_eq!(json!(events[0])["kind"]["message"]["raw"], update);
    assert_eq!(message(update).raw, None);
}

#[test]
fn an_edit_keeps_the_message_id_and_is_known_by_its_update() {
    let edit = Update::text(7, "old").with("message_id", 5).edited("new");
    let event = event(&edit);
    assert_eq!(event.id.as_str(), edit.to_json()["update_id"].to_string());
    assert!(matches!(event.kind, EventKind::Edit(now) if now.id == "5" && now.text == "new"));
}

#[test]
fn each_kind_of_file_is_one_attachment_under_its_caption() {
    let kinds = [
        ("animation", MediaKind::Video),
        ("video", MediaKind::Video),
        ("video_note", MediaKind::Video),
        ("audio", MediaKind::Audio),
        ("voice", MediaKind::Voice),
        ("document", MediaKind::Document),
        ("sticker", MediaKind::Sticker),
    ];
    for (field, kind) in kinds {
        let file = json!({ "file_id": "f", "file_size": 3 });
        let mut update = Update::message(7).with(field, file.clone()).with("caption", "look");
        if field == "animation" {
            update = update.with("document", file);
        }
        let message = message(update);
        let files: Vec<_> = message.attachments().map(|file| (file.kind, file.size)).collect();
        assert_eq!((&*message.text, files), ("look", vec![(kind, Some(3))]), "{field}");
    }
}

#[test]
fn a_photo_is_its_largest_size() {
    let size = |id, side| json!({ "file_id": id, "width": side, "height": side });
    let update = Update::message(7).with("photo", [size("s", 90), size("l", 1280), size("m", 320)]);
    assert_eq!(parts(update), json!([{ "attachment": { "kind": "image", "id": "l" } }]));
}

#[test]
fn an_album_is_distinct_messages_of_one_participant() {
    let items = ["a", "b"].map(|id| Update::photo(7, id).with("media_group_id", "1"));
    let [first, second] = items.each_ref().map(event);
    assert_eq!((first.chat, first.sender), (second.chat, second.sender));
    assert_ne!(message(&items[0]).id, message(&items[1]).id);
}

#[test]
fn places_cards_polls_forms_and_payments_are_parts() {
    let point = json!({ "latitude": 1.5, "longitude": 2.5 });
    let paid = |currency| json!({ "currency": currency, "total_amount": 2405, "invoice_payload": "lamp", "telegram_payment_charge_id": "c1" });
    let order = |price, currency| json!({ "order": { "id": "c1", "items": [{ "product": "lamp", "quantity": 1, "price": price, "currency": currency }] } });
    let cases = [
        (
            "venue",
            json!({ "location": point, "title": "Depot", "address": "Dock 1" }),
            json!({ "location": { "latitude": 1.5, "longitude": 2.5, "name": "Depot", "address": "Dock 1" } }),
        ),
        (
            "contact",
            json!({ "phone_number": "+15555550100", "first_name": "Support" }),
            json!({ "contact": { "name": "Support", "phones": ["+15555550100"], "vcard": null } }),
        ),
        (
            "poll",
            json!({ "question": "Tea?", "options": [{ "text": "Yes" }] }),
            json!({ "poll": { "question": "Tea?", "options": ["Yes"], "multiple": false } }),
        ),
        (
            "web_app_data",
            json!({ "data": "{\"size\":2}", "button_text": "Order" }),
            json!({ "form": { "name": "web_app_data", "data": { "size": 2 } } }),
        ),
        ("successful_payment", paid("GBP"), order("24.05", "GBP")),
        ("successful_payment", paid("XTR"), order("2405", "XTR")),
        ("story", json!({ "id": 1 }), json!({ "unknown": "story" })),
    ];
    for (field, given, part) in cases {
        assert_eq!(parts(Update::message(7).with(field, given)), json!([part]));
    }
    let dice = Update::message(7).with("dice", json!({ "emoji": "🎲", "value": 4 }));
    assert_eq!(message(dice).text, "🎲 4");
}

#[test]
fn a_checkout_query_is_a_form_in_the_buyers_chat() {
    let query = json!({ "id": "88", "from": { "id": 7 }, "invoice_payload": "lamp" });
    let update = Update::new("pre_checkout_query", query.clone());
    assert_eq!(event(&update).chat.id, "7");
    assert_eq!(parts(update), json!([{ "form": { "name": "pre_checkout_query", "data": query } }]));
}

#[test]
fn a_rich_message_gives_up_its_text_and_files() {
    let paragraph = |text| json!({ "type": "paragraph", "text": text });
    let blocks = json!([
        paragraph(json!(["Your ", { "type": "bold", "text": ["order"] }])),
        { "type": "list", "items": [{ "label": "1.", "blocks": [paragraph(json!("lamp"))] }] },
        { "type": "table", "cells": [[{ "text": "Total" }, { "text": "24.00" }]] },
        { "type": "photo", "photo": [{ "file_id": "p" }], "caption": { "text": "The lamp" } },
    ]);
    let message = message(Update::message(7).with("rich_message", json!({ "blocks": blocks })));
    assert_eq!(message.text, "Your order\n1. lamp\nTotal | 24.00\nThe lamp");
    assert_eq!(message.attachments().map(|file| &*file.id).collect::<Vec<_>>(), ["p"]);
}

#[test]
fn mentions_are_found_by_utf16_offsets() {
    let entities = json!([
        { "type": "mention", "offset": 5, "length": 9 },
        { "type": "text_mention", "offset": 15, "length": 3, "user": { "id": 9 } },
    ]);
    let text = "😆👍 @Fake_Bot you";
    let caption = Update::photo(GROUP, "p").with("caption", text);
    for update in [
        Update::text(GROUP, text).with("entities", entities.clone()),
        caption.with("caption_entities", entities),
    ] {
        let message = message(update);
        assert_eq!(message.mentions, ["@Fake_Bot", "9"]);
        assert!(message.mentions_bot);
    }
    let other = json!([{ "type": "mention", "offset": 0, "length": 10 }]);
    assert!(!message(Update::text(GROUP, "@fake_bot2").with("entities", other)).mentions_bot);
}

#[test]
fn a_start_link_is_a_referral() {
    let referral = |text| message(Update::text(7, text)).referral.map(|referral| referral.id);
    assert_eq!(referral("/start spring-sale").as_deref(), Some("spring-sale"));
    assert_eq!(referral("/start@fake_bot x").as_deref(), Some("x"));
    for text in ["/start", "/started x", "/start@other_bot x", "/start my order"] {
        assert_eq!(referral(text), None, "{text}");
    }
}

#[test]
fn a_reply_quotes_but_a_topics_creation_is_no_quote() {
    let replying_to = |to: Update| {
        let to = to.with("message_id", 3).to_json()["message"].take();
        Update::text(GROUP, "yes").with("reply_to_message", to)
    };
    let reply = replying_to(Update::text(GROUP, "Shall I go ahead?").by(BOT_ID));
    let expected =
        json!({ "id": format!("{GROUP}:3"), "text": "Shall I go ahead?", "from_bot": true });
    assert_eq!(json!(message(&reply).quote), expected);
    assert_eq!(message(reply.with("quote", json!({ "text": "go" }))).quote.unwrap().text, "go");

    let created = Update::message(GROUP).with("forum_topic_created", json!({ "name": "Help" }));
    assert_eq!(message(replying_to(created).in_topic(3)).quote, None);
}

#[test]
fn an_anonymous_admin_is_the_chat_and_no_bot() {
    let update = Update::text(GROUP, "hi")
        .with("from", json!({ "id": 1_087_968_824, "is_bot": true, "first_name": "Group" }))
        .with("sender_chat", json!({ "id": GROUP, "type": "supergroup", "title": "Staff" }));
    assert_eq!(json!(event(update).sender), json!({ "id": GROUP.to_string(), "name": "Staff" }));
}

#[test]
fn a_channel_post_without_a_sender_is_the_channels() {
    let post = json!({ "message_id": 1, "chat": { "id": -5, "type": "channel" }, "text": "news" });
    let event = event(Update::new("channel_post", post));
    assert_eq!((event.chat.kind, &*event.sender.unwrap().id), (ChatKind::Group, "-5"));
}

#[test]
fn a_business_chat_tells_customer_owner_and_bot_apart() {
    let customer =
        Update::text(7, "hi").kind("business_message").with("business_connection_id", "c1");
    let owner = customer.clone().by(8);
    let bot = owner.clone().with("sender_business_bot", json!({ "id": BOT_ID }));
    let away = owner.clone().with("is_from_offline", true);
    let events = [customer, owner, bot, away].map(event);
    assert!(events.iter().all(|event| event.chat.id == "7/business:c1"));
    assert_eq!(
        events.map(|event| event.origin),
        [Origin::User, Origin::Agent, Origin::Bot, Origin::Bot]
    );
}

#[test]
fn each_deleted_business_message_is_an_event_of_its_own() {
    let deletion =
        json!({ "business_connection_id": "c1", "chat": { "id": 7 }, "message_ids": [1, 2] });
    let update = Update::new("deleted_business_messages", deletion).to_string();
    let Ok(Decoded::Events(events)) = decoder().decode(update.as_bytes()) else {
        panic!("no events")
    };
    assert_eq!(events[1].kind, EventKind::Delete("2".into()));
    assert_eq!(events[1].chat.id, "7/business:c1");
    assert_ne!(events[0].id, events[1].id);
}

#[test]
fn both_halves_of_an_upgrade_name_the_new_chat_and_message_ids_stay_apart() {
    let old = Update::message(-5).with("migrate_to_chat_id", GROUP);
    let new = Update::message(GROUP).with("migrate_from_chat_id", -5);
    for event in [old, new].map(event) {
        assert_eq!(event.kind, EventKind::Group(GroupChange::Moved));
        assert_eq!(
            (event.chat.id.to_string(), event.chat.aliases),
            (GROUP.to_string(), vec!["-5".into()])
        );
    }
    let second_in = |chat| message(Update::text(chat, "hi").with("message_id", 2)).id;
    assert_ne!(second_in(-5), second_in(GROUP));
}

#[test]
fn service_messages_are_group_changes() {
    let notice = |field, value| change(Update::message(GROUP).with(field, value));
    assert!(
        matches!(notice("new_chat_members", json!([{ "id": 9 }])), GroupChange::Joined(who) if who[0].id == "9")
    );
    assert!(
        matches!(notice("left_chat_member", json!({ "id": 9 })), GroupChange::Left(who) if who[0].id == "9")
    );
    assert_eq!(notice("new_chat_title", json!("Staff")), GroupChange::Renamed("Staff".into()));
    assert_eq!(
        notice("pinned_message", json!({ "text": "x" })),
        GroupChange::Other("pinned_message".into())
    );
}

#[test]
fn the_bots_membership_follows_its_status() {
    let became = |old: &str, new: Value| {
        let body = json!({ "chat": { "id": 7 }, "old_chat_member": { "status": old }, "new_chat_member": new });
        change(Update::new("my_chat_member", body))
    };
    assert_eq!(became("member", json!({ "status": "kicked" })), GroupChange::BotRemoved);
    assert_eq!(
        became("member", json!({ "status": "restricted", "is_member": false })),
        GroupChange::BotRemoved
    );
    assert_eq!(became("left", json!({ "status": "member" })), GroupChange::BotAdded);
    assert!(matches!(
        became("member", json!({ "status": "administrator" })),
        GroupChange::Other(_)
    ));
}

#[test]
fn a_reaction_is_the_difference_of_two_lists() {
    let emoji = |emoji| json!({ "type": "emoji", "emoji": emoji });
    let change = json!({
        "chat": { "id": 7 },
        "message_id": 5,
        "user": { "id": 7 },
        "old_reaction": [emoji("👍"), emoji("🔥")],
        "new_reaction": [emoji("👍"), { "type": "custom_emoji", "custom_emoji_id": "31" }],
    });
    let expected =
        json!({ "reaction": { "target": "5", "added": ["custom:31"], "removed": ["🔥"] } });
    assert_eq!(json!(event(Update::new("message_reaction", change)).kind), expected);
}

#[test]
fn a_tap_is_the_pressers_and_has_the_buttons_label() {
    let menu = Update::text(GROUP, "Pick").by(BOT_ID).in_topic(3).with("message_id", 5).with(
        "reply_markup",
        json!({ "inline_keyboard": [[{ "text": "Red", "callback_data": "red" }]] }),
    );
    let tap = |data| {
        Update::tap(GROUP, data)
            .by(9)
            .with("id", "5")
            .with("message", menu.to_json()["message"].take())
    };

    let event = event(tap("red"));
    assert_eq!(event.chat.id.to_string(), format!("{GROUP}/topic:3"));
    assert_eq!((event.origin, &*event.sender.unwrap().id), (Origin::User, "9"));
    let expected = json!({ "id": "tap:5", "text": "Red", "parts": [{ "tap": { "id": "red", "on": format!("{GROUP}:5") } }] });
    assert_eq!(json!(message(tap("red"))), expected);
    assert_eq!(message(tap("gone")).text, "");
}

#[test]
fn a_tap_on_no_message_falls_to_the_pressers_own_chat() {
    let chat = event(Update::tap(GROUP, "red").by(9).with("message", Value::Null)).chat;
    assert_eq!((&*chat.id, chat.kind), ("9", ChatKind::Direct));
}
