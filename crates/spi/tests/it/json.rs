//! These types are stored as JSON. What a release wrote has to read back whole in every later one,
//! so lines are added here and never changed.

use botmesh_spi::{Content, Entry, Message, Part, Progress, Status};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

fn reads_whole<T: Serialize + DeserializeOwned>(lines: &str) {
    for line in lines.trim().lines() {
        let value: T = serde_json::from_str(line).unwrap_or_else(|error| panic!("{line}: {error}"));
        assert_eq!(
            serde_json::to_value(value).unwrap(),
            serde_json::from_str::<Value>(line).unwrap()
        );
    }
}

#[test]
fn messages() {
    reads_whole::<Message>(
        r#"{"id":"1","sent_at":5,"text":"a","quote":{"id":"0","text":"q","from_bot":true},"mentions":["@b"],"mentions_bot":true,"forwarded":true,"referral":{"id":"ad","url":null,"title":"t"},"raw":"{}"}"#,
    );
    reads_whole::<Part>(
        r#"
        {"attachment":{"kind":"sticker","id":"f","mime":"image/webp","file_name":"a","size":1,"emoji":"x"}}
        {"attachment":{"kind":"voice","id":"f"}}
        {"location":{"latitude":1.5,"longitude":-2.5,"name":"n","address":"a"}}
        {"contact":{"name":"n","phones":["1"],"vcard":"v"}}
        {"poll":{"question":"q","options":["a"],"multiple":true}}
        {"order":{"id":"o","items":[{"product":"p","quantity":2,"price":"24.00","currency":"GBP"}]}}
        {"tap":{"id":"yes","on":"1"}}
        {"form":{"name":"f","data":{"a":[1]}}}
        {"unknown":"dice"}
        "#,
    );
}

#[test]
fn content() {
    reads_whole::<Content>(
        r#"
        {"text":{"plain":"a","spans":[{"range":{"start":0,"end":1},"style":{"link":"https://example.com"}},{"range":{"start":0,"end":1},"style":{"code_block":"rust"}},{"range":{"start":0,"end":1},"style":"strike"}]}}
        {"media":{"kind":"image","source":{"url":"https://example.com"},"caption":{"plain":"c"},"file_name":"a","mime":"image/png"}}
        {"media":{"kind":"video","source":{"bytes":"AAE="}}}
        {"media":{"kind":"audio","source":{"id":"f"}}}
        {"location":{"latitude":1.5,"longitude":2.5,"name":null,"address":null}}
        {"contact":{"name":"n","phones":[],"vcard":null}}
        {"poll":{"question":"q","options":["a"],"multiple":false}}
        {"buttons":{"text":{"plain":"t"},"buttons":[{"label":"A","action":{"tap":"a"}},{"label":"B","action":{"link":"https://example.com"}}]}}
        {"list":{"text":{"plain":"t"},"label":"l","rows":[{"id":"a","label":"A","description":"d"}]}}
        {"card":{"title":"t","text":{"plain":"b"},"image":{"id":"f"},"buttons":[]}}
        {"template":{"name":"n","language":"en","parameters":["p"]}}
        {"native":{"method":"sendDice"}}
        {"reaction":{"target":"1","emoji":"x"}}
        {"edit":{"target":"1","text":{"plain":"t"}}}
        {"delete":{"target":"1"}}
        "#,
    );
}

#[test]
fn transcripts() {
    reads_whole::<Entry>(
        r#"
        {"seq":1,"at":5,"turn":1,"status":"taken","said":{"user":{"sender":{"id":"a","aliases":["b"],"name":"n","username":"u","language":"en","is_bot":true},"message":{"id":"1","text":"t"},"is_edit":true}}}
        {"seq":2,"at":5,"status":"sent","said":{"agent":{"sender":{"id":"a"},"message":{"id":"2","text":"t"}}}}
        {"seq":3,"at":5,"status":"cancelled","said":{"bot":{"key":"k","author":{"agent":"support"},"content":{"text":{"plain":"t"}},"id":"3"}}}
        "#,
    );
    reads_whole::<Status>(
        r#"
        "ignored"
        "overflow"
        "deleted"
        {"failed":{"class":{"permanent":"unreachable"},"detail":"d"}}
        {"failed":{"class":"outcome_unknown","detail":"d"}}
        {"failed":{"class":{"slow_down_account":{"secs":1,"nanos":0}},"detail":"d"}}
        "#,
    );
    reads_whole::<Progress>(
        r#"
        "sent"
        "delivered"
        {"failed":{"class":"retry","detail":"d"}}
        "#,
    );
}
