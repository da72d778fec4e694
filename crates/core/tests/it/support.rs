use std::{sync::Arc, time::Duration};

use botmesh_core::{
    Builder, Ending, ErrorClass, Status, TransportError, parse_duration, prelude::*,
};
use botmesh_spi::{
    BoxFuture, Id, Sent,
    store::{Batch, Due, DueQuery, Key, Record, Scan, StoreError, Written},
};
use botmesh_testing::{Chaos, Fault, Peer, TestBot};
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
    pub(crate) chaos: Option<Chaos>,
    pub(crate) reads: usize,
    pub(crate) writes: usize,
    /// How often it was asked for what is due.
    pub(crate) polls: usize,
}

/// Makes calls slow and failing at random. A failed write may land, at once or later.
pub(crate) fn store_faults(seed: u64) -> Chaos {
    let faults = [Fault::StoreError, Fault::LostAnswer, Fault::LateWrite];
    faults.into_iter().fold(Chaos::new(seed).latency("10ms"), |it, fault| it.with(fault, 0.03))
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

    /// Waits out the latency, and returns what the call then goes to.
    async fn reach(&self) -> Result<Box<dyn Store>, StoreError> {
        let latency = match &*self.faults.lock() {
            Faults { is_down: true, .. } => return Err(StoreError::new("the disk is down")),
            Faults { chaos: Some(chaos), .. } => {
                return Ok(Box::new(chaos.store(self.records.clone())));
            }
            faults => faults.latency,
        };
        if !latency.is_zero() {
            tokio::time::sleep(latency).await;
        }
        Ok(Box::new(self.records.clone()))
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
        Box::pin(async move { self.reach().await?.get(keys).await })
    }

    fn scan<'a>(&'a self, scan: &'a Scan) -> BoxFuture<'a, Result<Vec<Record>, StoreError>> {
        self.faults.lock().reads += 1;
        Box::pin(async move { self.reach().await?.scan(scan).await })
    }

    fn due<'a>(&'a self, query: &'a DueQuery) -> BoxFuture<'a, Result<Vec<Due>, StoreError>> {
        self.faults.lock().polls += 1;
        Box::pin(async move { self.reach().await?.due(query).await })
    }

    fn chats<'a>(
        &'a self,
        after: &'a str,
        limit: usize,
    ) -> BoxFuture<'a, Result<Vec<Id>, StoreError>> {
        Box::pin(async move { self.reach().await?.chats(after, limit).await })
    }

    fn write(&self, batch: Batch) -> BoxFuture<'_, Result<Written, StoreError>> {
        self.faults.lock().writes += 1;
        Box::pin(async move { self.reach().await?.write(batch).await })
    }
}
