//! A fake of Discord's gateway and REST API on loopback ports, which refuses what Discord refuses.
//!
//! ```
//! use fake_discord::{Chat, FakeDiscord, Fault, Kind, events};
//!
//! # async fn example() {
//! let discord = FakeDiscord::start().await;
//! // Start a bot with `fake_discord::TOKEN`, `discord.api_url()` and `discord.gateway_url()`.
//! discord.wait_for_sessions(1).await;
//! discord.fail_next(Kind::CreateMessage, Fault::LoseAnswer);
//! discord.dispatch(&events::message(Chat::direct(10), 20, "ping"));
//! assert_eq!(discord.next_message(10).await.content, "pong");
//! discord.assert_no_violations();
//! # }
//! ```
//!
//! Lengths are UTF-16 units, the stricter reading of Discord's "characters". There are no
//! permissions: script their errors as faults. Every wait panics after 20 seconds, listing the
//! calls so far.

mod call;
mod chat;
mod error;
pub mod events;
mod fault;
mod files;
mod gateway;
mod ids;
mod record;
mod rest;
mod rules;
mod sent;
mod state;

use std::{net::Ipv4Addr, time::Duration};

use bytes::Bytes;
use serde_json::Value;
use tokio::{net::TcpListener, sync::watch};

pub use crate::{
    call::{Call, Kind, Upload},
    chat::Chat,
    events::Event,
    fault::{Fault, Scope},
    gateway::{Budget, Session},
    ids::{APPLICATION_ID, BOT_ID, BOT_ROLE_ID, TOKEN, guild_on_shard},
    rest::interactions::Callback,
    sent::Sent,
};
use crate::{
    fault::Scripted,
    rest::buckets::Buckets,
    state::{Shared, State, change},
};

/// A running fake. It stops when dropped.
#[derive(Debug)]
pub struct FakeDiscord {
    state: Shared,
}

/// Addresses, channels and files.
impl FakeDiscord {
    /// Starts serving on two free loopback ports.
    pub async fn start() -> Self {
        let (http, http_url) = listen("http").await;
        let (socket, socket_url) = listen("ws").await;
        let mut state = State::default();
        state.files.base = http_url;
        state.gateway.url = socket_url;
        let state = watch::Sender::new(state);
        tokio::spawn(rest::server::serve(http, state.clone()));
        tokio::spawn(gateway::socket::serve(socket, state.clone()));
        Self { state }
    }

    /// `http://127.0.0.1:PORT`, which serves both the API and files.
    pub fn url(&self) -> String {
        self.state.borrow().files.base.clone()
    }

    /// [`url`](Self::url), followed by `/api/v10`.
    pub fn api_url(&self) -> String {
        format!("{}/api/v10", self.url())
    }

    /// `ws://127.0.0.1:PORT`, with no trailing slash.
    pub fn gateway_url(&self) -> String {
        self.state.borrow().gateway.url.clone()
    }

    /// Makes a channel exist, as dispatching an event in it does. Any other answers 10003.
    pub fn add_channel(&self, chat: Chat) {
        change(&self.state, |state| state.learn_channel(chat, None));
    }

    /// Serves a file at a signed URL, and returns its attachment object for
    /// [`Event::with_attachment`].
    pub fn add_file(&self, name: &str, mime: &str, bytes: impl Into<Bytes>) -> Value {
        change(&self.state, |state| state.files.publish(name, mime, bytes.into(), false))
    }

    /// Like [`add_file`](Self::add_file), but the URL's `ex` has passed. A refreshed one works.
    pub fn add_expired_file(&self, name: &str, mime: &str, bytes: impl Into<Bytes>) -> Value {
        change(&self.state, |state| state.files.publish(name, mime, bytes.into(), true))
    }

    /// Makes every file URL handed out so far answer 404, whatever its `ex`.
    pub fn expire_file_urls(&self) {
        change(&self.state, |state| state.files.signature += 1);
    }
}

/// Faults and rate limits.
impl FakeDiscord {
    /// Makes the next call of a kind go wrong. Several faults for one kind apply in order.
    pub fn fail_next(&self, kind: Kind, fault: Fault) {
        self.fail_nth(kind, 1, fault);
    }

    /// Makes the `nth` coming call of a kind go wrong, counting from 1.
    pub fn fail_nth(&self, kind: Kind, nth: usize, fault: Fault) {
        let spared = nth.checked_sub(1).expect("calls count from 1");
        change(&self.state, |state| state.faults.push(Scripted { kind, spared, fault }));
    }

    /// Allows `limit` calls of each kind per channel and window, and says so in rate-limit
    /// headers. The excess gets a 429.
    pub fn limit_channels(&self, limit: u32, window: Duration) {
        change(&self.state, |state| state.buckets = Some(Buckets::new(limit, window)));
    }

    /// Ends a dispatched interaction's token: its callback gets 10062, and its webhook 50027.
    pub fn expire_token(&self, interaction: &Event) {
        change(&self.state, |state| {
            let known = state.interactions.get_mut(interaction.token());
            known.expect("a dispatched interaction").is_expired = true;
        });
    }
}

impl Drop for FakeDiscord {
    fn drop(&mut self) {
        change(&self.state, |state| {
            state.stopped = true;
            state.gateway.connections.clear();
        });
    }
}

async fn listen(scheme: &str) -> (TcpListener, String) {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.expect("a free port");
    let url = format!("{scheme}://{}", listener.local_addr().expect("a bound socket"));
    (listener, url)
}
