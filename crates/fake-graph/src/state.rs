//! Everything that the fake remembers.

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use tokio::sync::watch;

use crate::{Account, Call, Kind, call::bare_recipient, fault::Scripted, files::Files};

#[derive(Debug, Default)]
pub(crate) struct State {
    pub(crate) accounts: Vec<Account>,
    pub(crate) contacts: HashMap<String, Contact>,
    /// By account and user.
    pub(crate) profiles: HashMap<(String, String), Value>,
    pub(crate) closed_windows: HashSet<String>,
    pub(crate) files: Files,
    pub(crate) faults: Vec<Scripted>,
    pub(crate) calls: Vec<Call>,
    /// The accepted messages. A delay makes their order differ from that of `calls`.
    pub(crate) messages: Vec<Call>,
    /// How many of each recipient's messages the test has waited for.
    pub(crate) taken: HashMap<String, usize>,
    pub(crate) stopped: bool,
    last_id: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct Contact {
    pub(crate) wa_id: Option<String>,
    pub(crate) user_id: Option<String>,
}

impl State {
    pub(crate) fn next_id(&mut self) -> String {
        self.last_id += 1;
        (900_000_000_000_000 + self.last_id).to_string()
    }

    pub(crate) fn calls_of(&self, kind: Kind) -> impl Iterator<Item = &Call> {
        self.calls.iter().filter(move |call| call.kind == kind)
    }

    pub(crate) fn messages_for(&self, recipient: &str) -> impl Iterator<Item = &Call> {
        let wanted = Some(bare_recipient(recipient));
        self.messages
            .iter()
            .filter(move |call| call.recipient.as_deref().map(bare_recipient) == wanted)
    }

    pub(crate) fn sent_message(&self, id: &str) -> Option<&Call> {
        self.messages.iter().find(|call| call.message_id.as_deref() == Some(id))
    }
}

pub(crate) fn change<T>(state: &watch::Sender<State>, change: impl FnOnce(&mut State) -> T) -> T {
    let mut outcome = None;
    state.send_modify(|state| outcome = Some(change(state)));
    outcome.expect("the closure has run")
}
