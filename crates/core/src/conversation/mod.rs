//! Conversations: code that spans many turns, and holds nothing while it waits.
//!
//! Each turn [runs](run) the function from its start. Its [`Conversation`] hands back what the
//! record holds until it reaches the place where it was waiting, then works live until it has to
//! wait again. There the [`driver`] drops the future and keeps the record. A [`flow`] is one such
//! function, which interprets a list of steps.

mod asking;
mod date;
mod driver;
mod flow;
mod handle;
mod question;
mod run;
mod script;

pub use date::Date;
pub(crate) use driver::{resume, start};
pub use flow::{Answers, Flow, flow};
pub use handle::{Conversation, NoAnswer};
pub use question::Question;
pub(crate) use script::{Entrance, Program};
pub use script::{Script, conversation};

/// How a conversation ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ConversationEnding {
    /// It ran to its end, or went to another.
    Completed,
    /// It ended itself early.
    Ended,
    /// A flow's guard turned the user away.
    Guarded,
    /// A command, a handoff or another conversation ended it.
    Cancelled,
    /// A question had no answer in time.
    TimedOut,
    /// A question had too many answers that it could not use.
    TooManyAttempts,
    /// Its code has changed, and no longer matches its record.
    Interrupted,
    /// It returned an error, panicked or ran out of time.
    Failed,
}

impl ConversationEnding {
    /// The label of each in the metrics, in order.
    pub(crate) const LABELS: [&str; 8] = [
        "completed",
        "ended",
        "guarded",
        "cancelled",
        "timed_out",
        "too_many_attempts",
        "interrupted",
        "failed",
    ];
}
