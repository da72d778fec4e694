use std::{sync::Arc, time::Duration};

use botmesh_core::{
    Builder, Ending, ErrorClass, Status, TransportError, parse_duration, prelude::*,
};
use botmesh_spi::{
    BoxFuture, Id, Sent,
    store::{Batch, Due, DueQuery, Key, Record, Scan, StoreError, Written},
};
use botmesh_testing::{Peer, TestBot};
use parking_lot::Mutex;

pub(crate) const APOLOGY: &str = "Sorry, something went wrong. Please try again.";

pub(crate) fn time(text: &str) -> Duration {
    parse_duration(text).unwrap()
}

pub(crate) async fn sleep(text: &str) {
    tokio::time::sleep(time(text)).await;
}

pub(crate) fn bot() -> Builder {
    Bot::builder(Disk::default())
}

/// A bot that makes a turn of each message at once.
pub(crate) fn eager() -> Builder {
    bot().config(Config::new().quiet_window("0s"))
}

pub(crate) async fn echo(ctx: Ctx) -> Outcome<Delivery> {
    Ok(ctx.reply(ctx.text()).await?)
}

pub(crate) fn says(text: &'static str) -> impl botmesh_core::Handler {
    async move |ctx: Ctx| Ok(ctx.reply(text).await?)
}

/// An echo whose plan takes a while.
pub(crate) fn slow_echo(thinking: &'static str) -> botmesh_core::PlanAct {
    plan(async move |turn: Turn| {
        sleep(thinking).await;
        Ok(turn.text().to_owned())
    })
    .act(async |ctx, text| Ok(ctx.reply(text).await?))
}

pub(crate) fn failure(class: ErrorClass) -> Result<Sent, TransportError> {
    Err(TransportError::new(class, "it failed"))
}

pub(crate) async fn rows(test: &TestBot, peer: &Peer) -> Vec<(String, Status)> {
    let entries = test.bot().transcript(&peer.chat(), None, 10_000).await.unwrap();
    entries.into_iter().map(|entry| (entry.text().to_owned(), entry.status)).collect()
}

pub(crate) async fn statuses(test: &TestBot, peer: &Peer) -> Vec<Status> {
    rows(test, peer).await.into_iter().map(|(_, status)| status).collect()
}

pub(crate) async fn endings(test: &TestBot, peer: &Peer) -> Vec<Ending> {
    test.advance("1ms").await;
    test.bot()
        .turns(&peer.chat(), None, 10_000)
        .await
        .unwrap()
        .into_iter()
        .map(|turn| turn.ending)
        .collect()
}

/// The value of the series whose line has `name` in it.
pub(crate) fn metric(test: &TestBot, name: &str) -> u64 {
    let metrics = test.bot().metrics();
    let line = metrics.lines().find(|line| !line.starts_with('#') && line.contains(name)).unwrap();
    line.rsplit(' ').next().unwrap().parse().unwrap()
}

#[derive(Clone, Default)]
pub(crate) struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    pub(crate) fn push(&self, line: impl Into<String>) {
        self.0.lock().push(line.into());
    }

    pub(crate) fn lines(&self) -> Vec<String> {
        self.0.lock().clone()
    }

    /// The lines, once everything that is ready to run has run.
    pub(crate) async fn settled(&self) -> Vec<String> {
        sleep("1ms").await;
        self.lines()
    }

    /// Logs the events that `describe` has a line for.
    pub(crate) fn listen(&self, bot: Builder, describe: fn(Event) -> Option<String>) -> Builder {
        let log = self.clone();
        bot.on_event(async move |_, event| {
            log.0.lock().extend(describe(event));
            Ok(())
        })
    }
}

/// The memory store, posing as a durable one that can be slow and can fail.
#[derive(Clone, Default)]
pub(crate) struct Disk {
    records: MemoryStore,
    pub(crate) faults: Arc<Mutex<Faults>>,
}

#[derive(Default)]
pub(crate) struct Faults {
    pub(crate) is_down: bool,
    pub(crate) latency: Duration,
    /// Makes calls slow and failing at random. A failed write may land, at once or later.
    pub(crate) chaos: Option<fastrand::Rng>,
    pub(crate) reads: usize,
    pub(crate) writes: usize,
    /// How often it was asked for what is due.
    pub(crate) polls: usize,
}

impl Disk {
    /// Makes a change after a reader has got its first record and before it gets any more.
    pub(crate) async fn interrupt<T>(
        &self,
        reader: impl Future<Output = T>,
        change: impl Future,
    ) -> T {
        self.faults.lock().latency = time("10ms");
        let change = async {
            sleep("15ms").await;
            self.faults.lock().latency = Duration::ZERO;
            change.await;
        };
        tokio::join!(reader, change).0
    }

    /// Waits out the latency, and returns a number that is under three if the call should fail.
    async fn roll(&self) -> Result<u8, StoreError> {
        let (latency, roll) = match &mut *self.faults.lock() {
            Faults { is_down: true, .. } => return Err(StoreError::new("the disk is down")),
            Faults { chaos: Some(rng), .. } => {
                (Duration::from_millis(rng.u64(0..20)), rng.u8(0..30))
            }
            faults => (faults.latency, u8::MAX),
        };
        if !latency.is_zero() {
            tokio::time::sleep(latency).await;
        }
        Ok(roll)
    }

    async fn read<T>(
        &self,
        read: impl AsyncFnOnce() -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        if self.roll().await? == 0 { Err(StoreError::new("a read failed")) } else { read().await }
    }
}

impl Store for Disk {
    fn is_durable(&self) -> bool {
        true
    }

    fn get<'a>(
        &'a self,
        keys: &'a [Key],
    ) -> BoxFuture<'a, Result<Vec<Option<Record>>, StoreError>> {
        self.faults.lock().reads += 1;
        Box::pin(self.read(|| self.records.get(keys)))
    }

    fn scan<'a>(&'a self, scan: &'a Scan) -> BoxFuture<'a, Result<Vec<Record>, StoreError>> {
        self.faults.lock().reads += 1;
        Box::pin(self.read(|| self.records.scan(scan)))
    }

    fn due<'a>(&'a self, query: &'a DueQuery) -> BoxFuture<'a, Result<Vec<Due>, StoreError>> {
        self.faults.lock().polls += 1;
        Box::pin(self.read(|| self.records.due(query)))
    }

    fn chats<'a>(
        &'a self,
        after: &'a str,
        limit: usize,
    ) -> BoxFuture<'a, Result<Vec<Id>, StoreError>> {
        Box::pin(self.read(move || self.records.chats(after, limit)))
    }

    fn write(&self, batch: Batch) -> BoxFuture<'_, Result<Written, StoreError>> {
        self.faults.lock().writes += 1;
        Box::pin(async {
            match self.roll().await? {
                0 => {}
                1 => drop(self.records.write(batch).await),
                2 => {
                    let records = self.records.clone();
                    tokio::spawn(async move {
                        sleep("70ms").await;
                        drop(records.write(batch).await);
                    });
                }
                _ => return self.records.write(batch).await,
            }
            Err(StoreError::new("a write failed"))
        })
    }
}
