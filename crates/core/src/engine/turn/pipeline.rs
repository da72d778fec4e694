//! The steps of a turn: group mode, before hooks, handlers, after hooks, commit.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use botmesh_internal::records::Ending;
use botmesh_spi::{Id, Message, MessageKind};

use super::{Attempt, seal::Superseded};
use crate::{Error, Event, Failure, GroupMode, Next, context::View, routing::Action};

/// Why an attempt ended with its messages still unread.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Abandoned {
    Superseded,
    /// Each of its messages is a keyword, and should be a turn of its own.
    ForItsFragments,
}

/// Why routing did not reach its end.
pub(super) enum Halt {
    Superseded,
    Failed(Failure),
}

impl From<Superseded> for Abandoned {
    fn from(Superseded: Superseded) -> Self {
        Self::Superseded
    }
}

impl From<Superseded> for Halt {
    fn from(Superseded: Superseded) -> Self {
        Self::Superseded
    }
}

impl From<Failure> for Halt {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

/// Takes an attempt to its end. `crashes` is set if the turn is to be given up without being run.
pub(super) async fn run(attempt: &Arc<Attempt>, crashes: Option<u32>) -> Result<(), Abandoned> {
    if !attempt.is_admitted() {
        Box::pin(attempt.commit(Ending::Ignored, Id::EMPTY)).await?;
        return Ok(());
    }
    if let Some(crashes) = crashes {
        // Only the first time: a send hook could be what kills the process.
        if crashes == attempt.engine.settings().max_crashes {
            Box::pin(apologise(attempt)).await;
        }
        return Box::pin(give_up(attempt, Error::KeptCrashing(crashes).into())).await;
    }
    if attempt.is_all_keywords() {
        return Err(Abandoned::ForItsFragments);
    }

    let mut view =
        View { attempt: attempt.clone(), text: attempt.text(), route: None, scope: Id::EMPTY };
    let routed = tokio::select! {
        biased;
        routed = route(&mut view) => routed,
        () = attempt.keep_typing() => unreachable!("typing goes on until it is dropped"),
    };
    let (ending, consumer) = match routed {
        Ok(routed) => routed,
        Err(Halt::Superseded) => return Err(Abandoned::Superseded),
        Err(Halt::Failed(failure)) => return Box::pin(fail(view, failure)).await,
    };

    let bot = &attempt.engine.bot;
    let mut failures = Vec::new();
    if ending != Ending::Stopped && !bot.0.hooks.after.is_empty() {
        Box::pin(attempt.seal()).await?;
        for (index, hook) in bot.0.hooks.after.iter().enumerate() {
            failures.extend(attempt.guard(hook(view.for_hook("after", index))).await.err());
        }
    }
    let finished = attempt.commit(ending, consumer).await?;
    for failure in failures {
        bot.report(failure, Some(attempt.describe(finished.clone())));
    }
    if ending != Ending::Stopped {
        let messages = attempt.messages.iter().map(|inbound| inbound.message.clone());
        bot.emit(|| Event::Turn { turn: attempt.describe(finished), messages: messages.collect() });
    }
    Ok(())
}

impl Attempt {
    /// Whether the group mode lets the turn through.
    pub(super) fn is_admitted(&self) -> bool {
        let was_admitted = self.claim.as_ref().is_none_or(|claim| claim.separated);
        let addresses_bot = |message: &Message| {
            message.mentions_bot || message.quote.as_ref().is_some_and(|quote| quote.from_bot)
        };
        !self.is_group
            || was_admitted
            || self.is_command
            || self.has_kind(MessageKind::Tap)
            || self.has_kind(MessageKind::Form)
            || match self.engine.settings().group_mode {
                GroupMode::Mentions => self.messages.iter().any(|it| addresses_bot(&it.message)),
                GroupMode::Commands => false,
                GroupMode::All => true,
            }
    }

    fn is_all_keywords(&self) -> bool {
        let routes = &self.engine.bot.0.routes;
        let mut texts =
            self.messages.iter().map(|it| self.chat.account.without_mention(&it.message.text));
        self.claim.is_some()
            && self.messages.len() > 1
            && texts.all(|text| routes.is_keyword(text, self.is_group))
    }
}

/// Returns how the turn ended, and the name of the route that consumed it.
async fn route(view: &mut View) -> Result<(Ending, Id), Halt> {
    let attempt = view.attempt.clone();
    let original = view.text.clone();
    // A resumed turn runs its hooks again, but what they decided the first time stands.
    let is_decided = attempt.progress.lock().record.text_fixed;
    for (index, (_, hook)) in attempt.engine.bot.0.hooks.before.iter().enumerate() {
        match attempt.guard(hook(view.for_hook("before", index))).await? {
            Next::Rewrite(text) => view.text = text.into(),
            Next::Stop if !is_decided => return Ok((Ending::Stopped, Id::EMPTY)),
            Next::Stop | Next::Continue => {}
        }
    }
    attempt.amend(|record| {
        if std::mem::replace(&mut record.text_fixed, true) {
            view.text = record.rewritten.as_deref().map_or_else(|| original.clone(), Arc::from);
        } else if view.text != original {
            record.rewritten = Some(view.text.to_string());
        }
    });

    let mut passed = Vec::new();
    let alone_from = attempt.progress.lock().record.alone_from;
    let mut consumer = offer_to_each(view, &mut passed, alone_from).await?;
    if consumer.is_none()
        && let Some(newest) = newest_fragment(view, &original)
    {
        attempt.amend(|record| record.alone_from = Some(passed.len()));
        let alone = View { text: newest.into(), ..view.clone() };
        consumer = Box::pin(offer_to_each(&alone, &mut passed, None)).await?;
    }
    Ok(consumer.map_or((Ending::Unconsumed, Id::EMPTY), |name| (Ending::Consumed, name)))
}

/// The one fragment that may act alone: an older one may have been taken back. After a rewrite it
/// is found by its lines, unless the hook changed how many there are.
fn newest_fragment<'a>(view: &'a View, original: &str) -> Option<&'a str> {
    let newest = &view.attempt.newest().message.text;
    let lines = |text: &str| text.split('\n').count();
    if view.attempt.messages.len() == 1 || newest.is_empty() || lines(&view.text) != lines(original)
    {
        return None;
    }
    view.text.splitn(lines(original) - lines(newest) + 1, '\n').last()
}

/// Offers the turn to each matching route that has not had it, until one consumes it or `at_most`
/// have passed.
async fn offer_to_each(
    view: &View,
    passed: &mut Vec<Id>,
    at_most: Option<usize>,
) -> Result<Option<Id>, Halt> {
    let (attempt, routes) = (&view.attempt, &view.attempt.engine.bot.0.routes);
    for route in routes.candidates(view) {
        if at_most == Some(passed.len()) {
            break;
        }
        // A resumed turn goes where it went before, unless a deploy has removed that route.
        let before = attempt.progress.lock().record.routes.get(passed.len()).cloned();
        let before = before.filter(|(name, _)| routes.has(name));
        let is_wanted = !passed.contains(&route.name)
            && match &before {
                Some((name, _)) => *name == route.name,
                None => catch_unwind(AssertUnwindSafe(|| route.wants(view)))
                    .map_err(Failure::from_panic)?,
            };
        if !is_wanted {
            continue;
        }
        let view = View { route: Some(route.clone()), scope: route.name.clone(), ..view.clone() };
        let planned = before.and_then(|(_, planned)| planned);
        let (call, planned) = match &route.action {
            Action::Plain(handler) => (handler(view), None),
            Action::Planned { plan, act } => {
                let planned = match planned {
                    Some(planned) => planned,
                    None => attempt.plan(plan, &view).await?,
                };
                (act((view, planned.clone())), Some(planned))
            }
        };
        attempt.amend(|record| match record.routes.get_mut(passed.len()) {
            Some(entry) => *entry = (route.name.clone(), planned),
            None => record.routes.push((route.name.clone(), planned)),
        });
        attempt.seal().await?;
        attempt.progress.lock().passed = false;
        attempt.guard(call).await?;
        if !attempt.progress.lock().passed {
            return Ok(Some(route.name.clone()));
        }
        passed.push(route.name.clone());
    }
    Ok(None)
}

async fn fail(view: View, failure: Failure) -> Result<(), Abandoned> {
    let attempt = &view.attempt;
    attempt.seal().await?;
    for (index, hook) in attempt.engine.bot.0.hooks.error.iter().enumerate() {
        if let Err(err) =
            attempt.guard(hook((view.for_hook("error", index), failure.clone()))).await
        {
            tracing::error!(%err, "an error hook failed");
        }
    }
    apologise(attempt).await;
    give_up(attempt, failure).await
}

async fn apologise(attempt: &Arc<Attempt>) {
    let apology = &attempt.engine.settings().apology;
    if !apology.is_empty()
        && !attempt.progress.lock().tried_to_send
        && let Err(err) = attempt.send(&"apology".into(), apology.into()).await
    {
        tracing::warn!(%err, "the apology was not sent");
    }
}

async fn give_up(attempt: &Attempt, failure: Failure) -> Result<(), Abandoned> {
    let finished = attempt.commit(Ending::Failed, Id::of(&failure)).await?;
    attempt.engine.bot.report(failure, Some(attempt.describe(finished)));
    Ok(())
}
