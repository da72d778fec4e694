//! The handle to a bot, and what can be done with it from outside a turn.

mod access;
mod broadcast;
mod chats;
mod dead_letters;
mod guard;
mod handoff;
mod inspect;
mod jobs;
mod lifecycle;
mod listeners;
mod metrics;
mod privacy;
mod profile;
mod readiness;
mod signals;
mod trigger;

use std::{fmt, net::SocketAddr, sync::Arc};

pub use access::Subject;
use arc_swap::{ArcSwap, ArcSwapOption};
use botmesh_internal::clock::Clock;
use botmesh_spi::{
    Entry, Timestamp, Transport,
    store::{Coordinator, Store},
};
pub use broadcast::{Broadcast, BroadcastProgress, Tally};
pub use chats::ChatSummary;
pub use dead_letters::{DeadLetter, DeadLetterId, DeadLetterKind};
pub use handoff::{HandedOff, Handoff};
pub use inspect::{Inspection, WaitingConversation};
use parking_lot::Mutex;
pub use profile::StoredValues;
pub use readiness::Readiness;
pub use trigger::{Ticket, Triggered};

use crate::{
    BuildError, Builder, ChatKey, Command, Delivery, Draft, Error, ReplyWindow, SendError,
    TurnRecord,
    builder::ForBot,
    config::Settings,
    engine::{
        AccessLists, Engine, Records, queue_outside_turn,
        transcript::{self, Page},
    },
    metrics::{CustomCounters, Metrics},
    server::{self, Endpoints, Server, Turnstile},
    wiring::{Additions, Wiring},
};

/// A bot. This is a handle: clones are cheap and all mean the same bot.
///
/// Dropping it does not stop a bot that has started.
#[derive(Clone)]
pub struct Bot(pub(crate) Arc<Shared>);

/// What lasts across stops and starts.
pub(crate) struct Shared {
    pub(crate) store: Records,
    pub(crate) coordinator: Option<Arc<dyn Coordinator>>,
    pub(crate) settings: Settings,
    pub(crate) clock: Clock,
    pub(crate) transports: Vec<Arc<dyn Transport>>,
    /// Without the pages, which come and go with the wiring.
    pub(crate) endpoints: Endpoints,
    pub(crate) additions: Mutex<Additions>,
    pub(crate) wiring: ArcSwap<Wiring>,
    /// Fires when the wiring has been replaced.
    pub(crate) rewired: tokio::sync::Notify,
    pub(crate) metrics: Metrics,
    custom_counters: CustomCounters,
    pub(crate) access: AccessLists,
    pub(crate) turnstile: Turnstile,
    engine: ArcSwapOption<Engine>,
    /// Held for the whole of a start or a stop.
    server: Arc<tokio::sync::Mutex<Option<Server>>>,
    address: Mutex<Option<SocketAddr>>,
    metrics_address: Mutex<Option<SocketAddr>>,
    /// Whether the bot has started and not finished stopping.
    is_up: tokio::sync::watch::Sender<bool>,
}

impl Bot {
    /// Begins a bot that keeps everything in `store`. It is as durable as that store is.
    pub fn builder(store: impl Store) -> Builder {
        Builder::new(Box::new(store))
    }

    pub(crate) fn new(
        base: ForBot,
        settings: Settings,
        endpoints: Endpoints,
        additions: Additions,
    ) -> Result<Self, BuildError> {
        let ForBot { store, coordinator, clock, transports, .. } = base;
        let wiring = ArcSwap::from_pointee(Wiring::new(&additions, &settings, &endpoints)?);
        let (rewired, access, turnstile, engine, server, address, is_up) = Default::default();
        let (additions, metrics) = (additions.into(), Metrics::new());
        Ok(Self(Arc::new(Shared {
            store: Records::new(store),
            coordinator,
            settings,
            clock,
            transports,
            endpoints,
            additions,
            wiring,
            rewired,
            metrics,
            custom_counters: CustomCounters::default(),
            access,
            turnstile,
            engine,
            server,
            address,
            metrics_address: Mutex::default(),
            is_up,
        })))
    }

    pub(crate) fn wiring(&self) -> Arc<Wiring> {
        self.0.wiring.load_full()
    }

    pub(crate) fn running(&self) -> Result<Arc<Engine>, Error> {
        self.engine().ok_or(Error::NotRunning)
    }

    pub(crate) fn engine(&self) -> Option<Arc<Engine>> {
        self.0.engine.load_full()
    }

    /// Sends to any chat, behind whatever is already queued for it.
    ///
    /// This is not part of any turn. Give the [`Draft`] an idempotency key if the call may repeat.
    pub async fn send(
        &self,
        chat: &ChatKey,
        draft: impl Into<Draft>,
    ) -> Result<Delivery, SendError> {
        let engine = self.engine().ok_or(SendError::NotRunning)?;
        queue_outside_turn(&engine, chat, draft.into()).await?.wait(&engine).await
    }

    /// Whether a chat's platform lets the bot send it anything but a template.
    pub async fn reply_window(&self, chat: &ChatKey) -> Result<ReplyWindow, Error> {
        Ok(self.running()?.lock(chat).await?.reply_window())
    }

    /// The time on the bot's clock, which tests can pause.
    pub fn now(&self) -> Timestamp {
        self.0.clock.now()
    }

    /// Its commands, its plugins' included, in the order in which they were added.
    pub fn commands(&self) -> Vec<Command> {
        self.wiring().routes.commands().cloned().collect()
    }

    /// What its commands [start with](crate::Config::command_prefix).
    pub fn command_prefix(&self) -> &str {
        &self.0.settings.command_prefix
    }

    /// The newest `limit` rows of a chat's transcript, oldest first. For the page before that, pass
    /// the first row's `seq` as `before`.
    pub async fn transcript(
        &self,
        chat: &ChatKey,
        before: Option<u64>,
        limit: usize,
    ) -> Result<Vec<Entry>, Error> {
        Ok(transcript::page(&self.0.store, chat, Page::Before(before), limit).await?)
    }

    /// The newest `limit` finished turns of a chat, oldest first. For the page before that, pass
    /// the first one's `number` as `before`.
    pub async fn turns(
        &self,
        chat: &ChatKey,
        before: Option<u64>,
        limit: usize,
    ) -> Result<Vec<TurnRecord>, Error> {
        Ok(transcript::turns(&self.0.store, chat, before, limit).await?)
    }

    /// The transports' routes with `/healthz` and `/readyz`, to merge into the application's own
    /// server. Until the bot [starts](Self::start), the transports' answer 503.
    pub fn router(&self) -> axum::Router {
        server::router(self)
    }

    /// The address that the bot is serving on, if it is.
    pub fn local_addr(&self) -> Option<SocketAddr> {
        *self.0.address.lock()
    }

    /// The metrics' [own address](crate::Config::metrics_listen), if the bot is serving on one.
    pub fn metrics_addr(&self) -> Option<SocketAddr> {
        *self.0.metrics_address.lock()
    }
}

impl fmt::Debug for Bot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let transports: Vec<_> =
            self.0.transports.iter().map(|transport| transport.name()).collect();
        f.debug_struct("Bot").field("transports", &transports).finish_non_exhaustive()
    }
}
