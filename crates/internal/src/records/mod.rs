//! What the engine stores, by [`Kind`](botmesh_spi::store::Kind). Transcript rows are the SPI's
//! [`Entry`](botmesh_spi::Entry), and receipts its [`Progress`](botmesh_spi::Progress).
//!
//! The JSON of these types is the stored format. A new field needs a default; any other change
//! needs a new [`FORMAT`] and a migration.

mod chat;
mod conversation;
mod job;
mod pocket;
mod send;
mod turn;

use std::sync::Arc;

use botmesh_spi::{Id, Sender, Timestamp};
pub use chat::{Handoff, Head, Idle, Suspect, Waiting};
pub use conversation::{Asked, Asking, Paused, Start, Step, StepKind, Wait};
pub use job::{Audience, Broadcast, Job, Repeat, Tally};
pub use pocket::{Pocket, Pocketable};
pub use send::{Argument, Choice, Menu, Queued, Tries, Wording};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
pub use turn::{Cue, Effect, Ending, Finished, LanguageSource, Sealed};

/// The version of the stored format.
pub const FORMAT: u32 = 1;

/// An application's value, as JSON.
pub type Json = Arc<RawValue>;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A hash that is the same in every version and on every machine.
pub fn stable_hash(parts: &[&[u8]]) -> u128 {
    parts.iter().fold(0, |hash: u128, part| {
        twox_hash::XxHash3_128::oneshot_with_seed(hash as u64, part) ^ hash.rotate_left(64)
    })
}

/// 88 bits of a hash or a random number, as 22 hex digits, which an [`Id`] holds without allocating.
pub fn short_id(bits: u128) -> Id {
    let digits: [u8; 22] =
        std::array::from_fn(|place| b"0123456789abcdef"[(bits >> (124 - 4 * place)) as usize & 15]);
    str::from_utf8(&digits).unwrap_or_default().into()
}

/// A user.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Person {
    /// The stable id of the user that this one turned out to be.
    #[serde(skip_serializing_if = "is_default")]
    pub moved_to: Option<Id>,
    /// Their stable id, all their others, and their latest details.
    pub sender: Sender,
    /// When they were first stored.
    pub created: Timestamp,
    /// Whether they have had a turn.
    pub met: bool,
}

/// Something that was given up on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dead {
    /// The key of its chat. It is empty for a job that has none.
    pub chat: Id,
    /// Why.
    pub reason: String,
    /// What it takes to try again.
    pub work: DeadWork,
}

/// What a [`Dead`] letter holds.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DeadWork {
    /// A turn.
    Turn(Arc<Sealed>),
    /// The unsent parts of a send.
    Send(Vec<Queued>),
    /// One run of the job that has this key.
    Job(Id, Job),
}
