//! The turns that have no message: a wait runs out, a trigger comes up, a chat goes quiet.

use botmesh_internal::records::{Cue, Ending};
use botmesh_spi::Id;

use super::Halt;
use crate::{context::View, conversation};

/// Returns how the turn ended, and the name of what consumed it.
pub(super) async fn follow(view: &View, cue: &Cue) -> Result<(Ending, Id), Halt> {
    let attempt = &view.attempt;
    // What was decided before a crash stands: the handoff may be the turn's own.
    let is_handed_off = attempt.pass_gate(attempt.was_handed_off);
    if is_handed_off {
        return Ok((Ending::HandedOff, Id::EMPTY));
    }
    attempt.resolve_language(view).await?;
    let consumer = match cue {
        Cue::Wake(_) => match &attempt.paused {
            Some(paused) => conversation::resume(view, paused).await?,
            None => None,
        },
        Cue::Trigger { replaces: false, .. } if attempt.own_conversation().is_some() => {
            return Ok((Ending::Busy, Id::EMPTY));
        }
        Cue::Trigger { start, .. } => Some(conversation::start(view, start.clone()).await?),
        Cue::Idle { after, .. } => {
            let handlers = attempt.wiring.hooks.idle.iter().filter(|(time, _)| time == after);
            for (index, (_, handler)) in handlers.enumerate() {
                attempt.guard(handler(view.for_hook("idle", index))).await?;
            }
            Some("idle".into())
        }
    };
    Ok(consumer.map_or((Ending::Unconsumed, Id::EMPTY), |name| (Ending::Consumed, name)))
}
