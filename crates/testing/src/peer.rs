//! Someone who talks to a test bot.

use std::{collections::HashMap, fmt::Write as _, sync::Arc, time::Duration};

use botmesh_core::{ChatKey, IntoDuration, UserKey};
use botmesh_spi::{Chat, ChatKind, Event, EventKind, Id, Message, Part, Sender, Tap};
use parking_lot::Mutex;
use tokio::time::timeout;

use crate::{Delivered, MockTransport, test_bot::duration};

/// How long a reply is waited for.
const PATIENCE: Duration = Duration::from_secs(600);

/// What the peers of one test have done.
#[derive(Debug, Default)]
pub(crate) struct Script {
    said: Mutex<Vec<(Duration, Id, String)>>,
    /// How many of each chat's deliveries have been expected.
    heard: Mutex<HashMap<Id, usize>>,
}

/// One user in one chat. A failed expectation prints the chat so far.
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

    /// The chat's key.
    pub fn chat(&self) -> ChatKey {
        ChatKey::new("mock", self.transport.account(), &self.chat.id)
    }

    /// The user's key.
    pub fn user(&self) -> UserKey {
        UserKey::new("mock", self.transport.account(), &self.sender.id)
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

    /// Makes something happen, and returns once the bot has stored it.
    pub async fn signal(&self, kind: EventKind) {
        let line = match &kind {
            EventKind::Message(message) if message.parts.is_empty() => {
                format!("{:?}", message.text)
            }
            EventKind::Message(message) => format!("{:?} {:?}", message.kind(), message.text),
            other => format!("{other:?}"),
        };
        let line = format!("{}: {line}", self.sender.id);
        self.script.said.lock().push((self.transport.elapsed(), self.chat.id.clone(), line));
        let admitted = self.transport.admit(vec![self.event(kind)]).await;
        admitted
            .unwrap_or_else(|error| panic!("the bot refused an event: {error}{}", self.story()));
    }

    /// Sends a message, giving it a ref if it has none, and returns the ref.
    pub async fn send(&self, mut message: Message) -> Id {
        if message.id.is_empty() {
            message.id = format!("in-{}", self.script.said.lock().len() + 1).into();
        }
        let id = message.id.clone();
        self.signal(EventKind::Message(message)).await;
        id
    }

    /// Sends text, and returns its ref. `@test_bot` in it mentions the bot.
    pub async fn say(&self, text: &str) -> Id {
        let mut message = Message::new("", text);
        message.mentions_bot = text.contains("@test_bot");
        self.send(message).await
    }

    /// Presses the button with this id.
    pub async fn tap(&self, id: &str) -> Id {
        self.send(Message::default().with(Part::Tap(Tap::new(id)))).await
    }

    /// Changes the text of an earlier message.
    pub async fn edit(&self, message: &Id, text: &str) {
        self.signal(EventKind::Edit(Message::new(message, text))).await;
    }

    /// Waits for the next thing that the bot sends to this chat.
    pub async fn reply(&self) -> Delivered {
        let reply = self.next_within(PATIENCE).await;
        reply.unwrap_or_else(|| panic!("no reply came within {PATIENCE:?}{}", self.story()))
    }

    /// Waits for the next reply, and checks its text.
    pub async fn expect(&self, text: &str) -> Delivered {
        let reply = self.reply().await;
        assert!(reply.text() == text, "expected {text:?}, got {:?}{}", reply.text(), self.story());
        reply
    }

    /// Lets time pass, and checks that every reply so far has been expected.
    pub async fn expect_silence(&self, time: impl IntoDuration) {
        if let Some(reply) = self.next_within(duration(time)).await {
            panic!("expected silence, got {:?}{}", reply.text(), self.story());
        }
    }

    async fn next_within(&self, time: Duration) -> Option<Delivered> {
        let index = self.script.heard.lock().get(&self.chat.id).copied().unwrap_or(0);
        let reply = timeout(time, self.transport.nth_to(&self.chat.id, index)).await.ok()?;
        self.script.heard.lock().insert(self.chat.id.clone(), index + 1);
        Some(reply)
    }

    fn story(&self) -> String {
        let replies = self.transport.delivered().into_iter();
        let mut lines = self.script.said.lock().clone();
        lines.extend(replies.map(|it| (it.at, it.chat.clone(), format!("bot: {:?}", it.text()))));
        lines.retain(|(_, chat, _)| *chat == self.chat.id);
        lines.sort_by_key(|(at, ..)| *at);
        lines.iter().fold(String::new(), |mut story, (at, _, line)| {
            let _ = write!(story, "\n{:>9.3}s  {line}", at.as_secs_f64());
            story
        })
    }
}
