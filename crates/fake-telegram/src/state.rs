//! All that the fake remembers. It sits in a watch channel, so anything can wait for a change.

use std::collections::{BTreeMap, HashMap};

use bytes::Bytes;
use serde_json::Value;

use crate::{Call, Fault, Update};

#[derive(Debug, Default)]
pub(crate) struct State {
    pub(crate) token: String,
    pub(crate) webhook: Option<String>,
    pub(crate) stopped: bool,

    pub(crate) calls: Vec<Call>,
    pub(crate) sent: Vec<Call>,
    /// How many of `sent` the test has taken one by one.
    pub(crate) taken: usize,
    /// The bot's messages as they now stand, by chat and message id.
    pub(crate) messages: HashMap<(i64, i64), Value>,
    pub(crate) files: HashMap<String, Bytes>,

    /// Unconfirmed updates, by id.
    pub(crate) updates: BTreeMap<i64, Value>,
    pub(crate) last_update_id: i64,
    /// Counts calls to `getUpdates`, so that a waiting one sees when it has been replaced.
    pub(crate) polls: u64,

    pub(crate) faults: Vec<(String, Fault)>,
    pub(crate) blocked: Vec<i64>,
    pub(crate) migrations: Vec<(i64, i64)>,
    pub(crate) topics: Vec<(i64, i64)>,
}

impl State {
    pub(crate) fn calls_to(&self, method: &str) -> impl Iterator<Item = &Call> {
        self.calls.iter().filter(move |call| call.is(method))
    }

    pub(crate) fn take_fault(&mut self, call: &Call) -> Option<Fault> {
        let index = self.faults.iter().position(|(method, _)| call.is(method))?;
        Some(self.faults.remove(index).1)
    }

    pub(crate) fn queue(&mut self, update: &Update) {
        self.last_update_id += 1;
        let mut json = update.to_json();
        json["update_id"] = self.last_update_id.into();
        self.updates.insert(self.last_update_id, json);
    }

    pub(crate) fn add_file(&mut self, bytes: Bytes) -> String {
        let id = format!("file-{}", self.files.len() + 1);
        self.files.insert(id.clone(), bytes);
        id
    }
}
