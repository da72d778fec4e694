//! Stores the sidecar's events.
//!
//! A stopping bot admits nothing, yet WhatsApp counts what the sidecar holds as delivered. Those events
//! wait in a note for the next run, on whichever replica.

use std::time::Duration;

use botmesh_spi::{Host, HostError, Id, Note, Refusal, TransportError};
use botmesh_whatsapp_text::Owners;
use futures_util::FutureExt as _;
use serde_json::Value;
use tokio::sync::Mutex;

use super::{Closing, event, wire::Failure};
use crate::address::is_lid;

const LEFTOVERS: &str = "leftover-events";

pub(super) struct Intake<'a> {
    host: &'a dyn Host,
    account: &'a Id,
    closing: &'a Closing,
    /// Whether an earlier run's may be waiting. Its lock guards the note.
    has_leftovers: Mutex<bool>,
}

impl<'a> Intake<'a> {
    pub(super) fn new(host: &'a dyn Host, account: &'a Id, closing: &'a Closing) -> Self {
        Self { host, account, closing, has_leftovers: Mutex::new(true) }
    }

    pub(super) async fn take(&self, event: Value) -> Result<(), Failure> {
        let read = event::read(self.account, &event).ok_or_else(Failure::unreadable)?;
        if self.is_closing() {
            return self.leave_over(event).await.map_err(Failure::retry);
        }
        self.try_leftovers().await.map_err(Failure::retry)?;
        self.owners().admit(vec![read]).await.map_err(Failure::retry)
    }

    /// Runs beside the sidecar, as a bot whose backlog is full has to send before it can take them.
    pub(super) async fn admit_leftovers(&self) {
        while !self.is_closing() && self.try_leftovers().await.is_err() {
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }

    fn owners(&self) -> Owners<'_> {
        Owners::new(self.host, is_lid)
    }

    fn is_closing(&self) -> bool {
        self.closing.clone().now_or_never().is_some()
    }

    async fn try_leftovers(&self) -> Result<(), HostError> {
        let mut has_leftovers = self.has_leftovers.lock().await;
        let leftovers = if *has_leftovers { self.leftovers().await? } else { Vec::new() };
        if !leftovers.is_empty() {
            let events = leftovers.iter().filter_map(|it| event::read(self.account, it));
            self.owners().admit(events.collect()).await?;
            self.host.save_all(&[(self.note(), None)]).await?;
        }
        *has_leftovers = false;
        Ok(())
    }

    async fn leave_over(&self, event: Value) -> Result<(), HostError> {
        let _note = self.has_leftovers.lock().await;
        let mut events = self.leftovers().await?;
        events.push(event);
        self.host.save(self.note(), Value::from(events).to_string().into(), None).await
    }

    async fn leftovers(&self) -> Result<Vec<Value>, HostError> {
        let Some(saved) = self.host.load(self.note()).await? else { return Ok(Vec::new()) };
        Ok(serde_json::from_slice(&saved).unwrap_or_else(|_| {
            let detail = "the events left from the last stop are unreadable";
            self.host.report(TransportError::permanent(Refusal::Invalid, detail));
            Vec::new()
        }))
    }

    fn note(&self) -> Note<'_> {
        Note::of_account(self.account, LEFTOVERS)
    }
}
