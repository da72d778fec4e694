//! WhatsApp, Messenger and Instagram, against a fake Graph API that enforces their limits.

mod channels;
mod messaging;
mod whatsapp;

use botmesh_core::{Status, prelude::*};
use botmesh_store_sql::SqliteStore;
use botmesh_webchat::WebChat;
use fake_graph::{
    Account, FakeGraph, Product,
    webhook::{self, messaging as page, whatsapp as cloud},
};
use serde_json::Value;

use crate::support::Rig;

const PRODUCTS: [Product; 3] = [Product::WhatsApp, Product::Messenger, Product::Instagram];
const TOKEN: &str = "EAAG-access-token";
const USER: &str = "12025550101";

fn name(product: Product) -> String {
    format!("{product:?}").to_lowercase()
}

/// Each product has two accounts.
fn accounts(product: Product) -> [&'static str; 2] {
    match product {
        Product::WhatsApp => ["101", "102"],
        Product::Messenger => ["201", "202"],
        Product::Instagram => ["301", "302"],
    }
}

/// A body with these items, for the product's first account.
fn body(product: Product, items: impl IntoIterator<Item = Value>) -> Value {
    let account = accounts(product)[0];
    match product {
        Product::WhatsApp => cloud::envelope([cloud::entry("1", [cloud::change(account, items)])]),
        _ => page::envelope(product, [page::entry(account, items)]),
    }
}

fn text(product: Product, user: &str, text: &str) -> Value {
    let id = format!("in.{}", fastrand::u64(..));
    match product {
        Product::WhatsApp => cloud::text(&id, user, text),
        _ => page::text(accounts(product)[0], user, &id, text),
    }
}

struct Meta {
    rig: Rig,
    graph: FakeGraph,
    secret: String,
}

impl Meta {
    async fn start(variables: &[(&str, &str)]) -> Self {
        let mut meta = Self::prepare(variables).await;
        meta.rig.resume().await;
        meta
    }

    async fn prepare(variables: &[(&str, &str)]) -> Self {
        let (graph, secret) = (FakeGraph::start().await, format!("app-{}", fastrand::u64(..)));
        let kinds = [Account::whatsapp, Account::messenger, Account::instagram];
        for (product, account) in PRODUCTS.into_iter().zip(kinds) {
            accounts(product).into_iter().for_each(|id| graph.add_account(account(id, TOKEN)));
        }
        let own = [
            ("TELEGRAM_TOKEN", ""),
            ("GRAPH_API_URL", graph.url()),
            ("META_APP_SECRET", &secret),
            ("META_VERIFY_TOKEN", "verify me & more"),
            ("WHATSAPP_TOKEN", TOKEN),
            ("WHATSAPP_PHONE_NUMBER_ID", "101, 102"),
            ("MESSENGER_TOKEN", TOKEN),
            ("MESSENGER_PAGE_ID", "201,202"),
            ("INSTAGRAM_TOKEN", TOKEN),
            ("INSTAGRAM_ACCOUNT_ID", "301,302"),
        ];
        let rig = Rig::prepare(&[&own, variables].concat()).await;
        Self { rig, graph, secret }
    }

    async fn post_raw(&self, product: Product, body: String, signature: &str) -> u16 {
        let request = self.rig.posting(&format!("/webhooks/{}", name(product)));
        let answer = request.header(webhook::SIGNATURE_HEADER, signature).body(body).send().await;
        answer.unwrap().status().as_u16()
    }

    /// Posts a body as Meta would, and checks that it is acknowledged.
    async fn post(&self, product: Product, body: &Value) {
        let body = webhook::to_meta_json(body);
        let signature = webhook::sign(&self.secret, &body);
        assert_eq!(self.post_raw(product, body, &signature).await, 200);
    }

    async fn deliver(&self, product: Product, items: impl IntoIterator<Item = Value>) {
        self.post(product, &body(product, items)).await;
    }

    async fn say(&self, product: Product, user: &str, said: &str) {
        self.deliver(product, [text(product, user, said)]).await;
    }

    async fn expect(&self, user: &str, texts: &[&str]) {
        let calls = self.graph.next_messages(user, texts.len()).await;
        assert_eq!(calls.iter().map(|call| call.text()).collect::<Vec<_>>(), texts);
    }

    /// Closes any open turn with `/ping`, and checks that just these replies come before the pong.
    async fn expect_only(&self, product: Product, user: &str, texts: &[&str]) {
        self.say(product, user, "/ping").await;
        self.expect(user, &[texts, &["pong"]].concat()).await;
        self.graph.assert_no_violations();
    }

    /// Kills the bot, and reads a chat's rows from its file.
    async fn transcript(&self, product: Product, user: &str) -> Vec<(String, Status)> {
        self.rig.kill();
        let store = SqliteStore::open(self.rig.database()).await.unwrap();
        let bot = Bot::builder(store).transport(WebChat::new()).build().unwrap();
        let chat = ChatKey::new(&name(product), accounts(product)[0], user);
        let rows = bot.transcript(&chat, None, 100).await.unwrap();
        rows.into_iter().map(|row| (row.text().to_owned(), row.status)).collect()
    }
}
