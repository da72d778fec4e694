//! Runs the catch-all's plan while the quiet window is still open.

use std::sync::Arc;

use botmesh_internal::{records::Json, turns::Next};
use botmesh_spi::{Id, Timestamp};
use tokio_util::task::AbortOnDropHandle;

use super::{Attempt, Halt, attempt::Claim, lane::Work};
use crate::{
    Language, Outcome,
    context::View,
    engine::chat::Locked,
    routing::{Action, Callback, Route},
};

/// A plan that was started early. Dropping this drops the plan.
pub(super) struct Speculation {
    /// A stand-in for the turn, as it would have been then. It is never sealed.
    view: View,
    language: Language,
    /// The chat's `last_seq` then: anything newer is part of the history that the plan may read.
    last_seq: u64,
    plan: AbortOnDropHandle<Option<Outcome<Json>>>,
}

impl Speculation {
    /// The speculation for the turn that is `due` next: `earlier` if that still fits, or a new one.
    pub(super) async fn renew(
        earlier: Option<Box<Self>>,
        mut locked: Locked<'_>,
        route: Arc<Route>,
        due: Timestamp,
    ) -> Option<Box<Self>> {
        let Next::Run(claim) = locked.inbox().next(due) else { return None };
        if let Some(earlier) = earlier.filter(|earlier| earlier.fits(&locked, &claim)) {
            return Some(earlier);
        }
        let last_seq = locked.head().last_seq;
        let attempt = Attempt::new(&mut locked, Work::Begin(claim)).await.ok()??;
        drop(locked);
        let view =
            View { text: attempt.text(), route: Some(route.clone()), scope: Id::EMPTY, attempt };
        let attempt = view.attempt.clone();
        let is_taken = attempt.was_handed_off
            || attempt.paused.is_some()
            || attempt.wiring.routes.is_keyword(view.trigger_text(), attempt.is_group);
        let Action::Planned { plan, .. } = &route.action else { return None };
        if is_taken || !attempt.is_admitted() {
            return None;
        }
        attempt.resolve_language(&view).await.ok()?;
        let (language, plan) = (attempt.language(), plan(view.clone()));
        let plan = tokio::spawn(async move {
            // It takes a running turn's place, but does not wait for one.
            let _slot = attempt.engine.turn_slots.try_acquire().ok()?;
            Some(attempt.guard(plan).await)
        });
        Some(Box::new(Self { view, language, last_seq, plan: AbortOnDropHandle::new(plan) }))
    }

    /// Whether it was started on exactly these messages, with nothing else said and no handoff since.
    pub(super) fn fits(&self, locked: &Locked<'_>, claim: &Claim) -> bool {
        let state = |claim: &Claim| {
            claim.messages.iter().map(|it| (it.seq, it.revision)).collect::<Vec<_>>()
        };
        self.last_seq == locked.head().last_seq
            && locked.head().handoff.is_none()
            && self.view.attempt.claim.as_ref().map(state) == Some(state(claim))
    }
}

impl Attempt {
    /// Runs a route's plan, or takes over the one that was started early as its first try.
    pub(super) async fn plan_route(
        &self,
        plan: &Callback<View, Json>,
        view: &View,
    ) -> Result<Json, Halt> {
        let mut early = self.take_speculation(view);
        self.plan(|| match early.take() {
            Some(early) => {
                let afresh = plan(view.clone());
                Box::pin(async {
                    match early.plan.await {
                        Ok(Some(result)) => result,
                        Ok(None) | Err(_) => afresh.await,
                    }
                })
            }
            None => plan(view.clone()),
        })
        .await
    }

    /// The plan that was started early, if the turn has come to it with the same input.
    fn take_speculation(&self, view: &View) -> Option<Box<Speculation>> {
        let mut progress = self.progress.lock();
        let is_its_route = |it: &mut Box<Speculation>| {
            it.view.route.as_ref().map(Arc::as_ptr) == view.route.as_ref().map(Arc::as_ptr)
        };
        let early = progress.speculation.take_if(is_its_route)?;
        let is_untouched =
            progress.writes.is_empty() && progress.recorded.is_empty() && !progress.tried_to_send;
        drop(progress);
        (is_untouched && early.view.text == view.text && early.language == self.language())
            .then_some(early)
    }
}
