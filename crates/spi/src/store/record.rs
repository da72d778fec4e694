use super::Body;
use crate::{Id, Timestamp};

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident = $name:literal,)*) => {
        /// What a record is for. Later versions add kinds, so a store keeps any kind under its
        /// [`name`](Self::name) and treats them all alike. What the records of each kind hold is the
        /// engine's business, and can change.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Kind {
            $($(#[$doc])* $kind,)*
        }

        impl Kind {
            pub(super) const COUNT: usize = [$($name),*].len();

            /// Its name, in lower-case ASCII letters. It never changes.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$kind => $name,)*
                }
            }
        }
    };
}

kinds! {
    /// A chat's head. Every change to the chat is conditional on its version. Its owner is listed by
    /// [`Store::chats`](super::Store::chats).
    Chat = "chat",
    /// A message that waits for its turn.
    Inbox = "inbox",
    /// A send that waits to go out.
    Outbox = "outbox",
    /// The recorded result of something that an unfinished turn did.
    Effect = "effect",
    /// A row of a chat's transcript.
    Message = "message",
    /// A finished turn.
    Turn = "turn",
    /// How far a sent message got.
    Receipt = "receipt",
    /// An id that has been seen, kept to drop duplicates.
    Seen = "seen",
    /// A conversation that waits.
    Conversation = "conversation",
    /// A value in a chat's state.
    State = "state",
    /// A user.
    Contact = "contact",
    /// A chat that a user has written in.
    Member = "member",
    /// A value in a user's profile.
    Profile = "profile",
    /// An entry in the list of chats that a person has.
    Handoff = "handoff",
    /// A job that is to run.
    Job = "job",
    /// How far a broadcast has got, or some of the chats that it has yet to reach.
    Broadcast = "broadcast",
    /// A turn, a send or a job that was given up on.
    DeadLetter = "deadletter",
    /// An entry of the block list or the allow list.
    Access = "access",
    /// Something that a transport keeps.
    Note = "note",
    /// A fact about the whole bot, such as its format version.
    Setting = "setting",
}

/// Where a record is. Within one owner and kind, records are ordered by `seq` and then by the
/// bytes of `name`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    /// The chat, user or account that it belongs to, or empty for the bot itself. An owner's
    /// records are used together, so a store does well to keep them close.
    pub owner: Id,
    /// What it is for.
    pub kind: Kind,
    /// Its number, at most `i64::MAX`.
    pub seq: u64,
    /// Its name.
    pub name: Id,
}

impl Key {
    /// The key of an owner's only record of a kind.
    #[inline]
    pub fn single(owner: &Id, kind: Kind) -> Self {
        Self::numbered(owner, kind, 0)
    }

    /// The key of a record that has a number.
    #[inline]
    pub fn numbered(owner: &Id, kind: Kind, seq: u64) -> Self {
        Self { owner: owner.clone(), kind, seq, name: Id::EMPTY }
    }

    /// The key of a record that has a name.
    #[inline]
    pub fn named(owner: &Id, kind: Kind, name: impl Into<Id>) -> Self {
        Self { owner: owner.clone(), kind, seq: 0, name: name.into() }
    }
}

/// What a store keeps. It gives back exactly what it was given.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Record {
    /// Where it is.
    pub key: Key,
    /// What a [`Condition`](super::Condition) compares. The writer chooses it, up to `i64::MAX`.
    pub version: u64,
    /// When the engine next has to look at it: to do its work, or to delete what has expired.
    pub due: Option<Timestamp>,
    /// Its value.
    pub body: Body,
}

impl Record {
    /// A record at version zero that is never due.
    #[inline]
    pub fn new(key: Key, body: Body) -> Self {
        Self { key, version: 0, due: None, body }
    }

    /// Sets its version.
    #[must_use]
    #[inline]
    pub fn version(self, version: u64) -> Self {
        Self { version, ..self }
    }

    /// Sets when it is due.
    #[must_use]
    #[inline]
    pub fn due(self, due: Option<Timestamp>) -> Self {
        Self { due, ..self }
    }
}

/// Asks for one page of an owner's records of one kind.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scan {
    /// Whose records.
    pub owner: Id,
    /// Of which kind.
    pub kind: Kind,
    /// The `seq` and `name` to start beyond, in the direction of the scan.
    pub beyond: Option<(u64, Id)>,
    /// Whether to go from the highest key down.
    pub reverse: bool,
    /// The most records to return. Fewer means that there are no more.
    pub limit: usize,
}

impl Scan {
    /// The first `limit` records, from the lowest key up.
    pub fn new(owner: &Id, kind: Kind, limit: usize) -> Self {
        Self { owner: owner.clone(), kind, beyond: None, reverse: false, limit }
    }
}

/// Asks for one page of the records that have fallen due.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DueQuery {
    /// Of which kind.
    pub kind: Kind,
    /// The latest due time to include.
    pub until: Timestamp,
    /// The last of the previous page. Records due at the same time are ordered by key.
    pub after: Option<Due>,
    /// The most to return. Fewer means that there are no more.
    pub limit: usize,
}

impl DueQuery {
    /// The first `limit` records that are due at or before `until`.
    pub fn new(kind: Kind, until: Timestamp, limit: usize) -> Self {
        Self { kind, until, after: None, limit }
    }
}

/// A record that has fallen due, without its body.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Due {
    /// When it fell due.
    pub at: Timestamp,
    /// Where it is.
    pub key: Key,
    /// Its version.
    pub version: u64,
}

impl Due {
    /// The record at `key`, at `version`, fell due `at`.
    pub fn new(at: Timestamp, key: Key, version: u64) -> Self {
        Self { at, key, version }
    }
}
