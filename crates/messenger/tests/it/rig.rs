//! A running bot with both transports. It answers `text` with `re: text`, and a file with its size.

use std::time::Duration;

use botmesh_core::{Refusal, SendError, TransportError, prelude::*};
use botmesh_messenger::{App, Instagram, Messenger};
use botmesh_spi::ErrorClass;
use fake_graph::{
    Account, Call, FakeGraph, Product,
    webhook::{SIGNATURE_HEADER, messaging, sign, to_meta_json},
};
use serde_json::Value;
use tokio::{sync::watch, time::timeout};

pub(crate) const PAGE: &str = "1001";
pub(crate) const PROFESSIONAL: &str = "1784";
pub(crate) const USER: &str = "7";
pub(crate) const PAGE_TOKEN: &str = "page-token";
pub(crate) const BOTH: [Product; 2] = [Product::Messenger, Product::Instagram];
pub(crate) const PNG: &[u8] = b"\x89PNG\r\n\x1a\n0000";
pub(crate) const SECRET: &str = "app-secret";
const INSTAGRAM_TOKEN: &str = "instagram-token";

pub(crate) fn app() -> App {
    App::new(SECRET, "verify-me").unwrap()
}

pub(crate) struct Rig {
    pub(crate) fake: FakeGraph,
    pub(crate) bot: Bot,
    pub(crate) messenger: Messenger,
    pub(crate) instagram: Instagram,
    /// The product that the helpers address, and its account.
    pub(crate) product: Product,
    pub(crate) account: &'static str,
    name: &'static str,
    events: watch::Receiver<Vec<Event>>,
}

async fn answer(ctx: Ctx) -> Outcome {
    let answer = match (ctx.attachments().next(), ctx.tap()) {
        (Some(file), _) => match ctx.download(file).await {
            Ok(bytes) => format!("{} bytes", bytes.len()),
            Err(error) => error.to_string(),
        },
        (None, Some(tap)) => format!("tap: {tap}"),
        (None, None) => format!("re: {}", ctx.text()),
    };
    ctx.reply(answer).await?;
    Ok(())
}

async fn attend(ctx: Ctx) -> Outcome {
    ctx.mark_read().await;
    ctx.typing().await;
    ctx.react("👍").await?;
    ctx.quote("attended").await?;
    Ok(())
}

impl Rig {
    pub(crate) async fn start(product: Product) -> Self {
        let fake = FakeGraph::start().await;
        fake.add_account(Account::messenger(PAGE, PAGE_TOKEN));
        fake.add_account(Account::instagram(PROFESSIONAL, INSTAGRAM_TOKEN));
        let messenger = Messenger::new(app(), PAGE, PAGE_TOKEN).unwrap();
        let instagram = Instagram::new(app(), PROFESSIONAL, INSTAGRAM_TOKEN).unwrap();
        Self::start_with(product, fake, messenger, instagram).await
    }

    pub(crate) async fn start_with(
        product: Product,
        fake: FakeGraph,
        messenger: Messenger,
        instagram: Instagram,
    ) -> Self {
        let messenger = messenger.api_url(fake.url()).unwrap();
        let instagram = instagram.api_url(fake.url()).unwrap();
        let config = Config::new().listen("127.0.0.1:0").quiet_window("0s").auto_typing(false);
        let (heard, events) = watch::channel(Vec::new());
        let bot = Bot::builder(MemoryStore::new())
            .config(config.retry_min("10ms").retry_max("20ms"))
            .transport(messenger.clone())
            .transport(instagram.clone())
            .when("attend", attend)
            .on_message(answer)
            .on_event(async move |_, event| {
                heard.send_modify(|events| events.push(event));
                Ok(())
            })
            .build()
            .unwrap();
        bot.start().await.unwrap();
        let (name, account) = match product {
            Product::Messenger => ("messenger", PAGE),
            _ => ("instagram", PROFESSIONAL),
        };
        Self { fake, bot, messenger, instagram, product, account, name, events }
    }

    pub(crate) fn chat(&self, user: &str) -> ChatKey {
        ChatKey::new(self.name, self.account, user)
    }

    pub(crate) fn webhook_url(&self) -> String {
        format!("http://{}/webhooks/{}", self.bot.local_addr().unwrap(), self.name)
    }

    pub(crate) async fn post_body(&self, body: &Value) {
        let body = to_meta_json(body);
        let request = client().post(self.webhook_url());
        let request = request.header(SIGNATURE_HEADER, sign(SECRET, &body)).body(body);
        assert_eq!(request.send().await.unwrap().status(), 200);
    }

    pub(crate) async fn post(&self, event: Value) {
        let entry = messaging::entry(self.account, [event]);
        self.post_body(&messaging::envelope(self.product, [entry])).await;
    }

    /// Writes as the user, and returns the bot's next message.
    pub(crate) async fn say(&self, text: &str) -> Call {
        self.post(messaging::text(self.account, USER, &format!("m_{text}"), text)).await;
        self.fake.next_message(USER).await
    }

    /// Sends to the user, and returns the calls that Meta accepted.
    pub(crate) async fn send(&self, draft: impl Into<Draft>) -> Vec<Call> {
        let Delivery::Sent(ids) = self.bot.send(&self.chat(USER), draft).await.unwrap() else {
            panic!("it was not sent");
        };
        self.fake.assert_no_violations();
        self.fake.next_messages(USER, ids.len()).await
    }

    /// The `message` of a send that takes one call.
    pub(crate) async fn message_for(&self, draft: impl Into<Draft>) -> Value {
        let [call] = self.send(draft).await.try_into().unwrap();
        call.body["message"].clone()
    }

    pub(crate) async fn error_for(&self, draft: impl Into<Draft>) -> TransportError {
        match self.bot.send(&self.chat(USER), draft).await {
            Err(SendError::Refused { error, .. }) => error,
            other => panic!("expected a refusal, got {other:?}"),
        }
    }

    pub(crate) async fn refusal_of(&self, draft: impl Into<Draft>) -> Refusal {
        refusal(&self.error_for(draft).await)
    }

    /// Waits for an event of the bot's that `find` makes something of.
    pub(crate) async fn heard<T>(&self, find: impl Fn(&Event) -> Option<T>) -> T {
        let mut events = self.events.clone();
        let found = events.wait_for(|events| events.iter().any(|event| find(event).is_some()));
        let events = timeout(Duration::from_secs(20), found).await.expect("no such event");
        events.unwrap().iter().find_map(find).unwrap()
    }
}

pub(crate) fn client() -> reqwest::Client {
    reqwest::Client::builder().no_proxy().build().unwrap()
}

#[track_caller]
pub(crate) fn refusal(error: &TransportError) -> Refusal {
    match error.class() {
        ErrorClass::Permanent(refusal) => refusal,
        class => panic!("{class:?}: {error}"),
    }
}
