//! The transport contract, by webhook and by polling.

use botmesh_spi::Content;
use botmesh_telegram::{Telegram, Webhook};
use botmesh_testing::transport::{Arrival, Fault, Platform, Samples, Server};
use fake_telegram::{FakeTelegram, Fault as ApiFault, TOKEN, Update};
use serde_json::json;

use crate::rig::SECRET;

const USER: i64 = 7;

mod webhook {
    botmesh_testing::transport_conformance!(super::Fake::start(super::Mode::Webhook).await);
}

mod polling {
    botmesh_testing::transport_conformance!(super::Fake::start(super::Mode::Polling).await);
}

enum Mode {
    Webhook,
    Polling,
}

struct Fake {
    api: FakeTelegram,
    mode: Mode,
    newest: Option<Update>,
}

impl Fake {
    async fn start(mode: Mode) -> Self {
        Self { api: FakeTelegram::start().await, mode, newest: None }
    }
}

impl Platform for Fake {
    type Transport = Telegram;

    fn transport(&self) -> Telegram {
        let telegram = Telegram::new(TOKEN).api_url(self.api.url()).unwrap();
        match self.mode {
            Mode::Webhook => telegram.webhook(Webhook::new(SECRET).unwrap()),
            Mode::Polling => telegram,
        }
    }

    fn secrets(&self) -> Vec<String> {
        let (_bot_id, token) = TOKEN.split_once(':').unwrap();
        vec![token.into(), SECRET.into()]
    }

    async fn say(&mut self, text: &str, _: &Server) -> Arrival {
        let update = self.newest.insert(Update::text(USER, text));
        match self.mode {
            Mode::Webhook => {
                let post = http::Request::post("/webhooks/telegram")
                    .header("x-telegram-bot-api-secret-token", SECRET);
                Arrival::webhook(post.body(update.to_string().into()).unwrap())
            }
            Mode::Polling => {
                self.api.queue(update);
                Arrival::pushed()
            }
        }
    }

    async fn push_again(&mut self) {
        self.api.queue(self.newest.as_ref().unwrap());
    }

    async fn received(&mut self, _: &Server) -> Vec<String> {
        self.api.texts(USER)
    }

    async fn arrange(&mut self, fault: Fault) -> bool {
        match fault {
            Fault::RateLimit => self.api.fail_next("sendMessage", ApiFault::TooManyRequests(1)),
            Fault::ServerError => self.api.fail_next("sendMessage", ApiFault::Html(502)),
            Fault::LostAnswer => self.api.fail_next("sendMessage", ApiFault::LoseAnswer),
            Fault::Blocked => self.api.block(USER),
            Fault::BadToken => self.api.change_token("4242:another"),
            _ => return false,
        }
        true
    }

    fn samples(&self) -> Samples {
        let mut samples = Samples::default();
        samples.others.push(Content::Native(json!({ "method": "sendDice" })));
        samples
    }
}
