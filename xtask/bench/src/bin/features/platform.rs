//! A platform that costs nothing and keeps nothing but a count.

use std::{
    future::ready,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use botmesh_core::{ChatKey, Outcome};
use botmesh_spi::{
    Account, BoxFuture, Capabilities, Chat, ChatKind, Command, Envelope, Event, EventKind, Host,
    Id, Message, Sender, Sent, Transport, TransportError,
};
use tokio::sync::watch;

const NAME: &str = "bench";

#[derive(Clone, Default)]
pub(crate) struct Platform {
    host: Arc<OnceLock<Arc<dyn Host>>>,
    messages: Arc<AtomicU64>,
    sent: watch::Sender<u64>,
}

pub(crate) fn chat(user: u64) -> ChatKey {
    ChatKey::new(NAME, NAME, &user.to_string())
}

impl Platform {
    /// Has each of these users say something, in their own chats or in one group, and waits for as
    /// many replies. The next ones start when a few hundred are done.
    pub(crate) async fn say(
        &self,
        users: std::ops::Range<u64>,
        group: Option<&str>,
        text: &str,
    ) -> Outcome {
        let host = self.host.get().ok_or("the bot has not started")?;
        for first in users.clone().step_by(256) {
            let event = |user| {
                let chat = match group {
                    Some(group) => Chat::new(group, ChatKind::Group),
                    None => Chat::new(Id::of(user), ChatKind::Direct),
                };
                let message = Message::new(Id::of(self.messages.fetch_add(1, Relaxed)), text);
                Event::new(
                    NAME.into(),
                    chat,
                    Some(Sender::new(Id::of(user))),
                    EventKind::Message(message),
                )
            };
            let events: Vec<_> = (first..users.end.min(first + 256)).map(event).collect();
            self.expect(events.len() as u64, async { Ok(host.admit(events).await?) }).await?;
        }
        Ok(())
    }

    /// Does something, and waits for this many sends to follow.
    pub(crate) async fn expect(&self, sends: u64, cause: impl Future<Output = Outcome>) -> Outcome {
        let (wanted, mut sent) = (*self.sent.borrow() + sends, self.sent.subscribe());
        cause.await?;
        tokio::time::timeout(Duration::from_secs(300), sent.wait_for(|sent| *sent >= wanted))
            .await??;
        Ok(())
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
        self.host.get_or_init(|| host.clone());
        Box::pin(ready(Ok(vec![Account::new(NAME)])))
    }

    fn send<'a>(
        &'a self,
        _: &'a Arc<dyn Host>,
        _: Envelope<'a>,
    ) -> BoxFuture<'a, Result<Sent, TransportError>> {
        self.sent.send_modify(|sent| *sent += 1);
        Box::pin(ready(Ok(Sent::new(Id::of(*self.sent.borrow())))))
    }
}
