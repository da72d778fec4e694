//! Two processes of the program on a real PostgreSQL, with a fake Bot API and model on loopback.
#![cfg(unix)]

use std::time::Duration;

use axum::{Json, Router, routing::post};
use botmesh_core::Outcome;
use fake_telegram::{FakeTelegram, TOKEN, Update};
use reqwest::{Client, Method};
use serde_json::{Value, json};
use test_servers::{Server, free_port};
use tokio::process::{Child, Command};

const SECRET: &str = "webhook-secret";
const ADMIN_TOKEN: &str = "a-token-of-24-characters-or-more";
const CUSTOMER: i64 = 7;

/// Searches for the customer's last word. It repeats what it finds, or else hands off.
async fn complete(Json(request): Json<Value>) -> ([(&'static str, &'static str); 1], String) {
    let last = request["messages"].as_array().and_then(|all| all.last()).expect("a message");
    let text = last["content"].as_str().expect("a text");
    let call = |name: &str, arguments: Value| {
        let function = json!({ "name": name, "arguments": arguments.to_string() });
        (json!({ "tool_calls": [{ "index": 0, "id": name, "function": function }] }), "tool_calls")
    };
    let (delta, reason) = match serde_json::from_str::<Vec<String>>(text) {
        Ok(found) => (json!({ "content": found.join(" ") }), "stop"),
        Err(_) if last["role"] == "tool" => call("hand_off", json!({ "reason": "no article" })),
        Err(_) => call("search_articles", json!({ "word": text.split_whitespace().last() })),
    };
    let chunk = json!({ "choices": [{ "index": 0, "delta": delta, "finish_reason": reason }] });
    ([("content-type", "text/event-stream")], format!("data: {chunk}\n\ndata: [DONE]\n\n"))
}

struct Replica {
    process: Child,
    address: String,
    client: Client,
}

impl Replica {
    async fn start(database: &Server, telegram: &FakeTelegram, model: &str) -> Outcome<Self> {
        let address = format!("127.0.0.1:{}", free_port());
        let process = Command::new(env!("CARGO_BIN_EXE_help-desk"))
            .env_clear()
            .envs([
                ("DATABASE_URL", database.url().as_str()),
                ("LISTEN", &address),
                ("MODEL_URL", model),
                ("MODEL", "fake"),
                ("TELEGRAM_TOKEN", TOKEN),
                ("TELEGRAM_API_URL", telegram.url()),
                ("TELEGRAM_WEBHOOK_SECRET", SECRET),
                ("ADMIN_TOKEN", ADMIN_TOKEN),
            ])
            .kill_on_drop(true)
            .spawn()?;
        // The port opens once the bot is ready.
        for _ in 0..300 {
            if tokio::net::TcpStream::connect(&address).await.is_ok() {
                return Ok(Self {
                    process,
                    address,
                    client: Client::builder().no_proxy().build()?,
                });
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        Err("the replica did not start".into())
    }

    async fn hear(&self, telegram: &FakeTelegram, text: &str) -> Outcome {
        let url = format!("http://{}/webhooks/telegram", self.address);
        assert_eq!(telegram.post(&url, SECRET, Update::text(CUSTOMER, text)).await?, 200);
        Ok(())
    }

    async fn admin(&self, method: Method, route: &str, body: Value) -> Outcome<Value> {
        let request =
            self.client.request(method, format!("http://{}/admin/api/{route}", self.address));
        let response = request.bearer_auth(ADMIN_TOKEN).body(body.to_string()).send().await?;
        Ok(serde_json::from_slice(&response.error_for_status()?.bytes().await?)?)
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn two_replicas_answer_as_one_and_share_a_handoff() -> Outcome {
    let (database, telegram) = (Server::postgres(&[]), FakeTelegram::start().await);
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    let model = format!("http://{}/v1", listener.local_addr()?);
    let routes = Router::new().route("/v1/chat/completions", post(complete));
    tokio::spawn(axum::serve(listener, routes).into_future());
    let mut first = Replica::start(&database, &telegram, &model).await?;
    let second = Replica::start(&database, &telegram, &model).await?;

    first.hear(&telegram, "where is my").await?;
    second.hear(&telegram, "password").await?;
    assert_eq!(
        telegram.next_sent().await.text(),
        "The wifi password is on the card under the router."
    );

    second.hear(&telegram, "I want a refund").await?;
    assert_eq!(
        telegram.next_sent().await.text(),
        "I've asked a person to take over. They will answer here."
    );
    let waiting = first.admin(Method::GET, "handoffs", Value::Null).await?;
    let chat = &waiting["chats"][0]["chat"];
    let reply = json!({ "chat": chat, "text": "It is refunded.", "agent": "Support" });
    first.admin(Method::POST, "send", reply).await?;
    assert_eq!(telegram.next_sent().await.text(), "It is refunded.");
    first.admin(Method::POST, "resume", json!({ "chat": chat })).await?;

    // The other takes over once the dead one's lease has run out, which is long for the fake to wait.
    first.hear(&telegram, "how do I reset").await?;
    first.process.kill().await?;
    tokio::time::sleep(Duration::from_secs(10)).await;
    assert_eq!(
        telegram.next_sent().await.text(),
        "To reset the router, hold its back button for ten seconds."
    );
    assert_eq!(telegram.sent().len(), 4);
    Ok(())
}
