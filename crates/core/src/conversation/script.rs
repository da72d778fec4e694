//! A conversation as it is registered: its code, what starts it, and how long it waits.

use std::{fmt, panic::Location, sync::Arc, time::Duration};

use botmesh_internal::{records::Wording, translate::Catalog};
use botmesh_spi::Id;
use foldhash::HashMap;

use super::{Conversation, driver::as_notice, run::Run};
use crate::{
    BuildError, Command, Ctx, Draft, IntoDuration, Outcome, Phrase, Trigger,
    context::View,
    routing::{Callback, callback},
    wiring::Line,
};

/// A conversation written as a plain async function. It is triggered by its name, unless it is
/// given [other triggers](Script::on).
///
/// The function runs again from its start for each answer, with what it learned before handed back
/// from its record. So it may await nothing but the methods of its [`Conversation`], and anything
/// else that can change, or must not repeat, belongs in [`once`](Conversation::once) or
/// [`plan`](Conversation::plan).
///
/// ```
/// # use botmesh_core::prelude::*;
/// async fn guess(mut c: Conversation) -> Outcome {
///     while c.ask("guess", Question::integer("What is 4 + 4?")).await != 8 {
///         c.say("Not quite.").await;
///     }
///     c.say("Right!").await;
///     Ok(())
/// }
///
/// let bot = Bot::builder(MemoryStore::new()).conversation(conversation("guess", guess));
/// ```
#[track_caller]
pub fn conversation<S, F, Fut>(name: &str, code: F) -> Script<S>
where
    S: Send + Sync + 'static,
    F: FnOnce(Conversation<S>) -> Fut + Clone + Send + Sync + 'static,
    Fut: Future<Output = Outcome> + Send,
{
    Script::new(name, Code { run: callback(code), go_tos: Vec::new() })
}

/// A [`conversation`] or a [`Flow`](crate::Flow), ready for the [`Builder`](crate::Builder).
#[must_use]
pub struct Script<S = (), Body = Code<S>> {
    pub(super) header: Header<S>,
    pub(super) body: Body,
}

pub(super) struct Header<S> {
    pub(super) name: Id,
    line: Line,
    /// `None` if it is triggered by its name.
    entrances: Option<Vec<Entrance<S>>>,
    patience: Patience<S>,
    /// The ids of the translations that it is known to use.
    pub(super) phrases: Vec<(Id, Line)>,
    pub(super) mistake: Option<BuildError>,
}

#[expect(missing_debug_implementations, reason = "it cannot be named outside this crate")]
pub struct Code<S> {
    pub(super) run: Callback<Conversation<S>>,
    /// The other conversations that it is known to go to.
    pub(super) go_tos: Vec<(Id, Line)>,
}

pub(crate) enum Entrance<S> {
    Trigger(Trigger<S>, Line),
    Command(Command, Line),
}

/// How long a question waits, and what happens then. What is not set here is looked for further out.
pub(super) struct Patience<S> {
    pub(super) timeout: Option<Duration>,
    handler: Option<Callback<Ctx<S>>>,
}

impl<S> Patience<S> {
    pub(super) const UNSET: Self = Self { timeout: None, handler: None };
}

impl<S: Send + Sync + 'static> Patience<S> {
    pub(super) fn handle<F, Fut, T>(&mut self, handler: F)
    where
        F: FnOnce(Ctx<S>) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Outcome<T>> + Send,
    {
        self.handler = Some(callback(|ctx| async { handler(ctx).await.map(drop) }));
    }

    pub(super) fn say(&mut self, draft: Draft) {
        self.handle(|ctx| async move { as_notice(ctx.reply(draft).await) });
    }

    pub(super) fn is_set(&self) -> bool {
        self.timeout.is_some() || self.handler.is_some()
    }

    /// Takes from `outer` what it does not say itself.
    pub(super) fn or(&self, outer: &Self) -> Self {
        Self {
            timeout: self.timeout.or(outer.timeout),
            handler: self.handler.clone().or(outer.handler.clone()),
        }
    }

    pub(super) fn handler(&self, state: &Arc<S>) -> Option<Callback<View>> {
        let (handler, state) = (self.handler.clone()?, state.clone());
        Some(callback(move |view| handler(Ctx::new(view, state))))
    }
}

impl<S> Clone for Patience<S> {
    fn clone(&self) -> Self {
        Self { timeout: self.timeout, handler: self.handler.clone() }
    }
}

impl<S> Header<S> {
    pub(super) fn patience(&self) -> &Patience<S> {
        &self.patience
    }

    #[track_caller]
    pub(super) fn uses<'a>(&mut self, phrases: impl IntoIterator<Item = &'a Phrase>) {
        for Phrase(wording) in phrases {
            if let Wording::Translated(id, _) = wording {
                self.phrases.push((id.clone(), Location::caller()));
            }
        }
    }

    /// Keeps a mistake for when the bot is built, so that a chain of calls needs no `?`.
    pub(super) fn refuse(&mut self, line: Line, problem: impl fmt::Display) {
        self.mistake
            .get_or_insert(BuildError::at(line, format_args!("in {:?}: {problem}", self.name)));
    }
}

impl<S: Send + Sync + 'static, Body> Script<S, Body> {
    #[track_caller]
    pub(super) fn new(name: &str, body: Body) -> Self {
        let (name, line) = (name.into(), Location::caller());
        Self {
            header: Header {
                name,
                line,
                entrances: None,
                patience: Patience::UNSET,
                phrases: Vec::new(),
                mistake: None,
            },
            body,
        }
    }

    /// Starts on this trigger, and no longer on its name. It can have several.
    #[track_caller]
    pub fn on(self, trigger: impl Into<Trigger<S>>) -> Self {
        self.entrances(Some(Entrance::Trigger(trigger.into(), Location::caller())))
    }

    /// Starts on this command, and no longer on its name.
    #[track_caller]
    pub fn command(self, command: impl Into<Command>) -> Self {
        self.entrances(Some(Entrance::Command(command.into(), Location::caller())))
    }

    /// Does not start on its name. [`Ctx::start`], [`Bot::trigger`](crate::Bot::trigger) and a
    /// go-to still start it.
    pub fn manual(self) -> Self {
        self.entrances(None)
    }

    fn entrances(mut self, more: Option<Entrance<S>>) -> Self {
        self.header.entrances.get_or_insert_default().extend(more);
        self
    }

    /// How long its questions wait, in place of
    /// [`Config::question_timeout`](crate::Config::question_timeout).
    #[track_caller]
    pub fn timeout(mut self, timeout: impl IntoDuration) -> Self {
        match timeout.into_duration() {
            Ok(timeout) => self.header.patience.timeout = Some(timeout),
            Err(error) => self.header.refuse(Location::caller(), error),
        }
        self
    }

    /// What it says when a question times out.
    pub fn timeout_text(mut self, text: impl Into<Draft>) -> Self {
        self.header.patience.say(text.into());
        self
    }

    /// What runs when a question times out, in a turn that has no messages.
    pub fn on_timeout<F, Fut, T>(mut self, handler: F) -> Self
    where
        F: FnOnce(Ctx<S>) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Outcome<T>> + Send,
    {
        self.header.patience.handle(handler);
        self
    }
}

impl<S: Send + Sync + 'static> Script<S> {
    pub(crate) fn compile(self, state: &Arc<S>) -> (Arc<Program>, Vec<Entrance<S>>) {
        let Header { name, line, entrances, patience, phrases, mistake } = self.header;
        let Code { run, go_tos } = self.body;
        let entrances =
            entrances.unwrap_or_else(|| vec![Entrance::Trigger(name.as_str().into(), line)]);
        let (timeout, on_timeout, state) =
            (patience.timeout, patience.handler(state), state.clone());
        let code = callback(move |this_run| run(Conversation::new(this_run, state)));
        (
            Arc::new(Program {
                scope: Id::of(format_args!("conversation {name}")),
                name,
                code,
                timeout,
                on_timeout,
                go_tos,
                phrases,
                line,
                mistake,
            }),
            entrances,
        )
    }
}

impl<S, Body> fmt::Debug for Script<S, Body> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Script").field(&self.header.name).finish()
    }
}

/// A conversation as the engine runs it.
pub(crate) struct Program {
    pub(crate) name: Id,
    /// What its effects are counted under.
    pub(super) scope: Id,
    pub(super) code: Callback<Arc<Run>>,
    pub(super) timeout: Option<Duration>,
    pub(super) on_timeout: Option<Callback<View>>,
    go_tos: Vec<(Id, Line)>,
    phrases: Vec<(Id, Line)>,
    line: Line,
    mistake: Option<BuildError>,
}

impl Program {
    /// Checks a bot's conversations, each by itself and against the others.
    pub(crate) fn by_name(
        programs: Vec<Arc<Self>>,
        catalog: &Catalog,
    ) -> Result<HashMap<Id, Arc<Self>>, BuildError> {
        let mut by_name = HashMap::default();
        for program in &programs {
            let Self { name, phrases, line, mistake, .. } = &**program;
            mistake.clone().map_or(Ok(()), Err)?;
            if let Some((id, line)) = phrases.iter().find(|(id, _)| !catalog.has(id)) {
                let problem = format!("there is no translation {id:?} in the default language");
                return Err(BuildError::at(line, problem));
            }
            if name.trim().is_empty() {
                return Err(BuildError::at(line, "a conversation needs a name"));
            }
            if by_name.insert(name.clone(), program.clone()).is_some() {
                return Err(BuildError::at(
                    line,
                    format_args!("there is a conversation {name:?} already"),
                ));
            }
        }
        let mut go_tos = programs.iter().flat_map(|program| &program.go_tos);
        match go_tos.find(|(target, _)| !by_name.contains_key(target)) {
            Some((target, line)) => Err(BuildError::at(
                line,
                format_args!("there is no step or conversation {target:?} to go to"),
            )),
            None => Ok(by_name),
        }
    }
}
