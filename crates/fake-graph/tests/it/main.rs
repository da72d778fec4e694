//! The fake, through HTTP.

mod messenger;
mod server;
mod whatsapp;

use fake_graph::{Account, FakeGraph};
use reqwest::{Client, RequestBuilder};
use serde_json::Value;

const USER: &str = "12025550101";

/// Each account's token is `token-` and the id in its paths.
struct Rig {
    graph: FakeGraph,
    client: Client,
}

impl Rig {
    async fn start() -> Self {
        let graph = FakeGraph::start().await;
        graph.add_account(Account::whatsapp("number", "token-number"));
        graph.add_account(Account::messenger("page", "token-page"));
        graph.add_account(Account::instagram("ig", "token-linked").through_page("linked"));
        Self { graph, client: Client::builder().no_proxy().build().unwrap() }
    }

    fn request(&self, id: &str, edge: &str) -> RequestBuilder {
        let url = format!("{}/v26.0/{id}/{edge}", self.graph.url());
        self.client.post(url).bearer_auth(format!("token-{id}"))
    }

    fn message(&self, id: &str, body: &Value) -> RequestBuilder {
        self.request(id, "messages")
            .header("content-type", "application/json")
            .body(body.to_string())
    }

    async fn send(&self, id: &str, body: &Value) -> Value {
        json_of(self.message(id, body)).await
    }

    async fn upload(
        &self,
        (id, edge): (&str, &str),
        fields: &[(&str, &str)],
        (part, mime, size): (&str, &str, usize),
    ) -> Value {
        let head = "--edge\r\nContent-Disposition: form-data; name=";
        let mut body = String::new();
        for (name, value) in fields {
            body += &format!("{head}\"{name}\"\r\n\r\n{value}\r\n");
        }
        body += &format!("{head}\"{part}\"; filename=\"f\"\r\nContent-Type: {mime}\r\n\r\n");
        body += &"x".repeat(size);
        body += "\r\n--edge--\r\n";
        let content_type = "multipart/form-data; boundary=edge";
        json_of(self.request(id, edge).header("content-type", content_type).body(body)).await
    }

    /// The body that `build` makes is accepted at `limit`, and refused one past it.
    async fn assert_edge(&self, id: &str, limit: usize, build: impl Fn(usize) -> Value) {
        let answer = self.send(id, &build(limit)).await;
        assert!(answer["error"].is_null(), "{answer} for {}", build(limit));
        let before = self.graph.violations().len();
        let answer = self.send(id, &build(limit + 1)).await;
        assert!(answer["error"].is_object(), "accepted {}", build(limit + 1));
        assert_eq!(self.graph.violations().len(), before + 1);
    }

    /// Tries each limit on the text that its JSON pointer names.
    async fn assert_text_edges(&self, id: &str, body: &Value, limits: &[(&str, usize)]) {
        for &(pointer, limit) in limits {
            let build = |units| {
                let mut body = body.clone();
                // The emoji is two UTF-16 units, one code point and four bytes.
                *body.pointer_mut(pointer).unwrap() = format!("😀{}", "a".repeat(units - 2)).into();
                body
            };
            self.assert_edge(id, limit, build).await;
        }
    }
}

async fn json_of(request: RequestBuilder) -> Value {
    serde_json::from_slice(&request.send().await.unwrap().bytes().await.unwrap()).unwrap()
}

fn codes(answer: &Value) -> (u64, Option<u64>) {
    (
        answer["error"]["code"].as_u64().unwrap_or_default(),
        answer["error"]["error_subcode"].as_u64(),
    )
}

fn several(count: usize, item: impl Fn(String) -> Value) -> Value {
    (0..count).map(|index| item(index.to_string())).collect()
}
