//! What a test does to the gateway.

use std::{collections::HashMap, time::Duration};

use serde_json::Value;

use super::{Budget, Gateway, Outgoing, Session};
use crate::{
    Event, FakeDiscord,
    state::{State, change},
};

/// The gateway's settings.
impl FakeDiscord {
    /// Sets the interval that later connections are told. The default is 41.25 seconds.
    pub fn set_heartbeat_interval(&self, interval: Duration) {
        change(&self.state, |state| state.gateway.heartbeat_interval = Some(interval));
    }

    /// Closes with 4014 on an identify that asks for a privileged intent. The application's flags
    /// say the same.
    pub fn refuse_privileged_intents(&self, refuse: bool) {
        change(&self.state, |state| state.gateway.refuses_privileged = refuse);
    }

    /// Sets what `GET /gateway/bot` reports.
    pub fn set_budget(&self, budget: Budget) {
        change(&self.state, |state| state.gateway.budget = budget);
    }

    /// From now on, answers op 9 to identifies beyond [`Budget::max_concurrency`].
    pub fn enforce_max_concurrency(&self) {
        change(&self.state, |state| state.gateway.pacing = Some(HashMap::new()));
    }
}

/// Events and disruptions. A disruption hits every open connection, and takes effect at once: an
/// event dispatched right after it is only kept for a resume.
impl FakeDiscord {
    /// Gives an event to every session whose shard and intents it is for. With no session it is
    /// lost, but its channel, message or guild exists from then on.
    pub fn dispatch(&self, event: &Event) {
        change(&self.state, |state| state.dispatch(event));
    }

    /// Sends a text frame exactly as given, outside any sequence.
    pub fn send_raw(&self, frame: &str) {
        self.each_connection(|gateway, id| gateway.send(id, Outgoing::Frame(frame.into())));
    }

    /// Sends op 7.
    pub fn request_reconnect(&self) {
        self.each_connection(|gateway, id| {
            gateway.send_op(id, 7, &Value::Null);
            gateway.unlink(id);
        });
    }

    /// Sends op 9. Unless `resumable`, the sessions are destroyed, disconnected ones too.
    pub fn invalidate_sessions(&self, resumable: bool) {
        self.each_connection(|gateway, id| {
            gateway.send_op(id, 9, &resumable.into());
            if resumable { gateway.unlink(id) } else { gateway.destroy_session_of(id) }
        });
        if !resumable {
            change(&self.state, |state| state.gateway.sessions.retain(Session::is_connected));
        }
    }

    /// Drops the sockets without a close frame.
    pub fn drop_sockets(&self) {
        self.each_connection(Gateway::forget);
    }

    /// Closes the sockets. 1000, 1001, 4004, 4007 and 4009 to 4014 destroy their sessions.
    pub fn close_sockets(&self, code: u16) {
        self.each_connection(|gateway, id| gateway.close(id, code));
    }

    /// Leaves the sockets open but sends nothing more on them, not even acks. New ones work.
    pub fn go_silent(&self) {
        self.each_connection(|gateway, id| {
            gateway.unlink(id);
            gateway.connections.entry(id).and_modify(|open| open.is_silent = true);
        });
    }

    fn each_connection(&self, act: impl Fn(&mut Gateway, u64)) {
        change(&self.state, |state| {
            let ids: Vec<_> = state.gateway.connections.keys().copied().collect();
            ids.into_iter().for_each(|id| act(&mut state.gateway, id));
        });
    }
}

/// The gateway's record.
impl FakeDiscord {
    /// The sessions that are connected or can be resumed, oldest first.
    pub fn sessions(&self) -> Vec<Session> {
        self.state.borrow().gateway.sessions.clone()
    }

    /// Waits until at least `count` sessions are connected, and returns those that are.
    pub async fn wait_for_sessions(&self, count: usize) -> Vec<Session> {
        self.wait(&format!("{count} connected sessions"), |state| connected(state) >= count).await;
        self.sessions().into_iter().filter(Session::is_connected).collect()
    }

    /// Waits until no session is connected.
    pub async fn wait_for_disconnect(&self) {
        self.wait("every session to disconnect", |state| connected(state) == 0).await;
    }

    /// Waits until at least `count` heartbeats have been acknowledged.
    pub async fn wait_for_heartbeats(&self, count: usize) {
        self.wait(&format!("{count} heartbeats"), |state| state.gateway.heartbeats >= count).await;
    }

    /// How many identifies arrived, refused ones included.
    pub fn identifies(&self) -> usize {
        self.state.borrow().gateway.identifies
    }

    /// How many resumes succeeded.
    pub fn resumes(&self) -> usize {
        self.state.borrow().gateway.resumes
    }

    /// How many heartbeats were acknowledged.
    pub fn heartbeats(&self) -> usize {
        self.state.borrow().gateway.heartbeats
    }
}

fn connected(state: &State) -> usize {
    state.gateway.sessions.iter().filter(|session| session.is_connected()).count()
}
