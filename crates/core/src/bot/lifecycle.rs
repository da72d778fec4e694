//! Starting and stopping.

use botmesh_internal::records::FORMAT;
use botmesh_spi::{
    Id,
    store::{Body, Key, Kind, Record},
};
use futures_util::future::{FutureExt as _, OptionFuture, join_all};
use tokio::time::timeout;

use super::signals::Signals;
use crate::{
    Bot, Error, Event,
    engine::{Engine, Records, read},
    server::Server,
};

const DEFAULT_ADDRESS: &str = "127.0.0.1:8080";

impl Bot {
    /// Starts the bot, and stops it again on Ctrl-C or SIGTERM. A second signal cuts the stop
    /// short. It also returns if something else stops the bot.
    ///
    /// If the program has no `tracing` subscriber or `log` logger by now, this installs a subscriber that
    /// prints botmesh's warnings and errors to stderr.
    pub async fn run(&self) -> Result<(), Error> {
        crate::fallback_log::install();
        let mut signals = Signals::new().map_err(Error::Signals)?;
        let needs_http = self.wiring().endpoints.are_needed();
        let address = self.0.settings.listen.as_deref().or(needs_http.then_some(DEFAULT_ADDRESS));
        tokio::select! {
            started = self.start_on(address) => started?,
            // Nothing has been admitted yet, so there is nothing to wait for.
            () = signals.next() => return Ok(()),
        }
        let mut is_up = self.0.is_up.subscribe();
        tokio::select! {
            _ = is_up.wait_for(|is_up| !is_up) => return Ok(()),
            () = signals.next() => {}
        }
        tokio::select! {
            () = self.stop() => {}
            () = signals.next() => tracing::warn!("stopping without waiting for running turns"),
        }
        Ok(())
    }

    /// Connects the transports, resumes stored work, and serves HTTP if there is an address to
    /// [listen](crate::Config::listen) on. If it fails, nothing is left running. If the bot is
    /// running already, it does nothing.
    pub async fn start(&self) -> Result<(), Error> {
        self.start_on(self.0.settings.listen.as_deref()).await
    }

    async fn start_on(&self, address: Option<&str>) -> Result<(), Error> {
        let mut server = self.0.server.lock().await;
        if self.engine().is_some() {
            return Ok(());
        }
        check_format(&self.0.store).await?;
        self.0.access.load(&self.0.store).await?;
        let engine = Engine::connect(self).await?;
        let bind = |address: Option<_>| {
            OptionFuture::from(address.map(Server::bind)).map(Option::transpose)
        };
        let metrics_address = self.0.settings.metrics_listen.as_deref();
        let (main, metrics) = match tokio::try_join!(bind(address), bind(metrics_address)) {
            Ok(listeners) => listeners,
            Err(error) => {
                engine.disconnect().await;
                engine.leave_cluster().await;
                return Err(error);
            }
        };
        *self.0.address.lock() = main.as_ref().map(|(_, bound)| *bound);
        *self.0.metrics_address.lock() = metrics.as_ref().map(|(_, bound)| *bound);
        self.0.engine.store(Some(engine.clone()));
        if let Some((listener, bound)) = main {
            server.get_or_insert_default().serve_bot(listener, self.clone());
            tracing::info!(address = %bound, "listening");
        }
        if let Some((listener, bound)) = metrics {
            server.get_or_insert_default().serve_metrics(listener, self.clone());
            tracing::info!(address = %bound, "serving metrics");
        }
        engine.open();
        self.0.is_up.send_replace(true);
        self.emit(|| Event::Ready);
        Ok(())
    }

    /// Closes intake, gives running turns [time](crate::Config::stop_grace) to finish, and stops
    /// the transports. The bot can then start again.
    ///
    /// Unread messages and queued sends wait in a durable store, or go to other replicas. With the memory store they are
    /// answered and sent first. Once begun, the stop goes on even if this future is dropped.
    pub async fn stop(&self) {
        self.shut_down(true).await;
    }

    /// Stops at once, as if the process had been killed: running turns and sends are dropped where
    /// they are, and listeners are not told.
    pub async fn abort(&self) {
        self.shut_down(false).await;
    }

    async fn shut_down(&self, is_graceful: bool) {
        let mut server = self.0.server.clone().lock_owned().await;
        let Some(engine) = self.engine() else { return };
        let bot = self.clone();
        let stop = async move {
            if is_graceful {
                let grace = bot.0.settings.stop_grace;
                let _ = timeout(grace, join_all(bot.notify(Event::Stopping))).await;
                if timeout(grace, engine.drain()).await.is_err() {
                    tracing::warn!("some turns or sends did not finish in time");
                }
            }
            bot.0.engine.store(None);
            engine.halt().await;
            engine.disconnect().await;
            if is_graceful {
                engine.leave_cluster().await;
            }
            if let Some(server) = server.take() {
                server.close().await;
            }
            *bot.0.address.lock() = None;
            *bot.0.metrics_address.lock() = None;
            let listeners = if is_graceful { bot.notify(Event::Stopped) } else { Vec::new() };
            // A listener may want to start the bot again.
            drop(server);
            join_all(listeners).await;
            bot.0.is_up.send_replace(bot.engine().is_some());
        };
        if let Err(err) = tokio::spawn(stop).await {
            tracing::error!(%err, "the stop did not complete");
        }
    }
}

pub(super) fn format_key() -> Key {
    Key::named(&Id::EMPTY, Kind::Setting, "format")
}

/// Marks a new store with this version's format, and refuses one of a later version.
async fn check_format(store: &Records) -> Result<(), Error> {
    match read::value_or_put(store, Record::new(format_key(), Body::new(FORMAT))).await? {
        found if found > FORMAT => Err(Error::NewerData { found, known: FORMAT }),
        _ => Ok(()),
    }
}
