//! The sidecar, from this side: keeping it running, and speaking with it.

mod event;
mod handover;
mod intake;
mod leftovers;
mod lifetime;
mod link;
mod process;
mod requests;
mod transfers;
mod wire;

use std::time::Duration;

use botmesh_spi::{BoxFuture, Connection, Host};
use futures_util::future::Shared;
use tokio::{
    sync::Notify,
    time::{Instant, sleep},
};

pub(crate) use self::{
    lifetime::{Lifetime, receive},
    link::{Link, Slot},
    wire::TestSeam,
};
use crate::Baileys;

const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// A sidecar that lasts this long starts the backoff over.
const STEADY: Duration = Duration::from_secs(60);

type Closing = Shared<BoxFuture<'static, ()>>;

/// Runs one sidecar after another until `closing`, and the last until `stop`. Dropping this kills it.
async fn supervise(baileys: &Baileys, host: &dyn Host, closing: &Closing, stop: &Notify) {
    let mut wait = wire::first_wait(baileys);
    loop {
        let began = Instant::now();
        let Err(error) = process::run(baileys, host, closing, stop).await else { return };
        tracing::warn!(err = %error, account = %baileys.account, "the Baileys sidecar is down");
        host.connection(&baileys.account, Connection::Disconnected(error));
        if began.elapsed() > STEADY {
            wait = wire::first_wait(baileys);
        }
        if until(closing, sleep(wait)).await.is_none() {
            return;
        }
        wait = (wait * 2).min(LONGEST_WAIT);
    }
}

/// `None` if the bot closes first.
async fn until<T>(closing: &Closing, work: impl Future<Output = T>) -> Option<T> {
    tokio::select! {
        biased;
        () = closing.clone() => None,
        outcome = work => Some(outcome),
    }
}
