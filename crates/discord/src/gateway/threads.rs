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
/// The shard's other events wait meanwhile.
const PATIENCE: Duration = Duration::from_secs(10);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

/// Each server channel that is known, with its parent if it is a thread.
#[derive(Default)]
pub(super) struct Threads(Mutex<HashMap<u64, Option<u64>>>);

impl Threads {
    pub(super) fn learn(&self, dispatch: &str, data: &Value) {
        let list = |key| data[key].as_array().into_iter().flatten();
        match dispatch {
            "GUILD_CREATE" | "THREAD_LIST_SYNC" => {
                list("channels").chain(list("threads")).for_each(|it| self.learn_channel(it));
            }
            _ if data["guild_id"].is_null() => {}
            "CHANNEL_CREATE" | "THREAD_CREATE" | "THREAD_UPDATE" => self.learn_channel(data),
            "INTERACTION_CREATE" => self.learn_channel(&data["channel"]),
            "MESSAGE_CREATE" => self.note(&data["channel_id"], &data["channel_type"], &Value::Null),
            _ => {}
        }
    }

    fn learn_channel(&self, channel: &Value) {
        self.note(&channel["id"], &channel["type"], &channel["parent_id"]);
    }

    fn note(&self, id: &Value, kind: &Value, parent: &Value) {
        let number = |id: &Value| id.as_str()?.parse().ok();
        let (Some(id), Some(kind)) = (number(id), kind.as_u64()) else { return };
        match (THREAD_TYPES.contains(&kind), number(parent)) {
            // The parent of any other channel is its category.
            (false, _) => self.insert(id, None),
            (true, Some(parent)) => self.insert(id, Some(parent)),
            // If it was taken for a channel for want of an answer, it is asked for again.
            (true, None) if self.get(id) == Some(None) => _ = self.0.lock().remove(&id),
            (true, None) => {}
        }
    }

    fn insert(&self, id: u64, parent: Option<u64>) {
        let mut known = self.0.lock();
        if known.len() >= MOST_KNOWN {
            known.clear();
        }
        known.insert(id, parent);
    }

    fn get(&self, id: u64) -> Option<Option<u64>> {
        self.0.lock().get(&id).copied()
    }
}

impl Gateway<'_> {
    /// Names the event's chat after its channel too, if it is a thread.
    pub(super) async fn place_in_channel(&self, event: &mut Event) {
        let (ChatKind::Group, Ok(id)) = (event.chat.kind, event.chat.id.parse()) else { return };
        // Typing matters only after a message, and is worth neither a call nor a write.
        let is_typing = event.kind == EventKind::Typing;
        if !is_typing && self.threads.get(id).is_none() {
            self.ask_about(id).await;
        }
        if let Some(parent) = self.threads.get(id).flatten() {
            let full = address::thread(parent, &event.chat.id);
            let own = std::mem::replace(&mut event.chat.id, full);
            event.chat.aliases.extend((!is_typing).then_some(own));
        }
    }

    async fn ask_about(&self, id: u64) {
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
        let answer = timeout(PATIENCE, answer).await;
        // Whatever came of it, the next event does not wait again.
        self.threads.insert(id, None);
        match answer {
            Ok(channel) => self.threads.learn_channel(&channel),
            Err(_) => {
                let detail = format!("Discord did not say in time whether {id} is a thread");
                self.host.report(TransportError::new(ErrorClass::Retry, detail));
            }
        }
    }
}
