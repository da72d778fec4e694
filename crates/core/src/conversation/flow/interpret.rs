//! The conversation that every flow is.

use std::sync::Arc;

use botmesh_internal::records::Json;
use botmesh_spi::Id;
use foldhash::HashMap;
use serde_json::Value;

use super::{Answers, Op, Step, path};
use crate::{
    Conversation, ConversationEnding, Draft, Outcome, Start,
    context::{decode, encode},
    conversation::run::Exit,
};

/// Where each key is among a flow's steps.
pub(super) struct Places(HashMap<Id, usize>);

impl Places {
    /// Also returns the first step that repeats a key.
    pub(super) fn of<S>(steps: &[Step<S>]) -> (Self, Option<&Step<S>>) {
        let (mut places, mut repeated) = (HashMap::default(), None);
        for (index, step) in steps.iter().enumerate().filter(|(_, step)| !step.key.is_empty()) {
            if places.insert(step.path(), index).is_some() {
                repeated.get_or_insert(step);
            }
        }
        (Self(places), repeated)
    }

    /// Looks in the innermost sub-flow first.
    pub(super) fn find(&self, scope: &[Id], key: &str) -> Option<usize> {
        (0..=scope.len()).rev().find_map(|depth| self.0.get(&path(&scope[..depth], key)).copied())
    }
}

pub(super) async fn run<S: Send + Sync + 'static>(
    steps: &[Step<S>],
    places: &Places,
    mut c: Conversation<S>,
) -> Outcome {
    let mut answers = Answers(c.data()?.unwrap_or_default());
    let mut next = match &c.run.wait {
        // If the key is gone, or is now another kind of step, the flow ends short of its wait.
        Some(wait) => (places.find(&[], &wait.key))
            .filter(|place| matches!(steps[*place].op, Op::Ask(..) | Op::Delay(_)))
            .unwrap_or(steps.len()),
        None => 0,
    };
    while let Some(step) = steps.get(next) {
        next += 1;
        let own = || answers.within(&step.scope);
        if matches!(step.op, Op::Ask(..) | Op::Delay(_)) {
            c.run.rebase(encode("the answers", &answers)?);
        }
        let value: Json = match &step.op {
            Op::Ask(question, patience) => {
                let mut ask = question(&own());
                if patience.is_set() {
                    Arc::make_mut(&mut ask).patience = ask.patience.or(patience);
                }
                c.insist(&step.path(), &ask).await
            }
            Op::Run(action) => {
                Box::pin(c.once(&step.path(), |ctx| action((ctx, own().into_owned())))).await?
            }
            Op::Say(draft) => {
                Box::pin(c.say(draft(&own()))).await;
                continue;
            }
            Op::Delay(time) => {
                c.sleep(&step.path(), *time).await;
                continue;
            }
            Op::Guard(test, otherwise) => {
                // A later step may change what it tests, so a resumed turn must not ask it again.
                let passes = Box::pin(c.read("guard", async { test(&c.turn(), &own()) })).await;
                if decode("the guard", &passes)? {
                    continue;
                }
                Box::pin(c.say(Draft::clone(otherwise))).await;
                return c.run.exit(Exit::End(ConversationEnding::Guarded)).await;
            }
            Op::OnlyIf { test, length, is_branch } if !test(&own()) => {
                for skipped in steps[next..next + length].iter().filter(|_| *is_branch) {
                    answers.remove(&skipped.scope, &skipped.key);
                }
                next += length;
                continue;
            }
            Op::GoTo(target) => {
                let Some(place) = places.find(&step.scope, target) else {
                    return c.go_to(Start::new(target).data(&answers));
                };
                c.run.view.attempt.count_jump()?;
                next = place;
                continue;
            }
            Op::End => return c.end(),
            Op::OnlyIf { .. } | Op::Label => continue,
        };
        match decode(&step.key, &value)? {
            Value::Null => answers.remove(&step.scope, &step.key),
            value => answers.insert(&step.scope, &step.key, value),
        }
    }
    Ok(())
}
