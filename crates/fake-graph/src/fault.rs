//! The ways in which a test makes a call go wrong.

use std::time::Duration;

use crate::{GraphError, Kind};

/// What happens to a call instead of its usual answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// An error in Graph's shape.
    Error(GraphError),
    /// A proxy's HTML page with this status, such as 502.
    Html(u16),
    /// A 200 with exactly this body. The call is not carried out.
    Body(String),
    /// A 302 to this URL.
    Redirect(String),
    /// The call is carried out after this long, even if the client has given up by then.
    Delay(Duration),
    /// The call is carried out at once, and answered after this long.
    DelayAnswer(Duration),
    /// The connection closes, and the call is not carried out.
    Disconnect,
    /// The call is carried out, and then the connection closes in place of the answer.
    LoseAnswer,
}

impl From<GraphError> for Fault {
    fn from(error: GraphError) -> Self {
        Self::Error(error)
    }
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
