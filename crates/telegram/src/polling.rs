//! Updates that the bot fetches by long polling.

use std::time::Duration;

use botmesh_spi::{BoxFuture, Connection, ErrorClass, Host};
use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::value::RawValue;
use teloxide_core::payloads::DeleteWebhook;
use tokio::time::{Instant, sleep};

use crate::{
    api::{Failure, Request},
    decode::UPDATE_KINDS,
    session::Session,
};

/// How long Telegram holds a poll open, and how much longer we wait before calling it lost.
const HOLD: Duration = Duration::from_secs(30);
const SLACK: Duration = Duration::from_secs(10);
/// Telegram cuts a batch to one update if an offset is repeated sooner than this.
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
/// The least time between polls that bring nothing new, should a server not hold them open.
const IDLE_INTERVAL: Duration = Duration::from_millis(250);
const CONFIRM_TIMEOUT: Duration = Duration::from_secs(2);

/// teloxide's own has a 32-bit offset and lacks the newer kinds of update.
#[derive(Serialize)]
struct GetUpdates {
    #[serde(skip_serializing_if = "Option::is_none")]
    offset: Option<i64>,
    limit: u8,
    timeout: u64,
    allowed_updates: &'static [&'static str],
}

/// Each update is kept as text, so that a bad one cannot spoil the others.
type Batch = Vec<Box<RawValue>>;

pub(crate) struct Poller<'a> {
    session: &'a Session,
    host: &'a dyn Host,
    /// Asking for this offset makes Telegram forget every update below it.
    offset: Option<i64>,
    backoff: Duration,
    disconnected: bool,
}

impl<'a> Poller<'a> {
    pub(crate) fn new(session: &'a Session, host: &'a dyn Host) -> Self {
        Self { session, host, offset: None, backoff: FIRST_BACKOFF, disconnected: false }
    }

    pub(crate) async fn run(mut self, mut closing: BoxFuture<'_, ()>) {
        let mut pause = Duration::ZERO;
        loop {
            let (began, answer) = tokio::select! {
                biased;
                () = &mut closing => break,
                polled = self.poll_after(pause) => polled,
            };
            // Closing does not interrupt this, so the last offset tells just what was stored.
            pause = match answer {
                Ok(batch) => self.take_in(&batch, began).await,
                Err(failure) => self.recover(failure).await,
            };
        }
        self.confirm().await;
    }

    async fn poll_after(&self, pause: Duration) -> (Instant, Result<Batch, Failure>) {
        if !pause.is_zero() {
            tokio::select! {
                () = sleep(pause) => {}
                () = self.session.new_token.notified() => {}
            }
        }
        // Sends are paused until a poll succeeds, so that one must not be held open.
        let hold = if self.disconnected { Duration::ZERO } else { HOLD };
        let request = self.get_updates(100, hold).timeout(hold + SLACK);
        (Instant::now(), self.session.api.fetch(request).await)
    }

    fn get_updates(&self, limit: u8, hold: Duration) -> Request<'static> {
        let (offset, timeout) = (self.offset, hold.as_secs());
        Request::new(
            "getUpdates",
            &GetUpdates { offset, limit, timeout, allowed_updates: UPDATE_KINDS },
        )
    }

    /// Returns how long to wait before the next poll.
    async fn take_in(&mut self, batch: &Batch, began: Instant) -> Duration {
        if self.disconnected {
            self.disconnected = false;
            self.host.connection(&self.session.account, Connection::Connected);
        }
        let updates: Vec<_> = batch.iter().map(|update| update.get().as_bytes()).collect();
        if let Err(err) = self.session.take_in(self.host, updates).await {
            tracing::debug!(%err, "leaving a batch of updates with Telegram");
            return self.back_off();
        }
        self.backoff = FIRST_BACKOFF;
        // Ids can start again lower after a silent week, so the old offset is no floor.
        match offset_after(batch) {
            Some(next) if self.offset != Some(next) => {
                self.offset = Some(next);
                Duration::ZERO
            }
            _ => IDLE_INTERVAL.saturating_sub(began.elapsed()),
        }
    }

    /// Returns how long to wait before the next poll.
    async fn recover(&mut self, failure: Failure) -> Duration {
        let pause = self.back_off();
        let (class, webhook_in_the_way) = (failure.class(), failure.says("webhook is active"));
        if class == ErrorClass::Unavailable {
            self.disconnected = true;
            self.host.connection(&self.session.account, Connection::Disconnected(failure.into()));
        } else {
            self.host.report(failure.into());
        }
        if webhook_in_the_way {
            let request = Request::new("deleteWebhook", &DeleteWebhook::new()).timeout(SLACK);
            if let Err(failure) = self.session.api.call::<IgnoredAny>(request).await {
                self.host.report(failure.into());
            }
        }
        match class {
            ErrorClass::SlowDown(told) => told.max(FIRST_BACKOFF),
            _ => pause,
        }
    }

    fn back_off(&mut self) -> Duration {
        let pause = self.backoff;
        self.backoff = LONGEST_BACKOFF.min(pause * 2);
        pause
    }

    /// Tells Telegram what was stored. If this fails, the next start gets those updates again.
    async fn confirm(&self) {
        if self.offset.is_none() {
            return;
        }
        let request = self.get_updates(1, Duration::ZERO).timeout(CONFIRM_TIMEOUT);
        if let Err(err) = self.session.api.call::<IgnoredAny>(request).await {
            tracing::debug!(%err, "the last updates were not confirmed");
        }
    }
}

fn offset_after(batch: &Batch) -> Option<i64> {
    #[derive(Deserialize)]
    struct Numbered {
        update_id: i64,
    }
    let last = batch.iter().rev().find_map(|update| serde_json::from_str(update.get()).ok());
    last.map(|Numbered { update_id }| update_id.saturating_add(1))
}
