use std::{future::ready, sync::Arc};

use bytes::Bytes;
use http::StatusCode;

use crate::{
    Attachment, BoxFuture, Capabilities, ChatKind, Content, Failures, Host, Id, Refusal,
    TransportError,
    web::{self, Request, Response, Route},
};

/// One messaging platform. It translates and classifies; it never splits, paces or retries a send.
///
/// The engine calls [`start`](Self::start), then [`receive`](Self::receive) beside any number of
/// the other methods, then [`stop`](Self::stop). It may then start the transport again. Any future
/// may be dropped. No token, secret or message text may appear in an error, a log or `Debug`.
pub trait Transport: Send + Sync + 'static {
    /// The platform's name, such as `telegram`. It is part of every stored key, so it never
    /// changes, is not empty and has no `/`.
    fn name(&self) -> &str;

    /// What the platform can do. This is read once.
    fn capabilities(&self) -> Capabilities;

    /// Checks the credentials, registers the bot's commands where the platform lists them, and
    /// returns the accounts served. Notes can be read and saved here, but events are not yet
    /// admitted. A start that fails leaves nothing running.
    fn start<'a>(
        &'a self,
        host: &'a Arc<dyn Host>,
        commands: &'a [Command],
    ) -> BoxFuture<'a, Result<Vec<Account>, TransportError>>;

    /// Replaces the commands that [`start`](Self::start) registered, as a plugin has come or gone.
    fn set_commands<'a>(
        &'a self,
        commands: &'a [Command],
    ) -> BoxFuture<'a, Result<(), TransportError>> {
        let _ = commands;
        Box::pin(ready(Ok(())))
    }

    /// Whether the platform allows the account one connection, as with long polling or a socket. This
    /// is read once.
    ///
    /// Among replicas, every one [starts](Self::start) such a transport, but only an elected one is
    /// asked to [`receive`](Self::receive) and to [`send`](Self::send). If it loses its place, the
    /// future of `receive` is dropped, and it may be called again later. When it stops, another is
    /// elected once `receive` has returned, while this one makes its last sends.
    fn is_exclusive(&self) -> bool {
        false
    }

    /// Pulls events from the platform until `closing` resolves, riding out any fault by itself.
    /// A transport that is only called over HTTP leaves this out.
    fn receive<'a>(
        &'a self,
        host: &'a Arc<dyn Host>,
        closing: BoxFuture<'static, ()>,
    ) -> BoxFuture<'a, ()> {
        let _ = (host, closing);
        Box::pin(ready(()))
    }

    /// The paths that [`serve`](Self::serve) answers. This is read once.
    fn routes(&self) -> Vec<Route> {
        Vec::new()
    }

    /// Answers a request to one of its routes.
    ///
    /// A webhook checks its secret or signature in constant time before it parses anything (401),
    /// answers 200 only after [`Host::admit`] has succeeded (else 503), and answers 200 to an
    /// authentic body that it cannot read, after [`Host::report`].
    fn serve<'a>(&'a self, host: &'a Arc<dyn Host>, request: Request) -> BoxFuture<'a, Response> {
        let _ = (host, request);
        Box::pin(ready(web::status(StatusCode::NOT_FOUND)))
    }

    /// Who is in a chat that the bot sends to before any message has come from it. It goes by the id
    /// alone, and does not block.
    fn chat_kind(&self, chat: &str) -> ChatKind {
        let _ = chat;
        ChatKind::Direct
    }

    /// For a thread or topic, the id of the chat that it is part of, which has no parent itself.
    /// Threads are blocked or allowed with that chat, and [may](crate::Rates::per_thread) share its rate.
    fn parent_chat<'a>(&self, chat: &'a str) -> Option<&'a str> {
        let _ = chat;
        None
    }

    /// Makes one attempt, bounded in time, to send content that fits the capabilities. It
    /// returns `Ok` only once the platform has taken it.
    ///
    /// The error's [class](crate::ErrorClass) decides what happens next. A request that may have
    /// arrived is [`OutcomeUnknown`](crate::ErrorClass::OutcomeUnknown), unless the platform drops
    /// repeats. Content of a kind that it does not know is [`Refusal::Unsupported`].
    fn send<'a>(
        &'a self,
        host: &'a Arc<dyn Host>,
        envelope: Envelope<'a>,
    ) -> BoxFuture<'a, Result<Sent, TransportError>>;

    /// Shows a [`Presence`], if the capabilities declare it, in one attempt that is bounded in time.
    /// One of a kind that it does not know succeeds and does nothing. A failure is only counted.
    fn presence<'a>(
        &'a self,
        account: &'a str,
        chat: &'a str,
        presence: Presence<'a>,
    ) -> BoxFuture<'a, Result<(), TransportError>> {
        let _ = (account, chat, presence);
        Box::pin(ready(Ok(())))
    }

    /// Fetches a file that came in a chat. It stops reading and fails with [`Refusal::TooLarge`]
    /// once there are more than `max_bytes`.
    fn download<'a>(
        &'a self,
        host: &'a Arc<dyn Host>,
        account: &'a str,
        chat: &'a str,
        attachment: &'a Attachment,
        max_bytes: usize,
    ) -> BoxFuture<'a, Result<Bytes, TransportError>> {
        let _ = (host, account, chat, attachment, max_bytes);
        let detail = format!("{} cannot download files", self.name());
        Box::pin(ready(Err(TransportError::permanent(Refusal::Unsupported, detail))))
    }

    /// Releases whatever `start` took. No send follows. The bot's stop waits for this with no
    /// limit, so it has to bound its own time.
    fn stop(&self) -> BoxFuture<'_, ()> {
        Box::pin(ready(()))
    }
}

/// One identity of the bot on a platform: a bot user, a phone number or a page.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Account {
    /// Its id, which is not empty and has no `/`. It is part of every stored key, so it outlives a
    /// change of token.
    pub id: Id,
    /// The name by which users address it in `@name` and `/command@name`.
    pub handle: Option<String>,
}

impl Account {
    /// An account with no handle.
    pub fn new(id: impl Into<Id>) -> Self {
        Self { id: id.into(), handle: None }
    }
}

/// A command that the bot answers.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Command {
    /// Its name, in lower case and without the `/`.
    pub name: String,
    /// What it does. This may be empty.
    pub description: String,
}

impl Command {
    /// A command with this name and description.
    pub fn new(name: impl Into<String>, description: impl Into<String>) -> Self {
        Self { name: name.into(), description: description.into() }
    }
}

/// Content, and where it goes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Envelope<'a> {
    /// The account to send from.
    pub account: &'a str,
    /// The chat's newest address.
    pub chat: &'a str,
    /// What to send.
    pub content: &'a Content,
    /// The ref of a message to quote. If it cannot be quoted, the content goes without.
    pub quote: Option<&'a str>,
    /// The ref of the newest message of the turn that sends this, if the capabilities declare
    /// [placeholders](Capabilities::placeholders). Every part of every send of that turn has it.
    pub answers: Option<&'a str>,
    /// The same on every attempt at this part and on no other, for platforms that drop repeats.
    pub idempotency_key: u128,
    /// The attempts before this one, for errors that are worth only a few tries or a growing wait.
    pub failures: Failures,
    /// Why it is sent.
    pub purpose: Purpose,
}

impl<'a> Envelope<'a> {
    /// The first attempt at a reply that quotes nothing.
    pub fn new(account: &'a str, chat: &'a str, content: &'a Content, key: u128) -> Self {
        let (failures, purpose) = (Failures::default(), Purpose::Reply);
        let (quote, answers) = (None, None);
        Self { account, chat, content, quote, answers, idempotency_key: key, failures, purpose }
    }
}

/// Why something is sent, for platforms that ask.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Purpose {
    /// A turn or a person is answering the user.
    Reply,
    /// The bot writes unprompted.
    Update,
    /// A person answers at a time when only the
    /// [agents' window](Capabilities::agent_reply_window) is open.
    LateAgentReply,
}

/// A platform's answer to a send.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sent {
    /// The new message's ref, or empty if there is none.
    pub id: Id,
    /// The id by which an uploaded file can be sent from now on.
    pub file: Option<Id>,
    /// The chat's address, if the platform says that it is not the one used.
    pub moved_to: Option<Id>,
    /// Other ids that the platform knows the chat by, and its user if it is named after them. Sends keep
    /// to the address that was used until a message comes from another.
    pub aliases: Vec<Id>,
}

impl Sent {
    /// The platform gave the message this ref.
    pub fn new(id: impl Into<Id>) -> Self {
        Self { id: id.into(), ..Self::default() }
    }
}

/// A passing sign of the bot's attention. The ref is that of the newest message being answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Presence<'a> {
    /// The bot is typing an answer to this message.
    Typing(&'a str),
    /// The bot showed typing, and has finished.
    TypingStopped,
    /// The bot has read up to this message.
    Read(&'a str),
    /// No send will [answer](Envelope::answers) this message, so its
    /// [placeholder](Capabilities::placeholders) can go. A crash can lose this.
    Unanswered(&'a str),
}
