use std::time::Duration;

use bytes::Bytes;

use crate::{BoxFuture, Entry, Event, Id, Other, TransportError};

/// The engine, as a [`Transport`](crate::Transport) sees it. Each transport has its own.
///
/// Only botmesh implements this, and a compatible release may add methods. To test a transport, run it
/// in a bot, as `botmesh-testing`'s conformance suite does.
///
/// Every future here may be dropped at any point.
pub trait Host: Send + Sync + 'static {
    /// Hands over events, in the order in which they happened. Acknowledge the platform only once
    /// this returns `Ok`: by then each is stored, or was dropped on purpose. It never waits for a
    /// handler.
    ///
    /// After an error, have the platform deliver all of them again (a webhook answers 503), or
    /// keep them and call again. Those that were stored are then dropped as duplicates.
    fn admit(&self, events: Vec<Event>) -> BoxFuture<'_, Result<(), HostError>>;

    /// Reports a fault that no caller is waiting to hear of, such as an unreadable payload. It is
    /// logged and becomes an error event.
    fn report(&self, error: TransportError);

    /// Passes on news that belongs to no chat, such as a rejected template. It is not stored, so
    /// listeners hear of it as often as it is delivered. `account` is the id that the platform gave.
    fn announce(&self, account: &str, news: Other);

    /// Reports the state of an account's connection. Sends wait while it is not connected.
    fn connection(&self, account: &str, state: Connection);

    /// Reads a note that this transport saved.
    fn load<'a>(&'a self, note: Note<'a>) -> BoxFuture<'a, Result<Option<Bytes>, HostError>>;

    /// Saves a note in the bot's store, for at least `lifetime` or else for good.
    fn save<'a>(
        &'a self,
        note: Note<'a>,
        value: Bytes,
        lifetime: Option<Duration>,
    ) -> BoxFuture<'a, Result<(), HostError>>;

    /// Saves a note for good unless it exists, and returns what is saved now. Every replica gets
    /// the same answer, so this suits a signing key.
    fn load_or_save<'a>(
        &'a self,
        note: Note<'a>,
        value: Bytes,
    ) -> BoxFuture<'a, Result<Bytes, HostError>>;

    /// Reads several notes in one round trip, and returns them in the same order.
    fn load_all<'a>(
        &'a self,
        notes: &'a [Note<'a>],
    ) -> BoxFuture<'a, Result<Vec<Option<Bytes>>, HostError>>;

    /// Saves these notes for good, and deletes those that have no value: all of it, or none. After an
    /// error it may have been done.
    fn save_all<'a>(
        &'a self,
        changes: &'a [(Note<'a>, Option<Bytes>)],
    ) -> BoxFuture<'a, Result<(), HostError>>;

    /// Deletes every note of this account or chat whose name starts with `prefix.name`. After an error
    /// some may be left.
    fn forget<'a>(&'a self, prefix: Note<'a>) -> BoxFuture<'a, Result<(), HostError>>;

    /// Every id that has been linked to this one, as a chat's or a user's, and the id itself. The first
    /// is where sends to it go. This is for a platform whose ids can pass to someone else.
    fn linked_ids<'a>(
        &'a self,
        account: &'a str,
        id: &'a str,
    ) -> BoxFuture<'a, Result<Vec<Id>, HostError>> {
        let _ = account;
        Box::pin(std::future::ready(Ok(vec![id.into()])))
    }

    /// Whether notes outlive the process.
    fn is_durable(&self) -> bool;

    /// The newest `limit` rows of a chat's transcript below the sequence number `before`, oldest
    /// first. This is for a transport that is its own platform and so has to show the history.
    fn history<'a>(
        &'a self,
        account: &'a str,
        chat: &'a str,
        before: Option<u64>,
        limit: usize,
    ) -> BoxFuture<'a, Result<Vec<Entry>, HostError>>;

    /// Waits until a chat's transcript has rows above the sequence number `after`, and returns the
    /// first few. Calling again with the last one's number misses nothing and repeats nothing.
    /// Fails with [`HostError::Stopping`] when the bot stops.
    fn follow<'a>(
        &'a self,
        account: &'a str,
        chat: &'a str,
        after: u64,
    ) -> BoxFuture<'a, Result<Vec<Entry>, HostError>>;
}

/// The name of something that a transport keeps in the bot's store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Note<'a> {
    /// The account that it belongs to.
    pub account: &'a str,
    /// The chat that it belongs to, if any.
    pub chat: Option<&'a str>,
    /// Its name there.
    pub name: &'a str,
}

impl<'a> Note<'a> {
    /// A note that belongs to an account.
    pub fn of_account(account: &'a str, name: &'a str) -> Self {
        Self { account, chat: None, name }
    }

    /// A note that belongs to a chat, and is kept with that chat's data.
    pub fn of_chat(account: &'a str, chat: &'a str, name: &'a str) -> Self {
        Self { account, chat: Some(chat), name }
    }

    /// The name for a chat's note that holds the file with this id, an attachment's or an upload's.
    /// Retention and erasure delete such a note with the transcript rows that have the file.
    pub fn name_of_file(id: &str) -> String {
        format!("file:{id}")
    }

    /// The name for a chat's note about the message that the bot sent under this ref. Retention and
    /// erasure delete such a note with that message's row.
    pub fn name_of_sent(id: &str) -> String {
        format!("sent:{id}")
    }
}

/// Why the engine cannot serve a transport now. Each of these passes.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum HostError {
    /// The store failed. The engine has logged why.
    #[error("the store is unavailable")]
    Store,
    /// Too many messages are waiting for an answer.
    #[error("the bot's backlog is full")]
    Backlog,
    /// The bot is not running, or is shutting down.
    #[error("the bot is not taking events")]
    Stopping,
}

/// The state of an account's connection to its platform.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Connection {
    /// Sends can go out.
    Connected,
    /// Sends cannot go out, for this reason.
    Disconnected(TransportError),
    /// A person has to scan a QR code of this text.
    QrCode(String),
    /// A person has to type this code into their phone.
    PairingCode(String),
}

impl std::fmt::Debug for Connection {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Connected => f.write_str("Connected"),
            Self::Disconnected(why) => f.debug_tuple("Disconnected").field(why).finish(),
            // Whoever holds the code can link a device.
            Self::QrCode(_) => f.write_str("QrCode(..)"),
            Self::PairingCode(_) => f.write_str("PairingCode(..)"),
        }
    }
}
