//! How many shards to run, and when each may open a new session.
//!
//! A bot that opens more than its budget for a day has its token reset.

use std::time::Duration;

use botmesh_spi::{Connection, ErrorClass, Host, TransportError};
use serde::Deserialize;
use tokio::{
    sync::{Mutex, MutexGuard},
    time::{Instant, sleep, sleep_until},
};
use twilight_gateway::ShardId;

use super::{Gateway, backoff::Backoff};
use crate::{api::Request, config::gateway_root, session::Session};

/// The time between two new sessions in one bucket.
const SPACING: Duration = Duration::from_secs(5);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// A spent budget is looked at again this often at least, whatever time was named.
const LONGEST_BUDGET_WAIT: Duration = Duration::from_secs(600);

#[derive(Default, Deserialize)]
#[serde(default)]
struct Advice {
    url: String,
    shards: u32,
    session_start_limit: Budget,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Budget {
    remaining: Option<u32>,
    /// In milliseconds.
    reset_after: u64,
    max_concurrency: u32,
}

pub(super) struct Plan {
    pub(super) url: String,
    pub(super) shards: u32,
    /// When each bucket may next identify.
    buckets: Vec<Mutex<Instant>>,
}

/// A bucket's turn to identify, which lasts until this is dropped.
pub(super) struct Permit<'a> {
    next: MutexGuard<'a, Instant>,
    pub(super) is_used: bool,
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        if self.is_used {
            *self.next = Instant::now() + SPACING;
        }
    }
}

impl Plan {
    pub(super) async fn ask(session: &Session, host: &dyn Host) -> Self {
        let Advice { url, shards, session_start_limit: budget } = advice(session, host).await;
        let shards = shards.max(1);
        let buckets = (0..budget.max_concurrency.clamp(1, shards)).map(|_| Instant::now().into());
        Self { url, shards, buckets: buckets.collect() }
    }
}

impl Gateway<'_> {
    pub(super) async fn permit(&self, shard: ShardId) -> Permit<'_> {
        let bucket = shard.number() as usize % self.plan.buckets.len();
        let next = self.plan.buckets[bucket].lock().await;
        sleep_until(*next).await;
        loop {
            let budget = advice(self.session, &**self.host).await.session_start_limit;
            // The buckets before this one may be spending theirs at this moment.
            if budget.remaining.is_none_or(|remaining| remaining as usize > bucket) {
                return Permit { next, is_used: false };
            }
            let wait = Duration::from_millis(budget.reset_after);
            let detail = format!(
                "the bot has used up its new Discord sessions for the day, and connects in {} s: look for a process that keeps restarting",
                wait.as_secs()
            );
            self.host.report(TransportError::new(ErrorClass::SlowDownAccount(wait), detail));
            sleep(wait.clamp(Duration::from_secs(1), LONGEST_BUDGET_WAIT)).await;
        }
    }
}

/// Asks until there is an answer, whose URL is then the one to connect to.
async fn advice(session: &Session, host: &dyn Host) -> Advice {
    let (configured, mut backoff) = (&session.settings.gateway_url, Backoff::default());
    loop {
        let new_token = session.new_token.notified();
        let advice = match session.api.fetch(Request::get(&["gateway", "bot"])).await {
            // A gateway that is not Discord's may have no such route, and no budget.
            Err(failure) if failure.has_status(&[404]) && configured.is_some() => {
                Ok(Advice::default())
            }
            advice => advice.map_err(|failure| failure.during("cannot ask for the gateway")),
        };
        let error = match advice {
            Ok(advice) => match configured.clone().or_else(|| gateway_root(&advice.url)) {
                Some(url) => return Advice { url, ..advice },
                None => TransportError::new(
                    ErrorClass::Retry,
                    "Discord named no gateway: check the API's URL",
                ),
            },
            Err(error) => error,
        };
        let mut pause = backoff.next(LONGEST_PAUSE);
        match error.class() {
            ErrorClass::Unavailable => {
                host.connection(&session.account.id, Connection::Disconnected(error));
                new_token.await;
                continue;
            }
            ErrorClass::SlowDown(wait) | ErrorClass::SlowDownAccount(wait) => {
                pause = pause.max(wait)
            }
            _ => {}
        }
        host.report(error);
        sleep(pause).await;
    }
}
