//! A platform that costs next to nothing, and keeps nothing but counts.

use std::{
    future::ready,
    ops::Range,
    sync::{
        Arc, OnceLock, Weak,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use botmesh_core::{ChatKey, Outcome};
use botmesh_spi::{
    Account, BoxFuture, Capabilities, Chat, ChatKind, Command, Envelope, Event, EventKind, Host,
    Id, Message, Sender, Sent, Transport, TransportError,
};
use tokio::{sync::Semaphore, task::JoinSet, time::timeout};

const NAME: &str = "bench";

/// How many users write at once.
pub(crate) const SEATS: u64 = 256;

/// A reply that takes longer is taken to be missing.
const PATIENCE: Duration = Duration::from_secs(300);

#[derive(Clone)]
pub(crate) struct Platform {
    /// Weak, or the bot and its store would never be dropped.
    host: Arc<OnceLock<Weak<dyn Host>>>,
    seats: Arc<[Seat]>,
}

/// What every 256th chat shares, so that two threads seldom meet here.
struct Seat {
    replies: Semaphore,
    ids: AtomicU64,
}

/// Scatters the users, as a store is quicker with keys that only rise. No two get one id, and
/// neighbours get different seats.
fn id(user: u64) -> u64 {
    user.wrapping_mul(0x9e37_79b1) % (1 << 32)
}

pub(crate) fn chat(user: u64) -> ChatKey {
    ChatKey::new(NAME, NAME, &id(user).to_string())
}

impl Platform {
    pub(crate) fn new() -> Self {
        let seat = |_| Seat { replies: Semaphore::new(0), ids: AtomicU64::new(0) };
        Self { host: Arc::default(), seats: (0..SEATS).map(seat).collect() }
    }

    fn seat(&self, chat: u64) -> &Seat {
        &self.seats[(chat % SEATS) as usize]
    }

    /// Hands over one message, in a group or in the user's own chat.
    pub(crate) async fn post(&self, user: u64, group: Option<u64>, text: &str) -> Outcome {
        let (sender, chat) = (id(user), id(group.unwrap_or(user)));
        let kind = if group.is_some() { ChatKind::Group } else { ChatKind::Direct };
        let message = Message::new(Id::of(self.seat(chat).ids.fetch_add(1, Relaxed)), text);
        let (chat, sender) = (Chat::new(Id::of(chat), kind), Sender::new(Id::of(sender)));
        let event = Event::new(NAME.into(), chat, Some(sender), EventKind::Message(message));
        let host = self.host.get().and_then(Weak::upgrade).ok_or("the bot is not running")?;
        Ok(host.admit(vec![event]).await?)
    }

    /// Waits for a send to each of these chats.
    pub(crate) async fn replies(&self, chats: impl IntoIterator<Item = u64>) -> Outcome {
        for chat in chats {
            timeout(PATIENCE, self.seat(id(chat)).replies.acquire()).await??.forget();
        }
        Ok(())
    }

    /// Has each user say these things in their own chat, waiting for a reply to each.
    pub(crate) async fn say(&self, users: Range<u64>, texts: &[&str]) -> Outcome {
        self.say_in(None, users, texts).await
    }

    pub(crate) async fn say_in(
        &self,
        group: Option<u64>,
        users: Range<u64>,
        texts: &[&str],
    ) -> Outcome {
        let texts: Arc<[String]> = texts.iter().map(|text| text.to_string()).collect();
        let mut seats = JoinSet::new();
        for first in users.clone().take(SEATS as usize) {
            let (platform, texts, end) = (self.clone(), texts.clone(), users.end);
            seats.spawn(async move {
                for user in (first..end).step_by(SEATS as usize) {
                    for text in texts.iter() {
                        platform.post(user, group, text).await?;
                        platform.replies([group.unwrap_or(user)]).await?;
                    }
                }
                Ok(())
            });
        }
        seats.join_all().await.into_iter().collect()
    }
}

impl Transport for Platform {
    fn name(&self) -> &str {
        NAME
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities::default()
    }

    fn start<'a>(
        &'a self,
        host: &'a Arc<dyn Host>,
        _: &'a [Command],
    ) -> BoxFuture<'a, Result<Vec<Account>, TransportError>> {
        self.host.get_or_init(|| Arc::downgrade(host));
        Box::pin(ready(Ok(vec![Account::new(NAME)])))
    }

    fn send<'a>(
        &'a self,
        _: &'a Arc<dyn Host>,
        envelope: Envelope<'a>,
    ) -> BoxFuture<'a, Result<Sent, TransportError>> {
        let seat = self.seat(envelope.chat.parse().expect("chats are numbered"));
        seat.replies.add_permits(1);
        Box::pin(ready(Ok(Sent::new(Id::of(seat.ids.fetch_add(1, Relaxed))))))
    }
}
