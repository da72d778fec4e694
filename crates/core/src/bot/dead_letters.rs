//! What an operator can do about the turns, sends and jobs that were given up on.

use std::{fmt, num::ParseIntError, str::FromStr};

use botmesh_internal::records::{Dead, DeadWork};
use botmesh_spi::{
    Content, Id, Timestamp,
    store::{Key, Kind, Record, Scan},
};

use crate::{Bot, ChatKey, Error, engine::dead_letters};

/// A turn or a job that failed, or a send that could not be delivered.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeadLetter {
    /// Its id.
    pub id: DeadLetterId,
    /// When it was given up on.
    pub at: Timestamp,
    /// Its chat. Only a job can have none.
    pub chat: Option<ChatKey>,
    /// The error.
    pub reason: String,
    /// What it is.
    pub kind: DeadLetterKind,
}

/// What a [`DeadLetter`] is.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum DeadLetterKind {
    /// The turn with this [number](crate::TurnRecord::number).
    Turn(u64),
    /// These parts of a send.
    Send(Vec<Content>),
    /// One run of a job with this name.
    Job(Id),
}

/// Names a [`DeadLetter`]. It prints and parses.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DeadLetterId {
    millis: u64,
    name: Id,
}

impl DeadLetterId {
    pub(crate) fn new(at: Timestamp, name: Id) -> Self {
        Self { millis: at.as_millis().try_into().unwrap_or(0), name }
    }

    pub(crate) fn key(&self) -> Key {
        Key { owner: Id::EMPTY, kind: Kind::DeadLetter, seq: self.millis, name: self.name.clone() }
    }
}

impl fmt::Display for DeadLetterId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.millis, self.name)
    }
}

impl FromStr for DeadLetterId {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, ParseIntError> {
        let (millis, name) = text.trim().split_once('-').unwrap_or_default();
        Ok(Self::new(Timestamp::from_millis(millis.parse()?), name.into()))
    }
}

impl Bot {
    /// The oldest `limit` dead letters. For the next page, pass the last one's id as `after`.
    pub async fn dead_letters(
        &self,
        after: Option<&DeadLetterId>,
        limit: usize,
    ) -> Result<Vec<DeadLetter>, Error> {
        let mut scan = Scan::new(&Id::EMPTY, Kind::DeadLetter, limit);
        scan.beyond = after.map(|id| (id.millis, id.name.clone()));
        let describe = |Record { key, body, .. }| {
            let Dead { chat, reason, work } = body.read()?;
            let kind = match work {
                DeadWork::Turn(sealed) => DeadLetterKind::Turn(sealed.number),
                DeadWork::Send(parts) => DeadLetterKind::Send(
                    parts.iter().map(|part| part.outbound.content.clone()).collect(),
                ),
                DeadWork::Job(_, job) => DeadLetterKind::Job(job.name),
            };
            let at = Timestamp::from_millis(key.seq as i64);
            Ok(DeadLetter {
                id: DeadLetterId::new(at, key.name),
                at,
                chat: (!chat.is_empty()).then_some(ChatKey(chat)),
                reason,
                kind,
            })
        };
        self.0.store.scan(&scan).await?.into_iter().map(describe).collect()
    }

    /// Queues a dead letter again, and resolves once that is stored.
    ///
    /// A turn keeps its id, messages and text, and does not repeat the effects that had succeeded.
    pub async fn retry(&self, id: &DeadLetterId) -> Result<(), Error> {
        dead_letters::retry(&self.running()?, id).await
    }

    /// Forgets a dead letter. Its rows stay in the transcript.
    pub async fn discard(&self, id: &DeadLetterId) -> Result<(), Error> {
        dead_letters::discard(&self.0.store, id).await
    }
}
