//! Frames that are not as documented.

use fake_discord::events;
use proptest::{prelude::*, sample::Index};
use serde_json::{Value, json};

use crate::{
    decoding::{decoder, frame, message},
    rig::{CHANNEL, DIRECT, USER},
    seeded,
};

fn pointers(value: &Value, at: String, found: &mut Vec<String>) {
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, it)| pointers(it, format!("{at}/{name}"), found))
        }
        Value::Array(items) => {
            (0..).zip(items).for_each(|(place, it)| pointers(it, format!("{at}/{place}"), found))
        }
        _ => {}
    }
    found.push(at);
}

/// Puts `odd` somewhere in `data`, and returns where.
fn spoil(data: &mut Value, place: Index, odd: Value) -> String {
    let mut found = Vec::new();
    pointers(data, String::new(), &mut found);
    let pointer = place.get(&found).clone();
    *data.pointer_mut(&pointer).unwrap() = odd;
    pointer
}

fn odd() -> impl Strategy<Value = Value> {
    prop::sample::select(vec![
        json!(null),
        json!(-1),
        json!(1e300),
        json!(true),
        json!(""),
        json!("é"),
        json!([[]]),
        json!({ "a": 1 }),
    ])
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn one_odd_field_costs_a_message_only_if_it_is_essential(place: Index, odd in odd()) {
        let file = json!({ "url": "https://cdn.discordapp.com/a", "size": 1 });
        let quoted = events::message(DIRECT, 5, "earlier").data;
        let mut dispatch = events::message(DIRECT, USER, "hi").with_attachment(file).replying_to(&quoted).mentioning(5);
        let pointer = spoil(&mut dispatch.data, place, odd);
        if !["", "/id", "/channel_id", "/author", "/author/id", "/content"].contains(&&*pointer) {
            prop_assert_eq!(message(&dispatch).text, "hi");
        }
    }

    #[test]
    fn no_frame_panics_or_is_quoted(which: Index, place: Index, odd in odd(), cut: Index) {
        let said = events::message(CHANNEL, USER, "private");
        let mut dispatch = which.get(&[
            events::update(&said, "private"),
            events::delete(CHANNEL, 5),
            events::reaction(CHANNEL, USER, 5, "tea:6"),
            events::poll_vote(CHANNEL, USER, 5, 0),
            events::command(DIRECT, USER, "order").with_option("text", "private"),
            events::select(CHANNEL, USER, &said.data, "list", &["private"]),
            events::guild_create(1, &[11]),
        ]).clone();
        spoil(&mut dispatch.data, place, odd);
        let frame = frame(&dispatch);
        for frame in [&frame[..], &frame[..cut.index(frame.len())]] {
            if let Err(why) = decoder().decode(frame) {
                prop_assert!(!why.to_string().contains("private"));
            }
        }
    }
}
