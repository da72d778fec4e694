//! A running bot on a fake Graph API, and shorthands for the decoder.

use std::time::Duration;

use botmesh_core::{Event as BotEvent, SendError, prelude::*};
use botmesh_meta::{App, Decoded, Decoder, WhatsApp};
use botmesh_spi::{ErrorClass, Event, EventKind, Message, Refusal};
use fake_graph::{
    Account, Call, FakeGraph, Kind,
    webhook::{SIGNATURE_HEADER, sign, to_meta_json, whatsapp},
};
use serde_json::{Value, json};
use tokio::{sync::watch, time::timeout};

pub(crate) const NUMBER_ID: &str = "1001";
/// The display number in the fake's webhooks.
pub(crate) const BUSINESS: &str = "12025550199";
pub(crate) const TOKEN: &str = "access-token";
pub(crate) const SECRET: &str = "app-secret";
pub(crate) const PHONE: &str = "12025550101";
pub(crate) const USER: &str = "US.1349";
pub(crate) const GROUP: &str = "120363000000000001@g.us";

pub(crate) fn whatsapp() -> WhatsApp {
    let app = App::new(SECRET, "verify-token").unwrap();
    WhatsApp::new(app, NUMBER_ID, TOKEN).unwrap().api_url("http://127.0.0.1:1").unwrap()
}

pub(crate) fn chat(id: &str) -> ChatKey {
    ChatKey::new("whatsapp", NUMBER_ID, id)
}

/// A body with contacts, messages and statuses.
pub(crate) fn body(items: impl IntoIterator<Item = Value>) -> Value {
    whatsapp::envelope([whatsapp::entry("2001", [whatsapp::change(NUMBER_ID, items)])])
}

/// A body with a change of any field.
pub(crate) fn body_of(field: &str, lists: Value) -> Value {
    let mut change = whatsapp::change(NUMBER_ID, []);
    change["field"] = field.into();
    change["value"] = with(change["value"].take(), lists);
    whatsapp::envelope([whatsapp::entry("2001", [change])])
}

pub(crate) fn with(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

pub(crate) fn failed(id: &str, user: &str, code: u32) -> Value {
    with(whatsapp::status(id, user, "failed"), json!({ "errors": [{ "code": code }] }))
}

pub(crate) fn decode(body: &Value) -> Vec<Decoded> {
    Decoder::default().decode(to_meta_json(body).as_bytes()).unwrap()
}

#[track_caller]
pub(crate) fn events(body: &Value) -> Vec<Event> {
    let event = |item| match item {
        Decoded::Event(event) => *event,
        other => panic!("expected an event, got {other:?}"),
    };
    decode(body).into_iter().map(event).collect()
}

#[track_caller]
pub(crate) fn event(body: &Value) -> Event {
    let [event] = events(body).try_into().expect("one event");
    event
}

#[track_caller]
pub(crate) fn message(item: Value) -> Message {
    match event(&body([item])).kind {
        EventKind::Message(message) => message,
        other => panic!("expected a message, got {other:?}"),
    }
}

pub(crate) struct Rig {
    pub(crate) fake: FakeGraph,
    pub(crate) whatsapp: WhatsApp,
    pub(crate) bot: Bot,
    pub(crate) http: reqwest::Client,
    heard: watch::Receiver<Vec<BotEvent>>,
}

impl Rig {
    pub(crate) async fn start() -> Self {
        Self::with(|whatsapp| whatsapp, |builder| builder).await
    }

    pub(crate) async fn with(
        configure: impl FnOnce(WhatsApp) -> WhatsApp,
        build: impl FnOnce(Builder) -> Builder,
    ) -> Self {
        let fake = FakeGraph::start().await;
        fake.add_account(Account::whatsapp(NUMBER_ID, TOKEN));
        let whatsapp = configure(whatsapp().api_url(fake.url()).unwrap());
        let (tell, heard) = watch::channel(Vec::new());
        let config = Config::new().listen("127.0.0.1:0").quiet_window("0ms").pacing(false);
        let config = config.retry_min("5ms").auto_typing(false).max_download_bytes(100);
        let builder =
            Bot::builder(MemoryStore::default()).config(config).transport(whatsapp.clone());
        let builder = builder.on_event(async move |_, event| {
            tell.send_modify(|heard| heard.push(event));
            Ok(())
        });
        let bot = build(builder).build().unwrap();
        bot.start().await.unwrap();
        let http = reqwest::Client::builder().no_proxy().build().unwrap();
        Self { fake, whatsapp, bot, http, heard }
    }

    pub(crate) fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.bot.local_addr().unwrap())
    }

    pub(crate) async fn post(&self, body: &Value) {
        let body = to_meta_json(body);
        let request = self.http.post(self.url("/webhooks/whatsapp"));
        let request = request.header(SIGNATURE_HEADER, sign(SECRET, &body)).body(body);
        assert_eq!(request.send().await.unwrap().status(), 200);
    }

    pub(crate) async fn until(&self, wanted: impl Fn(&BotEvent) -> bool) {
        let mut heard = self.heard.clone();
        let arrival = heard.wait_for(|heard| heard.iter().any(&wanted));
        let has_come = timeout(Duration::from_secs(20), arrival).await.is_ok();
        assert!(has_come, "gave up at {:#?}", self.heard.borrow());
    }

    /// Sends, and returns the messages that the fake took for it.
    pub(crate) async fn parts(&self, to: &str, draft: impl Into<Draft>) -> Vec<Call> {
        let before = self.fake.calls_of(Kind::Message).len();
        let delivery = self.bot.send(&chat(to), draft).await;
        self.fake.assert_no_violations();
        assert!(matches!(delivery, Ok(Delivery::Sent(_))), "{delivery:?}");
        self.fake.calls_of(Kind::Message).drain(before..).filter(|it| it.accepted).collect()
    }

    /// The JSON of a send that takes one message.
    pub(crate) async fn sent(&self, to: &str, draft: impl Into<Draft>) -> Value {
        let [call] = self.parts(to, draft).await.try_into().expect("one message");
        call.body
    }

    pub(crate) async fn refusal(&self, to: &str, draft: impl Into<Draft>) -> (Refusal, String) {
        match self.bot.send(&chat(to), draft).await {
            Err(SendError::Refused { error, .. }) => match error.class() {
                ErrorClass::Permanent(refusal) => (refusal, error.to_string()),
                class => panic!("expected a refusal, got {class:?}"),
            },
            other => panic!("expected a refusal, got {other:?}"),
        }
    }

    /// Asserts that a send is refused in these words, with no call.
    pub(crate) async fn refuses(&self, to: &str, draft: impl Into<Draft>, words: &str) {
        let before = self.fake.calls().len();
        let (_, why) = self.refusal(to, draft).await;
        assert!(why.contains(words), "{why:?} lacks {words:?}");
        assert_eq!(self.fake.calls().len(), before);
    }

    /// Whether a broadcast would pass this chat by.
    pub(crate) async fn is_skipped(&self, to: &str) -> bool {
        let id = format!("broadcast {}", self.heard.borrow().len());
        let news = botmesh_core::Template::new("news", "en");
        self.bot.broadcast(&id, Broadcast::to([chat(to)], news)).await.unwrap();
        self.until(|it| matches!(it, BotEvent::Broadcast(it) if it.is_over && it.id == *id)).await;
        self.bot.broadcast_progress(&id).await.unwrap().unwrap().tally.skipped == 1
    }
}
