//! The ways in which a test makes a call go wrong.

use std::time::Duration;

use crate::Kind;

/// What happens to a call instead of its usual answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// An error in Discord's shape: the HTTP status, then the JSON code.
    Error(u16, u32),
    /// A 429 that asks for this wait.
    RateLimited(Scope, Duration),
    /// A proxy's HTML page with this status, such as 502.
    Html(u16),
    /// The call is carried out after this long, even if the client has given up by then.
    Delay(Duration),
    /// The call is carried out at once, and answered after this long.
    DelayAnswer(Duration),
    /// The connection closes, and the call is not carried out.
    Disconnect,
    /// The call is carried out, and then the connection closes in place of the answer.
    LoseAnswer,
}

/// Whose limit a 429 is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The bot's, on this route.
    User,
    /// The resource's, shared with others.
    Shared,
    /// The bot's, on all routes.
    Global,
    /// No header says: only the body gives the wait.
    Headerless,
}

#[derive(Debug)]
pub(crate) struct Scripted {
    pub(crate) kind: Kind,
    /// How many calls of that kind go by first.
    pub(crate) spared: usize,
    pub(crate) fault: Fault,
}

/// Counts a call against the script, and takes the fault that is due.
pub(crate) fn take_due(script: &mut Vec<Scripted>, kind: Kind) -> Option<Fault> {
    let due = script.iter().position(|next| next.kind == kind && next.spared == 0);
    for later in script.iter_mut().filter(|later| later.kind == kind) {
        later.spared = later.spared.saturating_sub(1);
    }
    due.map(|index| script.remove(index).fault)
}
