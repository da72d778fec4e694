//! A browser whose event stream is on one replica while its turns run on another.

use reqwest::{Client, Response};
use serde_json::{Value, json};
use test_servers::Server;

use super::cluster;
use crate::support::{PATIENCE, Rig};

on_each_server!(the_stream_shows_typing_and_replies_from_another_replica);

async fn the_stream_shows_typing_and_replies_from_another_replica(server: &mut Server) {
    let variables = [("WEBCHAT", "1"), ("TELEGRAM_TOKEN", ""), ("PLAN_MS", "2500")];
    let [mut a, mut b, mut c] = cluster::prepare(server, &variables).await;
    cluster::resume([&mut a, &mut c]).await;
    // The first to join may miss the others' arrival, and then tells of no typing until it renews.
    b.resume().await;
    let client = Client::builder().no_proxy().timeout(PATIENCE).build().unwrap();
    let url = |replica: &Rig, endpoint| format!("http://{}/chat/api/{endpoint}", replica.address);

    // Two started at once, and must have agreed on one key for tokens.
    let issued = client.post(url(&c, "visitors")).send().await.unwrap().text().await.unwrap();
    let issued: Value = issued.parse().unwrap();
    let token = issued["token"].as_str().unwrap();
    let stream = client.get(url(&a, "events?after=0")).bearer_auth(token).send().await.unwrap();
    let mut events = Events { stream: stream.error_for_status().unwrap(), unread: String::new() };

    let message = json!({ "type": "text", "id": "first", "text": "hello" }).to_string();
    let posted = client.post(url(&b, "events")).bearer_auth(token).body(message).send().await;
    assert_eq!(posted.unwrap().status(), 204);

    let mut seen = Vec::new();
    while !seen.contains(&json!("echo: hello")) {
        seen.push(events.next().await);
    }
    assert!(seen.contains(&json!(true)), "no typing in {seen:?}");
    seen.retain(Value::is_string);
    assert_eq!(seen, ["hello", "echo: hello"]);
    b.expect_metric("turns_total", 1).await;
}

struct Events {
    stream: Response,
    unread: String,
}

impl Events {
    /// A message's text, or whether the bot is typing.
    async fn next(&mut self) -> Value {
        loop {
            while let Some(end) = self.unread.find("\n\n") {
                let event: String = self.unread.drain(..end + 2).collect();
                if let Some((_, data)) = event.split_once("data: ") {
                    let data: Value = data.parse().unwrap();
                    return data.pointer("/text/0").unwrap_or(&data).clone();
                }
            }
            let chunk = self.stream.chunk().await.unwrap().expect("the stream stays open");
            self.unread += str::from_utf8(&chunk).unwrap();
        }
    }
}
