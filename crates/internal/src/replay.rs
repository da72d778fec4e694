//! Matches a conversation's code against what it has recorded.
//!
//! Steps are known by kind and key, in order. A step that the code has lost altogether is passed
//! over. One that it still has, but in another order or less often, means that the code now takes
//! another path, and going on would give it the wrong answers.

use std::collections::VecDeque;

use botmesh_spi::Id;
use foldhash::HashMap;

use crate::records::{Json, Step, StepKind};

/// The most steps in a record.
pub const MAX_STEPS: usize = 1000;

/// A conversation's record, as one run works through it and adds to it.
#[derive(Debug, Default)]
pub struct Replay {
    /// The steps that this run has come to.
    behind: Vec<Step>,
    ahead: VecDeque<Step>,
    /// Where the conversation was waiting, until this run gets there.
    wait: Option<(StepKind, Id)>,
    /// For each name met so far, whether its steps were taken or passed over.
    taken: HashMap<(StepKind, Id), bool>,
}

/// What the record says of a step that the code has come to.
#[derive(Debug)]
pub enum Recall {
    /// It was done, with this result.
    Done(Json),
    /// This is where the conversation was waiting.
    Waiting,
    /// It is to be done now, and [pushed](Replay::push).
    New,
    /// The code no longer matches the record.
    Mismatch,
}

impl Replay {
    /// A record of these steps, followed by a wait.
    pub fn new(steps: Vec<Step>, wait: (StepKind, Id)) -> Self {
        Self { ahead: steps.into(), wait: Some(wait), ..Self::default() }
    }

    /// Whether the run has yet to reach the wait. Until then, it has said everything already.
    pub fn is_catching_up(&self) -> bool {
        self.wait.is_some()
    }

    /// Whether there is no room for another step.
    pub fn is_full(&self) -> bool {
        self.behind.len() >= MAX_STEPS
    }

    /// Moves on to the next step of this kind and key.
    pub fn recall(&mut self, kind: StepKind, key: &Id) -> Recall {
        let Some(wait) = &self.wait else { return Recall::New };
        let name = (kind, key.clone());
        let place = match self.ahead.iter().position(|step| step.kind == kind && step.key == *key) {
            Some(place) => place,
            None if name == *wait => self.ahead.len(),
            // Reading changes nothing, so it can as well be done late.
            None if kind == StepKind::Read => return Recall::New,
            None => return Recall::Mismatch,
        };
        let passed = self.ahead.drain(..place).map(|step| ((step.kind, step.key), false));
        let mut met = passed.chain([(name, true)]);
        if !met.all(|(name, is_taken)| *self.taken.entry(name).or_insert(is_taken) == is_taken) {
            return Recall::Mismatch;
        }
        drop(met);
        let Some(step) = self.ahead.pop_front() else {
            self.wait = None;
            return Recall::Waiting;
        };
        Recall::Done(self.behind.push_mut(step).value.clone())
    }

    /// The key of the step that the run came to last, if any.
    pub fn last_key(&self) -> &str {
        self.behind.last().map_or("", |step| &step.key)
    }

    /// Adds a step that has just been done.
    pub fn push(&mut self, step: Step) {
        self.behind.push(step);
    }

    /// Takes the steps that the run has come to, and leaves a fresh record.
    pub fn take(&mut self) -> Vec<Step> {
        std::mem::take(&mut self.behind)
    }
}
