//! Stores the sidecar's events.

use std::time::Duration;

use botmesh_spi::{Event, Host, HostError, Id};
use botmesh_whatsapp_text::Owners;
use futures_util::FutureExt as _;
use serde_json::Value;
use tokio::sync::Mutex;

use super::{Closing, event, leftovers::Leftovers, wire::Failure};
use crate::address::is_lid;

pub(super) struct Intake<'a> {
    account: &'a Id,
    owners: Owners<'a>,
    leftovers: Leftovers<'a>,
    closing: &'a Closing,
    /// Whether an earlier run's may be waiting. Its lock guards their notes.
    has_leftovers: Mutex<bool>,
}

impl<'a> Intake<'a> {
    pub(super) fn new(host: &'a dyn Host, account: &'a Id, closing: &'a Closing) -> Self {
        let (owners, leftovers) = (Owners::new(host, is_lid), Leftovers { host, account });
        Self { account, owners, leftovers, closing, has_leftovers: Mutex::new(true) }
    }

    pub(super) async fn take(&self, written: Vec<Value>) -> Result<(), Failure> {
        let events = written.iter().map(|it| event::read(self.account, it));
        let events: Vec<Event> = events.collect::<Option<_>>().ok_or_else(Failure::unreadable)?;
        if self.is_closing() {
            let _notes = self.has_leftovers.lock().await;
            return self.leftovers.add(&events, &written).await.map_err(Failure::retry);
        }
        self.try_leftovers().await.map_err(Failure::retry)?;
        self.owners.admit(events).await.map_err(Failure::retry)
    }

    /// Runs beside the sidecar, as a bot whose backlog is full has to send before it can take them.
    pub(super) async fn admit_leftovers(&self) {
        while !self.is_closing() && self.try_leftovers().await.is_err() {
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }

    fn is_closing(&self) -> bool {
        self.closing.clone().now_or_never().is_some()
    }

    async fn try_leftovers(&self) -> Result<(), HostError> {
        let mut has_leftovers = self.has_leftovers.lock().await;
        if *has_leftovers && let Some(written) = self.leftovers.load().await? {
            let events = written.iter().filter_map(|it| event::read(self.account, it));
            self.owners.admit(events.collect()).await?;
            self.leftovers.clear().await?;
        }
        *has_leftovers = false;
        Ok(())
    }
}
