//! Updates that are newer than this code, or plain wrong.

use botmesh_spi::{MessageKind, Part};
use botmesh_telegram::{Decoded, Unreadable};
use fake_telegram::Update;
use serde_json::{Value, json};

use crate::rig::{decoder, message};

#[test]
fn no_odd_part_costs_the_text() {
    let parts = [
        ("entities", json!([{ "type": "date_time", "offset": 0, "length": 4, "unix_time": 1 }])),
        ("entities", json!([{ "type": "text_link", "offset": 0, "length": 4, "url": "no url" }])),
        ("entities", json!([{ "type": "mention", "offset": u64::MAX, "length": u64::MAX }])),
        ("entities", json!(vec![json!({ "type": "mention", "offset": -1 }); 5000])),
        ("external_reply", json!({ "origin": { "type": "hidden_user" } })),
        ("reply_to_message", json!({ "message_id": "x" })),
        ("from", json!({ "id": 7, "first_name": 5, "is_bot": "no" })),
        ("invented_next_year", json!([{ "text": 1 }])),
    ];
    for (field, value) in parts {
        assert_eq!(message(Update::text(7, "noon").with(field, value)).text, "noon", "{field}");
    }
}

#[test]
fn any_field_but_the_chat_may_have_any_type() {
    let fields = "message_id date from sender_chat entities caption photo video location venue \
        contact poll dice quote reply_markup is_topic_message message_thread_id rich_message \
        new_chat_members direct_messages_topic web_app_data successful_payment";
    for field in fields.split(' ') {
        for value in [Value::Null, json!(1.5), json!([[]]), json!({}), json!(false)] {
            let update = Update::text(7, "noon").with(field, value);
            assert_eq!(message(&update).text, "noon", "{update}");
        }
    }
}

#[test]
fn fields_spelled_out_as_null_are_absent() {
    let mut update = Update::text(7, "noon").to_json();
    update["channel_post"] = Value::Null;
    assert_eq!(message(update).text, "noon");
}

#[test]
fn a_bad_item_costs_only_itself() {
    let entities = json!([{ "type": 1 }, { "type": "mention", "offset": 0, "length": 9 }]);
    assert!(message(Update::text(7, "@fake_bot").with("entities", entities)).mentions_bot);

    let file = json!({ "file_id": "f", "file_size": "big" });
    assert_eq!(message(Update::message(7).with("voice", file)).kind(), MessageKind::Voice);
}

#[test]
fn an_unreadable_file_is_named_beside_its_caption() {
    let message = message(Update::message(7).with("video", 1).with("caption", "look"));
    assert_eq!((&*message.text, message.parts), ("look", vec![Part::Unknown("video".into())]));
}

#[test]
fn broken_characters_are_replaced_and_whole_ones_kept() {
    let update = Update::text(7, "TEXT").to_string();
    let escapes = update.replace("TEXT", r"\ud83d \ud83d\ude00 \\ud83d \ude00\ud83d");
    assert_eq!(message(escapes).text, "\u{FFFD} 😀 \\ud83d \u{FFFD}\u{FFFD}");

    let mut bytes = update.clone().into_bytes();
    bytes[update.find("TEXT").unwrap()] = 0xFF;
    let Ok(Decoded::Events(events)) = decoder().decode(&bytes) else { panic!("no events") };
    assert_eq!(json!(events[0])["kind"]["message"]["text"], "\u{FFFD}EXT");
}

#[test]
fn a_field_ahead_of_the_message_does_not_hide_it() {
    let update = r#"{"update_id":1,"new":{},"message":{"chat":{"id":7},"text":"hi"}}"#;
    assert_eq!(message(update).text, "hi");
}

#[test]
fn an_unknown_kind_is_ignored_and_a_broken_one_is_an_error() {
    let decode = |json: &str| decoder().decode(json.as_bytes());
    assert_eq!(decode(r#"{"update_id":1,"novelty":{}}"#), Ok(Decoded::Ignored("novelty".into())));
    for json in [r#"{"update_id":1,"message":{"text":"hi"}}"#, r#""hi""#, "{}", "[]", "null"] {
        assert_eq!(decode(json), Err(Unreadable::Shape), "{json}");
    }
}

#[test]
fn an_update_cut_short_anywhere_is_a_syntax_error() {
    let update = Update::text(7, "é😀TEXT").to_string().replace("TEXT", r"\ud83d\ude00\\");
    for end in 0..update.len() {
        let decoded = decoder().decode(&update.as_bytes()[..end]);
        assert!(matches!(decoded, Err(Unreadable::Syntax { .. })), "{end}: {decoded:?}");
    }
}
