//! The compiled routes of a bot.

use std::{panic::Location, sync::Arc};

use botmesh_internal::{
    fold::fold,
    records::Sealed,
    triggers::{Index, IndexBuilder},
    turns::Role,
};
use botmesh_spi::{Id, Inbound, MessageKind};
use foldhash::HashMap;

use super::{Action, Command, Parsed, Scope, command::is_name, trigger::Pattern};
use crate::{BuildError, context::View};

type Predicate = Arc<dyn Fn(&View) -> bool + Send + Sync>;

/// What selects a route.
#[derive(Clone)]
pub(crate) enum Selector {
    Command(Command),
    /// Its sender's conversation is waiting for an answer.
    Answer,
    Trigger(Pattern<Predicate>, Scope),
    CatchAll,
}

/// A route as it was added to the builder.
#[derive(Clone)]
pub(crate) struct Registration {
    pub(crate) selector: Selector,
    pub(crate) action: Action,
    pub(crate) line: &'static Location<'static>,
}

pub(crate) struct Route {
    /// Unique, and the same after a deploy that adds other routes: stored plans are found by it.
    pub(crate) name: Id,
    pub(crate) selector: Selector,
    pub(crate) action: Action,
}

/// Routes are referred to by their place in `all`, so sorting those numbers gives the order in
/// which to try them.
pub(crate) struct Routes {
    all: Vec<Arc<Route>>,
    prefix: String,
    commands: HashMap<String, usize>,
    taps: HashMap<String, Vec<usize>>,
    texts: Index,
    /// The one that leads to a waiting conversation.
    answer: usize,
    /// Those that no index can rule out.
    unindexed: Vec<usize>,
    /// The catch-all whose plan starts during the quiet window.
    pub(crate) speculative: Option<Arc<Route>>,
}

/// What a message is, as far as intake has to know.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reading {
    Ordinary,
    /// A tap, a form, or an edit of an answered message.
    Standalone,
    Command {
        interrupting: bool,
    },
    UnknownCommand,
    /// From another bot, or a command for one.
    NotForUs,
}

impl Reading {
    pub(crate) fn role(self) -> Role {
        match self {
            Self::Command { interrupting: true, .. } => Role::Interrupt,
            Self::Command { .. } => Role::Command,
            Self::Standalone => Role::Barrier,
            Self::Ordinary | Self::UnknownCommand | Self::NotForUs => Role::Fragment,
        }
    }
}

impl Selector {
    fn rank_and_name(&self) -> (u8, String) {
        match self {
            Self::Command(command) => (0, format!("/{}", command.name)),
            // After the commands, as it is added last and the sort is stable.
            Self::Answer => (0, "conversation".to_owned()),
            Self::Trigger(pattern, _) => pattern.rank_and_name(),
            Self::CatchAll => (u8::MAX, "catch-all".to_owned()),
        }
    }

    fn check(&self) -> Result<(), String> {
        let is_empty = match self {
            Self::Command(command) if !is_name(&command.name) => {
                let name = &command.name;
                return Err(format!(
                    "a command's name is letters, digits, `_` and `-`, not {name:?}"
                ));
            }
            Self::Trigger(Pattern::Regex(Err(error)), _) => return Err(error.to_string()),
            Self::Trigger(Pattern::Text(_, texts), _) => {
                texts.is_empty() || texts.iter().any(|text| fold(text).is_empty())
            }
            Self::Trigger(Pattern::Tap(id) | Pattern::TapPrefix(id), _) => id.is_empty(),
            Self::Trigger(Pattern::Kinds(kinds), _) => kinds.is_empty(),
            _ => false,
        };
        if is_empty { Err("the trigger is empty".to_owned()) } else { Ok(()) }
    }
}

impl Routes {
    pub(crate) fn new(mut added: Vec<Registration>, prefix: &str) -> Result<Self, BuildError> {
        added.push(Registration {
            selector: Selector::Answer,
            action: Action::Resume,
            line: Location::caller(),
        });
        added.sort_by_cached_key(|registration| registration.selector.rank_and_name().0);
        let (mut all, mut unindexed, mut answer) = (Vec::new(), Vec::new(), 0);
        let mut commands = HashMap::default();
        let mut taps = HashMap::<_, Vec<_>>::default();
        let mut texts = IndexBuilder::default();
        let mut namesakes = HashMap::<String, u32>::default();

        for (index, Registration { selector, action, line }) in added.into_iter().enumerate() {
            selector.check().map_err(|problem| BuildError::at(line, problem))?;
            if action.speculates() && !matches!(selector, Selector::CatchAll) {
                return Err(BuildError::at(line, "only a catch-all can speculate"));
            }
            let (_, name) = selector.rank_and_name();
            match &selector {
                Selector::Command(command) => {
                    if commands.insert(command.name.clone(), index).is_some() {
                        return Err(BuildError::at(line, format!("{name} has a handler already")));
                    }
                }
                Selector::Trigger(Pattern::Tap(id), _) => {
                    taps.entry(id.clone()).or_default().push(index)
                }
                Selector::Trigger(Pattern::Text(position, patterns), _) => {
                    patterns.iter().for_each(|pattern| texts.text(pattern, *position, index));
                }
                Selector::Trigger(Pattern::Regex(Ok(regex)), _) => texts.regex(regex, index),
                Selector::Answer => answer = index,
                _ => unindexed.push(index),
            }
            let name = match *namesakes.entry(name.clone()).and_modify(|n| *n += 1).or_insert(1) {
                1 => name,
                nth => format!("{name} #{nth}"),
            };
            all.push(Arc::new(Route { name: name.into(), selector, action }));
        }
        let texts = texts.build().map_err(|error| BuildError::option("the triggers", error))?;
        let speculative = all.iter().find(|route| route.action.speculates()).cloned();
        Ok(Self {
            all,
            prefix: prefix.to_owned(),
            commands,
            taps,
            texts,
            answer,
            unindexed,
            speculative,
        })
    }

    /// The commands, in the order in which they were added.
    pub(crate) fn commands(&self) -> impl Iterator<Item = &Command> {
        self.all.iter().map_while(|route| route.command())
    }

    /// Reads a message sent to the account that users know as `handle`.
    pub(crate) fn read(
        &self,
        inbound: &Inbound,
        handle: Option<&str>,
        is_handed_off: bool,
    ) -> Reading {
        let message = &inbound.message;
        if inbound.sender.is_bot {
            return Reading::NotForUs;
        }
        if matches!(message.kind(), MessageKind::Tap | MessageKind::Form) {
            return Reading::Standalone;
        }
        let parsed = Parsed::new(&message.text, &self.prefix);
        let is_us = |name: &str| handle.is_some_and(|handle| handle.eq_ignore_ascii_case(name));
        match parsed {
            Some(parsed) if !parsed.addressee.is_none_or(is_us) => Reading::NotForUs,
            _ if inbound.is_edit => Reading::Standalone,
            Some(parsed) => match self.command(&parsed) {
                Some(route) => {
                    let command =
                        self.all[route].command().filter(|it| !is_handed_off || it.during_handoff);
                    Reading::Command { interrupting: command.is_some_and(|it| it.interrupting) }
                }
                None => Reading::UnknownCommand,
            },
            None => Reading::Ordinary,
        }
    }

    fn command(&self, parsed: &Parsed<'_>) -> Option<usize> {
        self.commands.get(&parsed.name.to_lowercase()).copied()
    }

    pub(crate) fn has(&self, name: &Id) -> bool {
        self.all.iter().any(|route| route.name == *name)
    }

    /// Whether the last route that a turn entered gives it to its sender's waiting conversation.
    pub(crate) fn is_in_conversation(&self, turn: &Sealed) -> bool {
        turn.routes.last().is_some_and(|(name, _)| *name == self.all[self.answer].name)
    }

    /// Whether `text` alone would trigger an equals route.
    pub(crate) fn is_keyword(&self, text: &str, is_group: bool) -> bool {
        self.texts.equal_to(text).iter().any(|route| self.all[*route].is_in_scope(is_group))
    }

    /// The routes that may want a turn, in the order in which to [offer](Route::wants) it.
    pub(crate) fn candidates(&self, view: &View) -> impl Iterator<Item = &Arc<Route>> + use<'_> {
        let attempt = &view.attempt;
        let mut found = match attempt.tap() {
            Some(id) => self.taps.get(id).cloned().unwrap_or_default(),
            None => self.texts.matching(view.trigger_text()),
        };
        if attempt.tap().is_none() && !attempt.newest().is_edit {
            // Read from the text again, as a hook may have rewritten it.
            let parsed = Parsed::new(&view.text, &self.prefix);
            found.extend(parsed.and_then(|parsed| self.command(&parsed)));
        }
        found.extend(attempt.paused.as_ref().map(|_| self.answer));
        found.extend(&self.unindexed);
        found.sort_unstable();
        found.dedup();
        found.into_iter().map(|index| &self.all[index])
    }
}

impl Route {
    fn is_in_scope(&self, is_group: bool) -> bool {
        match self.selector {
            Selector::Trigger(_, Scope::Direct) => !is_group,
            Selector::Trigger(_, Scope::Group) => is_group,
            _ => true,
        }
    }

    /// Checks what the indexes could not. This may run the application's predicate.
    pub(crate) fn wants(&self, view: &View) -> bool {
        let attempt = &view.attempt;
        self.is_in_scope(attempt.is_group)
            && !(matches!(self.action, Action::Start(_)) && attempt.newest().is_edit)
            && match &self.selector {
                Selector::Answer => attempt.is_answer(),
                Selector::Trigger(Pattern::Welcome, _) => attempt.first_contact,
                Selector::Trigger(Pattern::TapPrefix(prefix), _) => {
                    attempt.tap().is_some_and(|id| id.starts_with(prefix))
                }
                Selector::Trigger(Pattern::Predicate(test), _) => test(view),
                Selector::Trigger(Pattern::BuiltRegex(regex), _) => {
                    attempt.tap().is_none() && regex.is_match(view.trigger_text())
                }
                Selector::Trigger(Pattern::Kinds(kinds), _) => {
                    kinds.iter().any(|kind| attempt.has_kind(*kind))
                }
                _ => true,
            }
    }

    pub(crate) fn command(&self) -> Option<&Command> {
        match &self.selector {
            Selector::Command(command) => Some(command),
            _ => None,
        }
    }

    pub(crate) fn tap_prefix(&self) -> Option<&str> {
        match &self.selector {
            Selector::Trigger(Pattern::TapPrefix(prefix), _) => Some(prefix),
            _ => None,
        }
    }

    pub(crate) fn regex(&self) -> Option<&regex::Regex> {
        match &self.selector {
            Selector::Trigger(Pattern::Regex(Ok(regex)) | Pattern::BuiltRegex(regex), _) => {
                Some(regex)
            }
            _ => None,
        }
    }
}
