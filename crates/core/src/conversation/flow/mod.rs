//! Flows: conversations that are written as a list of steps.

mod answers;
mod interpret;
mod mermaid;

use std::{panic::Location, sync::Arc, time::Duration};

pub use answers::Answers;
use botmesh_internal::records::Json;
use botmesh_spi::Id;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::{
    Question, Script,
    question::Ask,
    script::{Code, Patience},
};
use crate::{
    Ctx, Draft, IntoDuration, Outcome, Phrase, Turn,
    context::encode,
    routing::{Callback, callback},
    wiring::Line,
};

/// Begins a flow. It is triggered by its name, unless it is given [other triggers](Script::on).
///
/// All that a waiting flow stores is its [`Answers`] and the key of the step that it waits at. So
/// after a deploy it goes on from that step, whatever was added, reworded or removed around it.
///
/// ```
/// # use botmesh_core::prelude::*;
/// let signup = flow("signup")
///     .ask("name", "What is your name?")
///     .choose("plan", "Which plan?", [("free", "Free"), ("team", "Team")])
///     .branch("team", |team| team.ask("seats", Question::integer("For how many?")))
///     .say_with(|answers| format!("Welcome, {}!", answers.text("name")));
///
/// let bot = Bot::builder(MemoryStore::new()).flow(signup);
/// ```
#[track_caller]
pub fn flow<S: Send + Sync + 'static>(name: &str) -> Flow<S> {
    Script::new(name, Steps { list: Vec::new(), last_question: None })
}

/// A [`flow`]. `S` is the application's [state](crate::Builder::state).
pub type Flow<S = ()> = Script<S, Steps<S>>;

#[expect(missing_debug_implementations, reason = "it cannot be named outside this crate")]
pub struct Steps<S> {
    /// Branches and sub-flows are written out in place.
    list: Vec<Step<S>>,
    last_question: Option<Branchable>,
}

/// The question that a branch would be for.
#[derive(Clone)]
struct Branchable {
    key: Id,
    /// The keys of its options, if it has fixed ones.
    options: Vec<String>,
    /// Whether a value is of the type of its answers.
    fits: fn(&Value) -> bool,
}

impl Branchable {
    fn new<T: DeserializeOwned>(key: &str, options: Vec<String>) -> Self {
        Self { key: key.into(), options, fits: |value| T::deserialize(value).is_ok() }
    }

    /// Says why a branch for this answer would never be taken.
    fn objection(&self, answer: &Value) -> Option<String> {
        let Self { key, options, fits } = self;
        if !options.is_empty() && !options.iter().any(|option| *answer == **option) {
            return Some(format!("expected a branch for one of {options:?}, got {answer}"));
        }
        (!fits(answer)).then(|| format!("{answer} is not of the type of the answers to {key:?}"))
    }
}

struct Step<S> {
    op: Op<S>,
    /// Empty if it has none.
    key: Id,
    /// The keys of the sub-flows that it is in, outermost first.
    scope: Vec<Id>,
    /// What a diagram says of it.
    caption: String,
    line: Line,
}

type FromAnswers<T> = Arc<dyn Fn(&Answers) -> T + Send + Sync>;
type Test<S> = Box<dyn Fn(&Turn<S>, &Answers) -> bool + Send + Sync>;

enum Op<S> {
    Say(FromAnswers<Draft>),
    /// With the patience of the sub-flows around it.
    Ask(FromAnswers<Arc<Ask<S>>>, Patience<S>),
    Run(Callback<(Ctx<S>, Answers), Json>),
    Delay(Duration),
    Guard(Test<S>, Box<Draft>),
    /// Skips this many steps unless the test holds. A branch then also forgets their answers.
    OnlyIf {
        test: FromAnswers<bool>,
        length: usize,
        is_branch: bool,
    },
    Label,
    GoTo(Id),
    End,
}

impl<S> Step<S> {
    /// What tells it apart in the whole flow.
    fn path(&self) -> Id {
        if self.scope.is_empty() { self.key.clone() } else { path(&self.scope, &self.key) }
    }
}

fn path(scope: &[Id], key: &str) -> Id {
    scope.iter().flat_map(|outer| [outer, "."]).chain([key]).collect::<String>().into()
}

impl<S: Send + Sync + 'static> Flow<S> {
    #[track_caller]
    fn step(mut self, key: Option<&str>, caption: impl Into<String>, op: Op<S>) -> Self {
        let line = Location::caller();
        if key.is_some_and(|key| key.trim().is_empty()) {
            self.header.refuse(line, "the key is empty");
        }
        let key = key.unwrap_or_default().into();
        self.body.list.push(Step { op, key, scope: Vec::new(), caption: caption.into(), line });
        self
    }

    /// Sends anything that [`Ctx::reply`] does: text, media, a translation.
    #[track_caller]
    pub fn say(mut self, draft: impl Into<Draft>) -> Self {
        let draft = draft.into();
        self.header.uses(draft.phrases());
        self.step(None, draft.summary(), Op::Say(Arc::new(move |_| draft.clone())))
    }

    /// Sends something that is made from the answers so far.
    #[track_caller]
    pub fn say_with<D: Into<Draft>>(
        self,
        make: impl Fn(&Answers) -> D + Send + Sync + 'static,
    ) -> Self {
        self.step(None, "say", Op::Say(Arc::new(move |answers| make(answers).into())))
    }

    /// Asks a [`Question`], and keeps the answer under `key`. A string asks for any text.
    #[track_caller]
    pub fn ask<T: DeserializeOwned>(
        mut self,
        key: &str,
        question: impl Into<Question<T, S>>,
    ) -> Self {
        let ask = Arc::new(question.into().ask);
        if let Some(problem) = &ask.mistake {
            self.header.refuse(Location::caller(), problem);
        }
        self.header.uses(ask.phrases());
        let options = ask.options.iter().map(|(option, _)| option.clone()).collect();
        self.body.last_question = Some(Branchable::new::<T>(key, options));
        let caption = format!("{key}: {}", ask.prompt.summary());
        self.step(Some(key), caption, Op::Ask(Arc::new(move |_| ask.clone()), Patience::UNSET))
    }

    /// Asks a question that is made from the answers so far.
    #[track_caller]
    pub fn ask_with<T: DeserializeOwned, Q: Into<Question<T, S>>>(
        mut self,
        key: &str,
        make: impl Fn(&Answers) -> Q + Send + Sync + 'static,
    ) -> Self {
        self.body.last_question = Some(Branchable::new::<T>(key, Vec::new()));
        self.step(
            Some(key),
            key,
            Op::Ask(Arc::new(move |it| Arc::new(make(it).into().ask)), Patience::UNSET),
        )
    }

    /// Asks for one of these options, each a key and a label. See [`Question::choice`].
    #[track_caller]
    pub fn choose(
        self,
        key: &str,
        text: impl Into<Draft>,
        options: impl IntoIterator<Item = (impl Into<String>, impl Into<Phrase>)>,
    ) -> Self {
        self.ask(key, Question::choice(text, options))
    }

    /// Takes these steps if the last question got this answer: an option's key, `true` or `false`.
    /// The flow then goes on after its branches. One that is not taken forgets any answers that an
    /// earlier round through it left.
    #[track_caller]
    pub fn branch(mut self, answer: impl Into<Value>, steps: impl FnOnce(Self) -> Self) -> Self {
        let (answer, line) = (answer.into(), Location::caller());
        let Some(question) = self.body.last_question.clone() else {
            self.header.refuse(line, "a branch has to follow a question");
            return self;
        };
        if let Some(problem) = question.objection(&answer) {
            self.header.refuse(line, problem);
        }
        let key = question.key;
        let caption = format!("{key} is {}", answers::plain(&answer));
        self.conditional(caption, true, Arc::new(move |it| it.value(&key) == Some(&answer)), steps)
    }

    /// Takes these steps if `test` holds of the answers so far.
    #[track_caller]
    pub fn only_if(
        self,
        test: impl Fn(&Answers) -> bool + Send + Sync + 'static,
        steps: impl FnOnce(Self) -> Self,
    ) -> Self {
        self.conditional("if".to_owned(), false, Arc::new(test), steps)
    }

    #[track_caller]
    fn conditional(
        self,
        caption: String,
        is_branch: bool,
        test: FromAnswers<bool>,
        steps: impl FnOnce(Self) -> Self,
    ) -> Self {
        let inner = steps(flow(&self.header.name));
        self.step(None, caption, Op::OnlyIf { test, length: inner.body.list.len(), is_branch })
            .splice(inner, None)
    }

    /// Takes the steps of another flow, and then goes on. That flow sees its own answers alone, and
    /// they are kept together under `key`.
    #[track_caller]
    pub fn sub_flow(self, key: &str, inner: Self) -> Self {
        self.step(Some(key), format!("{key}: {}", inner.header.name), Op::Label)
            .splice(inner, Some(key))
    }

    fn splice(mut self, inner: Self, scope: Option<&str>) -> Self {
        for mut step in inner.body.list {
            step.scope.splice(..0, scope.map(Id::from));
            if let Op::Ask(_, patience) = &mut step.op {
                *patience = patience.or(inner.header.patience());
            }
            self.body.list.push(step);
        }
        self.header.phrases.extend(inner.header.phrases);
        self.header.mistake = self.header.mistake.or(inner.header.mistake);
        self
    }

    /// Does outside work, [once](super::Conversation::once) each time the flow comes by. What it
    /// returns is kept under `key` like an answer. An error fails the flow.
    #[track_caller]
    pub fn run<F, Fut, T>(self, key: &str, action: F) -> Self
    where
        F: FnOnce(Ctx<S>, Answers) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Outcome<T>> + Send,
        T: Serialize,
    {
        let action = callback(|(ctx, answers)| async {
            Ok(encode("the action", &action(ctx, answers).await?)?)
        });
        self.step(Some(key), key, Op::Run(action))
    }

    /// Waits, as [`Conversation::sleep`](super::Conversation::sleep) does. The key finds this step
    /// again after a deploy.
    #[track_caller]
    pub fn delay(mut self, key: &str, time: impl IntoDuration) -> Self {
        let line = Location::caller();
        let time = time.into_duration().unwrap_or_else(|error| {
            self.header.refuse(line, error);
            Duration::ZERO
        });
        self.step(Some(key), format!("wait {}", humantime::format_duration(time)), Op::Delay(time))
    }

    /// Ends the flow with `otherwise` unless `test` holds.
    #[track_caller]
    pub fn guard(
        self,
        test: impl Fn(&Turn<S>, &Answers) -> bool + Send + Sync + 'static,
        otherwise: impl Into<Draft>,
    ) -> Self {
        self.step(None, "guard", Op::Guard(Box::new(test), Box::new(otherwise.into())))
    }

    /// Names this place, for a [`go_to`](Self::go_to).
    #[track_caller]
    pub fn label(self, key: &str) -> Self {
        self.step(Some(key), key, Op::Label)
    }

    /// Goes on at the step with this key. If there is none, it goes on with the flow or conversation
    /// of this name, which starts with the answers as its data.
    #[track_caller]
    pub fn go_to(self, target: &str) -> Self {
        self.step(None, format!("go to {target}"), Op::GoTo(target.into()))
    }

    /// Ends the flow early. In a sub-flow, it ends the flows around it too.
    #[track_caller]
    pub fn end(self) -> Self {
        self.step(None, "end", Op::End)
    }

    pub(crate) fn into_script(self) -> Script<S> {
        let Self { mut header, body } = self;
        let (places, repeated) = interpret::Places::of(&body.list);
        if let Some(step) = repeated {
            header.refuse(step.line, format_args!("the key {:?} is used twice", step.path()));
        }
        let leaves = |step: &Step<S>| match &step.op {
            Op::GoTo(target) if places.find(&step.scope, target).is_none() => {
                Some((target.clone(), step.line))
            }
            _ => None,
        };
        let go_tos = body.list.iter().filter_map(leaves).collect();
        let flow = Arc::new((body.list, places));
        let run = callback(|c| async move { interpret::run(&flow.0, &flow.1, c).await });
        Script { header, body: Code { run, go_tos } }
    }
}
