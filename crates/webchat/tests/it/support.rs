use std::time::Duration;

use botmesh_core::prelude::*;
use botmesh_webchat::WebChat;
use reqwest::{Client, Method, RequestBuilder, Response, StatusCode};
use serde_json::{Value, json};

/// Enough of a GIF to be recognised as one.
pub(crate) const GIF: &[u8] = b"GIF89a\x01\0\x01\0\0\0\0;";

const PATIENCE: Duration = Duration::from_secs(20);

/// A bot that echoes, and misbehaves on request.
pub(crate) fn bot(chat: WebChat) -> Bot {
    Bot::builder(MemoryStore::new())
        .config(
            Config::new().listen("127.0.0.1:0").quiet_window("300ms").max_download_bytes(GIF.len()),
        )
        .transport(chat)
        .when("menu", async |ctx: Ctx| {
            let menu = Buttons::new("Pick").button("red", "Red").link("https://a.example", "Site");
            Ok(ctx.reply(menu).await?)
        })
        .when("unsafe", async |ctx: Ctx| {
            let link = ctx.reply(Buttons::new("Pick").link("javascript:alert(1)", "Run")).await;
            let svg = ctx.reply(Media::image(Source::bytes("<svg onload='alert(1)'/>"))).await;
            let path = ctx.reply(Media::image(Source::url("file:///photo.png"))).await;
            let id = ctx.reply(Media::image(Source::Id("0".repeat(64).into()))).await;
            let refused = [link, svg, path, id].iter().filter(|sent| sent.is_err()).count();
            Ok(ctx.reply(format!("refused {refused}")).await?)
        })
        .on_message(echo)
        .build()
        .unwrap()
}

async fn echo(ctx: Ctx) -> Outcome {
    let message = ctx.message();
    if let Some(tap) = message.tap() {
        ctx.reply(format!("tapped {} on {}", tap.id, tap.on.as_deref().unwrap_or("?"))).await?;
    } else if let Some(file) = message.attachments().next() {
        match ctx.download(file).await {
            Ok(bytes) => ctx.reply(Media::image(Source::bytes(bytes)).caption("yours")).await?,
            Err(_) => ctx.reply("too large").await?,
        };
    } else {
        ctx.reply(format!("echo: {}", ctx.text())).await?;
    }
    Ok(())
}

pub(crate) struct Server {
    pub(crate) bot: Bot,
    client: Client,
}

impl Server {
    pub(crate) async fn start(chat: WebChat) -> Self {
        Self::of(bot(chat)).await
    }

    pub(crate) async fn of(bot: Bot) -> Self {
        bot.start().await.unwrap();
        Self { bot, client: Client::builder().no_proxy().timeout(PATIENCE).build().unwrap() }
    }

    pub(crate) fn origin(&self) -> String {
        format!("http://{}", self.bot.local_addr().unwrap())
    }

    pub(crate) fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, self.origin() + path)
    }

    pub(crate) async fn get(&self, path: &str) -> Response {
        self.request(Method::GET, path).send().await.unwrap()
    }

    pub(crate) async fn visitor(&self) -> Visitor<'_> {
        let issued = body(self.request(Method::POST, "/chat/api/visitors")).await;
        Visitor { server: self, token: issued["token"].as_str().unwrap().into() }
    }
}

pub(crate) struct Visitor<'a> {
    pub(crate) server: &'a Server,
    pub(crate) token: String,
}

impl Visitor<'_> {
    pub(crate) fn request(&self, method: Method, endpoint: &str) -> RequestBuilder {
        self.server.request(method, &format!("/chat/api/{endpoint}")).bearer_auth(&self.token)
    }

    pub(crate) fn get(&self, endpoint: &str) -> RequestBuilder {
        self.request(Method::GET, endpoint)
    }

    pub(crate) async fn post(&self, event: Value) -> StatusCode {
        status(self.request(Method::POST, "events").body(event.to_string())).await
    }

    pub(crate) async fn say(&self, id: &str, text: &str) {
        assert_eq!(self.post(json!({ "type": "text", "id": id, "text": text })).await, 204);
    }

    pub(crate) async fn upload(&self, id: &str, bytes: impl Into<Vec<u8>>) -> StatusCode {
        let request = self.request(Method::POST, &format!("images?id={id}"));
        status(request.header("content-type", "image/png").body(bytes.into())).await
    }

    /// The texts of the newest page.
    pub(crate) async fn history(&self) -> Vec<String> {
        texts(&body(self.get("history")).await)
    }

    pub(crate) async fn follow(&self, after: u64) -> Events {
        let response = self.get(&format!("events?after={after}")).send().await.unwrap();
        assert_eq!(response.headers()["content-type"], "text/event-stream");
        Events { response, unread: String::new() }
    }
}

pub(crate) struct Events {
    response: Response,
    unread: String,
}

impl Events {
    /// The next message, or `None` once the server has ended the stream.
    pub(crate) async fn next(&mut self) -> Option<Value> {
        loop {
            while let Some(end) = self.unread.find("\n\n") {
                let event: String = self.unread.drain(..end + 2).collect();
                if event.starts_with("event: message\n") {
                    return Some(event.split_once("data: ").unwrap().1.parse().unwrap());
                }
            }
            self.unread += str::from_utf8(&self.response.chunk().await.unwrap()?).unwrap();
        }
    }

    pub(crate) async fn reply(&mut self) -> Value {
        loop {
            let message = self.next().await.expect("the stream ended before the reply");
            if message["from"] == "bot" {
                return message;
            }
        }
    }
}

pub(crate) async fn status(request: RequestBuilder) -> StatusCode {
    request.send().await.unwrap().status()
}

pub(crate) async fn body(request: RequestBuilder) -> Value {
    request.send().await.unwrap().text().await.unwrap().parse().unwrap()
}

pub(crate) fn text(message: &Value) -> &str {
    message["text"][0].as_str().unwrap_or_default()
}

pub(crate) fn texts(page: &Value) -> Vec<String> {
    page["messages"].as_array().unwrap().iter().map(|message| text(message).into()).collect()
}
