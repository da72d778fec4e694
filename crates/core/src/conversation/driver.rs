//! Starts and resumes conversations, and acts on how each run stops.

use std::sync::Arc;

use botmesh_internal::records::{Paused, Start};
use botmesh_spi::Id;

use super::{
    ConversationEnding as Ending,
    run::{Exit, Run},
};
use crate::{Delivery, Error, Failure, Outcome, SendError, context::View, engine::Halt, t};

/// Starts a conversation in place of any that the sender has. Returns its name as a consumer.
pub(crate) async fn start(view: &View, start: Start) -> Result<Id, Halt> {
    let attempt = &view.attempt;
    attempt.cancel_own_conversation();
    let name = start.name.clone();
    let run = begin(view, start, attempt.participant(), attempt.sender_id().clone())?;
    attempt.conversation_started(&name, &run.user);
    let consumer = run.view.scope.clone();
    drive(run).await?;
    Ok(consumer)
}

/// Gives the turn to a waiting conversation. Returns its name as a consumer, unless the turn is
/// left to be routed.
pub(crate) async fn resume(view: &View, paused: &Paused) -> Result<Option<Id>, Halt> {
    let attempt = &view.attempt;
    let Some(program) = attempt.wiring.programs.get(&paused.start.name) else {
        attempt.conversation_ended(
            &paused.participant,
            &paused.start.name,
            &paused.user,
            Ending::Interrupted,
        );
        // Someone who has not written since is owed no news of a conversation that is gone.
        if attempt.cue.is_none() {
            announce(view, "botmesh-interrupted").await?;
        }
        return Ok(None);
    };
    let run = Run::resuming(view, program.clone(), paused);
    let consumer = run.view.scope.clone();
    Ok(drive(run).await?.then_some(consumer))
}

fn begin(view: &View, start: Start, participant: Id, user: Id) -> Result<Run, Failure> {
    view.attempt.count_jump()?;
    let program = view.attempt.wiring.programs.get(&start.name);
    let program = program.ok_or(Error::NoConversation(start.name))?;
    Ok(Run::starting(view, program.clone(), start.data, participant, user))
}

/// Returns whether the turn was consumed.
async fn drive(mut run: Run) -> Result<bool, Halt> {
    loop {
        let this = Arc::new(run);
        let Run { view, program, participant, user, .. } = &*this;
        let attempt = &view.attempt;
        let end = |ending| attempt.conversation_ended(participant, &program.name, user, ending);
        match this.finish().await {
            Exit::Pause(wait) => attempt.conversation_paused(this.pause(wait)),
            Exit::Decline => return Ok(false),
            Exit::End(Ending::Interrupted) => {
                end(Ending::Interrupted);
                announce(view, "botmesh-interrupted").await?;
                return Ok(false);
            }
            Exit::End(Ending::TooManyAttempts) => {
                end(Ending::TooManyAttempts);
                announce(view, "botmesh-too-many-attempts").await?;
            }
            Exit::End(ending) => end(ending),
            Exit::TimedOut(own) => {
                end(Ending::TimedOut);
                let outer =
                    program.on_timeout.as_ref().or(attempt.wiring.hooks.question_timeout.as_ref());
                match own.as_ref().or(outer) {
                    Some(handler) => attempt.guard(handler(view.clone())).await?,
                    None => announce(view, "botmesh-timed-out").await?,
                }
            }
            Exit::GoTo(next) => {
                run = begin(view, next, participant.clone(), user.clone())
                    .inspect_err(|_| end(Ending::Failed))?;
                if run.program.name != program.name {
                    end(Ending::Completed);
                    attempt.conversation_started(&run.program.name, user);
                }
                continue;
            }
            Exit::Halt(halt) => {
                end(Ending::Failed);
                return Err(halt);
            }
        }
        return Ok(true);
    }
}

/// Says one of the built-in texts.
async fn announce(view: &View, id: &str) -> Outcome {
    as_notice(view.attempt.send_next(id.into(), t(id).into()).await)
}

/// The news that a conversation is over often cannot be delivered: the user has left, or the reply
/// window has closed. Listeners hear of that, and it fails nothing.
pub(super) fn as_notice(sent: Result<Delivery, SendError>) -> Outcome {
    match sent {
        Ok(_) | Err(SendError::Refused { .. }) => Ok(()),
        Err(error) => Err(error.into()),
    }
}
