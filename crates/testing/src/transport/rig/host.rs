//! The engine's own host, with a record of what it is told and a gate before `admit`.

use std::{collections::VecDeque, fmt::Debug, sync::Arc, time::Duration};

use botmesh_spi::{
    Account, BoxFuture, Connection, Entry, Event, Host, HostError, Note, Other, TransportError,
};
use bytes::Bytes;
use parking_lot::Mutex;
use tokio::sync::watch;

/// What becomes of a call to `admit`.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Admission {
    #[default]
    Open,
    Held,
    Failing,
}

/// What has passed between a transport and the engine.
#[derive(Default)]
pub(crate) struct Record {
    admission: watch::Sender<Admission>,
    refusals: watch::Sender<usize>,
    events: Mutex<VecDeque<Event>>,
    told: Mutex<Vec<String>>,
    pub(crate) accounts: Mutex<Vec<Account>>,
    /// It holds this record in turn, until the transport stops.
    host: Mutex<Option<Arc<dyn Host>>>,
}

impl Record {
    /// Wraps the host of a new start.
    pub(super) fn attach(self: &Arc<Self>, engine: Arc<dyn Host>) {
        *self.host.lock() = Some(Arc::new(RecordingHost { engine, record: self.clone() }));
    }

    pub(super) fn detach(&self) {
        self.host.lock().take();
    }

    pub(super) fn host(&self) -> Arc<dyn Host> {
        self.host.lock().clone().expect("the bot is running")
    }

    pub(crate) fn set_admission(&self, admission: Admission) {
        self.admission.send_replace(admission);
    }

    pub(crate) async fn first_refusal(&self) {
        let _ = self.refusals.subscribe().wait_for(|&count| count > 0).await;
    }

    /// The oldest admitted event that has not been taken.
    pub(crate) fn take_event(&self) -> Option<Event> {
        self.events.lock().pop_front()
    }

    pub(crate) fn tell(&self, news: &dyn Debug) {
        self.told.lock().push(format!("{news:?}"));
    }

    /// Every event, report and outcome so far, as it would be logged.
    pub(crate) fn told(&self) -> Vec<String> {
        self.told.lock().clone()
    }
}

struct RecordingHost {
    engine: Arc<dyn Host>,
    record: Arc<Record>,
}

impl Host for RecordingHost {
    fn admit(&self, events: Vec<Event>) -> BoxFuture<'_, Result<(), HostError>> {
        Box::pin(async move {
            let mut admission = self.record.admission.subscribe();
            let verdict = admission.wait_for(|it| *it != Admission::Held).await.map(|it| *it);
            if verdict.is_ok_and(|it| it == Admission::Failing) {
                self.record.refusals.send_modify(|count| *count += 1);
                return Err(HostError::Store);
            }
            self.engine.admit(events.clone()).await?;
            self.record.tell(&events);
            self.record.events.lock().extend(events);
            Ok(())
        })
    }

    fn report(&self, error: TransportError) {
        self.record.tell(&error);
        self.engine.report(error);
    }

    fn announce(&self, account: &str, news: Other) {
        self.record.tell(&news);
        self.engine.announce(account, news);
    }

    fn connection(&self, account: &str, state: Connection) {
        self.record.tell(&state);
        self.engine.connection(account, state);
    }

    fn load<'a>(&'a self, note: Note<'a>) -> BoxFuture<'a, Result<Option<Bytes>, HostError>> {
        self.engine.load(note)
    }

    fn save<'a>(
        &'a self,
        note: Note<'a>,
        value: Bytes,
        lifetime: Option<Duration>,
    ) -> BoxFuture<'a, Result<(), HostError>> {
        self.engine.save(note, value, lifetime)
    }

    fn load_or_save<'a>(
        &'a self,
        note: Note<'a>,
        value: Bytes,
    ) -> BoxFuture<'a, Result<Bytes, HostError>> {
        self.engine.load_or_save(note, value)
    }

    fn load_all<'a>(
        &'a self,
        notes: &'a [Note<'a>],
    ) -> BoxFuture<'a, Result<Vec<Option<Bytes>>, HostError>> {
        self.engine.load_all(notes)
    }

    fn save_all<'a>(
        &'a self,
        changes: &'a [(Note<'a>, Option<Bytes>)],
    ) -> BoxFuture<'a, Result<(), HostError>> {
        self.engine.save_all(changes)
    }

    fn forget<'a>(&'a self, prefix: Note<'a>) -> BoxFuture<'a, Result<(), HostError>> {
        self.engine.forget(prefix)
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
    ) -> BoxFuture<'a, Result<Vec<Entry>, HostError>> {
        self.engine.history(account, chat, before, limit)
    }

    fn follow<'a>(
        &'a self,
        account: &'a str,
        chat: &'a str,
        after: u64,
    ) -> BoxFuture<'a, Result<Vec<Entry>, HostError>> {
        self.engine.follow(account, chat, after)
    }
}
