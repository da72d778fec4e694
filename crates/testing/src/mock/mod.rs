//! A transport that a test drives by hand.

mod presets;
mod transport;

use std::{
    collections::{HashMap, HashSet, VecDeque},
    fmt,
    sync::{Arc, Weak},
    time::Duration,
};

use botmesh_spi::{
    Capabilities, ChoiceLimits, Command, Connection, Content, Event, Host, HostError, Id,
    MediaKind, MediaLimits, Purpose, Sent, Transport, TransportError,
};
use bytes::Bytes;
use parking_lot::Mutex;
use tokio::{sync::watch, time::Instant};

use crate::history::{Happening, Moment};

/// What a mock is called, unless it poses as a real channel.
pub(crate) const NAME: &str = "mock";

/// A platform in memory. Clones share everything.
///
/// It is called `mock`, its account is `bot`, and users address it as `@test_bot`. It numbers its
/// refs `out-1`, `out-2` and so on. A chat `a#b` is a thread of the chat `a`.
///
/// A preset, such as [`telegram`](Self::telegram), has a real channel's name and limits.
#[derive(Clone)]
pub struct MockTransport {
    name: Id,
    account: Id,
    capabilities: Capabilities,
    is_exclusive: bool,
    shared: Arc<Shared>,
    link: Arc<Mutex<Link>>,
}

/// One bot's connection to the platform.
#[derive(Default)]
struct Link {
    host: Option<Arc<dyn Host>>,
    /// Lasts as long as a call to `receive`.
    receiving: Weak<()>,
    tries: usize,
    shown: Vec<(Duration, Shown)>,
}

struct Shared {
    created: Instant,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    latency: Duration,
    script: VecDeque<Result<Sent, TransportError>>,
    tries: Vec<Delivered>,
    delivered: Vec<Delivered>,
    /// The places in `delivered` of each chat's.
    by_chat: HashMap<Id, watch::Sender<Vec<usize>>>,
    /// Shared with its readers, and copied only if it grows while one has it.
    history: Arc<Vec<Moment>>,
    groups: HashSet<Id>,
    files: Vec<(Id, Bytes)>,
    menus: Vec<Vec<Command>>,
    menu_errors: VecDeque<TransportError>,
}

/// One part of a send, as the platform got it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Delivered {
    /// When, counted from the making of the transport.
    pub at: Duration,
    /// The ref that it was given, which is empty for a try that failed.
    pub id: Id,
    /// The address that it went to.
    pub chat: Id,
    /// What it was.
    pub content: Content,
    /// The ref that it quoted.
    pub quote: Option<Id>,
    /// The ref of the message that it answers, on a platform with placeholders.
    pub answers: Option<Id>,
    /// The same for every try at one part.
    pub idempotency_key: u128,
    /// Why it was sent.
    pub purpose: Purpose,
}

impl Delivered {
    /// Its text or caption, which may be empty.
    pub fn text(&self) -> &str {
        self.content.text().map_or("", |text| &text.plain)
    }

    /// The labels of its buttons, or of its list's rows.
    pub fn labels(&self) -> Vec<String> {
        crate::history::buttons(&self.content).into_iter().map(|button| button.label).collect()
    }
}

/// A sign of the bot's attention.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shown {
    /// It is typing.
    Typing,
    /// It has stopped.
    TypingStopped,
    /// It has read the messages.
    Read,
    /// It has ended a turn with no message.
    Unanswered,
}

impl MockTransport {
    /// A platform that can send nearly everything, at any rate.
    pub fn new() -> Self {
        let mut choices = ChoiceLimits::new(10, 4096, 64);
        (choices.description, choices.links) = (72, true);
        let kinds = [
            MediaKind::Image,
            MediaKind::Video,
            MediaKind::Audio,
            MediaKind::Voice,
            MediaKind::Document,
        ];
        let mut it = Capabilities::default();
        it.media = kinds.map(|kind| MediaLimits::new(kind, 1 << 20, 1024)).into();
        (it.buttons, it.list, it.poll) = (vec![choices], Some(choices), Some(choices));
        (it.styles, it.location, it.contact, it.read_marks) = (true, true, true, true);
        (it.reaction, it.edit, it.delete) = (true, true, true);
        it.typing = Some(Duration::from_secs(4));
        let shared = Shared { created: Instant::now(), state: Mutex::default() };
        Self {
            name: NAME.into(),
            account: "bot".into(),
            capabilities: it,
            is_exclusive: false,
            shared: Arc::new(shared),
            link: Arc::default(),
        }
    }

    /// A platform with the name and the capabilities of a real transport, which is not started.
    pub fn like(transport: &dyn Transport) -> Self {
        Self::posing_as(transport.name(), transport.capabilities())
    }

    pub(crate) fn posing_as(name: &str, capabilities: Capabilities) -> Self {
        Self { name: name.into(), capabilities, ..Self::new() }
    }

    /// Changes what it says that it can do.
    #[must_use]
    pub fn with(mut self, change: impl FnOnce(&mut Capabilities)) -> Self {
        change(&mut self.capabilities);
        self
    }

    /// Gives it another account, so that one bot can have several.
    #[must_use]
    pub fn with_account(self, account: &str) -> Self {
        Self { account: account.into(), ..self }
    }

    /// Makes it a platform that allows [one connection](Transport::is_exclusive).
    #[must_use]
    pub fn exclusive(self) -> Self {
        Self { is_exclusive: true, ..self }
    }

    /// Another replica's connection to the same platform. It has its own host and its own record of
    /// what was [shown](Self::shown), and shares the rest.
    #[must_use]
    pub fn replica(&self) -> Self {
        Self { link: Arc::default(), ..self.clone() }
    }

    /// Whether its bot is receiving from it. Of an exclusive transport's replicas, the elected one is.
    pub fn is_receiving(&self) -> bool {
        self.link.lock().receiving.strong_count() > 0
    }

    /// How many of the [tries](Self::tries) its own replica has made.
    pub fn own_tries(&self) -> usize {
        self.link.lock().tries
    }

    /// Its account.
    pub fn account(&self) -> &Id {
        &self.account
    }

    /// The time since it was made.
    pub fn elapsed(&self) -> Duration {
        self.shared.created.elapsed()
    }

    /// Hands the bot events, as a webhook would.
    pub async fn admit(&self, events: Vec<Event>) -> Result<(), HostError> {
        for event in &events {
            self.note(Happening::Heard(Box::new(event.clone())));
        }
        self.host().ok_or(HostError::Stopping)?.admit(events).await
    }

    /// The engine, as this transport sees it while it is started.
    pub fn host(&self) -> Option<Arc<dyn Host>> {
        self.link.lock().host.clone()
    }

    /// Reports the state of its connection.
    pub fn report(&self, state: Connection) {
        self.host().expect("the transport is started").connection(&self.account, state);
    }

    /// Sets how long the answer to a send takes. The send itself is delivered at once.
    pub fn set_latency(&self, latency: Duration) {
        self.shared.state.lock().latency = latency;
    }

    /// Sets the answer to the next try that has none set. After an error nothing is delivered.
    pub fn answer_next(&self, answer: Result<Sent, TransportError>) {
        self.shared.state.lock().script.push_back(answer);
    }

    /// Makes a file available for download.
    pub fn add_file(&self, id: &str, bytes: impl Into<Bytes>) {
        self.shared.state.lock().files.push((id.into(), bytes.into()));
    }

    /// Every try at a send, whether or not it was refused.
    pub fn tries(&self) -> Vec<Delivered> {
        self.shared.state.lock().tries.clone()
    }

    /// Everything that was delivered, in order.
    pub fn delivered(&self) -> Vec<Delivered> {
        self.shared.state.lock().delivered.clone()
    }

    /// Every typing signal and read mark, with its time.
    pub fn shown(&self) -> Vec<(Duration, Shown)> {
        self.link.lock().shown.clone()
    }

    /// Every menu of commands that the bot has registered, at a start or since.
    pub fn menus(&self) -> Vec<Vec<Command>> {
        self.shared.state.lock().menus.clone()
    }

    /// Fails the next change to the menu of a running bot.
    pub fn refuse_next_menu(&self, error: TransportError) {
        self.shared.state.lock().menu_errors.push_back(error);
    }

    pub(crate) fn add_group(&self, chat: &str) {
        self.shared.state.lock().groups.insert(chat.into());
    }

    pub(crate) fn note(&self, what: Happening) {
        Arc::make_mut(&mut self.shared.state.lock().history)
            .push(Moment { at: self.elapsed(), what });
    }

    pub(crate) fn history(&self) -> Arc<Vec<Moment>> {
        self.shared.state.lock().history.clone()
    }

    /// Waits for the delivery to `chat` that has this index.
    pub(crate) async fn nth_to(&self, chat: &str, index: usize) -> Delivered {
        let mut places =
            self.shared.state.lock().by_chat.entry(chat.into()).or_default().subscribe();
        let place =
            places.wait_for(|it| it.len() > index).await.expect("this has the sender")[index];
        self.shared.state.lock().delivered[place].clone()
    }
}

impl Default for MockTransport {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for MockTransport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MockTransport").field("account", &self.account).finish_non_exhaustive()
    }
}
