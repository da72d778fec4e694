//! Bodies that are damaged.

use botmesh_messenger::{Decoded, Decoder, Unreadable};
use botmesh_spi::EventKind;
use proptest::{
    prelude::*,
    sample::{Index, select},
    test_runner::RngSeed,
};
use serde_json::{Value, json};

use crate::{
    decoding::{decode_entries, item},
    rig::PAGE,
};

fn text(text: &str) -> Value {
    item("message", json!({ "mid": text, "text": text }))
}

fn samples() -> Vec<Value> {
    let referral = json!({ "ref": "r", "product": { "id": 1 }, "ads_context_data": {} });
    let message = json!({
        "mid": "m", "text": "private", "is_echo": false, "is_deleted": false,
        "quick_reply": { "payload": "p" }, "referral": referral,
        "reply_to": { "mid": "q", "is_self_reply": true, "story": { "id": 1 } },
        "attachments": [
            { "type": "image", "payload": { "url": "u", "sticker_id": 1 } },
            { "type": "location", "payload": { "coordinates": { "lat": 1, "long": 2 } } },
        ],
    });
    vec![
        item("message", message),
        item("postback", json!({ "title": "private", "payload": "p", "referral": referral })),
        item("message_edit", json!({ "mid": "m", "text": "private", "num_edit": 1 })),
        item("reaction", json!({ "mid": "m", "action": "react", "emoji": "private" })),
        item("delivery", json!({ "mids": ["a", "b"], "watermark": 1 })),
        item("optin", json!({ "user_ref": "private" })),
        item("referral", referral),
    ]
}

fn junk() -> Vec<Value> {
    let junk = json!([null, true, -1, 1e300, i64::MAX, "", "x".repeat(600), [], [[]], {}]);
    junk.as_array().unwrap().clone()
}

fn pointers(value: &Value, here: String) -> Vec<String> {
    let below: Vec<_> = match value {
        Value::Object(fields) => fields.iter().map(|(key, it)| (key.clone(), it)).collect(),
        Value::Array(items) => items.iter().zip(0..).map(|(it, at)| (at.to_string(), it)).collect(),
        _ => Vec::new(),
    };
    let below = below.into_iter().flat_map(|(key, it)| pointers(it, format!("{here}/{key}")));
    below.chain([here.clone()]).collect()
}

fn damage(value: &mut Value, place: Index, junk: Value) {
    let places = pointers(value, String::new());
    *value.pointer_mut(place.get::<String>(&places)).unwrap() = junk;
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_item_or_entry_costs_its_neighbours_nothing(
        mut item in select(samples()),
        blows in prop::collection::vec((any::<Index>(), select(junk())), 1..4),
    ) {
        let mut entry = json!({ "id": PAGE, "time": 1, "standby": [item], "changes": [{}] });
        for (place, junk) in blows {
            damage(&mut item, place, junk.clone());
            damage(&mut entry, place, junk);
        }
        let decoded = decode_entries(json!([
            { "id": PAGE, "messaging": [text("first"), item, text("second")] },
            entry,
            { "id": PAGE, "messaging": [text("third")] },
        ]));
        let mut texts = Vec::new();
        for found in decoded {
            match found {
                Decoded::Event(event) => if let EventKind::Message(message) = event.kind {
                    prop_assert!(message.id.len() <= 512);
                    texts.push(message.text);
                },
                Decoded::Fault(fault) => prop_assert!(!fault.to_string().contains("private")),
                _ => {}
            }
        }
        texts.retain(|text| ["first", "second", "third"].contains(&text.as_str()));
        prop_assert_eq!(texts, ["first", "second", "third"]);
    }

    #[test]
    fn damaged_bytes_never_panic(place: Index, byte: u8, end: Index) {
        let body = json!({ "object": "page", "entry": [{ "id": PAGE, "messaging": samples() }] });
        let mut body = body.to_string().into_bytes();
        *place.get_mut(&mut body) = byte;
        let _ = Decoder::default().decode(&body);
        let _ = Decoder::default().decode(&body[..end.index(body.len())]);
    }
}

#[test]
fn what_cannot_be_read_is_told_of() {
    let items = [json!(5), json!({ "message": { "text": "whose?" } }), item("reaction", json!({}))];
    let entries = json!([{ "id": PAGE, "messaging": items, "standby": {} }, { "messaging": [] }]);
    let decoded = decode_entries(entries);
    assert!(decoded.len() == 5 && decoded.iter().all(|it| matches!(it, Decoded::Fault(_))));
    for body in ["[]", "{}", r#"{"object":"page"}"#] {
        assert_eq!(Decoder::default().decode(body.as_bytes()), Err(Unreadable::Shape));
    }
}
