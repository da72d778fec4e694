//! Which channel each thread is in. An event in a thread does not say, so that is learnt from the frames
//! that describe channels, or else asked, as after a session is resumed by another process.

use std::{collections::HashMap, time::Duration};

use botmesh_spi::{ChatKind, ErrorClass, Event, EventKind, TransportError};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::time::{sleep, timeout};

use super::{Gateway, backoff::Backoff};
use crate::{address, api::Request};

/// Of an announcement channel, public and private.
const THREAD_TYPES: [u64; 3] = [10, 11, 12];
/// Past this many channels they are forgotten, and asked for as they are needed.
const MOST_KNOWN: usize = 1_000_000;
/// How long the shard's other events wait to hear of a thread's channel.
const PATIENCE: Duration = Duration::from_secs(10);
/// The same for what may be no thread at all.
const SHORT_PATIENCE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Channel,
    ThreadIn(u64),
    /// A thread whose channel has yet to be asked for.
    Thread,
}

/// What is known of each server channel.
#[derive(Default)]
pub(super) struct Threads(Mutex<HashMap<u64, Place>>);

impl Threads {
    /// `has_heard_all` is whether the session has been read from its start. Discord keeps it told of every
    /// active thread.
    pub(super) fn learn(&self, dispatch: &str, data: &Value, has_heard_all: bool) {
        let list = |key| data[key].as_array().into_iter().flatten();
        match dispatch {
            "GUILD_CREATE" | "THREAD_LIST_SYNC" => {
                list("channels").chain(list("threads")).for_each(|it| self.learn_channel(it));
            }
            _ if data["guild_id"].is_null() => {}
            "CHANNEL_CREATE" | "THREAD_CREATE" | "THREAD_UPDATE" => self.learn_channel(data),
            "MESSAGE_CREATE" | "INTERACTION_CREATE" => {
                self.learn_channel(&data["channel"]);
                self.note(&data["channel_id"], &data["channel_type"], &Value::Null);
                let id = number(&data["channel_id"]);
                if let Some(id) = id.filter(|id| has_heard_all && self.get(*id).is_none()) {
                    self.insert(id, Place::Channel);
                }
            }
            _ => {}
        }
    }

    fn learn_channel(&self, channel: &Value) {
        self.note(&channel["id"], &channel["type"], &channel["parent_id"]);
    }

    fn note(&self, id: &Value, kind: &Value, parent: &Value) {
        let (Some(id), Some(kind)) = (number(id), kind.as_u64()) else { return };
        match (THREAD_TYPES.contains(&kind), number(parent)) {
            // The parent of any other channel is its category.
            (false, _) => self.insert(id, Place::Channel),
            (true, Some(parent)) => self.insert(id, Place::ThreadIn(parent)),
            (true, None) if matches!(self.get(id), Some(Place::ThreadIn(_))) => {}
            // If it was taken for a channel for want of an answer, it is asked for again.
            (true, None) => self.insert(id, Place::Thread),
        }
    }

    fn insert(&self, id: u64, place: Place) {
        let mut known = self.0.lock();
        if known.len() >= MOST_KNOWN {
            known.clear();
        }
        known.insert(id, place);
    }

    fn get(&self, id: u64) -> Option<Place> {
        self.0.lock().get(&id).copied()
    }
}

fn number(id: &Value) -> Option<u64> {
    id.as_str()?.parse().ok()
}

impl Gateway<'_> {
    /// Names the event's chat after its channel too, if it is a thread.
    pub(super) async fn place_in_channel(&self, event: &mut Event) {
        let (ChatKind::Group, Ok(id)) = (event.chat.kind, event.chat.id.parse()) else { return };
        // Typing matters only after a message, and is worth neither a call nor a write.
        let is_typing = event.kind == EventKind::Typing;
        match self.threads.get(id) {
            None if !is_typing => self.ask_about(id, SHORT_PATIENCE).await,
            Some(Place::Thread) if !is_typing => self.ask_about(id, PATIENCE).await,
            _ => {}
        }
        if let Some(Place::ThreadIn(parent)) = self.threads.get(id) {
            let full = address::thread(parent, &event.chat.id);
            let own = std::mem::replace(&mut event.chat.id, full);
            event.chat.aliases.extend((!is_typing).then_some(own));
        }
    }

    async fn ask_about(&self, id: u64, patience: Duration) {
        let (request, mut backoff) =
            (Request::get(&["channels", &id.to_string()]), Backoff::default());
        let answer = async {
            loop {
                match self.session.api.fetch(request.clone()).await.map_err(TransportError::from) {
                    Ok(channel) => return channel,
                    Err(err) if matches!(err.class(), ErrorClass::Permanent(_)) => {
                        return Value::Null;
                    }
                    Err(_) => sleep(backoff.next(LONGEST_PAUSE)).await,
                }
            }
        };
        let answer = timeout(patience, answer).await;
        // Whatever came of it, it is not asked for again until a frame says that it is a thread.
        self.threads.insert(id, Place::Channel);
        match answer {
            Ok(channel) => self.threads.learn_channel(&channel),
            Err(_) => {
                let detail = format!("Discord did not say in time whether {id} is a thread");
                self.host.report(TransportError::new(ErrorClass::Retry, detail));
            }
        }
    }
}
