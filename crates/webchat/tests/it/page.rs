use std::{error::Error, fs, iter};

use axum::Router;
use botmesh_webchat::WebChat;
use reqwest::{Client, Method};
use tokio::net::TcpListener;

use crate::support::{Server, bot, status};

#[tokio::test]
async fn the_page_links_to_its_assets_from_either_of_its_addresses() {
    let server = Server::start(WebChat::new().path("/help/desk")).await;
    for path in ["/help/desk", "/help/desk/"] {
        let page = server.get(path).await;
        let (address, html) = (page.url().clone(), page.text().await.unwrap());
        let script = html.split("src=\"").nth(1).unwrap().split('"').next().unwrap();
        assert_eq!(address.join(script).unwrap().path(), "/help/desk/main.js");
    }
    for missing in ["/chat", "/help/desktop", "/help/desk/page.html", "/help/desk/api/none"] {
        assert_eq!(server.get(missing).await.status(), 404, "{missing}");
    }
}

#[tokio::test]
async fn the_chat_works_nested_in_an_applications_router() {
    let server = Server::start(WebChat::new()).await;
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let chat = format!("http://{}/bot/chat", listener.local_addr().unwrap());
    let application = Router::new().nest("/bot", server.bot.router());
    tokio::spawn(axum::serve(listener, application).into_future());

    let client = Client::builder().no_proxy().build().unwrap();
    for path in ["", "/", "/main.js"] {
        assert_eq!(status(client.get(format!("{chat}{path}"))).await, 200, "{path}");
    }
    assert_eq!(status(client.post(format!("{chat}/api/visitors"))).await, 200);
}

#[tokio::test]
async fn every_asset_is_served_and_can_be_revalidated() {
    let server = Server::start(WebChat::new()).await;
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/assets")).unwrap() {
        let file = file.unwrap();
        if file.file_name() == "page.html" {
            continue;
        }
        let path = format!("/chat/{}", file.file_name().display());
        let response = server.get(&path).await;
        assert_eq!(response.status(), 200, "{path}");
        let again =
            server.request(Method::GET, &path).header("if-none-match", &response.headers()["etag"]);
        assert_eq!(status(again).await, 304);
        assert_eq!(response.bytes().await.unwrap(), fs::read(file.path()).unwrap());
    }
}

#[tokio::test]
async fn the_page_escapes_its_settings_and_says_who_may_frame_it() {
    let chat = WebChat::new().title("<b>&").greeting("<i>").allow_origin("https://shop.example/");
    let server = Server::start(chat).await;
    let page = server.get("/chat").await;
    let policy = page.headers()["content-security-policy"].to_str().unwrap();
    assert!(policy.ends_with("frame-ancestors 'self' https://shop.example"), "{policy}");
    assert!(!policy.contains("unsafe"), "{policy}");

    let html = page.text().await.unwrap();
    assert!(html.contains("<title>&lt;b&gt;&amp;</title>"));
    assert!(html.contains(">&lt;i&gt;</p>"));
}

#[tokio::test]
async fn text_on_the_accent_can_be_read() {
    for (accent, text) in [("#fd0", "--on-accent: #000"), ("#0f766e", "--on-accent: #fff")] {
        let server = Server::start(WebChat::new().accent(accent)).await;
        assert!(server.get("/chat/theme.css").await.text().await.unwrap().contains(text));
    }
}

#[tokio::test]
async fn a_bad_setting_fails_the_start_and_is_named() {
    let cases = [
        (WebChat::new().title(" "), "title is empty"),
        (WebChat::new().account(""), "account is empty"),
        (WebChat::new().accent("red;}"), "accent must be a colour"),
        (WebChat::new().path("chat"), "path must look like"),
        (WebChat::new().path("/chat/"), "path must look like"),
        (WebChat::new().path("/{any}"), "path must look like"),
        (WebChat::new().allow_origin("*"), "origin must look like"),
        (WebChat::new().secret("hunter2"), "at least 32 bytes"),
    ];
    for (chat, expected) in cases {
        let error = bot(chat).start().await.unwrap_err();
        let causes = iter::successors(Some(&error as &dyn Error), |&error| error.source());
        let report: String = causes.map(ToString::to_string).collect();
        assert!(report.contains(expected) && !report.contains("hunter2"), "{report}");
    }
}
