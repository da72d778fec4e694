//! Puts a bot together.

use std::{cmp::Reverse, fmt, future::ready, panic::Location, sync::Arc};

use botmesh_internal::clock::Clock;
use botmesh_spi::{Content, Id, Timestamp, Transport, TransportError, store::Store};
use futures_util::future::Either;

use crate::{
    Bot, BuildError, ChatKey, Command, Config, Ctx, Error, Event, Failure, Handler, Next, Outcome,
    Trigger, Turn,
    context::View,
    routing::{Callback, Registration, Routes, Selector, callback},
    server::Endpoints,
};

/// Puts a bot together. `S` is the application's [state](Self::state).
///
/// A turn meets the before hooks, then commands, then the [`when`](Self::when) triggers, then the
/// [catch-all](Self::on_message), then the after hooks. Mistakes are reported by
/// [`build`](Self::build), with the line that made them.
#[must_use]
pub struct Builder<S = ()> {
    parts: Parts,
    state: Arc<S>,
}

/// Everything that does not depend on the type of the state.
struct Parts {
    store: Box<dyn Store>,
    config: Config,
    clock: Clock,
    transports: Vec<Arc<dyn Transport>>,
    routes: Vec<Registration>,
    hooks: Hooks,
}

#[derive(Default)]
pub(crate) struct Hooks {
    pub(crate) before: Vec<(i32, Callback<View, Next>)>,
    pub(crate) after: Vec<Callback<View>>,
    pub(crate) error: Vec<Callback<(View, Failure)>>,
    pub(crate) before_send: Vec<Callback<(ChatKey, Content), Option<Content>>>,
    pub(crate) listeners: Vec<Callback<(Bot, Event)>>,
}

impl Builder {
    pub(crate) fn new(store: Box<dyn Store>) -> Self {
        let (config, transports, routes, hooks) = Default::default();
        let parts = Parts { store, config, clock: Clock::system(), transports, routes, hooks };
        Self { parts, state: Arc::new(()) }
    }

    /// Gives the handlers and hooks that are added from here on a value to share. They take a
    /// `Ctx<T>` or a `Turn<T>`, and read it with [`Turn::state`].
    pub fn state<T: Send + Sync + 'static>(self, state: T) -> Builder<T> {
        Builder { parts: self.parts, state: Arc::new(state) }
    }
}

impl<S: Send + Sync + 'static> Builder<S> {
    /// Replaces the settings.
    pub fn config(mut self, config: Config) -> Self {
        self.parts.config = config;
        self
    }

    /// Adds a platform. There can be any number, also several of one kind.
    pub fn transport(mut self, transport: impl Transport) -> Self {
        self.parts.transports.push(Arc::new(transport));
        self
    }

    /// Sets what the bot's clock reads at this moment, for tests. It then moves with tokio's.
    pub fn clock_at(mut self, now: Timestamp) -> Self {
        self.parts.clock = Clock::starting_at(now);
        self
    }

    /// Answers a command.
    #[track_caller]
    pub fn command(self, command: impl Into<Command>, handler: impl Handler<S>) -> Self {
        self.route(Selector::Command(command.into()), handler)
    }

    /// Answers the turns that match a [`Trigger`]. Plain text means that the whole turn equals it.
    #[track_caller]
    pub fn when(self, trigger: impl Into<Trigger<S>>, handler: impl Handler<S>) -> Self {
        let Trigger { pattern, scope } = trigger.into();
        let state = self.state.clone();
        let pattern = pattern.map_predicate(|test| {
            Box::new(move |view: &View| test(&Turn::new(view.clone(), state.clone()))) as _
        });
        self.route(Selector::Trigger(pattern, scope), handler)
    }

    /// Answers the turns that nothing else consumed.
    #[track_caller]
    pub fn on_message(self, handler: impl Handler<S>) -> Self {
        self.route(Selector::CatchAll, handler)
    }

    #[track_caller]
    fn route(mut self, selector: Selector, handler: impl Handler<S>) -> Self {
        let action = handler.into_action(self.state.clone());
        self.parts.routes.push(Registration { selector, action, line: Location::caller() });
        self
    }

    /// Runs before any handler, once for each attempt at a turn, and decides what is [`Next`].
    ///
    /// Its first effect, such as a reply, seals the turn, which then no longer gives way.
    pub fn before<F, Fut>(self, hook: F) -> Self
    where
        F: FnOnce(Ctx<S>) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Outcome<Next>> + Send,
    {
        self.before_with_priority(0, hook)
    }

    /// As [`before`](Self::before), whose priority is zero. Higher ones run first.
    pub fn before_with_priority<F, Fut>(mut self, priority: i32, hook: F) -> Self
    where
        F: FnOnce(Ctx<S>) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Outcome<Next>> + Send,
    {
        let state = self.state.clone();
        self.parts.hooks.before.push((priority, callback(|view| hook(Ctx::new(view, state)))));
        self
    }

    /// Runs after every turn that was not ignored, stopped or failed, whether or not it was
    /// consumed. Its own error becomes an error event and does not fail the turn.
    pub fn after<F, Fut>(mut self, hook: F) -> Self
    where
        F: FnOnce(Ctx<S>) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Outcome> + Send,
    {
        let state = self.state.clone();
        self.parts.hooks.after.push(callback(|view| hook(Ctx::new(view, state))));
        self
    }

    /// Runs when a handler or a before hook fails, panics or times out. If it replies, the built-in
    /// apology is not sent.
    pub fn on_error<F, Fut>(mut self, hook: F) -> Self
    where
        F: FnOnce(Ctx<S>, Failure) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Outcome> + Send,
    {
        let state = self.state.clone();
        self.parts.hooks.error.push(callback(|(view, error)| hook(Ctx::new(view, state), error)));
        self
    }

    /// Sees each send once, whole, before it is split. It returns what to send, or `None` to stop
    /// it.
    pub fn before_send<F, Fut>(mut self, hook: F) -> Self
    where
        F: FnOnce(ChatKey, Content) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Outcome<Option<Content>>> + Send,
    {
        self.parts.hooks.before_send.push(callback(|(chat, content)| hook(chat, content)));
        self
    }

    /// Hears of each part that a platform accepts, with its ref. It runs as a listener does.
    pub fn after_send<F, Fut>(self, hook: F) -> Self
    where
        F: FnOnce(ChatKey, Id) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Outcome> + Send,
    {
        self.on_event(|_, event| match event {
            Event::Sent { chat, id } => Either::Left(hook(chat, id)),
            _ => Either::Right(ready(Ok(()))),
        })
    }

    /// Hears of each send that fails for good, however much later. It runs as a listener does.
    pub fn on_send_error<F, Fut>(self, hook: F) -> Self
    where
        F: FnOnce(ChatKey, TransportError) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Outcome> + Send,
    {
        self.on_event(|_, event| match event {
            Event::SendFailed { chat, error } => Either::Left(hook(chat, error)),
            _ => Either::Right(ready(Ok(()))),
        })
    }

    /// Listens to every [`Event`].
    ///
    /// Each call is a task of its own, so a listener delays nothing and may see events out of
    /// order. It runs at most once: a crash can lose an event. Its errors are logged.
    pub fn on_event<F, Fut>(mut self, listener: F) -> Self
    where
        F: FnOnce(Bot, Event) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Outcome> + Send,
    {
        self.parts.hooks.listeners.push(callback(|(bot, event)| listener(bot, event)));
        self
    }

    /// Checks everything, and returns a bot that has not started.
    pub fn build(self) -> Result<Bot, BuildError> {
        self.parts.build()
    }

    /// Builds the bot and [runs](Bot::run) it until Ctrl-C or SIGTERM.
    pub async fn run(self) -> Result<(), Error> {
        self.build()?.run().await
    }
}

impl Parts {
    fn build(self) -> Result<Bot, BuildError> {
        let Self { store, config, clock, transports, routes, mut hooks } = self;
        let names: Vec<_> = transports.iter().map(|transport| transport.name()).collect();
        if names.is_empty() {
            return Err(BuildError::new("the bot has no transport: add one with `.transport(..)`"));
        }
        let settings = config.finish(&names)?;
        let endpoints = Endpoints::new(&transports, settings.serve_metrics)?;
        let routes = Routes::new(routes, &settings.command_prefix)?;
        hooks.before.sort_by_key(|(priority, _)| Reverse(*priority));
        Ok(Bot::new(store, settings, clock, transports, endpoints, routes, hooks))
    }
}

impl<S> fmt::Debug for Builder<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder").field("config", &self.parts.config).finish_non_exhaustive()
    }
}
