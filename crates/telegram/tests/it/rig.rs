//! A started transport, between a fake Telegram and a host that records what it is told.

use std::{collections::HashMap, future::ready, sync::Arc, time::Duration};

use botmesh_spi::{
    Account, BoxFuture, Connection, Content, Entry, Envelope, Event, EventKind, Host, HostError,
    Message, Note, Sent, Transport, TransportError,
};
use botmesh_telegram::{Decoded, Decoder, Telegram, Webhook};
use bytes::Bytes;
use fake_telegram::{BOT_ID, BOT_USERNAME, Call, FakeTelegram, TOKEN};
use tokio::{
    sync::{oneshot, watch},
    time::timeout,
};

pub(crate) const SECRET: &str = "webhook-secret";
pub(crate) const GROUP: i64 = -1_001_234_567_890;

pub(crate) fn decoder() -> Decoder {
    let mut account = Account::new(BOT_ID.to_string());
    account.handle = Some(BOT_USERNAME.into());
    Decoder::new(account)
}

#[track_caller]
pub(crate) fn event(update: impl ToString) -> Event {
    match decoder().decode(update.to_string().as_bytes()) {
        Ok(Decoded::Events(mut events)) if events.len() == 1 => events.remove(0),
        other => panic!("expected one event, got {other:?}"),
    }
}

#[track_caller]
pub(crate) fn message(update: impl ToString) -> Message {
    match event(update).kind {
        EventKind::Message(message) => message,
        other => panic!("expected a message, got {other:?}"),
    }
}

#[derive(Debug, Default)]
pub(crate) struct Record {
    pub(crate) events: Vec<Event>,
    pub(crate) reports: Vec<TransportError>,
    pub(crate) connections: Vec<Connection>,
    /// How many more calls to the store will fail.
    pub(crate) outages: usize,
    /// By chat, if they have one, and name.
    pub(crate) notes: HashMap<(Option<String>, String), Bytes>,
}

fn place(note: Note<'_>) -> (Option<String>, String) {
    (note.chat.map(Into::into), note.name.into())
}

impl Record {
    pub(crate) fn texts(&self) -> Vec<&str> {
        let messages = self.events.iter().filter_map(|event| match &event.kind {
            EventKind::Message(message) => Some(message.text.as_str()),
            _ => None,
        });
        messages.collect()
    }
}

struct Recorder(watch::Sender<Record>);

impl Recorder {
    fn store<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Record) -> T,
    ) -> BoxFuture<'_, Result<T, HostError>> {
        let mut outcome = Err(HostError::Store);
        self.0.send_modify(|record| match record.outages.checked_sub(1) {
            Some(left) => record.outages = left,
            None => outcome = Ok(work(record)),
        });
        Box::pin(ready(outcome))
    }
}

impl Host for Recorder {
    fn admit(&self, events: Vec<Event>) -> BoxFuture<'_, Result<(), HostError>> {
        self.store(|record| record.events.extend(events))
    }

    fn report(&self, error: TransportError) {
        self.0.send_modify(|record| record.reports.push(error));
    }

    fn announce(&self, _account: &str, news: botmesh_spi::Other) {
        panic!("Telegram has no news outside chats: {news:?}");
    }

    fn connection(&self, _: &str, state: Connection) {
        self.0.send_modify(|record| record.connections.push(state));
    }

    fn load<'a>(&'a self, note: Note<'a>) -> BoxFuture<'a, Result<Option<Bytes>, HostError>> {
        self.store(|record| record.notes.get(&place(note)).cloned())
    }

    fn save<'a>(
        &'a self,
        note: Note<'a>,
        value: Bytes,
        _: Option<Duration>,
    ) -> BoxFuture<'a, Result<(), HostError>> {
        self.store(|record| drop(record.notes.insert(place(note), value)))
    }

    fn load_or_save<'a>(
        &'a self,
        _: Note<'a>,
        _: Bytes,
    ) -> BoxFuture<'a, Result<Bytes, HostError>> {
        unreachable!("Telegram has no key to agree on")
    }

    fn load_all<'a>(
        &'a self,
        _: &'a [Note<'a>],
    ) -> BoxFuture<'a, Result<Vec<Option<Bytes>>, HostError>> {
        unreachable!("Telegram has one note")
    }

    fn save_all<'a>(
        &'a self,
        _: &'a [(Note<'a>, Option<Bytes>)],
    ) -> BoxFuture<'a, Result<(), HostError>> {
        unreachable!("Telegram has one note")
    }

    fn forget<'a>(&'a self, _: Note<'a>) -> BoxFuture<'a, Result<(), HostError>> {
        unreachable!("Telegram has no login to forget")
    }

    fn is_durable(&self) -> bool {
        true
    }

    fn history<'a>(
        &'a self,
        _: &'a str,
        _: &'a str,
        _: Option<u64>,
        _: usize,
    ) -> BoxFuture<'a, Result<Vec<Entry>, HostError>> {
        unreachable!("Telegram keeps its own history")
    }

    fn follow<'a>(
        &'a self,
        _: &'a str,
        _: &'a str,
        _: u64,
    ) -> BoxFuture<'a, Result<Vec<Entry>, HostError>> {
        unreachable!("Telegram keeps its own history")
    }
}

pub(crate) struct Rig {
    pub(crate) fake: FakeTelegram,
    pub(crate) telegram: Telegram,
    pub(crate) host: Arc<dyn Host>,
    pub(crate) record: watch::Sender<Record>,
}

impl Rig {
    pub(crate) async fn unstarted(configure: impl FnOnce(Telegram) -> Telegram) -> Self {
        let fake = FakeTelegram::start().await;
        let telegram = configure(Telegram::new(TOKEN).api_url(fake.url()).unwrap());
        let record = watch::Sender::default();
        Self { fake, telegram, host: Arc::new(Recorder(record.clone())), record }
    }

    pub(crate) async fn start(&self) -> Result<Vec<Account>, TransportError> {
        self.telegram.start(&self.host, &[]).await
    }

    pub(crate) async fn polling() -> Self {
        let rig = Self::unstarted(|telegram| telegram).await;
        rig.start().await.unwrap();
        rig
    }

    pub(crate) async fn webhook() -> Self {
        let rig = Self::unstarted(|telegram| telegram.webhook(Webhook::new(SECRET).unwrap())).await;
        rig.start().await.unwrap();
        rig
    }

    /// Polls while the scenario runs, and then closes.
    pub(crate) async fn receive_during<T>(&self, scenario: impl Future<Output = T>) -> T {
        let (close, closed) = oneshot::channel::<()>();
        let receiving = self.telegram.receive(&self.host, Box::pin(async { drop(closed.await) }));
        let scenario = async {
            let _closes_when_dropped = close;
            scenario.await
        };
        tokio::join!(receiving, scenario).1
    }

    pub(crate) async fn until(&self, done: impl FnMut(&Record) -> bool) {
        let mut record = self.record.subscribe();
        let reached = timeout(Duration::from_secs(20), record.wait_for(done)).await.is_ok();
        assert!(reached, "gave up at {:#?}", self.record.borrow());
    }

    pub(crate) async fn post(&self, update: impl ToString) -> u16 {
        self.request("POST", Some(SECRET), update.to_string()).await
    }

    pub(crate) async fn request(&self, method: &str, secret: Option<&str>, body: String) -> u16 {
        let mut request = http::Request::builder().method(method).uri("/webhooks/telegram");
        if let Some(secret) = secret {
            request = request.header("X-Telegram-Bot-Api-Secret-Token", secret);
        }
        self.telegram.serve(&self.host, request.body(body.into()).unwrap()).await.status().as_u16()
    }

    pub(crate) async fn send(
        &self,
        chat: &str,
        content: impl Into<Content>,
    ) -> Result<Sent, TransportError> {
        self.send_quoting(chat, content, None).await
    }

    pub(crate) async fn send_quoting(
        &self,
        chat: &str,
        content: impl Into<Content>,
        quote: Option<&str>,
    ) -> Result<Sent, TransportError> {
        let content = content.into();
        let mut envelope = Envelope::new("4242", chat, &content, 1);
        envelope.quote = quote;
        self.telegram.send(&self.host, envelope).await
    }

    /// Sends, and returns the call that Telegram accepted.
    pub(crate) async fn call_for(&self, chat: &str, content: impl Into<Content>) -> Call {
        self.send(chat, content).await.unwrap();
        self.last_call()
    }

    pub(crate) fn last_call(&self) -> Call {
        self.fake.calls().pop().unwrap()
    }
}
