//! Recognises the bot's own messages on platforms that echo them unmarked.

use std::{collections::VecDeque, time::Duration};

use botmesh_spi::{Event, EventKind, Id, Timestamp};
use foldhash::HashMap;
use parking_lot::Mutex;

use crate::{config::Settings, engine::Account};

/// A chat's owner and a ref in it. Some platforms count refs per chat.
type Sent = (Id, Id);

pub(in crate::engine) struct EchoFilter {
    capacity: usize,
    lifetime: Option<Duration>,
    recent: Mutex<Recent>,
}

#[derive(Default)]
struct Recent {
    sent_at: HashMap<Sent, Timestamp>,
    oldest_first: VecDeque<Sent>,
}

impl EchoFilter {
    pub(in crate::engine) fn new(settings: &Settings) -> Self {
        Self {
            capacity: settings.echo_capacity,
            lifetime: settings.echo_lifetime,
            recent: Mutex::default(),
        }
    }

    pub(in crate::engine) fn remember(
        &self,
        account: &Account,
        address: &str,
        id: &Id,
        now: Timestamp,
    ) {
        if id.is_empty() {
            return;
        }
        let sent = (account.owner(address), id.clone());
        let mut recent = self.recent.lock();
        recent.sent_at.insert(sent.clone(), now);
        recent.oldest_first.push_back(sent);
        if recent.oldest_first.len() > self.capacity
            && let Some(oldest) = recent.oldest_first.pop_front()
        {
            recent.sent_at.remove(&oldest);
        }
    }

    /// Whether this is the first echo of a recent send.
    pub(super) fn use_up(&self, account: &Account, event: &Event, now: Timestamp) -> bool {
        let EventKind::Message(message) = &event.kind else { return false };
        let mut recent = self.recent.lock();
        (event.chat.aliases.iter().chain([&event.chat.id]))
            .find_map(|address| {
                recent.sent_at.remove(&(account.owner(address), message.id.clone()))
            })
            .is_some_and(|sent_at| self.lifetime.is_none_or(|lifetime| now < sent_at + lifetime))
    }
}
