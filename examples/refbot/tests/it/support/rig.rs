//! A bot on a fake Bot API, with a store that outlasts its restarts.

use std::{
    cell::RefCell,
    collections::{BTreeMap, HashMap},
    rc::Rc,
};

use fake_telegram::{FakeTelegram, TOKEN, Update};
use tempfile::TempDir;

use super::{PATIENCE, eventually, process::Process};

/// Unless a test's variables say otherwise: a webhook, SQLite, no quiet window and no pacing.
/// An empty value unsets a variable.
pub(crate) struct Rig {
    // First, so that the process is gone before its platform and its files are.
    process: Option<Process>,
    pub(crate) telegram: Rc<FakeTelegram>,
    pub(crate) address: String,
    variables: BTreeMap<String, String>,
    /// How many of each chat's replies have been expected.
    heard: Rc<RefCell<HashMap<i64, usize>>>,
    client: reqwest::Client,
    folder: Rc<TempDir>,
}

impl Rig {
    pub(crate) async fn start(variables: &[(&str, &str)]) -> Self {
        let mut rig = Self::prepare(variables).await;
        rig.resume().await;
        rig
    }

    /// Everything but the process.
    pub(crate) async fn prepare(variables: &[(&str, &str)]) -> Self {
        let (telegram, folder) = (FakeTelegram::start().await, TempDir::new().unwrap());
        let store = format!("sqlite://{}", folder.path().join("bot.db").display());
        // Its own secret, in case a killed bot's port goes to another test's bot.
        let secret = format!("secret-{}", fastrand::u64(..));
        let defaults = [
            ("LISTEN", "127.0.0.1:0"),
            ("STORE", &store),
            ("QUIET_MS", "0"),
            ("RATE_LIMIT", "off"),
            ("TELEGRAM_TOKEN", TOKEN),
            ("TELEGRAM_API_URL", telegram.url()),
            ("TELEGRAM_WEBHOOK_SECRET", &secret),
            ("RUST_LOG", "info"),
            ("NO_COLOR", "1"),
        ];
        let variables = defaults.iter().chain(variables);
        Self {
            variables: variables.map(|&(name, value)| (name.into(), value.into())).collect(),
            process: None,
            telegram: telegram.into(),
            address: String::new(),
            heard: Rc::default(),
            client: reqwest::Client::builder().no_proxy().timeout(PATIENCE).build().unwrap(),
            folder: folder.into(),
        }
    }

    /// Another bot with this one's platform and variables, not yet started. A reply that either
    /// has expected counts as heard by both.
    #[cfg(target_os = "linux")]
    pub(crate) fn replica(&self) -> Self {
        Self {
            process: None,
            telegram: self.telegram.clone(),
            address: String::new(),
            variables: self.variables.clone(),
            heard: self.heard.clone(),
            client: self.client.clone(),
            folder: self.folder.clone(),
        }
    }

    /// Changes a variable for the next start.
    pub(crate) fn set(&mut self, name: &str, value: &str) {
        self.variables.insert(name.into(), value.into());
    }

    /// Starts a process that the rig does not look after.
    pub(crate) fn spawn(&self) -> Process {
        let mut variables = self.variables.clone();
        variables.retain(|_, value| !value.is_empty());
        Process::spawn(&variables)
    }

    /// Starts the bot, and waits until it is listening.
    pub(crate) async fn resume(&mut self) {
        let process = self.spawn();
        self.address = process.logged("listening address=").await;
        self.process = Some(process);
    }

    pub(crate) fn process(&self) -> &Process {
        self.process.as_ref().expect("the bot has been started")
    }

    /// `kill -9`.
    pub(crate) fn kill(&self) {
        self.process().kill();
    }

    pub(crate) async fn crash_and_resume(&mut self) {
        self.kill();
        self.resume().await;
    }

    pub(crate) fn webhook(&self) -> String {
        format!("http://{}/webhooks/telegram", self.address)
    }

    pub(crate) fn secret(&self) -> &str {
        &self.variables["TELEGRAM_WEBHOOK_SECRET"]
    }

    /// Posts an update to the webhook, and returns the status.
    pub(crate) async fn post(&self, update: &Update) -> u16 {
        self.telegram.post(&self.webhook(), self.secret(), update).await.unwrap()
    }

    /// Returns once the bot has acknowledged the update, by webhook or by polling past it.
    pub(crate) async fn deliver(&self, update: &Update) {
        if self.secret().is_empty() {
            self.telegram.queue(update);
            let confirmed = eventually(async || (self.telegram.unconfirmed() == 0).then_some(()));
            confirmed.await.expect("the bot polls past the update");
        } else {
            assert_eq!(self.post(update).await, 200);
        }
    }

    pub(crate) async fn say(&self, chat: i64, text: &str) {
        self.deliver(&Update::text(chat, text)).await;
    }

    /// Waits for the chat's next reply.
    pub(crate) async fn reply(&self, chat: i64) -> String {
        let index = *self.heard.borrow_mut().entry(chat).or_default();
        let reply = eventually(async || self.telegram.texts(chat).into_iter().nth(index)).await;
        self.heard.borrow_mut().insert(chat, index + 1);
        reply.unwrap_or_else(|| panic!("no reply came after {:?}", self.telegram.texts(chat)))
    }

    /// Checks the chat's next replies.
    pub(crate) async fn expect(&self, chat: i64, texts: &[&str]) {
        for text in texts {
            assert_eq!(self.reply(chat).await, *text, "in {:?}", self.telegram.texts(chat));
        }
    }

    /// Closes any open turn with `/ping`, and checks that just these replies come before the pong.
    /// A chat's turns and sends keep their order, so nothing else can still be on its way.
    pub(crate) async fn expect_only(&self, chat: i64, texts: &[&str]) {
        self.say(chat, "/ping").await;
        self.expect(chat, texts).await;
        self.expect(chat, &["pong"]).await;
    }

    /// As `expect_only` with nothing, but lets the reply that a kill caught in flight come again.
    pub(crate) async fn expect_at_most_a_repeat(&self, chat: i64, last: &str) {
        self.say(chat, "/ping").await;
        let mut reply = self.reply(chat).await;
        if reply == last {
            reply = self.reply(chat).await;
        }
        assert_eq!(reply, "pong", "in {:?}", self.telegram.texts(chat));
    }

    /// The SQLite file.
    pub(crate) fn database(&self) -> std::path::PathBuf {
        self.folder.path().join("bot.db")
    }

    /// A post to one of the bot's paths, to finish and send.
    pub(crate) fn posting(&self, path: &str) -> reqwest::RequestBuilder {
        self.client.post(format!("http://{}{path}", self.address))
    }

    /// The status and body of one of the bot's pages.
    pub(crate) async fn get(&self, path: &str) -> (u16, String) {
        let answer = self.client.get(format!("http://{}{path}", self.address)).send().await;
        let answer = answer.unwrap();
        (answer.status().as_u16(), answer.text().await.unwrap())
    }

    /// The value of the first series that starts with `botmesh_` and `name`.
    pub(crate) async fn metric(&self, name: &str) -> Option<u64> {
        let (prefix, (_, page)) = (format!("botmesh_{name}"), self.get("/metrics").await);
        page.lines().find(|line| line.starts_with(&prefix))?.rsplit(' ').next()?.parse().ok()
    }

    /// Waits until a metric has this value.
    pub(crate) async fn expect_metric(&self, name: &str, value: u64) {
        let reached = eventually(async || self.metric(name).await.filter(|now| *now == value));
        if reached.await.is_none() {
            panic!("{name} never reached {value}:\n{}", self.get("/metrics").await.1);
        }
    }

    /// Waits until this process has stored the outcome of `count` sends. A kill before that may
    /// rightly repeat the last one.
    pub(crate) async fn sends_are_recorded(&self, count: u64) {
        self.expect_metric("sends_total", count).await;
    }

    /// Waits until a handler has run for long enough to show typing.
    pub(crate) async fn handler_is_running(&self) {
        self.telegram.wait_for_calls("sendChatAction", 1).await;
    }
}
