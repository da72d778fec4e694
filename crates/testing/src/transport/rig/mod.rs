//! A transport in a real bot, with the steps that the checks share.

mod host;
mod probe;
mod server;

use std::{sync::Arc, time::Duration};

use botmesh_core::{Bot, ChatKey, Config, Delivery, MemoryStore};
use botmesh_spi::{
    Capabilities, Content, Envelope, Event, EventKind, Id, Message, Origin, Sent, Transport,
    TransportError,
};
pub(super) use host::{Admission, Record};
use probe::Probe;
pub use server::Server;
use tokio::time::{sleep, timeout};

use super::{Arrival, Platform};

/// Less than the time after which a stopping bot gives up on its transports.
const PATIENCE: Duration = Duration::from_secs(25);
const GLANCE: Duration = Duration::from_millis(10);

/// Panics, saying what was `expected`, if the future takes too long.
pub(super) async fn within<T>(expected: &str, future: impl Future<Output = T>) -> T {
    let outcome = timeout(PATIENCE, future).await;
    outcome.unwrap_or_else(|_| panic!("waited {PATIENCE:?} for {expected}"))
}

/// A user's message, as the transport admitted it.
pub(super) struct Heard {
    pub(super) event: Event,
    pub(super) message: Message,
}

pub(super) struct Rig<P: Platform> {
    pub(super) platform: P,
    pub(super) transport: Arc<P::Transport>,
    pub(super) can: Capabilities,
    pub(super) record: Arc<Record>,
    pub(super) bot: Bot,
    store: MemoryStore,
}

impl<P: Platform> Rig<P> {
    pub(super) async fn start(platform: P) -> Self {
        Self::start_on(platform, MemoryStore::new(), Arc::default()).await
    }

    /// Starts, and has the user write first, which names the chat and opens any reply window.
    pub(super) async fn in_chat(platform: P) -> (Self, Heard) {
        let mut rig = Self::start(platform).await;
        let heard = rig.hear("hello").await;
        (rig, heard)
    }

    async fn start_on(platform: P, store: MemoryStore, record: Arc<Record>) -> Self {
        let transport = Arc::new(platform.transport());
        let bot = Bot::builder(store.clone())
            .config(Config::new().pacing(false))
            .transport(Probe { transport: transport.clone(), record: record.clone() })
            .build()
            .unwrap_or_else(|error| panic!("no bot can be built with this transport: {error}"));
        let rig = Self { platform, can: transport.capabilities(), transport, record, bot, store };
        rig.resume().await;
        rig
    }

    pub(super) async fn resume(&self) {
        let started = within("`start` to return", self.bot.start()).await;
        started.unwrap_or_else(|error| panic!("expected the transport to start, got: {error}"));
    }

    pub(super) async fn stop(&self) {
        within("a stop: `receive` has to return once `closing` resolves", self.bot.stop()).await;
    }

    /// As a new process would: a new transport, on the same store.
    pub(super) async fn restart(self) -> Self {
        self.stop().await;
        Self::start_on(self.platform, self.store, self.record).await
    }

    pub(super) fn server(&self) -> Server {
        Server::new(self.transport.clone(), self.record.host())
    }

    pub(super) async fn say(&mut self, text: &str) -> Arrival {
        let server = self.server();
        within("`Platform::say` to return", self.platform.say(text, &server)).await
    }

    pub(super) async fn hear(&mut self, text: &str) -> Heard {
        let arrival = self.say(text).await;
        self.take_in(&arrival).await
    }

    pub(super) async fn hear_again(&mut self, arrival: &Arrival) -> Heard {
        if arrival.0.is_none() {
            self.platform.push_again().await;
        }
        self.take_in(arrival).await
    }

    pub(super) async fn take_in(&self, arrival: &Arrival) -> Heard {
        if let Some(request) = &arrival.0 {
            let status = self.server().serve(request.clone()).await.status();
            assert!(status.is_success(), "expected 200 for an authentic request, got {status}");
        }
        self.next_message("pass each to `Host::admit`, a repeated one too").await
    }

    pub(super) async fn next_message(&self, fix: &str) -> Heard {
        let next = async {
            loop {
                match self.record.take_event() {
                    Some(event) => {
                        if let EventKind::Message(message) = &event.kind
                            && event.origin == Origin::User
                        {
                            return Heard { message: message.clone(), event };
                        }
                    }
                    None => sleep(GLANCE).await,
                }
            }
        };
        timeout(PATIENCE, next).await.unwrap_or_else(|_| {
            let told = self.record.told();
            panic!("the user's message was not admitted: {fix}. The host was told: {told:#?}")
        })
    }

    pub(super) async fn received(&mut self) -> Vec<String> {
        let server = self.server();
        within("`Platform::received` to return", self.platform.received(&server)).await
    }

    /// Waits until the user has more than `known` messages, and returns the rest.
    pub(super) async fn received_after(&mut self, known: usize) -> Vec<String> {
        within("the message that was sent to show in `Platform::received`", async {
            loop {
                match self.received().await {
                    mut all if all.len() > known => return all.split_off(known),
                    _ => sleep(GLANCE).await,
                }
            }
        })
        .await
    }

    /// Sends a text through the engine, whose transcript is what some platforms show, and checks
    /// that the user gets just that.
    pub(super) async fn expect_shown(&mut self, to: &Heard, what: &str, text: &str) {
        let known = self.received().await.len();
        let chat = ChatKey::new(self.transport.name(), &to.event.account, &to.event.chat.id);
        match self.bot.send(&chat, text).await {
            Ok(Delivery::Sent(_)) => {}
            Ok(_) => panic!("{what} did not go out. The host was told: {:#?}", self.record.told()),
            Err(error) => panic!("{}", refusal(what, &error)),
        }
        let shown = self.received_after(known).await;
        let brief = |text: &str| format!("{:.100} ({} bytes)", format!("{text:?}"), text.len());
        assert!(
            shown == [text],
            "{what} was changed on its way to the user: expected {}, got {}. Escape what the \
             platform reads as markup, and never trim, split or cut a text",
            brief(text),
            shown.iter().map(|text| brief(text)).collect::<Vec<_>>().join(" and "),
        );
    }

    /// One call to `send`, past the engine, which would adapt the content and retry.
    pub(super) async fn attempt(&self, envelope: Envelope<'_>) -> Result<Sent, TransportError> {
        let host = self.record.host();
        let outcome = within("`send` to return", self.transport.send(&host, envelope)).await;
        self.record.tell(&outcome);
        outcome
    }

    /// Returns the new message's ref.
    pub(super) async fn expect_accepted(
        &self,
        to: &Heard,
        what: &str,
        content: impl Into<Content>,
    ) -> Id {
        let outcome = self.attempt(to.reply(&content.into())).await;
        outcome.unwrap_or_else(|error| panic!("{}", refusal(what, &error))).id
    }
}

impl Heard {
    pub(super) fn reply<'a>(&'a self, content: &'a Content) -> Envelope<'a> {
        Envelope::new(&self.event.account, &self.event.chat.id, content, fastrand::u128(..))
    }
}

pub(super) fn refusal(what: &str, error: &dyn std::error::Error) -> String {
    format!(
        "{what} is within the declared capabilities, and was refused: {error}. Declare only what \
         the platform takes, or mend the request"
    )
}
