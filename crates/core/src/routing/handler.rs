//! The shapes of handlers and hooks, and how their types are erased.

use std::{fmt, marker::PhantomData, sync::Arc};

use botmesh_internal::records::Json;
use botmesh_spi::{BoxFuture, Id};
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    Ctx, Outcome, Turn,
    context::{View, decode, encode},
};

/// An application's async function, with its types erased.
pub(crate) type Callback<Args, T = ()> =
    Arc<dyn Fn(Args) -> BoxFuture<'static, Outcome<T>> + Send + Sync>;

/// Boxes a function that is cloned for each call. It is only entered once its future is polled, so
/// whatever catches the future's panics catches the function's too.
pub(crate) fn callback<Args, T, F, Fut>(function: F) -> Callback<Args, T>
where
    Args: Send + 'static,
    F: FnOnce(Args) -> Fut + Clone + Send + Sync + 'static,
    Fut: Future<Output = Outcome<T>> + Send,
{
    Arc::new(move |args| {
        let function = function.clone();
        Box::pin(async move { function(args).await })
    })
}

/// A handler as the engine runs it.
#[expect(missing_debug_implementations, reason = "it cannot be named outside this crate")]
#[derive(Clone)]
pub enum Action {
    Plain(Callback<View>),
    Planned {
        plan: Callback<View, Json>,
        act: Callback<(View, Json)>,
        speculates: bool,
    },
    /// Starts the conversation with this name.
    Start(Id),
    /// Gives the turn to its sender's waiting conversation.
    Resume,
}

impl Action {
    pub(super) fn speculates(&self) -> bool {
        matches!(self, Self::Planned { speculates: true, .. })
    }
}

/// What answers a turn: an async function of a [`Ctx`], or a [`plan`] with its act.
///
/// A function is cloned for each call, so whatever it captures has to be cheap to clone. It returns
/// an [`Outcome`], whose value is ignored.
#[diagnostic::on_unimplemented(
    message = "this is not a handler for a bot whose state is `{S}`",
    label = "not a handler",
    note = "a handler is `async fn(Ctx<{S}>) -> Outcome`, or `plan(..).act(..)`",
    note = "its errors convert with `?`, so end it with `Ok(ctx.reply(..).await?)` or `Ok(())`",
    note = "a closure needs its argument's type: `async |ctx: Ctx| ..`",
    note = "call `.state(..)` on the builder before adding the handlers that use it"
)]
pub trait Handler<S = ()> {
    #[doc(hidden)]
    fn into_action(self, state: Arc<S>) -> Action;
}

// Without these marks the compiler would speak of this impl's bounds, not of handlers.
#[diagnostic::do_not_recommend]
impl<S, F, Fut, T> Handler<S> for F
where
    S: Send + Sync + 'static,
    F: FnOnce(Ctx<S>) -> Fut + Clone + Send + Sync + 'static,
    Fut: Future<Output = Outcome<T>> + Send,
{
    fn into_action(self, state: Arc<S>) -> Action {
        Action::Plain(callback(|view| async { self(Ctx::new(view, state)).await.map(drop) }))
    }
}

/// The first half of a handler that gives way to newer input.
///
/// The plan reads the [`Turn`] and returns a value for the [`act`](Plan::act). It has no way to
/// send or write. If the sender adds to their turn first, **its future is dropped** wherever it is
/// waiting, and it runs again later with all their messages. If it fails it is tried again. So it
/// should change nothing in the outside world.
///
/// The value is stored with the turn, so after a crash the act gets it without planning again.
pub fn plan<S, F, Fut, T>(plan: F) -> Plan<S, T>
where
    S: Send + Sync + 'static,
    F: FnOnce(Turn<S>) -> Fut + Clone + Send + Sync + 'static,
    Fut: Future<Output = Outcome<T>> + Send,
    T: Serialize + DeserializeOwned,
{
    let erase = move |state| {
        callback(|view| async { Ok(encode("the plan", &plan(Turn::new(view, state)).await?)?) })
    };
    Plan { erase: Box::new(erase), speculates: false, value: PhantomData }
}

/// A [`plan`] that still needs its [`act`](Self::act).
#[must_use]
pub struct Plan<S, T> {
    erase: Box<dyn FnOnce(Arc<S>) -> Callback<View, Json> + Send>,
    speculates: bool,
    value: PhantomData<fn() -> T>,
}

impl<S: Send + Sync + 'static, T: DeserializeOwned + Send> Plan<S, T> {
    /// Starts the plan as soon as a message arrives, while the quiet window is still open, so that
    /// the reply waits for the longer of the two and not for both. Only a
    /// [catch-all](crate::Builder::on_message) can.
    ///
    /// It starts again with each further message, and its result is used only if the turn reaches it
    /// with exactly that input. So it costs more runs, and it runs before any before hook has had
    /// the chance to stop the turn.
    pub fn speculate(self) -> Self {
        Self { speculates: true, ..self }
    }

    /// The second half. It runs once the turn is sealed, and is never dropped for newer input.
    pub fn act<F, Fut, R>(self, act: F) -> PlanAct<S>
    where
        F: FnOnce(Ctx<S>, T) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Outcome<R>> + Send,
    {
        let Self { erase: plan, speculates, .. } = self;
        PlanAct(Box::new(move |state| Action::Planned {
            plan: plan(state.clone()),
            speculates,
            act: callback(|(view, json): (View, Json)| async move {
                act(Ctx::new(view, state), decode("the plan", &json)?).await.map(drop)
            }),
        }))
    }
}

/// A [`plan`] with its act: a [`Handler`].
#[must_use]
pub struct PlanAct<S = ()>(Box<dyn FnOnce(Arc<S>) -> Action + Send>);

#[diagnostic::do_not_recommend]
impl<S> Handler<S> for PlanAct<S> {
    fn into_action(self, state: Arc<S>) -> Action {
        self.0(state)
    }
}

impl<S, T> fmt::Debug for Plan<S, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plan").finish_non_exhaustive()
    }
}

impl<S> fmt::Debug for PlanAct<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PlanAct").finish_non_exhaustive()
    }
}

/// What a before hook decides.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Next {
    /// Carry on.
    Continue,
    /// Carry on, with this as the turn's text.
    Rewrite(String),
    /// Carry on, but past the sender's waiting conversation: this is no answer to its question, which
    /// goes on waiting.
    Aside,
    /// End the turn here: no handler, after hook or turn event.
    Stop,
}
