use botmesh_core::prelude::*;
use botmesh_webchat::WebChat;
use reqwest::Method;
use serde_json::json;

use crate::support::{Server, body, status, text, texts};

#[tokio::test]
async fn a_burst_with_a_retry_in_it_gets_one_reply() {
    let server = Server::start(WebChat::new()).await;
    let visitor = server.visitor().await;
    for (id, text) in [("a", "one"), ("b", "two"), ("b", "two"), ("c", "two")] {
        visitor.say(id, text).await;
    }
    visitor.follow(0).await.reply().await;
    assert_eq!(visitor.history().await, ["one", "two", "two", "echo: one\ntwo\ntwo"]);
}

#[tokio::test]
async fn a_message_shows_only_what_the_page_needs() {
    let server = Server::start(WebChat::new()).await;
    let visitor = server.visitor().await;
    let forged_event = "x\n\nevent: message\ndata: {}\n\n";
    visitor.say("a", forged_event).await;
    let message = visitor.follow(0).await.next().await.unwrap();
    let at = message["at"].as_i64().unwrap();
    assert_eq!(
        message,
        json!({ "seq": 1, "at": at, "from": "visitor", "id": "a", "text": [forged_event] }),
    );
}

#[tokio::test]
async fn a_tap_names_its_button_and_its_menu() {
    let server = Server::start(WebChat::new()).await;
    let visitor = server.visitor().await;
    let mut events = visitor.follow(0).await;
    visitor.say("a", "menu").await;
    let menu = events.reply().await;
    assert_eq!(
        menu["buttons"],
        json!([{ "label": "Red", "id": "red" }, { "label": "Site", "url": "https://a.example" }]),
    );

    let on = menu["id"].as_str().unwrap();
    let tap = json!({ "type": "tap", "id": "b", "text": "Red", "button": "red", "on": on });
    assert_eq!(visitor.post(tap).await, 204);
    assert_eq!(text(&events.reply().await), format!("tapped red on {on}"));
}

#[tokio::test]
async fn what_the_page_cannot_show_safely_is_refused_and_never_seen() {
    let server = Server::start(WebChat::new()).await;
    let visitor = server.visitor().await;
    visitor.say("a", "unsafe").await;
    assert_eq!(text(&visitor.follow(0).await.reply().await), "refused 4");
    assert_eq!(visitor.history().await, ["unsafe", "refused 4"]);
}

#[tokio::test]
async fn a_stop_ends_the_stream_and_the_visitor_resumes_after_a_start() {
    let server = Server::start(WebChat::new()).await;
    let visitor = server.visitor().await;
    let mut events = visitor.follow(0).await;
    visitor.say("a", "before").await;
    let cursor = events.reply().await["seq"].as_u64().unwrap();
    server.bot.stop().await;
    assert_eq!(events.next().await, None);

    server.bot.start().await.unwrap();
    visitor.say("b", "after").await;
    let mut events = visitor.follow(cursor).await;
    assert_eq!(text(&events.next().await.unwrap()), "after");
    assert_eq!(text(&events.next().await.unwrap()), "echo: after");
}

#[tokio::test]
async fn a_cursor_past_the_end_of_the_chat_is_refused() {
    let server = Server::start(WebChat::new()).await;
    let visitor = server.visitor().await;
    assert_eq!(status(visitor.get("events?after=1")).await, 409);
    assert_eq!(status(visitor.get(&format!("events?after={}", u64::MAX))).await, 409);
}

#[tokio::test]
async fn history_comes_in_pages_that_meet() {
    let bot = Bot::builder(MemoryStore::new())
        .config(Config::new().listen("127.0.0.1:0"))
        .transport(WebChat::new());
    let server = Server::of(bot.build().unwrap()).await;
    let visitor = server.visitor().await;
    let all: Vec<_> = (0..100).map(|n| n.to_string()).collect();
    for text in &all {
        visitor.say(text, text).await;
    }

    let newest = body(visitor.get("history")).await;
    let older = body(visitor.get(&format!("history?before={}", newest["older"]))).await;
    assert_eq!(texts(&newest), all[50..]);
    assert_eq!(texts(&older), all[..50]);
    assert_eq!(newest["newest"], newest["messages"][49]["seq"]);
    assert!(older["older"].is_null());
}

#[tokio::test]
async fn the_browsers_language_reaches_the_handler() {
    let bot = Bot::builder(MemoryStore::new())
        .config(Config::new().listen("127.0.0.1:0").quiet_window("0ms"))
        .transport(WebChat::new())
        .on_message(async |ctx: Ctx| Ok(ctx.reply(format!("{:?}", ctx.sender().language)).await?));
    let server = Server::of(bot.build().unwrap()).await;
    let visitor = server.visitor().await;
    let request =
        visitor.request(Method::POST, "events").header("accept-language", "pt-BR,en;q=0.8");
    assert_eq!(status(request.body(r#"{"type":"text","id":"a","text":"oi"}"#)).await, 204);
    assert_eq!(text(&visitor.follow(0).await.reply().await), r#"Some("pt-BR")"#);
}
