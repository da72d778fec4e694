use std::time::Duration;

use fake_discord::{Fault, Kind};
use serde_json::{Value, json};

use crate::{MESSAGES, call, client, request, start};

fn text(length: usize) -> String {
    "x".repeat(length)
}

fn row(ids: impl IntoIterator<Item = String>) -> Value {
    let button = |id| json!({"type": 2, "style": 1, "label": "Go", "custom_id": id});
    json!({"type": 1, "components": ids.into_iter().map(button).collect::<Value>()})
}

fn poll(question: usize, answers: usize, answer: usize) -> Value {
    let answers = vec![json!({"poll_media": {"text": text(answer)}}); answers];
    json!({"poll": {"question": {"text": text(question)}, "answers": answers}})
}

#[tokio::test]
async fn limits_hold_at_the_edge() {
    type Body = fn(usize) -> Value;
    let limits: [(usize, Body); 11] = [
        (2000, |n| json!({"content": text(n)})),
        (1000, |n| json!({"content": "😀".repeat(n)})),
        (25, |n| json!({"content": "a", "nonce": text(n)})),
        (10, |n| json!({"embeds": vec![json!({"title": "a"}); n]})),
        (2000, |n| json!({"embeds": [{"description": text(4000)}, {"description": text(n)}]})),
        (5, |n| json!({"components": [row((1..=n).map(text))]})),
        (5, |n| json!({"components": (1..=n).map(|n| row([text(n)])).collect::<Value>()})),
        (100, |n| json!({"components": [row([text(n)])]})),
        (300, |n| poll(n, 2, 1)),
        (10, |n| poll(1, n, 1)),
        (55, |n| poll(1, 2, n)),
    ];
    let discord = start().await;
    for (limit, body) in limits {
        assert!(call(&discord, MESSAGES, &body(limit)).await["id"].is_string(), "{}", body(limit));
        assert_eq!(call(&discord, MESSAGES, &body(limit + 1)).await["code"], 50035);
    }
    let twins = json!({"components": [row([text(1)]), row([text(1)])]});
    let errors = &call(&discord, MESSAGES, &twins).await["errors"];
    assert!(errors["components"]["1"]["components"]["0"]["custom_id"]["_errors"].is_array());
    assert_eq!(call(&discord, MESSAGES, &json!({"content": " "})).await["code"], 50006);
    assert_eq!(discord.violations().len(), limits.len() + 2);
}

#[tokio::test]
async fn an_enforced_nonce_makes_a_retry_safe() {
    let discord = start().await;
    discord.fail_next(Kind::CreateMessage, Fault::LoseAnswer);
    let body = json!({"content": "once", "nonce": "n", "enforce_nonce": true});
    assert!(call(&discord, MESSAGES, &body).await.is_null());
    let retry = call(&discord, MESSAGES, &body).await;
    assert_eq!(retry["id"], discord.next_message(10).await.id.to_string());
    assert_eq!(discord.messages(10).len(), 1);
    call(&discord, MESSAGES, &json!({"content": "twice", "nonce": "n"})).await;
    assert_eq!(discord.messages(10).len(), 2);
}

#[tokio::test]
async fn pings_follow_allowed_mentions() {
    let discord = start().await;
    for (content, allowed, pings) in [
        ("@everyone", Value::Null, true),
        ("@everyone <@5> <@&6>", json!({"parse": []}), false),
        ("<@5>", json!({"users": ["5"]}), true),
        ("<@&5>", json!({"parse": ["users"]}), false),
    ] {
        call(&discord, MESSAGES, &json!({"content": content, "allowed_mentions": allowed})).await;
        assert_eq!(discord.next_message(10).await.pings, pings, "{content}");
    }
}

#[tokio::test]
async fn an_upload_is_served_until_its_url_expires() {
    let discord = start().await;
    for (size, status) in [(10 << 20, 200), ((10 << 20) + 1, 413)] {
        let head = r#"Content-Disposition: form-data; name="files[0]"; filename="a b.txt""#;
        let form = format!("--b\r\n{head}\r\n\r\n{}\r\n--b--\r\n", text(size));
        let upload =
            request(&discord, MESSAGES).header("content-type", "multipart/form-data; boundary=b");
        assert_eq!(upload.body(form).send().await.unwrap().status(), status);
    }
    let url = discord.next_message(10).await.message["attachments"][0]["url"].clone();
    let fetch = async |url: &Value| client().get(url.as_str().unwrap()).send().await.unwrap();
    assert_eq!(fetch(&url).await.content_length(), Some(10 << 20));
    discord.expire_file_urls();
    assert_eq!(fetch(&url).await.status(), 404);
    let body = json!({"attachment_urls": [url]});
    let fresh = call(&discord, "POST /attachments/refresh-urls", &body).await;
    assert_eq!(fetch(&fresh["refreshed_urls"][0]["refreshed"]).await.status(), 200);
}

#[tokio::test]
async fn a_bucket_runs_out() {
    let discord = start().await;
    discord.limit_channels(1, Duration::from_mins(1));
    for status in [204, 429] {
        let answer = request(&discord, "POST /channels/10/typing").send().await.unwrap();
        assert_eq!(answer.status(), status);
        assert_eq!(answer.headers()["x-ratelimit-remaining"], "0");
    }
}
