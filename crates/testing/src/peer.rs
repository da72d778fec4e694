//! Someone who talks to a test bot.

use std::{
    panic::Location as Line,
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

use botmesh_core::{ChatKey, IntoDuration, UserKey};
use botmesh_spi::{
    Attachment, Call, Chat, ChatKind, Event, EventKind, HostError, Id, Location, MediaKind,
    Message, Part, Reaction, Sender, Tap, Transport,
};
use bytes::Bytes;
use tokio::time::timeout;

use crate::{
    Delivered, MockTransport, Transcript, history,
    script::Script,
    test_bot::{TRIES, duration},
};

/// What a text has in it to mention the bot.
pub(crate) const MENTION: &str = "@test_bot";

/// How long a reply is waited for.
const PATIENCE: Duration = Duration::from_secs(600);

/// One user in one chat. A failed expectation prints its line and the chat so far.
#[derive(Clone, Debug)]
pub struct Peer {
    transport: MockTransport,
    script: Arc<Script>,
    chat: Chat,
    sender: Sender,
}

impl Peer {
    pub(crate) fn new(
        transport: MockTransport,
        script: Arc<Script>,
        chat: &str,
        kind: ChatKind,
        user: &str,
    ) -> Self {
        Self { transport, script, chat: Chat::new(chat, kind), sender: Sender::new(user) }
    }

    /// Gives the user a display name.
    #[must_use]
    pub fn named(mut self, name: &str) -> Self {
        self.sender.name = Some(name.to_owned());
        self
    }

    /// Has the platform report the user's language, as a BCP 47 tag.
    #[must_use]
    pub fn speaking(mut self, language: &str) -> Self {
        self.sender.language = Some(language.into());
        self
    }

    /// Another user in the same chat. The two share its replies: each is expected once.
    #[must_use]
    pub fn other(&self, id: &str) -> Self {
        Self { sender: Sender::new(id), ..self.clone() }
    }

    /// The chat's key.
    pub fn chat(&self) -> ChatKey {
        ChatKey::new(self.transport.name(), self.transport.account(), &self.chat.id)
    }

    /// The user's key.
    pub fn user(&self) -> UserKey {
        UserKey::new(self.transport.name(), self.transport.account(), &self.sender.id)
    }

    /// An event from this user in this chat, to change and give to [`MockTransport::admit`].
    pub fn event(&self, kind: EventKind) -> Event {
        Event::new(
            self.transport.account().clone(),
            self.chat.clone(),
            Some(self.sender.clone()),
            kind,
        )
    }

    /// Makes something happen, and returns once the bot has stored it. If the store fails, it is
    /// delivered again.
    pub async fn signal(&self, kind: EventKind) {
        self.script.events.fetch_add(1, Relaxed);
        self.script.settle().await;
        let event = self.event(kind);
        let mut admitted = self.transport.admit(vec![event.clone()]).await;
        for _ in 1..TRIES {
            if let (Err(HostError::Store), Some(host)) = (&admitted, self.transport.host()) {
                admitted = host.admit(vec![event.clone()]).await;
            }
        }
        admitted
            .unwrap_or_else(|error| panic!("the bot refused an event: {error}{}", self.story()));
        self.script.settle().await;
    }

    /// Sends a message, giving it a ref if it has none, and returns the ref.
    pub async fn send(&self, mut message: Message) -> Id {
        if message.id.is_empty() {
            message.id = self.next_ref();
        }
        let id = message.id.clone();
        self.signal(EventKind::Message(message)).await;
        id
    }

    /// Sends text, and returns its ref. `@test_bot` in it mentions the bot.
    pub async fn say(&self, text: &str) -> Id {
        let mut message = Message::new("", text);
        message.mentions_bot = text.contains(MENTION);
        self.send(message).await
    }

    /// Sends a file that the bot can download. Its caption may be empty.
    pub async fn attach(&self, kind: MediaKind, bytes: impl Into<Bytes>, caption: &str) -> Id {
        let (mut file, bytes) = (Attachment::new(kind, self.next_ref()), bytes.into());
        file.size = Some(bytes.len() as u64);
        self.transport.add_file(&file.id, bytes);
        let mut message = Message::new("", caption).with(Part::Attachment(file));
        message.mentions_bot = caption.contains(MENTION);
        self.send(message).await
    }

    /// Sends a place.
    pub async fn locate(&self, latitude: f64, longitude: f64) -> Id {
        self.send(Message::default().with(Part::Location(Location::new(latitude, longitude)))).await
    }

    /// Presses the newest button or list row in the chat that has this label.
    #[track_caller]
    pub fn press(&self, label: &str) -> impl Future<Output = Id> {
        let line = Line::caller();
        async move {
            let tap =
                history::taps(&self.transport.history(), &self.chat.id).find(|it| it.text == label);
            self.send(
                tap.unwrap_or_else(|| self.fail(line, format!("there is no button {label:?}"))),
            )
            .await
        }
    }

    /// Presses the button with this id, whether or not the bot has sent one.
    pub async fn tap(&self, id: &str) -> Id {
        self.send(Message::default().with(Part::Tap(Tap::new(id)))).await
    }

    /// Changes the text of an earlier message.
    pub async fn edit(&self, message: &Id, text: &str) {
        self.signal(EventKind::Edit(Message::new(message, text))).await;
    }

    /// Deletes an earlier message.
    pub async fn delete(&self, message: &Id) {
        self.signal(EventKind::Delete(message.clone())).await;
    }

    /// Reacts to a message, such as a [reply](Delivered::id).
    pub async fn react(&self, message: &Id, emoji: &str) {
        let mut reaction = Reaction::default();
        (reaction.target, reaction.added) = (message.clone(), vec![emoji.to_owned()]);
        self.signal(EventKind::Reaction(reaction)).await;
    }

    /// Is seen typing.
    pub async fn start_typing(&self) {
        self.signal(EventKind::Typing).await;
    }

    /// Is seen to stop, with nothing more to send.
    pub async fn stop_typing(&self) {
        self.signal(EventKind::TypingStopped).await;
    }

    /// Rings the bot.
    pub async fn call(&self) {
        self.ring(false).await;
    }

    /// Rings the bot, with video.
    pub async fn video_call(&self) {
        self.ring(true).await;
    }

    async fn ring(&self, video: bool) {
        let mut call = Call::default();
        (call.id, call.video) = (self.next_ref(), video);
        self.signal(EventKind::Call(call)).await;
    }

    fn next_ref(&self) -> Id {
        format!("in-{}", self.script.events.load(Relaxed) + 1).into()
    }

    /// Waits up to ten minutes for the next thing that the bot sends to this chat.
    #[track_caller]
    pub fn reply(&self) -> impl Future<Output = Delivered> {
        let line = Line::caller();
        async move {
            self.next_within(PATIENCE).await.unwrap_or_else(|| {
                let advice = "`advance` the test to a later one";
                self.fail(line, format!("no reply came within {PATIENCE:?}; {advice}"))
            })
        }
    }

    /// Waits for the next reply, and checks its text.
    #[track_caller]
    pub fn expect(&self, text: &str) -> impl Future<Output = Delivered> {
        let (line, reply) = (Line::caller(), self.reply());
        async move {
            let reply = reply.await;
            if reply.text() != text {
                self.fail(line, format!("expected {text:?}, got {:?}", reply.text()));
            }
            reply
        }
    }

    /// Lets time pass, and checks that every reply so far has been expected.
    #[track_caller]
    pub fn expect_silence(&self, time: impl IntoDuration) -> impl Future<Output = ()> {
        let line = Line::caller();
        async move {
            if let Some(reply) = self.next_within(duration(time)).await {
                self.fail(line, format!("expected silence, got {:?}", reply.text()));
            }
        }
    }

    /// A panic in a future cannot be given its caller's line, so the message names that.
    fn fail(&self, line: &Line<'_>, problem: String) -> ! {
        panic!("{line}: {problem}{}", self.story())
    }

    async fn next_within(&self, time: Duration) -> Option<Delivered> {
        let index = self.script.heard.lock().get(&self.chat.id).copied().unwrap_or(0);
        let reply = timeout(time, self.transport.nth_to(&self.chat.id, index)).await.ok();
        if reply.is_some() {
            self.script.heard.lock().insert(self.chat.id.clone(), index + 1);
        }
        self.script.settle().await;
        reply
    }

    fn story(&self) -> String {
        let mut history = self.transport.history().to_vec();
        history.retain(|moment| moment.chat().is_none_or(|chat| *chat == self.chat.id));
        format!("\n{}{}", Transcript::of(&history), self.script.unanswered(&self.chat()))
    }
}
