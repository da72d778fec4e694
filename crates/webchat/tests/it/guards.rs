use std::time::Duration;

use botmesh_core::prelude::*;
use botmesh_webchat::WebChat;
use reqwest::Method;
use serde_json::json;

use crate::support::{GIF, Server, Visitor, body, status, text};

const SECRET: &str = "a secret of at least thirty-two bytes";

#[tokio::test]
async fn a_visitor_sees_only_their_own_chat() {
    let server = Server::start(WebChat::new()).await;
    let (first, second) = (server.visitor().await, server.visitor().await);
    let mut events = second.follow(0).await;
    first.say("same-id", "private").await;
    first.follow(0).await.reply().await;
    assert!(second.history().await.is_empty());
    second.say("same-id", "mine").await;
    assert_eq!(text(&events.next().await.unwrap()), "mine");
}

#[tokio::test]
async fn every_endpoint_needs_a_token_that_this_chat_signed() {
    let server = Server::start(WebChat::new()).await;
    let elsewhere = Server::start(WebChat::new()).await;
    let (first, second) = (server.visitor().await.token, server.visitor().await.token);
    let (id, signature) = (first.split_once('.').unwrap().0, second.split_once('.').unwrap().1);
    let forgeries = [
        String::new(),
        id.to_owned(),
        format!("{id}."),
        format!("{id}.{signature}"),
        first[..first.len() - 2].to_owned(),
        elsewhere.visitor().await.token,
    ];
    for token in forgeries {
        let forger = Visitor { server: &server, token };
        for endpoint in ["history", "events", "images/any"] {
            assert_eq!(status(forger.get(endpoint)).await, 401, "{endpoint} {}", forger.token);
        }
        assert_eq!(forger.post(json!({ "type": "typing" })).await, 401);
        assert_eq!(forger.upload("a", "").await, 401);
    }
    assert_eq!(server.get(&format!("/chat/api/history?token={first}")).await.status(), 401);
}

#[tokio::test]
async fn a_secret_makes_tokens_good_on_another_bot_but_not_another_account() {
    let chat = || WebChat::new().secret(SECRET);
    assert!(!format!("{:?}", chat()).contains(SECRET));
    let issuer = Server::start(chat()).await;
    let bot = Bot::builder(MemoryStore::new())
        .config(Config::new().listen("127.0.0.1:0"))
        .transport(chat())
        .transport(chat().path("/staff").account("staff"));
    let server = Server::of(bot.build().unwrap()).await;

    let token = issuer.visitor().await.token;
    let history = |path| server.request(Method::GET, path).bearer_auth(&token);
    assert_eq!(status(history("/chat/api/history")).await, 200);
    assert_eq!(status(history("/staff/api/history")).await, 401);
}

#[tokio::test]
async fn the_api_answers_only_its_own_origin() {
    let server = Server::start(WebChat::new().allow_origin("https://shop.example")).await;
    let own = server.origin();
    let cases: &[(&[(&str, &str)], u16)] = &[
        (&[("origin", &own)], 200),
        (&[("origin", "https://bot.example"), ("host", "bot.example")], 200),
        (&[("origin", "http://bot.example"), ("x-forwarded-host", "bot.example")], 200),
        (&[("origin", "https://bot.example"), ("sec-fetch-site", "same-origin")], 200),
        (&[("origin", "https://other.example")], 403),
        (&[("origin", "https://shop.example")], 403),
        (&[("origin", "null")], 403),
        (&[("origin", "https://bot.example.other.example"), ("host", "bot.example")], 403),
        (&[("sec-fetch-site", "cross-site")], 403),
        (&[("sec-fetch-site", "same-site")], 403),
    ];
    for &(headers, expected) in cases {
        let request = server.request(Method::POST, "/chat/api/visitors");
        let request = headers.iter().fold(request, |it, &(name, value)| it.header(name, value));
        let response = request.send().await.unwrap();
        assert_eq!(response.status(), expected, "{headers:?}");
        assert!(!response.headers().contains_key("access-control-allow-origin"));
    }
}

#[tokio::test]
async fn a_bad_event_is_refused_and_stores_nothing() {
    let server = Server::start(WebChat::new()).await;
    let visitor = server.visitor().await;
    let cases = [
        (json!("text"), 400),
        (json!({ "type": "edit" }), 400),
        (json!({ "type": "text", "text": "no id" }), 400),
        (json!({ "type": "text", "id": "", "text": "x" }), 400),
        (json!({ "type": "text", "id": "bot:1", "text": "x" }), 400),
        (json!({ "type": "text", "id": "a".repeat(65), "text": "x" }), 400),
        (json!({ "type": "text", "id": "a", "text": " \n" }), 400),
        (json!({ "type": "text", "id": "a", "text": "x".repeat(4097) }), 413),
        (
            json!({ "type": "tap", "id": "a", "text": "", "button": "b".repeat(257), "on": "c" }),
            400,
        ),
    ];
    for (event, expected) in cases {
        assert_eq!(visitor.post(event.clone()).await, expected, "{event}");
    }
    assert_eq!(status(visitor.get("history?before=last")).await, 400);
    assert_eq!(status(visitor.request(Method::DELETE, "history")).await, 405);
    assert!(visitor.history().await.is_empty());

    // The limit counts characters, not bytes.
    visitor.say("a", &"🙂".repeat(4096)).await;
}

#[tokio::test]
async fn a_visitors_streams_are_bounded_and_a_disconnect_frees_one() {
    let server = Server::start(WebChat::new()).await;
    let visitor = server.visitor().await;
    let mut streams = Vec::new();
    for _ in 0..8 {
        streams.push(visitor.follow(0).await);
    }
    assert_eq!(status(visitor.get("events")).await, 429);
    assert_eq!(body(visitor.get("events")).await["error"], "this chat is open in too many windows");
    assert_eq!(status(server.visitor().await.get("events")).await, 200);

    streams.pop();
    let freed = async {
        while status(visitor.get("events")).await != 200 {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(5), freed).await.expect("the place was not freed");
}

#[tokio::test]
async fn new_tokens_do_not_lift_the_limit_on_what_visitors_store() {
    // A quarter of this holds one short message.
    let server = Server::start(WebChat::new().bytes_per_hour(4400)).await;
    let text = |id| json!({ "type": "text", "id": id, "text": "hi" });
    for _ in 0..4 {
        let visitor = server.visitor().await;
        assert_eq!([visitor.upload("a", GIF).await, visitor.upload("b", GIF).await], [204, 413]);
        assert_eq!([visitor.post(text("c")).await, visitor.post(text("d")).await], [204, 429]);
    }
    let late = server.visitor().await;
    assert_eq!([late.upload("a", GIF).await, late.post(text("c")).await], [413, 429]);
    assert_eq!(late.post(json!({ "type": "typing" })).await, 204);
    assert!(late.history().await.is_empty());
    assert_eq!(server.bot.chats(None, None, 9).await.unwrap().len(), 4);
}
