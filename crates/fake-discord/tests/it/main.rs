//! The fake's own tests.

mod gateway;
mod interactions;
mod messages;

use fake_discord::{Chat, FakeDiscord, TOKEN};
use serde_json::Value;

const CHAT: Chat = Chat::direct(10);
const MESSAGES: &str = "POST /channels/10/messages";

async fn start() -> FakeDiscord {
    let discord = FakeDiscord::start().await;
    discord.add_channel(CHAT);
    discord
}

fn client() -> reqwest::Client {
    reqwest::Client::builder().no_proxy().build().unwrap()
}

fn request(discord: &FakeDiscord, route: &str) -> reqwest::RequestBuilder {
    let (method, path) = route.split_once(' ').unwrap();
    let request = client().request(method.parse().unwrap(), discord.api_url() + path);
    request.header("authorization", format!("Bot {TOKEN}"))
}

/// The answer's body, or null if it has none or was lost.
async fn call(discord: &FakeDiscord, route: &str, body: &Value) -> Value {
    let request = request(discord, route).header("content-type", "application/json");
    let Ok(answer) = request.body(body.to_string()).send().await else { return Value::Null };
    serde_json::from_slice(&answer.bytes().await.unwrap_or_default()).unwrap_or_default()
}
