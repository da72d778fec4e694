//! A customer on one of Meta's products, with a shop process and a fake Graph API of their own.

use std::{cell::Cell, time::Duration};

use fake_graph::{
    Account, Call, FakeGraph, Product,
    webhook::{self, messaging as page, whatsapp as cloud},
};
use serde_json::{Value, json};
use sqlx::{ConnectOptions, sqlite::SqliteConnectOptions};
use tempfile::TempDir;
use tokio::process::Child;

use crate::process::launch;

const ACCOUNT: &str = "101";
const USER: &str = "12025550101";
const TOKEN: &str = "access-token";
const SECRET: &str = "app-secret";

pub(super) struct Customer {
    pub(super) graph: FakeGraph,
    product: Product,
    webhook: String,
    client: reqwest::Client,
    sent: Cell<u32>,
    _shop: Child,
    folder: TempDir,
}

impl Customer {
    pub(super) async fn on(product: Product) -> Self {
        let (folder, graph) = (tempfile::tempdir().unwrap(), FakeGraph::start().await);
        graph.add_account(Account::new(product, ACCOUNT, TOKEN));
        let (name, id, token) = match product {
            Product::WhatsApp => ("whatsapp", "WHATSAPP_PHONE_NUMBER_ID", "WHATSAPP_TOKEN"),
            Product::Messenger => ("messenger", "MESSENGER_PAGE_ID", "MESSENGER_TOKEN"),
            Product::Instagram => ("instagram", "INSTAGRAM_ACCOUNT_ID", "INSTAGRAM_TOKEN"),
        };
        let variables = [
            ("GRAPH_API_URL", graph.url()),
            ("META_APP_SECRET", SECRET),
            ("META_VERIFY_TOKEN", "verify"),
            (id, ACCOUNT),
            (token, TOKEN),
        ];
        let (_shop, url) = launch(folder.path(), &variables).await;
        let client = reqwest::Client::builder().no_proxy().timeout(Duration::from_secs(20));
        let (client, webhook) = (client.build().unwrap(), format!("{url}/webhooks/{name}"));
        Self { graph, product, webhook, client, sent: Cell::new(0), _shop, folder }
    }

    fn next_id(&self) -> String {
        format!("in.{}", self.sent.replace(self.sent.get() + 1))
    }

    pub(super) fn text(&self, text: &str) -> Value {
        match self.product {
            Product::WhatsApp => cloud::text(&self.next_id(), USER, text),
            _ => page::text(ACCOUNT, USER, &self.next_id(), text),
        }
    }

    pub(super) async fn post(&self, items: impl IntoIterator<Item = Value>) {
        let body = webhook::to_meta_json(&match self.product {
            Product::WhatsApp => {
                cloud::envelope([cloud::entry("1", [cloud::change(ACCOUNT, items)])])
            }
            product => page::envelope(product, [page::entry(ACCOUNT, items)]),
        });
        let signature = webhook::sign(SECRET, &body);
        let request = self.client.post(&self.webhook).header(webhook::SIGNATURE_HEADER, signature);
        assert_eq!(request.body(body).send().await.unwrap().status(), 200);
    }

    pub(super) async fn say(&self, text: &str) {
        self.post([self.text(text)]).await;
    }

    pub(super) async fn send_photo(&self, bytes: &'static [u8]) {
        let id = self.next_id();
        let item = if self.product == Product::WhatsApp {
            self.graph.add_media(ACCOUNT, "9001", "image/jpeg", bytes);
            cloud::image(&id, USER, "9001")
        } else {
            let url = self.graph.add_file("image/jpeg", bytes);
            let image = json!({ "type": "image", "payload": { "url": url } });
            page::event(USER, ACCOUNT, "message", json!({ "mid": id, "attachments": [image] }))
        };
        self.post([item]).await;
    }

    /// Presses the button of `message` that has this label.
    pub(super) async fn tap(&self, message: &Call, label: &str) {
        let (id, body) = (self.next_id(), &message.body);
        let item = if self.product == Product::WhatsApp {
            let buttons = body["interactive"]["action"]["buttons"].as_array().unwrap();
            let button = buttons.iter().find(|it| it["reply"]["title"] == label).unwrap();
            let reply = json!({ "type": "button_reply", "button_reply": button["reply"] });
            let mut item = cloud::message(&id, USER, "interactive", reply);
            item["context"] = json!({ "id": message.message_id });
            item
        } else {
            let buttons = body["message"]["attachment"]["payload"]["buttons"].as_array().unwrap();
            let button = buttons.iter().find(|it| it["title"] == label).unwrap();
            page::postback(ACCOUNT, USER, &id, label, button["payload"].as_str().unwrap())
        };
        self.post([item]).await;
    }

    /// Checks how the next message starts.
    pub(super) async fn expect(&self, start: &str) -> Call {
        let reply = self.graph.next_message(USER).await;
        assert!(reply.text().starts_with(start), "got {:?}, not {start:?}", reply.text());
        reply
    }

    /// Returns the message with the buttons. On Instagram, the words must come first as plain text.
    pub(super) async fn expect_choice(&self, start: &str) -> Call {
        let question = self.expect(start).await;
        if self.product != Product::Instagram {
            return question;
        }
        assert!(question.body["message"]["text"].is_string(), "{question:?}");
        assert!(question.body["message"]["quick_replies"].is_null(), "{question:?}");
        self.expect("O").await
    }

    pub(super) async fn chat(&self, text: &str, start: &str) {
        self.say(text).await;
        self.expect(start).await;
    }

    /// The photos in one of the shop's tables.
    pub(super) async fn photos(&self, query: &'static str) -> Vec<Vec<u8>> {
        let file = SqliteConnectOptions::new().filename(self.folder.path().join("shop.db"));
        sqlx::query_scalar(query).fetch_all(&mut file.connect().await.unwrap()).await.unwrap()
    }
}
