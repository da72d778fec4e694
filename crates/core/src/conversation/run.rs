//! One run of a conversation's function: what it shares with its driver, and how it is polled.

use std::{
    future::{pending, poll_fn},
    panic::AssertUnwindSafe,
    pin::{Pin, pin},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    task::{Context, Poll, Wake, Waker},
};

use botmesh_internal::{
    concat,
    records::{Json, Paused, Start, Step, StepKind, Wait},
    replay::{MAX_STEPS, Recall, Replay},
};
use botmesh_spi::Id;
use futures_util::{FutureExt as _, TryFutureExt as _};
use parking_lot::Mutex;

use super::{ConversationEnding, Program};
use crate::{Delivery, Draft, Error, Failure, context::View, engine::Halt, routing::Callback};

pub(super) struct Run {
    /// The turn, with the conversation as the scope of its effects.
    pub(super) view: View,
    pub(super) program: Arc<Program>,
    pub(super) participant: Id,
    pub(super) user: Id,
    /// Where it was waiting, unless it has just started.
    pub(super) wait: Option<Wait>,
    state: Mutex<State>,
}

struct State {
    data: Option<Json>,
    replay: Replay,
    /// Whether an operation has begun and not finished.
    is_busy: bool,
    /// The turn's own, with which operations are polled.
    waker: Waker,
    exit: Option<Exit>,
}

/// The waker that the function is polled with. The conversation's own operations never use it, so
/// whatever keeps it or wakes it is foreign, even if it is awaited alongside one of them.
#[derive(Default)]
struct Tripwire(AtomicBool);

impl Tripwire {
    fn is_tripped(self: &Arc<Self>) -> bool {
        // The run itself has this handle and one waker.
        Arc::strong_count(self) > 2 || self.0.load(Relaxed)
    }
}

impl Wake for Tripwire {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Relaxed);
    }
}

/// Why a run stops.
pub(super) enum Exit {
    Pause(Wait),
    End(ConversationEnding),
    /// With the question's own handler, if it has one.
    TimedOut(Option<Callback<View>>),
    GoTo(Start),
    /// The turn is not an answer, and goes on to the matchers.
    Decline,
    Halt(Halt),
}

impl Exit {
    pub(super) const MISMATCH: Self = Self::End(ConversationEnding::Interrupted);

    pub(super) fn failed(failure: impl Into<Failure>) -> Self {
        Self::Halt(Halt::Failed(failure.into()))
    }
}

impl Run {
    pub(super) fn starting(
        view: &View,
        program: Arc<Program>,
        data: Option<Json>,
        participant: Id,
        user: Id,
    ) -> Self {
        let view = View { scope: program.scope.clone(), ..view.clone() };
        let state = Mutex::new(State {
            data,
            replay: Replay::default(),
            is_busy: false,
            waker: Waker::noop().clone(),
            exit: None,
        });
        Self { view, program, participant, user, wait: None, state }
    }

    pub(super) fn resuming(view: &View, program: Arc<Program>, paused: &Paused) -> Self {
        let Paused { participant, user, start, steps, wait, .. } = paused.clone();
        let mut run = Self::starting(view, program, start.data, participant, user);
        let kind = if wait.question.is_some() { StepKind::Ask } else { StepKind::Sleep };
        run.state.get_mut().replay = Replay::new(steps, (kind, wait.key.clone()));
        Self { wait: Some(wait), ..run }
    }

    /// Runs the function until it returns or has to stop.
    pub(super) async fn finish(self: &Arc<Self>) -> Exit {
        let poll_code = async {
            // Tokio's budget would make an await pend that has nothing to wait for.
            let mut code = pin!(tokio::task::unconstrained((self.program.code)(self.clone())));
            let tripwire = Arc::new(Tripwire::default());
            let waker = Waker::from(tripwire.clone());
            poll_fn(|context| {
                self.state.lock().waker.clone_from(context.waker());
                let polled = code.as_mut().poll(&mut Context::from_waker(&waker));
                let mut state = self.state.lock();
                Poll::Ready(match (polled, state.exit.take()) {
                    (Poll::Pending, _) if tripwire.is_tripped() => {
                        Exit::failed(self.foreign_await())
                    }
                    (Poll::Ready(Err(failure)), _) => Exit::failed(failure),
                    (_, Some(exit)) => exit,
                    (Poll::Ready(Ok(())), None) => Exit::End(ConversationEnding::Completed),
                    (Poll::Pending, None) if state.is_busy => return Poll::Pending,
                    (Poll::Pending, None) => Exit::failed(self.foreign_await()),
                })
            })
            .await
        };
        // Each operation has its own time limit.
        let exit = AssertUnwindSafe(poll_code).catch_unwind().await.map_err(Failure::from_panic);
        match exit.unwrap_or_else(Exit::failed) {
            Exit::Halt(halt) => Exit::Halt(halt),
            // It stopped short of the place where it had been waiting.
            _ if self.is_catching_up() => Exit::MISMATCH,
            exit => exit,
        }
    }

    fn foreign_await(&self) -> Error {
        Error::ForeignAwait(self.program.name.clone())
    }

    pub(super) fn is_catching_up(&self) -> bool {
        self.state.lock().replay.is_catching_up()
    }

    pub(super) fn data(&self) -> Option<Json> {
        self.state.lock().data.clone()
    }

    /// Starts a fresh record, from which the function can go on given this data alone.
    pub(super) fn rebase(&self, data: Json) {
        let mut state = self.state.lock();
        state.data = Some(data);
        state.replay.take();
    }

    /// What there is to store of it.
    pub(super) fn pause(&self, wait: Wait) -> Paused {
        let mut state = self.state.lock();
        Paused {
            participant: self.participant.clone(),
            user: self.user.clone(),
            start: Start { name: self.program.name.clone(), data: state.data.take() },
            steps: state.replay.take(),
            wait,
            language: self.view.attempt.detected_language(),
        }
    }

    /// Says how the run ends once the function has returned.
    pub(super) fn leave(&self, exit: Exit) {
        self.state.lock().exit.get_or_insert(exit);
    }

    /// Stops the run here. The driver drops the function's future.
    pub(super) async fn exit<T>(&self, exit: Exit) -> T {
        self.leave(exit);
        pending().await
    }

    /// Waits for something that the conversation may wait for.
    pub(super) async fn operate<T>(
        &self,
        mut operation: Pin<&mut impl Future<Output = Result<T, Halt>>>,
    ) -> T {
        self.state.lock().is_busy = true;
        let result = poll_fn(|_tripwire| {
            let waker = self.state.lock().waker.clone();
            operation.as_mut().poll(&mut Context::from_waker(&waker))
        });
        let result = result.await;
        self.state.lock().is_busy = false;
        match result {
            Ok(value) => value,
            Err(halt) => self.exit(Exit::Halt(halt)).await,
        }
    }

    /// Sends. The record does not hold sends, so a failed one fails the conversation: code that
    /// could go on from it would take a path that its replay would not.
    ///
    /// A resumed turn knows the send by its name, which a deploy that moves other steps leaves alone.
    pub(super) fn send(
        &self,
        sort: &str,
        key: &str,
        draft: Draft,
    ) -> impl Future<Output = Delivery> + use<'_> {
        let View { attempt, scope, .. } = &self.view;
        let name = || concat([scope, "/", sort, key]);
        let send = attempt.count_jump().map(|()| attempt.send_next(name(), draft));
        async move {
            match send {
                Ok(send) => {
                    self.operate(pin!(send.map_err(|error| Halt::Failed(error.into())))).await
                }
                Err(error) => self.exit(Exit::failed(error)).await,
            }
        }
    }

    /// Sends something that has no key of its own, and is known by the step before it.
    pub(super) fn say(&self, draft: Draft) -> impl Future<Output = Delivery> {
        let before = Id::from(self.state.lock().replay.last_key());
        self.send("after:", &before, draft)
    }

    /// The next step of this name. It is the recorded one, or else what `live` gives when told
    /// whether this is where the conversation was waiting.
    pub(super) async fn step<Fut: Future<Output = Json>>(
        &self,
        kind: StepKind,
        key: &str,
        live: impl FnOnce(bool) -> Fut,
    ) -> Json {
        let key = Id::from(key);
        let (recall, is_full) = {
            let replay = &mut self.state.lock().replay;
            (replay.recall(kind, &key), replay.is_full())
        };
        let value = match recall {
            Recall::Done(value) => return value,
            Recall::Mismatch => return self.exit(Exit::MISMATCH).await,
            Recall::New if is_full => {
                let conversation = self.program.name.clone();
                return self
                    .exit(Exit::failed(Error::RecordFull { conversation, limit: MAX_STEPS }))
                    .await;
            }
            recall => live(matches!(recall, Recall::Waiting)).await,
        };
        self.state.lock().replay.push(Step { kind, key, value: value.clone() });
        value
    }
}
