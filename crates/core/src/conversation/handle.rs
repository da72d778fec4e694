//! What a conversation's function is given.

use std::{fmt, pin::pin, sync::Arc};

use botmesh_internal::records::{Json, Start, StepKind, Wait};
use botmesh_spi::{Id, Timestamp};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{
    ConversationEnding, Question,
    run::{Exit, Run},
};
use crate::{
    ChatKey, Ctx, Draft, Failure, IntoDuration, Outcome, Phrase, Turn, UserKey,
    context::{decode, encode},
    engine::Halt,
};

/// The one thing that a [`conversation`](crate::conversation()) may await. `S` is the application's
/// [state](crate::Builder::state).
///
/// Each step has a key, by which it finds its result in the record. Its wording can change freely,
/// and in a loop a key can be used again and again.
///
/// A step that cannot go on does not return: after a timeout, too many attempts or a failed send,
/// the conversation ends and the function is dropped where it stands.
pub struct Conversation<S = ()> {
    pub(super) run: Arc<Run>,
    pub(super) state: Arc<S>,
}

/// Why [`Conversation::try_ask`] has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum NoAnswer {
    /// None came in time.
    TimedOut,
    /// None of those that came could be used.
    TooManyAttempts,
}

impl<S: Send + Sync + 'static> Conversation<S> {
    pub(super) fn new(run: Arc<Run>, state: Arc<S>) -> Self {
        Self { run, state }
    }

    /// Sends anything that [`Ctx::reply`] does.
    pub async fn say(&mut self, draft: impl Into<Draft>) {
        if !self.run.is_catching_up() {
            self.run.say(draft.into()).await;
        }
    }

    /// Asks, and waits for an answer that the [`Question`] can use. A string asks for any text.
    pub async fn ask<T: DeserializeOwned>(
        &mut self,
        key: &str,
        question: impl Into<Question<T, S>>,
    ) -> T {
        let answer = self.insist(key, &question.into().ask).await;
        self.decode(key, &answer).await
    }

    /// As [`ask`](Self::ask), but a timeout or too many attempts are the function's to deal with.
    pub async fn try_ask<T: DeserializeOwned>(
        &mut self,
        key: &str,
        question: impl Into<Question<T, S>>,
    ) -> Result<T, NoAnswer> {
        let answer = self.answer(key, &question.into().ask).await?;
        Ok(self.decode(key, &answer).await)
    }

    /// Asks for one of these options, each a key and a label, and returns the key. See
    /// [`Question::choice`].
    pub async fn choose(
        &mut self,
        key: &str,
        text: impl Into<Draft>,
        options: impl IntoIterator<Item = (impl Into<String>, impl Into<Phrase>)>,
    ) -> String {
        self.ask(key, Question::choice(text, options)).await
    }

    /// Waits, also across a restart. Commands still run meanwhile. Other messages wait if 10 s or
    /// less remain, and are otherwise routed as if there were no conversation.
    pub async fn sleep(&mut self, key: &str, time: impl IntoDuration) {
        self.wait_out(key, time, false).await;
    }

    /// As [`sleep`](Self::sleep), but no message waits for it. Use it for a time limit, within which
    /// other handlers take the answers.
    pub async fn sleep_aside(&mut self, key: &str, time: impl IntoDuration) {
        self.wait_out(key, time, true).await;
    }

    async fn wait_out(&self, key: &str, time: impl IntoDuration, is_aside: bool) {
        let until = time.into_duration().map(|time| self.run.view.attempt.engine.now() + time);
        let sleep = |has_slept| async move {
            match until {
                _ if has_slept => self.encode(key, &()).await,
                Ok(until) => {
                    let wait = Wait { key: key.into(), until, question: None, is_aside };
                    self.run.exit(Exit::Pause(wait)).await
                }
                Err(error) => self.run.exit(Exit::failed(error)).await,
            }
        };
        self.run.step(StepKind::Sleep, key, sleep).await;
    }

    /// Does outside work, and records its result so that no later turn does it again. An error is
    /// recorded too, and comes back as its message.
    ///
    /// The work gets the current turn's [`Ctx`], with which it can also write the profile, schedule a
    /// job or hand off. As with [`Ctx::once`], it repeats if the process dies while it is under way.
    pub async fn once<T, Fut>(&mut self, key: &str, work: impl FnOnce(Ctx<S>) -> Fut) -> Outcome<T>
    where
        T: Serialize + DeserializeOwned,
        Fut: Future<Output = Outcome<T>>,
    {
        let view = &self.run.view;
        let ctx = Ctx::new(view.clone(), self.state.clone());
        let work = async { Ok(encode(key, &view.attempt.guard(work(ctx)).await?)?) };
        let once =
            async { Ok(view.attempt.once(view.attempt.name_once(&view.scope, key), work).await) };
        self.fallible(StepKind::Once, key, once).await
    }

    /// Does outside work that changes nothing, and records its result. Like a [`plan`](crate::plan),
    /// it is tried again if it fails, and dropped if the user adds to their turn before the
    /// conversation has sent or done anything.
    pub async fn plan<T, Fut>(
        &mut self,
        key: &str,
        plan: impl FnOnce(Turn<S>) -> Fut + Clone,
    ) -> Outcome<T>
    where
        T: Serialize + DeserializeOwned,
        Fut: Future<Output = Outcome<T>>,
    {
        let (turn, view) = (self.turn(), &self.run.view);
        let one_try = move || {
            let planned = plan.clone()(turn.clone());
            async move { Ok(encode(key, &planned.await?)?) }
        };
        let planned = async {
            match view.attempt.noted(&view.scope, key, view.attempt.plan(one_try)).await {
                Ok(value) => Ok(Ok(value)),
                Err(Halt::Failed(failure)) => Ok(Err(failure)),
                Err(halt) => Err(halt),
            }
        };
        self.fallible(StepKind::Plan, key, planned).await
    }

    /// The time, as it was when the conversation first came by here.
    pub async fn now(&mut self) -> Timestamp {
        let now = self.run.view.attempt.engine.now();
        self.decode("now", &self.read("now", async { now }).await).await
    }

    /// The [language](Turn::language)'s tag, as it was when the conversation first came by here.
    pub async fn language(&mut self) -> Id {
        let tag = self.run.view.attempt.language().tag;
        self.decode("language", &self.read("language", async { tag }).await).await
    }

    /// A value in the user's profile, as it was when the conversation first came by here.
    pub async fn profile<T: DeserializeOwned>(&mut self, key: &str) -> Outcome<Option<T>> {
        let value = self.run.view.attempt.get(crate::engine::Space::Profile, key);
        Ok(decode(key, &self.read(&format!("profile:{key}"), value).await)?)
    }

    /// A phrase in the current turn's language. This is wording, so it is not recorded.
    pub fn translate(&self, phrase: Phrase) -> String {
        self.turn().translate(phrase)
    }

    /// The data that it was started with, or its last [`checkpoint`](Self::checkpoint).
    pub fn data<T: DeserializeOwned>(&self) -> Outcome<Option<T>> {
        Ok(self.run.data().map(|data| decode("the conversation's data", &data)).transpose()?)
    }

    /// Its chat.
    pub fn chat(&self) -> &ChatKey {
        self.run.view.attempt.chat_key()
    }

    /// Who it began with.
    pub fn user(&self) -> UserKey {
        UserKey::new(self.chat().transport(), self.chat().account(), &self.run.user)
    }

    /// The application's state.
    pub fn state(&self) -> &S {
        &self.state
    }

    /// Return this to run the function again from its start, with a fresh record and this as its
    /// [`data`](Self::data). A record holds 1,000 steps, so a loop that may go on for longer needs it.
    pub fn checkpoint(self, data: impl Serialize) -> Outcome {
        let name = self.run.program.name.clone();
        self.go_to(crate::Start::new(&name).data(data))
    }

    /// Return this to go on with another conversation or flow, in the same turn.
    pub fn go_to(self, next: impl Into<crate::Start>) -> Outcome {
        let next: Start = next.into().record(&self.run.view.attempt.wiring)?;
        self.run.leave(Exit::GoTo(next));
        Ok(())
    }

    /// Return this to end early. It counts as [ended](ConversationEnding::Ended), not completed.
    pub fn end(self) -> Outcome {
        self.run.leave(Exit::End(ConversationEnding::Ended));
        Ok(())
    }

    pub(super) fn turn(&self) -> Turn<S> {
        Turn::new(self.run.view.clone(), self.state.clone())
    }

    /// A step whose error the function may deal with. It gets the same error on every run.
    async fn fallible<T: DeserializeOwned>(
        &self,
        kind: StepKind,
        key: &str,
        work: impl Future<Output = Result<Outcome<Json>, Halt>>,
    ) -> Outcome<T> {
        let live = |_| async {
            let result = self.run.operate(pin!(work)).await.map_err(|failure| failure.to_string());
            self.encode(key, &result).await
        };
        let result: Result<T, String> =
            self.decode(key, &self.run.step(kind, key, live).await).await;
        result.map_err(Failure::from)
    }

    pub(super) async fn read(&self, key: &str, value: impl Future<Output: Serialize>) -> Json {
        let view = &self.run.view;
        let read = async { Ok(encode(key, &value.await).map_err(Failure::from)?) };
        let live =
            |_| async { self.run.operate(pin!(view.attempt.noted(&view.scope, key, read))).await };
        self.run.step(StepKind::Read, key, live).await
    }

    pub(super) fn encode<T: Serialize>(
        &self,
        key: &str,
        value: &T,
    ) -> impl Future<Output = Json> + use<'_, S, T> {
        let encoded = encode(key, value).map_err(Failure::from);
        async {
            match encoded {
                Ok(json) => json,
                Err(failure) => self.run.exit(Exit::failed(failure)).await,
            }
        }
    }

    /// A recorded value that no longer reads as its type was left by other code.
    pub(super) async fn decode<T: DeserializeOwned>(&self, key: &str, json: &Json) -> T {
        let exit = match decode(key, json) {
            Ok(value) => return value,
            Err(_) if self.run.is_catching_up() => Exit::MISMATCH,
            Err(error) => Exit::failed(error),
        };
        self.run.exit(exit).await
    }
}

impl<S> fmt::Debug for Conversation<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Conversation").field(&self.run.program.name).finish()
    }
}
