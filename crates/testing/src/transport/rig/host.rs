//! The engine's own host, with a record of what it is told and a gate before `admit`.

use std::{collections::VecDeque, fmt::Debug, sync::Arc};

use botmesh_spi::{Account, Event, Host, HostError};
use parking_lot::Mutex;
use tokio::sync::watch;

use crate::tapped_host::{Answer, Tap, tapped};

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
        *self.host.lock() = Some(tapped(engine, self.clone()));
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

impl Tap for Arc<Record> {
    fn admit<'a>(&'a self, engine: &'a Arc<dyn Host>, events: Vec<Event>) -> Answer<'a, ()> {
        Box::pin(async move {
            let mut admission = self.admission.subscribe();
            let verdict = admission.wait_for(|it| *it != Admission::Held).await.map(|it| *it);
            if verdict.is_ok_and(|it| it == Admission::Failing) {
                self.refusals.send_modify(|count| *count += 1);
                return Err(HostError::Store);
            }
            engine.admit(events.clone()).await?;
            self.tell(&events);
            self.events.lock().extend(events);
            Ok(())
        })
    }

    fn overhear(&self, news: &dyn Debug) {
        self.tell(news);
    }
}
