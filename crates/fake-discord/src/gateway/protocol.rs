//! What the gateway does with a client's frames.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedSender;

use super::{Connection, Gateway, Outgoing, Session, intents};
use crate::{APPLICATION_ID, TOKEN, events::objects::current_user, ids::next_id};

const HEARTBEAT_INTERVAL: Duration = Duration::from_millis(41_250);
const IDENTIFY_WINDOW: Duration = Duration::from_secs(5);
const LARGEST_FRAME: usize = 4096;
const FRAMES_PER_MINUTE: usize = 120;

/// The close code, and the violation if it is one.
type Handled = Result<(), (u16, Option<&'static str>)>;

impl Gateway {
    pub(super) fn greet(&mut self, outbox: UnboundedSender<Outgoing>) -> u64 {
        let id = next_id();
        let connection = Connection { outbox, session: None, is_silent: false, arrivals: vec![] };
        self.connections.insert(id, connection);
        let interval = self.heartbeat_interval.unwrap_or(HEARTBEAT_INTERVAL);
        self.send_op(id, 10, &json!({"heartbeat_interval": interval.as_millis()}));
        id
    }

    pub(super) fn receive(&mut self, connection: u64, frame: &[u8]) {
        if let Err((code, violation)) = self.handle(connection, frame) {
            self.violations.extend(violation.map(|why| format!("gateway close {code}: {why}")));
            self.close(connection, code);
        }
    }

    /// The socket has ended, with the client's close code if it sent one.
    pub(super) fn hang_up(&mut self, connection: u64, code: Option<u16>) {
        if matches!(code, Some(1000 | 1001)) {
            self.destroy_session_of(connection);
        }
        self.forget(connection);
    }

    fn handle(&mut self, connection: u64, frame: &[u8]) -> Handled {
        let open = self.connections.get_mut(&connection).filter(|open| !open.is_silent);
        let Some(open) = open else { return Ok(()) };
        if frame.len() > LARGEST_FRAME {
            return Err((4002, Some("a frame of over 4096 bytes")));
        }
        let frame: Value = serde_json::from_slice(frame).map_err(|_| (4002, Some("not JSON")))?;
        let op = frame["op"].as_u64();
        // Heartbeats are left out, since tests ask for them far faster than Discord does.
        if op != Some(1) {
            open.arrivals.retain(|at| at.elapsed() < Duration::from_mins(1));
            open.arrivals.push(Instant::now());
        }
        if open.arrivals.len() > FRAMES_PER_MINUTE {
            return Err((4008, Some("over 120 frames in a minute")));
        }
        match (op, open.session.is_some()) {
            (Some(1), _) => {
                self.heartbeats += 1;
                self.send_op(connection, 11, &Value::Null);
                Ok(())
            }
            (Some(2), false) => self.identify(connection, &frame["d"]),
            (Some(6), false) => self.resume(connection, &frame["d"]),
            (Some(2 | 6), true) => Err((4005, Some("already authenticated"))),
            (Some(3 | 4 | 8 | 31), true) => Ok(()),
            (Some(3 | 4 | 8 | 31), false) => Err((4003, Some("not authenticated"))),
            _ => Err((4001, Some("an unknown opcode"))),
        }
    }

    fn identify(&mut self, connection: u64, data: &Value) -> Handled {
        self.identifies += 1;
        check_token(data)?;
        let intents = data["intents"].as_u64().filter(|asked| asked & !intents::KNOWN == 0);
        let intents = intents.ok_or((4013, Some("invalid intents")))?;
        if self.refuses_privileged && intents & intents::PRIVILEGED != 0 {
            return Err((4014, None));
        }
        let shard = serde_json::from_value::<Option<[u64; 2]>>(data["shard"].clone()).ok();
        let shard = shard.map(|given| given.unwrap_or([0, 1])).filter(|[id, total]| id < total);
        let shard = shard.ok_or((4010, Some("an invalid shard")))?;
        if self.is_too_soon(shard[0]) {
            self.send_op(connection, 9, &false.into());
            return Ok(());
        }
        let remaining = self.budget.remaining.checked_sub(1);
        self.budget.remaining = remaining.ok_or((4004, Some("no identifies were left")))?;

        let id = format!("{:032x}", next_id());
        let session = Session { id, shard, intents, sequence: 0, link: None, log: Vec::new() };
        let guilds = self.guilds.keys().filter(|&&guild| session.serves(Some(guild)));
        let guilds: Value =
            guilds.map(|guild| json!({"id": guild.to_string(), "unavailable": true})).collect();
        let ready = json!({
            "v": 10, "session_id": session.id, "resume_gateway_url": self.url, "shard": shard,
            "user": current_user(), "guilds": guilds, "private_channels": [],
            "application": {"id": APPLICATION_ID.to_string(), "flags": 0},
        });
        let index = self.sessions.len();
        self.sessions.push(session);
        self.link(index, connection);
        self.emit(index, "READY", &ready);
        for (guild, data) in self.guilds.clone() {
            self.offer(index, Some(guild), "GUILD_CREATE", &data);
        }
        Ok(())
    }

    fn is_too_soon(&mut self, shard: u64) -> bool {
        let Some(pacing) = &mut self.pacing else { return false };
        let bucket = shard % self.budget.max_concurrency.max(1);
        let is_too_soon = pacing.get(&bucket).is_some_and(|at| at.elapsed() < IDENTIFY_WINDOW);
        if !is_too_soon {
            pacing.insert(bucket, Instant::now());
        }
        is_too_soon
    }

    fn resume(&mut self, connection: u64, data: &Value) -> Handled {
        check_token(data)?;
        let Some(index) = self.sessions.iter().position(|known| data["session_id"] == known.id)
        else {
            self.send_op(connection, 9, &false.into());
            return Ok(());
        };
        let seen = data["seq"].as_u64().filter(|&seen| seen <= self.sessions[index].sequence);
        let seen = seen.ok_or((4007, Some("a sequence number that was never sent")))?;
        self.resumes += 1;
        if let Some(previous) = self.sessions[index].link {
            self.forget(previous);
        }
        self.link(index, connection);
        for (_, frame) in self.sessions[index].log.iter().filter(|(number, _)| *number > seen) {
            self.send(connection, Outgoing::Frame(frame.clone()));
        }
        self.emit(index, "RESUMED", &json!({}));
        Ok(())
    }

    fn link(&mut self, index: usize, connection: u64) {
        self.sessions[index].link = Some(connection);
        let open = self.connections.get_mut(&connection).expect("its frame is being handled");
        open.session = Some(self.sessions[index].id.clone());
    }
}

fn check_token(data: &Value) -> Handled {
    let token = data["token"].as_str().unwrap_or_default();
    if token.strip_prefix("Bot ").unwrap_or(token) == TOKEN { Ok(()) } else { Err((4004, None)) }
}
