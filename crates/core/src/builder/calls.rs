//! Adding what happens when someone calls.

use botmesh_spi::Call;

use super::Builder;
use crate::{CallTrigger, Errand, Failure, Next, Outcome, routing::callback};

/// Calls do not wait in their chat's queue, and are not stored: a crash can lose one.
impl<S: Send + Sync + 'static, For> Builder<S, For> {
    /// Handles calls. Of the handlers that match, the most specific runs, and then the first added.
    pub fn on_call<F, Fut, T>(self, trigger: CallTrigger, handler: F) -> Self
    where
        F: FnOnce(Errand<S>, Call) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Outcome<T>> + Send,
    {
        let state = self.state.clone();
        let handler = callback(|(occasion, call)| async {
            handler(Errand::new(occasion, state), call).await.map(drop)
        });
        self.add(move |parts| parts.hooks.calls.push((trigger, handler)))
    }

    /// Runs first for each call. [`Next::Stop`] ends it there, with no event or handler.
    pub fn before_call<F, Fut>(self, hook: F) -> Self
    where
        F: FnOnce(Errand<S>, Call) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Outcome<Next>> + Send,
    {
        let state = self.state.clone();
        let hook = callback(|(occasion, call)| hook(Errand::new(occasion, state), call));
        self.add(|parts| parts.hooks.before_call.push(hook))
    }

    /// Runs last for each call that was not stopped and did not fail.
    pub fn after_call<F, Fut>(self, hook: F) -> Self
    where
        F: FnOnce(Errand<S>, Call) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Outcome> + Send,
    {
        let state = self.state.clone();
        let hook = callback(|(occasion, call)| hook(Errand::new(occasion, state), call));
        self.add(|parts| parts.hooks.after_call.push(hook))
    }

    /// Runs when a call's handler or hook fails, panics or times out.
    pub fn on_call_error<F, Fut>(self, hook: F) -> Self
    where
        F: FnOnce(Errand<S>, Failure) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Outcome> + Send,
    {
        let state = self.state.clone();
        let hook = callback(|(occasion, error)| hook(Errand::new(occasion, state), error));
        self.add(|parts| parts.hooks.call_error.push(hook))
    }
}
