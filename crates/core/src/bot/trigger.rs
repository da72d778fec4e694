//! Starting a conversation in a chat that has not asked for one.

use botmesh_spi::Id;

use crate::{Bot, ChatKey, Error, Start, engine::trigger};

/// What came of a [trigger](Bot::trigger).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Triggered {
    /// The conversation ran to its first wait, or to its end.
    Started,
    /// Another one was waiting.
    Busy,
    /// A person has the chat.
    HandedOff,
    /// The access lists keep the chat or the user out.
    Blocked,
    /// An earlier trigger had its idempotency key.
    Duplicate,
    /// It failed with this error, and is a dead letter.
    Failed(Id),
}

/// The promise of a [trigger](Bot::trigger)'s outcome. Dropping it changes nothing.
#[derive(Debug)]
pub struct Ticket {
    bot: Bot,
    /// Its chat and the number of its turn, unless it was turned away at once.
    turn: Result<(ChatKey, u64), Triggered>,
}

impl Ticket {
    /// Waits until the trigger has had its turn. A handler of the same chat must not wait for this,
    /// as that turn comes after its own.
    pub async fn outcome(self) -> Result<Triggered, Error> {
        match self.turn {
            Ok((chat, number)) => trigger::outcome(&self.bot.running()?, &chat, number).await,
            Err(refusal) => Ok(refusal),
        }
    }
}

impl Bot {
    /// Starts a flow or a conversation with no message from the user, behind the chat's turns that
    /// are due already. It resolves once that is stored, so it survives a restart.
    ///
    /// No before or after hook runs for it.
    pub async fn trigger(&self, start: impl Into<Start>, chat: &ChatKey) -> Result<Ticket, Error> {
        Ok(Ticket {
            bot: self.clone(),
            turn: trigger::queue(&self.running()?, &start.into(), chat).await?,
        })
    }
}
