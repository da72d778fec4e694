//! Adding what answers turns, and what runs when its time comes.

use std::{panic::Location, sync::Arc};

use botmesh_spi::Id;
use serde::de::DeserializeOwned;

use super::Builder;
use crate::{
    Command, Ctx, Errand, Flow, Handler, IntoDuration, Job, Outcome, Script, Trigger, Turn,
    context::{View, decode},
    conversation::{Entrance, Program},
    routing::{Action, Registration, Selector, callback},
};

impl<S: Send + Sync + 'static, For> Builder<S, For> {
    /// Answers a command.
    #[track_caller]
    pub fn command(self, command: impl Into<Command>, handler: impl Handler<S>) -> Self {
        self.handle(Selector::Command(command.into()), handler)
    }

    /// Answers the turns that match a [`Trigger`]. Plain text means that the whole turn equals it.
    #[track_caller]
    pub fn when(self, trigger: impl Into<Trigger<S>>, handler: impl Handler<S>) -> Self {
        let selector = self.selector(trigger.into());
        self.handle(selector, handler)
    }

    /// Answers the turns that nothing else consumed.
    #[track_caller]
    pub fn on_message(self, handler: impl Handler<S>) -> Self {
        self.handle(Selector::CatchAll, handler)
    }

    fn selector(&self, Trigger { pattern, scope }: Trigger<S>) -> Selector {
        let state = self.state.clone();
        let pattern = pattern.map_predicate(|test| {
            Arc::new(move |view: &View| test(&Turn::new(view.clone(), state.clone()))) as _
        });
        Selector::Trigger(pattern, scope)
    }

    #[track_caller]
    fn handle(self, selector: Selector, handler: impl Handler<S>) -> Self {
        let action = handler.into_action(self.state.clone());
        self.route(Registration { selector, action, line: Location::caller() })
    }

    fn route(self, route: Registration) -> Self {
        self.add(|parts| parts.routes.push(route))
    }

    /// Adds a hand-written [`conversation`](crate::conversation()).
    pub fn conversation(self, conversation: Script<S>) -> Self {
        let compiled = conversation.compile(&self.state);
        self.program(compiled)
    }

    /// Adds a [`flow`](crate::flow()).
    pub fn flow(self, flow: Flow<S>) -> Self {
        self.conversation(flow.into_script())
    }

    fn program(mut self, (program, entrances): (Arc<Program>, Vec<Entrance<S>>)) -> Self {
        for entrance in entrances {
            let (selector, line) = match entrance {
                Entrance::Trigger(trigger, line) => (self.selector(trigger), line),
                Entrance::Command(command, line) => (Selector::Command(command), line),
            };
            self = self.route(Registration {
                selector,
                action: Action::Start(program.name.clone()),
                line,
            });
        }
        self.add(|parts| parts.programs.push(program))
    }

    /// Runs in place of the built-in text when a question times out, unless the question or its
    /// conversation says what to do.
    pub fn on_question_timeout<F, Fut, T>(self, handler: F) -> Self
    where
        F: FnOnce(Ctx<S>) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Outcome<T>> + Send,
    {
        let state = self.state.clone();
        let handler = callback(|view| async { handler(Ctx::new(view, state)).await.map(drop) });
        self.add(|parts| parts.hooks.question_timeout = Some(handler))
    }

    /// Runs once when a chat has been quiet for this long after a turn, also across a restart. It
    /// gets a turn with no messages, from whoever wrote last. A handoff silences it.
    #[track_caller]
    pub fn on_idle<F, Fut, T>(self, after: impl IntoDuration, handler: F) -> Self
    where
        F: FnOnce(Ctx<S>) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Outcome<T>> + Send,
    {
        let state = self.state.clone();
        let handler = callback(|view| async { handler(Ctx::new(view, state)).await.map(drop) });
        match after.into_duration() {
            Ok(after) if after.is_zero() => self.refuse("expected a quiet spell of more than zero"),
            Ok(after) => self.add(move |parts| parts.hooks.idle.push((after, handler))),
            Err(error) => self.refuse(error),
        }
    }

    /// Runs each [`Job`] of this name, with its payload.
    ///
    /// A run that fails, or that a crash cuts short, is made again, up to
    /// [`Config::job_attempts`](crate::Config::job_attempts) times in all. What it sent through its
    /// [`Errand`] is not sent twice.
    #[track_caller]
    pub fn job<F, Fut, P, T>(self, name: &str, handler: F) -> Self
    where
        F: FnOnce(Errand<S>, P) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Outcome<T>> + Send,
        P: DeserializeOwned + Send,
    {
        if name.trim().is_empty() || name.starts_with("botmesh.") {
            return self.refuse("a job's name cannot be empty or start with `botmesh.`");
        }
        let (name, line, state) = (Id::from(name), Location::caller(), self.state.clone());
        let handler = callback(|(occasion, payload)| async move {
            handler(Errand::new(occasion, state), decode("the payload", &payload)?).await.map(drop)
        });
        self.add(move |parts| {
            if parts.jobs.insert(name.clone(), handler).is_some() {
                parts.refuse(line, format_args!("the job {name:?} has a handler already"));
            }
        })
    }

    /// Keeps a repeating [`Job`] scheduled for as long as this line is in the program. A restart
    /// does not move its next run, unless its schedule has changed.
    #[track_caller]
    pub fn schedule(self, job: Job) -> Self {
        let line = Location::caller();
        self.add(move |parts| parts.declared.push((job, line)))
    }
}
