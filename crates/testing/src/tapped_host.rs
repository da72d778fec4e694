//! The engine's host, with something in the way of what a transport tells it.

use std::{fmt::Debug, sync::Arc, time::Duration};

use botmesh_spi::{
    BoxFuture, Connection, Entry, Event, Host, HostError, Id, Note, Other, TransportError,
};
use bytes::Bytes;

pub(crate) type Answer<'a, T> = BoxFuture<'a, Result<T, HostError>>;

pub(crate) trait Tap: Send + Sync + 'static {
    /// Takes the place of [`Host::admit`].
    fn admit<'a>(&'a self, engine: &'a Arc<dyn Host>, events: Vec<Event>) -> Answer<'a, ()>;

    /// Sees each report, announcement and change of connection.
    fn overhear(&self, _news: &dyn Debug) {}
}

pub(crate) fn tapped(engine: Arc<dyn Host>, tap: impl Tap) -> Arc<dyn Host> {
    Arc::new(Tapped { engine, tap })
}

struct Tapped<T> {
    engine: Arc<dyn Host>,
    tap: T,
}

impl<T: Tap> Host for Tapped<T> {
    fn admit(&self, events: Vec<Event>) -> Answer<'_, ()> {
        self.tap.admit(&self.engine, events)
    }

    fn report(&self, error: TransportError) {
        self.tap.overhear(&error);
        self.engine.report(error);
    }

    fn announce(&self, account: &str, news: Other) {
        self.tap.overhear(&news);
        self.engine.announce(account, news);
    }

    fn connection(&self, account: &str, state: Connection) {
        self.tap.overhear(&state);
        self.engine.connection(account, state);
    }

    fn load<'a>(&'a self, note: Note<'a>) -> Answer<'a, Option<Bytes>> {
        self.engine.load(note)
    }

    fn save<'a>(
        &'a self,
        note: Note<'a>,
        value: Bytes,
        lifetime: Option<Duration>,
    ) -> Answer<'a, ()> {
        self.engine.save(note, value, lifetime)
    }

    fn load_or_save<'a>(&'a self, note: Note<'a>, value: Bytes) -> Answer<'a, Bytes> {
        self.engine.load_or_save(note, value)
    }

    fn load_all<'a>(&'a self, notes: &'a [Note<'a>]) -> Answer<'a, Vec<Option<Bytes>>> {
        self.engine.load_all(notes)
    }

    fn save_all<'a>(&'a self, changes: &'a [(Note<'a>, Option<Bytes>)]) -> Answer<'a, ()> {
        self.engine.save_all(changes)
    }

    fn forget<'a>(&'a self, prefix: Note<'a>) -> Answer<'a, ()> {
        self.engine.forget(prefix)
    }

    fn linked_ids<'a>(&'a self, account: &'a str, id: &'a str) -> Answer<'a, Vec<Id>> {
        self.engine.linked_ids(account, id)
    }

    fn is_durable(&self) -> bool {
        self.engine.is_durable()
    }

    fn history<'a>(
        &'a self,
        account: &'a str,
        chat: &'a str,
        before: Option<u64>,
        limit: usize,
    ) -> Answer<'a, Vec<Entry>> {
        self.engine.history(account, chat, before, limit)
    }

    fn follow<'a>(&'a self, account: &'a str, chat: &'a str, after: u64) -> Answer<'a, Vec<Entry>> {
        self.engine.follow(account, chat, after)
    }
}
