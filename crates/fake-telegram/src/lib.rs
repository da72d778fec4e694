//! A fake Telegram Bot API on a loopback port, which refuses what Telegram refuses.
//!
//! ```
//! use fake_telegram::{FakeTelegram, Fault, Update};
//!
//! # async fn example() {
//! let telegram = FakeTelegram::start().await;
//! // Start a bot with `telegram.url()` and `fake_telegram::TOKEN`, then:
//! telegram.fail_next("sendMessage", Fault::TooManyRequests(1));
//! telegram.queue(&Update::text(7, "/ping"));
//! assert_eq!(telegram.next_sent().await.text(), "pong");
//! # }
//! ```
//!
//! It does not enforce Telegram's rates: check those against [`Call::at`]. Every wait panics after
//! 20 seconds, listing the calls so far.

mod call;
mod fault;
mod limits;
mod methods;
mod server;
mod state;
mod update;

use std::{fmt::Display, net::Ipv4Addr, time::Duration};

use bytes::Bytes;
use tokio::{net::TcpListener, sync::watch, time::timeout};

use crate::state::State;
pub use crate::{
    call::{Call, Upload},
    fault::Fault,
    update::Update,
};

/// The token that the fake accepts, until [`FakeTelegram::change_token`].
pub const TOKEN: &str = "4242:fake-token-that-no-log-may-show";
/// The bot's user id.
pub const BOT_ID: i64 = 4242;
/// The bot's username.
pub const BOT_USERNAME: &str = "fake_bot";

const PATIENCE: Duration = Duration::from_secs(20);

/// A running fake. It stops when dropped.
#[derive(Debug)]
pub struct FakeTelegram {
    url: String,
    state: watch::Sender<State>,
    client: reqwest::Client,
}

impl FakeTelegram {
    /// Starts serving on a free loopback port.
    pub async fn start() -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.expect("a free port");
        let url = format!("http://{}", listener.local_addr().expect("a bound socket"));
        let state = watch::Sender::new(State { token: TOKEN.into(), ..State::default() });
        tokio::spawn(server::serve(listener, state.clone()));
        let client = reqwest::Client::builder().no_proxy().timeout(PATIENCE).build();
        Self { url, state, client: client.expect("an HTTP client") }
    }

    /// The value for `TELEGRAM_API_URL`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Queues an update for `getUpdates`, under the next update id.
    pub fn queue(&self, update: &Update) {
        self.state.send_modify(|state| state.queue(update));
    }

    /// How many queued updates the bot has yet to confirm.
    pub fn unconfirmed(&self) -> usize {
        self.state.borrow().updates.len()
    }

    /// Posts an update to a webhook once, and returns the status of the answer. It is an
    /// [`Update`], or raw JSON for what a Rust string cannot hold.
    pub async fn post(
        &self,
        url: &str,
        secret: &str,
        update: impl Display,
    ) -> reqwest::Result<u16> {
        let request = self
            .client
            .post(url)
            .header("content-type", "application/json")
            .header("x-telegram-bot-api-secret-token", secret)
            .body(update.to_string());
        Ok(request.send().await?.status().as_u16())
    }

    /// Every call so far, refused ones included, in order of arrival.
    pub fn calls(&self) -> Vec<Call> {
        self.state.borrow().calls.clone()
    }

    /// The calls to one method so far, refused ones included.
    pub fn calls_to(&self, method: &str) -> Vec<Call> {
        self.state.borrow().calls_to(method).cloned().collect()
    }

    /// Waits until a method has been called at least `count` times, and returns those calls.
    pub async fn wait_for_calls(&self, method: &str, count: usize) -> Vec<Call> {
        let what = format!("{count} calls to {method}");
        self.wait(&what, |state| state.calls_to(method).count() >= count).await;
        self.calls_to(method)
    }

    /// The calls that put a message in a chat, in order of delivery.
    pub fn sent(&self) -> Vec<Call> {
        self.state.borrow().sent.clone()
    }

    /// The texts and captions of [`sent`](Self::sent) in one chat.
    pub fn texts(&self, chat: i64) -> Vec<String> {
        let state = self.state.borrow();
        let in_chat = state.sent.iter().filter(|call| call.chat() == Some(chat));
        in_chat.map(|call| call.text().to_owned()).collect()
    }

    /// Waits until at least `count` messages have been delivered, and returns them all.
    pub async fn wait_for_sent(&self, count: usize) -> Vec<Call> {
        self.wait(&format!("{count} messages"), |state| state.sent.len() >= count).await;
        self.sent()
    }

    /// Waits for the oldest delivered message that this method has not yet returned.
    pub async fn next_sent(&self) -> Call {
        let mut index = 0;
        self.state.send_modify(|state| {
            index = state.taken;
            state.taken += 1;
        });
        self.wait(&format!("message {}", index + 1), |state| state.sent.len() > index).await;
        self.state.borrow().sent[index].clone()
    }

    /// Makes the next call to a method go wrong. Several faults for one method apply in order.
    pub fn fail_next(&self, method: &str, fault: Fault) {
        self.state.send_modify(|state| state.faults.push((method.to_owned(), fault)));
    }

    /// Answers 403 to everything for this chat from now on.
    pub fn block(&self, chat: i64) {
        self.state.send_modify(|state| state.blocked.push(chat));
    }

    /// Upgrades a group: calls for `old` are refused from now on, naming `new`.
    pub fn migrate(&self, old: i64, new: i64) {
        self.state.send_modify(|state| state.migrations.push((old, new)));
    }

    /// Creates a topic. A send with any other `message_thread_id` is refused.
    pub fn add_topic(&self, chat: i64, topic: i64) {
        self.state.send_modify(|state| state.topics.push((chat, topic)));
    }

    /// Stores a file for `getFile`, and returns its id.
    pub fn add_file(&self, bytes: impl Into<Bytes>) -> String {
        let mut id = String::new();
        self.state.send_modify(|state| id = state.add_file(bytes.into()));
        id
    }

    /// Revokes the token, and accepts this one instead.
    pub fn change_token(&self, token: &str) {
        self.state.send_modify(|state| state.token = token.into());
    }

    /// The URL that `setWebhook` registered.
    pub fn webhook(&self) -> Option<String> {
        self.state.borrow().webhook.clone()
    }

    /// Registers a webhook as another program would, so that `getUpdates` answers 409.
    pub fn set_webhook(&self, url: &str) {
        self.state.send_modify(|state| state.webhook = Some(url.into()));
    }

    async fn wait(&self, what: &str, done: impl FnMut(&State) -> bool) {
        let timed_out = timeout(PATIENCE, self.state.subscribe().wait_for(done)).await.is_err();
        assert!(!timed_out, "gave up waiting for {what}; the calls were {:#?}", self.calls());
    }
}

impl Drop for FakeTelegram {
    fn drop(&mut self) {
        self.state.send_modify(|state| state.stopped = true);
    }
}
