//! The way from a transport to the engine, on which events are repeated and held back.

use std::{sync::Arc, time::Duration};

use botmesh_spi::{
    BoxFuture, Connection, Entry, Event, Host, HostError, Note, Other, TransportError,
};
use bytes::Bytes;

use super::{Chaos, Fault};

const LATEST_DUPLICATE: Duration = Duration::from_secs(3);
const LONGEST_HOLD: Duration = Duration::from_secs(1);

/// How often an event that the bot refuses is offered again, a second apart.
const REDELIVERIES: u32 = 600;

type Answer<'a, T> = BoxFuture<'a, Result<T, HostError>>;

pub(super) struct Unreliable {
    chaos: Chaos,
    inner: Arc<dyn Host>,
}

impl Unreliable {
    pub(super) fn around(chaos: &Chaos, inner: &Arc<dyn Host>) -> Arc<dyn Host> {
        Arc::new(Self { chaos: chaos.clone(), inner: inner.clone() })
    }

    /// Takes the platform's place, so it does not give up when the bot is down.
    fn deliver_within(&self, most: Duration, events: Vec<Event>) {
        let (chaos, host) = (self.chaos.clone(), self.inner.clone());
        tokio::spawn(async move {
            chaos.pause(most).await;
            for _ in 0..REDELIVERIES {
                if host.admit(events.clone()).await.is_ok() {
                    break;
                }
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
        });
    }
}

impl Host for Unreliable {
    fn admit(&self, events: Vec<Event>) -> Answer<'_, ()> {
        Box::pin(async {
            if self.chaos.roll(|it| it == Fault::Duplicate).is_some() {
                self.deliver_within(LATEST_DUPLICATE, events.clone());
            }
            if self.chaos.roll(|it| it == Fault::Reorder).is_some() {
                self.deliver_within(LONGEST_HOLD, events);
                return Ok(());
            }
            self.chaos.lag().await;
            self.inner.admit(events).await
        })
    }

    fn report(&self, error: TransportError) {
        self.inner.report(error);
    }

    fn announce(&self, account: &str, news: Other) {
        self.inner.announce(account, news);
    }

    fn connection(&self, account: &str, state: Connection) {
        self.inner.connection(account, state);
    }

    fn load<'a>(&'a self, note: Note<'a>) -> Answer<'a, Option<Bytes>> {
        self.inner.load(note)
    }

    fn save<'a>(
        &'a self,
        note: Note<'a>,
        value: Bytes,
        lifetime: Option<Duration>,
    ) -> Answer<'a, ()> {
        self.inner.save(note, value, lifetime)
    }

    fn load_or_save<'a>(&'a self, note: Note<'a>, value: Bytes) -> Answer<'a, Bytes> {
        self.inner.load_or_save(note, value)
    }

    fn load_all<'a>(&'a self, notes: &'a [Note<'a>]) -> Answer<'a, Vec<Option<Bytes>>> {
        self.inner.load_all(notes)
    }

    fn save_all<'a>(&'a self, changes: &'a [(Note<'a>, Option<Bytes>)]) -> Answer<'a, ()> {
        self.inner.save_all(changes)
    }

    fn forget<'a>(&'a self, prefix: Note<'a>) -> Answer<'a, ()> {
        self.inner.forget(prefix)
    }

    fn linked_ids<'a>(&'a self, account: &'a str, id: &'a str) -> Answer<'a, Vec<botmesh_spi::Id>> {
        self.inner.linked_ids(account, id)
    }

    fn is_durable(&self) -> bool {
        self.inner.is_durable()
    }

    fn history<'a>(
        &'a self,
        account: &'a str,
        chat: &'a str,
        before: Option<u64>,
        limit: usize,
    ) -> Answer<'a, Vec<Entry>> {
        self.inner.history(account, chat, before, limit)
    }

    fn follow<'a>(&'a self, account: &'a str, chat: &'a str, after: u64) -> Answer<'a, Vec<Entry>> {
        self.inner.follow(account, chat, after)
    }
}
