//! What the transport's own tests, which rely on the fake, do not show of it.

use fake_telegram::{FakeTelegram, Fault, TOKEN, Update};
use serde_json::{Value, json};

async fn call(fake: &FakeTelegram, method: &str, params: Value) -> Value {
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let request = client.post(format!("{}/bot{TOKEN}/{method}", fake.url()));
    let request = request.header("content-type", "application/json").body(params.to_string());
    serde_json::from_slice(&request.send().await.unwrap().bytes().await.unwrap()).unwrap()
}

#[tokio::test]
async fn only_accepted_sends_count_as_sent() {
    let fake = FakeTelegram::start().await;
    fake.block(8);
    fake.fail_next("sendMessage", Fault::Migrated(-9));
    let to = |chat| json!({ "chat_id": chat, "text": "hi" });

    assert_eq!(call(&fake, "sendMessage", to(7)).await["parameters"]["migrate_to_chat_id"], -9);
    assert_eq!(call(&fake, "sendMessage", to(8)).await["error_code"], 403);
    assert_eq!(call(&fake, "SENDMESSAGE?chat_id=7&text=12", json!({})).await["ok"], true);
    assert_eq!((fake.calls().len(), fake.wait_for_sent(1).await.len()), (3, 1));
    assert_eq!(fake.texts(7), ["12"]);
}

#[tokio::test]
async fn an_entity_must_cover_whole_characters_of_the_text() {
    let fake = FakeTelegram::start().await;
    for (offset, length, accepted) in [(0, 2, true), (2, 1, true), (1, 2, false), (2, 2, false)] {
        let entities = json!([{ "type": "bold", "offset": offset, "length": length }]);
        let params = json!({ "chat_id": 7, "text": "😀!", "entities": entities });
        assert_eq!(call(&fake, "sendMessage", params).await["ok"], accepted, "{offset}+{length}");
    }
}

#[tokio::test]
async fn an_update_is_posted_as_json() {
    // A second fake records what it is sent, so it can stand in for a webhook.
    let (fake, receiver) = (FakeTelegram::start().await, FakeTelegram::start().await);
    let update = Update::text(7, "/ping");
    let url = format!("{}/bot{TOKEN}/getMe", receiver.url());
    assert_eq!(fake.post(&url, "secret", &update).await.unwrap(), 200);
    assert_eq!(receiver.calls()[0].params, update.to_json());
}
