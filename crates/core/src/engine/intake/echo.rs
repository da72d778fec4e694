//! Recognises the bot's own messages on platforms that echo them unmarked.

use std::{collections::VecDeque, time::Duration};

use botmesh_spi::{
    Content, Entry, Event, EventKind, Id, Outbound, Said, Timestamp,
    store::{Kind, StoreError},
};
use foldhash::HashMap;
use parking_lot::Mutex;
use serde_json::Value;

use crate::{
    config::Settings,
    engine::{Account, chat::Locked, read},
};

/// How far before an echo's own time its send is looked for, as two clocks have dated them.
const CLOCK_DOUBT: Duration = Duration::from_secs(60);

/// How many rows are read at a time to find it. Most echoes are of one of the last few.
const SEARCH: [usize; 2] = [8, read::PAGE];

/// A chat's owner and a ref in it. Some platforms count refs per chat.
pub(super) type Sent = (Id, Id);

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

    /// The recent send that this event echoes.
    pub(super) fn find(&self, account: &Account, event: &Event, now: Timestamp) -> Option<Sent> {
        let EventKind::Message(message) = &event.kind else { return None };
        let recent = self.recent.lock();
        let is_recent = |at: &Timestamp| self.lifetime.is_none_or(|lifetime| now < *at + lifetime);
        (event.chat.aliases.iter().chain([&event.chat.id]))
            .map(|address| (account.owner(address), message.id.clone()))
            .find(|sent| recent.sent_at.get(sent).is_some_and(is_recent))
    }

    /// Forgets sends whose echoes have come.
    pub(super) fn use_up(&self, echoed: &[Sent]) {
        echoed.iter().for_each(|sent| _ = self.recent.lock().sent_at.remove(sent));
    }
}

impl Locked<'_> {
    /// Whether a message from the bot's account is one that the bot sent. It can come before the answer
    /// to its send, and that answer can be lost, so it is known by its text as well as by its ref.
    pub(super) async fn has_sent(&self, event: &Event) -> Result<bool, StoreError> {
        let EventKind::Message(echo) = &event.kind else { return Ok(false) };
        let says_the_same = |sent: &Outbound| {
            sent.content.text().is_some_and(|text| text.plain.trim() == echo.text.trim())
        };
        let is_reworded = |content: &Content| match content {
            Content::Text(_) => false,
            _ if echo.text.is_empty() => true,
            Content::Card(card) => card.title.trim() == echo.text.trim(),
            Content::Native(payload) => holds(payload, echo.text.trim()),
            _ => false,
        };
        let tries = &self.head().tries;
        if let Some((_, part)) = self.outbox().front()
            && (tries.in_flight || tries.maybe_delivered)
            && (says_the_same(&part.outbound) || is_reworded(&part.outbound.content))
        {
            return Ok(true);
        }
        let (sent_at, mut before) = (echo.sent_at.unwrap_or(self.now), None);
        for limit in SEARCH {
            let scan = read::below(self.owner(), Kind::Message, before, limit);
            for row in self.engine.store().scan(&scan).await? {
                before = Some(row.key.seq);
                let Entry { at, said: Said::Bot(sent), .. } = row.body.read()? else { continue };
                if sent.id == echo.id && !echo.id.is_empty() {
                    return Ok(true);
                }
                if at + CLOCK_DOUBT < sent_at.min(self.now) {
                    return Ok(false);
                }
                if !echo.text.is_empty() && says_the_same(&sent) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}

fn holds(payload: &Value, text: &str) -> bool {
    match payload {
        Value::String(string) => string.trim() == text,
        Value::Array(items) => items.iter().any(|item| holds(item, text)),
        Value::Object(fields) => fields.values().any(|value| holds(value, text)),
        _ => false,
    }
}
