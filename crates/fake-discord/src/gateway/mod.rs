//! The gateway: connections, and the sessions that outlive them.

mod control;
mod intents;
mod protocol;
pub(crate) mod socket;

use std::{
    collections::{BTreeMap, HashMap},
    time::{Duration, Instant},
};

use serde_json::Value;
use tokio::sync::mpsc::UnboundedSender;

use crate::ids::id_of;

/// What `GET /gateway/bot` reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// Identifies left, of 1000. Each one counts down, and one too many is a violation.
    pub remaining: u32,
    /// How long until it is said to refill.
    pub reset_after: Duration,
    /// The recommended number of shards.
    pub shards: u64,
    /// Identifies allowed per five seconds.
    pub max_concurrency: u64,
}

impl Default for Budget {
    fn default() -> Self {
        let reset_after = Duration::from_hours(24);
        Self { remaining: 1000, reset_after, shards: 1, max_concurrency: 1 }
    }
}

/// A session that is connected, or can be resumed.
#[derive(Clone, Debug)]
pub struct Session {
    /// Its `session_id`.
    pub id: String,
    /// Its shard, and the number of shards.
    pub shard: [u64; 2],
    /// The intents that it asked for.
    pub intents: u64,
    /// The number of its last event.
    pub sequence: u64,
    /// The connection that its events go to.
    link: Option<u64>,
    /// The frames to replay, each with its number.
    log: Vec<(u64, String)>,
}

impl Session {
    /// Whether its events are going out, rather than only being kept.
    pub fn is_connected(&self) -> bool {
        self.link.is_some()
    }

    fn serves(&self, guild: Option<u64>) -> bool {
        guild.map_or(0, |guild| (guild >> 22) % self.shard[1]) == self.shard[0]
    }
}

#[derive(Debug, Default)]
pub(crate) struct Gateway {
    pub(crate) url: String,
    pub(crate) budget: Budget,
    pub(crate) refuses_privileged: bool,
    pub(crate) connections: HashMap<u64, Connection>,
    /// The data of each guild's `GUILD_CREATE`.
    pub(crate) guilds: BTreeMap<u64, Value>,
    pub(crate) violations: Vec<String>,
    sessions: Vec<Session>,
    heartbeat_interval: Option<Duration>,
    /// When each bucket last identified. `None` while that is not enforced.
    pacing: Option<HashMap<u64, Instant>>,
    identifies: usize,
    resumes: usize,
    heartbeats: usize,
}

/// Dropping it drops the socket, once its queue is sent.
#[derive(Debug)]
pub(crate) struct Connection {
    outbox: UnboundedSender<Outgoing>,
    session: Option<String>,
    is_silent: bool,
    /// When the client's frames of the last minute arrived.
    arrivals: Vec<Instant>,
}

#[derive(Debug)]
enum Outgoing {
    Frame(String),
    Close(u16),
}

impl Gateway {
    /// Gives an event to every session that is due it, and returns how many those are.
    pub(crate) fn broadcast(&mut self, name: &str, data: &Value) -> usize {
        let is_guild = matches!(name, "GUILD_CREATE" | "GUILD_UPDATE" | "GUILD_DELETE");
        let guild = id_of(&data[if is_guild { "id" } else { "guild_id" }]);
        (0..self.sessions.len()).filter(|&index| self.offer(index, guild, name, data)).count()
    }

    fn offer(&mut self, index: usize, guild: Option<u64>, name: &str, data: &Value) -> bool {
        let session = &self.sessions[index];
        let view = intents::view(session.intents, guild.is_some(), name, data);
        let Some(view) = view.filter(|_| session.serves(guild)) else { return false };
        self.emit(index, name, &view);
        true
    }

    fn emit(&mut self, index: usize, name: &str, data: &Value) {
        let session = &mut self.sessions[index];
        session.sequence += 1;
        let frame = format!(r#"{{"op":0,"s":{},"t":"{name}","d":{data}}}"#, session.sequence);
        if name != "RESUMED" {
            session.log.push((session.sequence, frame.clone()));
        }
        if let Some(link) = session.link {
            self.send(link, Outgoing::Frame(frame));
        }
    }

    fn send_op(&self, connection: u64, op: u8, data: &Value) {
        let frame = format!(r#"{{"op":{op},"s":null,"t":null,"d":{data}}}"#);
        self.send(connection, Outgoing::Frame(frame));
    }

    fn send(&self, connection: u64, outgoing: Outgoing) {
        if let Some(open) = self.connections.get(&connection).filter(|open| !open.is_silent) {
            drop(open.outbox.send(outgoing));
        }
    }

    /// From here on, the connection's session only keeps its events.
    fn unlink(&mut self, connection: u64) {
        for session in self.sessions.iter_mut().filter(|session| session.link == Some(connection)) {
            session.link = None;
        }
    }

    /// Spares a session that has moved on to another connection.
    fn destroy_session_of(&mut self, connection: u64) {
        self.unlink(connection);
        let id = self.connections.get_mut(&connection).and_then(|open| open.session.take());
        self.sessions.retain(|session| session.is_connected() || Some(&session.id) != id.as_ref());
    }

    fn close(&mut self, connection: u64, code: u16) {
        self.send(connection, Outgoing::Close(code));
        if matches!(code, 1000 | 1001 | 4004 | 4007 | 4009..=4014) {
            self.destroy_session_of(connection);
        }
        self.forget(connection);
    }

    fn forget(&mut self, connection: u64) {
        self.unlink(connection);
        self.connections.remove(&connection);
    }
}
