//! The transport contract. The web chat is its own platform, so only the browser is played here.

use botmesh_testing::transport::{Arrival, Fault, Platform, Server};
use botmesh_webchat::WebChat;
use bytes::Bytes;
use http::{Request, request::Builder};
use serde_json::{Value, json};

use crate::support::text;

const SECRET: &str = "a-signing-secret-that-no-log-may-show";

botmesh_testing::transport_conformance!(Browser::default());

#[derive(Default)]
struct Browser {
    token: Option<String>,
    messages: u32,
}

impl Browser {
    async fn signed_in(&mut self, request: Builder, server: &Server) -> Builder {
        if self.token.is_none() {
            let issued = fetch(Request::post("/chat/api/visitors"), server).await;
            self.token = issued["token"].as_str().map(Into::into);
        }
        request.header("authorization", format!("Bearer {}", self.token.as_ref().unwrap()))
    }
}

async fn fetch(request: Builder, server: &Server) -> Value {
    let response = server.serve(request.body(Bytes::new()).unwrap()).await;
    serde_json::from_slice(response.body()).unwrap()
}

impl Platform for Browser {
    type Transport = WebChat;

    fn transport(&self) -> WebChat {
        WebChat::new().secret(SECRET)
    }

    fn secrets(&self) -> Vec<String> {
        let signature = self.token.iter().map(|token| token.split_once('.').unwrap().1);
        signature.chain([SECRET]).map(Into::into).collect()
    }

    async fn say(&mut self, text: &str, server: &Server) -> Arrival {
        self.messages += 1;
        let event = json!({ "type": "text", "id": format!("m{}", self.messages), "text": text });
        let post = self.signed_in(Request::post("/chat/api/events"), server).await;
        Arrival::webhook(post.body(event.to_string().into()).unwrap())
    }

    async fn received(&mut self, server: &Server) -> Vec<String> {
        let page =
            fetch(self.signed_in(Request::get("/chat/api/history"), server).await, server).await;
        let messages = page["messages"].as_array().unwrap().iter();
        messages.filter(|it| it["from"] == "bot").map(|it| text(it).into()).collect()
    }

    /// A text is sent by writing it to the transcript, so there is no platform to fail.
    async fn arrange(&mut self, _: Fault) -> bool {
        false
    }
}
