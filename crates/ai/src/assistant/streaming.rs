//! Carries an answer that is still being written across the seal.
//!
//! A plan cannot send, and an act cannot give way. So the plan waits for the model's first word and
//! leaves the open request here, and the act takes it up: one request serves both.

use std::{collections::HashMap, future::ready, sync::Arc, time::Duration};

use botmesh_core::{ChatKey, Ctx, Failure, Outcome, Turn, UserKey};
use futures_util::{
    FutureExt as _, StreamExt as _,
    stream::{self, BoxStream},
};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use super::{
    Core,
    act::Planned,
    deliberate::{Decision, Proposal},
};
use crate::links::Screen;

/// How long an open request waits for an act, which never comes if its turn gives way at the seal.
const SHELF_LIFE: Duration = Duration::from_secs(30);

enum Step {
    Words(String),
    End(Outcome<Decision>),
}

type Steps = BoxStream<'static, Step>;

/// Tells one plan's request from those of the turn's other attempts.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Ticket(u64);

/// The requests that have a first word and no act yet, at most one for each participant.
#[derive(Default)]
pub(super) struct Begun(Arc<Mutex<HashMap<(ChatKey, UserKey), Waiting>>>);

struct Waiting {
    ticket: Ticket,
    steps: Steps,
    _expiry: AbortOnDropHandle<()>,
}

impl Begun {
    pub(super) async fn await_first_word<S: Send + Sync + 'static>(
        &self,
        core: Arc<Core<S>>,
        turn: Turn<S>,
    ) -> Outcome<Planned> {
        let participant = (turn.chat().clone(), turn.user());
        let abandoned = self.0.lock().remove(&participant);
        drop(abandoned);

        let mut steps = core.steps(turn);
        let first = match steps.next().await.expect("the steps finish with an end") {
            Step::End(decision) => return Ok(Planned::Decided(decision?)),
            words => words,
        };
        let (ticket, all, key) = (Ticket(fastrand::u64(..)), self.0.clone(), participant.clone());
        let expiry = tokio::spawn(async move {
            tokio::time::sleep(SHELF_LIFE).await;
            Self(all).take(&key, ticket);
        });
        let steps = stream::iter([first]).chain(steps).boxed();
        let waiting = Waiting { ticket, steps, _expiry: AbortOnDropHandle::new(expiry) };
        self.0.lock().insert(participant, waiting);
        Ok(Planned::Begun(ticket))
    }

    fn take(&self, participant: &(ChatKey, UserKey), ticket: Ticket) -> Option<Steps> {
        let mut all = self.0.lock();
        all.get(participant).filter(|waiting| waiting.ticket == ticket)?;
        all.remove(participant).map(|waiting| waiting.steps)
    }
}

impl<S: Send + Sync + 'static> Core<S> {
    /// The deliberation as a stream. It runs only while it is polled, and dropping it ends it.
    fn steps(self: Arc<Self>, turn: Turn<S>) -> Steps {
        let (sender, mut receiver) = mpsc::unbounded_channel();
        let work = async move {
            let pass_on = |words: &str| _ = sender.send(Step::Words(words.to_owned()));
            let decision = self.deliberate(&turn, Some(&pass_on)).await;
            _ = sender.send(Step::End(decision));
        };
        let steps = stream::poll_fn(move |context| receiver.poll_recv(context));
        stream::select(steps, work.into_stream().filter_map(|()| ready(None))).boxed()
    }

    /// Sends the rest of the answer, and returns the change that it ends with.
    pub(super) async fn stream(
        self: Arc<Self>,
        ctx: &Ctx<S>,
        ticket: Ticket,
    ) -> Outcome<Option<Proposal>> {
        let participant = (ctx.chat().clone(), ctx.user());
        let open = self.begun.as_ref().and_then(|begun| begun.take(&participant, ticket));
        // After a crash there is none. If the stream had ended, the new one is never polled.
        let steps = open.unwrap_or_else(|| self.clone().steps(Turn::clone(ctx)));

        // What is set while a stream runs is recorded with it, so a resumed turn has both or neither.
        let key = format!("botmesh-ai:change:{}", ctx.id());
        let keep = |decision: Outcome<Decision>| -> Outcome<String> {
            if let Some(change) = decision?.change {
                ctx.chat_state().set(&key, &change)?;
            }
            Ok(String::new())
        };
        let mut screen = Screen::new(&self.links, ctx.capabilities().styles);
        let words = steps.flat_map(|step| {
            let (words, end) = match step {
                Step::Words(words) => (screen.push(&words), None),
                Step::End(decision) => (screen.finish(""), Some(keep(decision))),
            };
            stream::iter([words.map_err(Failure::from)].into_iter().chain(end))
        });
        let sent = ctx.stream_markdown(words).await;
        let change = ctx.chat_state().get(&key).await?;
        if change.is_some() {
            ctx.chat_state().delete(&key)?;
        }
        sent.map(|_| change)
    }
}
