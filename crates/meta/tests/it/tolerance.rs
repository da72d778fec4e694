//! Damaged and very large bodies.

use std::time::{Duration, Instant};

use botmesh_meta::{Decoded, Decoder};
use fake_graph::webhook::whatsapp::{self, change, contact, entry, envelope, image, text};
use proptest::{prelude::*, sample::Index};
use serde_json::{Value, json};

use crate::{rig::*, seeded};

const PRIVATE: &str = "private words";

/// A field, the list in it, and an item of that list.
fn samples() -> Vec<(&'static str, &'static str, Value)> {
    let message =
        |kind, content| ("messages", "messages", whatsapp::message("m", PHONE, kind, content));
    let line = json!({ "product_retailer_id": "tea", "quantity": 1, "item_price": 2 });
    let around =
        json!({ "context": { "id": "q", "from": BUSINESS }, "referral": { "source_id": "1" } });
    let members = json!({ "group_id": GROUP, "type": "group_participants_add", "added_participants": [{ "input": USER }] });
    vec![
        ("messages", "messages", with(text("m", PHONE, PRIVATE), around)),
        ("messages", "messages", image("m", USER, "7")),
        message("location", json!({ "latitude": 1, "longitude": 2, "name": PRIVATE })),
        message(
            "contacts",
            json!([{ "name": { "first_name": PRIVATE }, "phones": [{ "phone": "1" }] }]),
        ),
        message("order", json!({ "catalog_id": "1", "product_items": [line] })),
        message(
            "interactive",
            json!({ "type": "nfm_reply", "nfm_reply": { "response_json": "{}" } }),
        ),
        message(
            "edit",
            json!({ "original_message_id": "o", "message": text("m", PHONE, PRIVATE) }),
        ),
        message(
            "system",
            json!({ "type": "user_changed_user_id", "user_id": USER, "body": PRIVATE }),
        ),
        ("messages", "statuses", failed("m", PHONE, 131050)),
        (
            "smb_message_echoes",
            "message_echoes",
            with(text("m", BUSINESS, PRIVATE), json!({ "to": PHONE })),
        ),
        (
            "calls",
            "calls",
            json!({ "id": "c", "event": "connect", "from": PHONE, "timestamp": "1" }),
        ),
        (
            "user_id_update",
            "user_id_update",
            json!({ "user_id": { "previous": "US.1", "current": USER } }),
        ),
        ("user_preferences", "user_preferences", json!({ "wa_id": PHONE, "value": "stop" })),
        ("group_participants_update", "groups", members),
    ]
}

fn pointers(value: &Value, at: String) -> Vec<String> {
    let children: Vec<_> = match value {
        Value::Object(fields) => fields.iter().map(|(key, it)| (key.clone(), it)).collect(),
        Value::Array(items) => {
            items.iter().enumerate().map(|(key, it)| (key.to_string(), it)).collect()
        }
        _ => Vec::new(),
    };
    let below = children.into_iter().flat_map(|(key, it)| pointers(it, format!("{at}/{key}")));
    below.chain([at.clone()]).collect()
}

fn junk() -> impl Strategy<Value = Value> {
    let fixed = json!([null, true, "", -1, 1e308, i64::MAX, [], [[]], {}, { "type": 1 }, PRIVATE, "é".repeat(600)]);
    prop_oneof![4 => prop::sample::select(fixed.as_array().unwrap().clone()), 1 => any::<String>().prop_map(Value::from)]
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_damaged_item_costs_its_neighbours_nothing(
        (field, list, whole) in prop::sample::select(samples()),
        damage in prop::collection::vec((any::<Index>(), junk()), 1..4),
    ) {
        let mut item = whole.clone();
        for (place, junk) in damage {
            let places = pointers(&item, String::new());
            *item.pointer_mut(place.get::<String>(&places)).unwrap() = junk;
        }
        let alone = decode(&body_of(field, json!({ list: [whole] })));
        let decoded = decode(&body_of(field, json!({ list: [whole, item, whole] })));
        prop_assert!(decoded.starts_with(&alone) && decoded.ends_with(&alone));
        prop_assert!(decoded.len() > 2 * alone.len(), "it was lost in silence");
        for item in decoded {
            match item {
                Decoded::Event(event) => prop_assert!(event.id.len() < 512),
                other => prop_assert!(!format!("{other:?}").contains(PRIVATE), "it was quoted"),
            }
        }
    }

    #[test]
    fn a_damaged_change_costs_the_others_nothing(place in any::<Index>(), junk in junk()) {
        let whole = entry("2001", [change(NUMBER_ID, [contact(PHONE, "Zoë"), text("m", PHONE, "hi")])]);
        let (mut damaged, places) = (whole.clone(), pointers(&whole, String::new()));
        *damaged.pointer_mut(place.get::<String>(&places)).unwrap() = junk;
        let alone = decode(&envelope([whole.clone()]));
        let decoded = decode(&envelope([whole.clone(), damaged, whole]));
        prop_assert!(decoded.starts_with(&alone) && decoded.ends_with(&alone));
    }

    #[test]
    fn damaged_bytes_never_panic(edits in prop::collection::vec((any::<Index>(), any::<u8>()), 1..4)) {
        let mut bytes = body([contact(PHONE, "Zoë"), text("m", PHONE, "@12025550199 👋")]).to_string().into_bytes();
        for (place, byte) in edits {
            *place.get_mut(&mut bytes) = byte;
        }
        let _ = Decoder::default().decode(&bytes);
    }
}

#[test]
fn time_grows_in_step_with_the_body() {
    let fastest = |count: u64| -> Duration {
        let users = || (0..count).map(|it| (12_025_550_000 + it).to_string());
        let contacts = users().rev().map(|it| contact(&it, &it));
        let body = body(contacts.chain(users().map(|it| text(&it, &it, "hi")))).to_string();
        let timed = |_| {
            let start = Instant::now();
            let decoded = Decoder::default().decode(body.as_bytes()).unwrap();
            let time = start.elapsed();
            let Some(Decoded::Event(last)) = decoded.last() else { panic!() };
            assert_eq!(last.sender.as_ref().unwrap().name.as_deref(), Some(&*last.chat.id));
            time
        };
        (0..3).map(timed).min().unwrap()
    };
    // The square would be 256 times as long.
    assert!(fastest(8000) < fastest(500) * 100);
}
