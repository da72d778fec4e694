//! What exists between a start and a stop.

use std::sync::{Arc, Weak};

use botmesh_spi::{Account, Command, Host, Id};
use parking_lot::Mutex;
use tokio::sync::Notify;
use twilight_gateway::Intents;

use crate::{api::Api, config::Settings, interactions::Interactions, notes::Notes, send::Nonces};

pub(crate) struct Session {
    pub(crate) account: Account,
    pub(crate) application: Mutex<Id>,
    pub(crate) commands: Mutex<Vec<Command>>,
    pub(crate) intents: Intents,
    pub(crate) settings: Settings,
    pub(crate) api: Arc<Api>,
    /// Weak because the engine owns the transport.
    pub(crate) host: Weak<dyn Host>,
    /// Wakes the shards that Discord has shut out.
    pub(crate) new_token: Notify,
    pub(crate) interactions: Interactions,
    pub(crate) nonces: Nonces,
}

impl Session {
    pub(crate) fn notes<'a>(&'a self, host: &'a dyn Host) -> Notes<'a> {
        Notes { host, account: &self.account.id, user: None }
    }
}
