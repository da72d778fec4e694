//! Puts a question, and judges the turns that come in answer. Flows and hand-written conversations
//! both ask through here.

use std::{borrow::Cow, pin::pin};

use botmesh_internal::{
    adapt::adapt,
    answers,
    fold::fold,
    records::{Asking, Choice, Json, StepKind, Wait},
    translate::is_same_language,
};
use botmesh_spi::{Button, ButtonAction, Buttons, Content, Id, List};

use super::{
    Conversation, ConversationEnding, NoAnswer,
    question::{Ask, Objection, Reply, Sort},
    run::Exit,
};
use crate::{
    Draft, Failure, Phrase,
    context::{decode, encode},
    engine::Halt,
    t,
};

/// The answer, or what to say instead.
type Verdict = Result<Json, String>;

impl<S: Send + Sync + 'static> Conversation<S> {
    /// Asks, and ends the conversation if no answer comes.
    pub(super) async fn insist(&self, key: &str, ask: &Ask<S>) -> Json {
        let exit = match self.answer(key, ask).await {
            Ok(answer) => return answer,
            Err(NoAnswer::TimedOut) => Exit::TimedOut(ask.patience.handler(&self.state)),
            Err(NoAnswer::TooManyAttempts) => Exit::End(ConversationEnding::TooManyAttempts),
        };
        self.run.exit(exit).await
    }

    pub(super) async fn answer(&self, key: &str, ask: &Ask<S>) -> Result<Json, NoAnswer> {
        let live = |is_waiting| async move {
            let waiting = self.run.wait.as_ref().and_then(|wait| wait.question.as_ref());
            let answer = match waiting.filter(|_| is_waiting) {
                None => self.wait(key, Box::pin(self.pose(key, ask)).await).await,
                Some(_) if self.run.view.attempt.cue.is_some() => Err(NoAnswer::TimedOut),
                Some(asking) => Box::pin(self.hear(key, ask, asking)).await,
            };
            self.encode(key, &answer).await
        };
        self.decode(key, &self.run.step(StepKind::Ask, key, live).await).await
    }

    async fn wait<T>(&self, key: &str, asking: Asking) -> T {
        // The commit sets the real time, which depends on when the question goes out.
        let until = self.run.view.attempt.engine.now();
        let wait = Wait { key: key.into(), until, question: Some(asking), is_aside: false };
        self.run.exit(Exit::Pause(wait)).await
    }

    async fn pose(&self, key: &str, ask: &Ask<S>) -> Asking {
        let (run, attempt) = (&self.run, &self.run.view.attempt);
        let asks = Some(run.participant.clone());
        let delivery = match self.prompt(ask).map(|it| run.send("ask:", key, Draft { asks, ..it }))
        {
            Ok(send) => send.await,
            Err(problem) => {
                run.exit(Exit::failed(format!("the question {key:?}: {problem}"))).await
            }
        };
        let timeout = ask.patience.timeout.or(run.program.timeout);
        Asking {
            timeout: timeout.unwrap_or(attempt.engine.settings().question_timeout),
            message: delivery.id().filter(|id| !id.is_empty()).cloned(),
            one_message: ask.one_message,
            ..Asking::default()
        }
    }

    /// The question as it goes out.
    fn prompt(&self, ask: &Ask<S>) -> Result<Draft, Failure> {
        let attempt = &self.run.view.attempt;
        ask.mistake.clone().map_or(Ok(()), Err)?;
        let mut prompt =
            ask.prompt.clone().translated(&attempt.wiring, || attempt.language().tag)?;
        if ask.options.is_empty() {
            return Ok(prompt);
        }
        let Content::Text(text) = prompt.content else {
            return Err("what stands above a choice has to be text".into());
        };
        let (mut buttons, mut list) =
            (Buttons::new(text.clone()), List::new(text, self.translate(t("botmesh-options"))));
        for Choice { id, label } in self.choices(ask) {
            (buttons, list) = (buttons.button(&id, &label), list.row(id, label, ""));
        }
        prompt.content =
            if self.is_numbered(buttons.clone().into()) { list.into() } else { buttons.into() };
        Ok(prompt)
    }

    /// A prompt's content, with any buttons that it gets once it is translated.
    fn with_buttons<'a>(&self, prompt: &'a Draft) -> Cow<'a, Content> {
        let (attempt, plain) = (&self.run.view.attempt, Cow::Borrowed(&prompt.content));
        if prompt.buttons.is_empty() {
            return plain;
        }
        let translated = prompt.clone().translated(&attempt.wiring, || attempt.language().tag);
        translated.map_or(plain, |it| Cow::Owned(it.content))
    }

    /// Whether the channel can only show its choices as a numbered menu.
    fn is_numbered(&self, content: Content) -> bool {
        !adapt(content, self.run.view.attempt.capabilities()).is_ok_and(|it| it.menu.is_empty())
    }

    /// The button of a question's own prompt whose label was typed, or whose number if it showed one.
    fn typed_button<'a>(
        &self,
        ask: &Ask<S>,
        choices: &'a [Choice],
        text: &str,
    ) -> Option<&'a Choice> {
        if !ask.options.is_empty() || choices.is_empty() {
            None
        } else if self.is_numbered(self.with_buttons(&ask.prompt).into_owned()) {
            answers::choice(text, choices).ok().map(|index| &choices[index])
        } else {
            choices.iter().find(|choice| fold(&choice.label) == fold(text))
        }
    }

    /// A question's options, or the buttons of its own prompt.
    fn choices(&self, ask: &Ask<S>) -> Vec<Choice> {
        let option = |(id, label): &(String, Phrase)| Choice {
            id: id.clone(),
            label: self.translate(label.clone()),
        };
        ask.options.iter().map(option).chain(taps(&self.with_buttons(&ask.prompt))).collect()
    }

    /// Takes the turn as the answer, or else complains of it and waits again.
    async fn hear(&self, key: &str, ask: &Ask<S>, asking: &Asking) -> Result<Json, NoAnswer> {
        let (run, attempt) = (&self.run, &self.run.view.attempt);
        let choices = self.choices(ask);
        let tapped = attempt.tap().and_then(|id| choices.iter().find(|choice| choice.id == id));
        let tapped_on = attempt.newest().message.tap().and_then(|tap| tap.on.as_ref());
        // An older message may have buttons with the same ids.
        let is_ours =
            tapped.is_some() && tapped_on.zip(asking.message.as_ref()).is_none_or(|(a, b)| a == b);
        if attempt.tap().is_some() && !is_ours && ask.sort != Sort::Anything {
            return run.exit(Exit::Decline).await;
        }

        let seen_from = asking.asked.map_or(u64::MAX, |asked| asked.after_seq + 1);
        let judge = || self.judge(ask, &choices, tapped, seen_from);
        let verdict = pin!(async {
            if ask.validators.is_empty() {
                return judge().await;
            }
            // A validator may say something else after a crash.
            let verdict = async { Ok(encode(key, &judge().await?).map_err(Failure::from)?) };
            let verdict = Box::pin(attempt.noted(&run.view.scope, key, verdict)).await?;
            Ok(decode(key, &verdict).map_err(Failure::from)?)
        });
        let complaint = match run.operate(verdict).await {
            Ok(answer) => return Ok(answer),
            Err(complaint) => complaint,
        };

        let mut asking = asking.clone();
        asking.failures += u32::from(attempt.seqs().iter().any(|seq| *seq >= seen_from));
        if asking.failures
            >= ask.attempts.unwrap_or(attempt.engine.settings().question_attempts).max(1)
        {
            return Err(NoAnswer::TooManyAttempts);
        }
        Box::pin(run.send("complaint", "", complaint.into())).await;
        asking.asked.iter_mut().for_each(|asked| asked.at = attempt.engine.now());
        self.wait(key, asking).await
    }

    /// Tries the whole turn, then its newest message. An older one alone may have been taken back.
    async fn judge(
        &self,
        ask: &Ask<S>,
        choices: &[Choice],
        tapped: Option<&Choice>,
        seen_from: u64,
    ) -> Result<Verdict, Halt> {
        let (view, attempt) = (&self.run.view, &self.run.view.attempt);
        let whole = view.trigger_text();
        let newest = view
            .newest_fragment()
            .map(|text| (attempt.without_mention(text), attempt.messages.len() - 1));
        let (locale, seqs) = (self.locale(), attempt.seqs());
        let mut complaint = ask.complaint.clone();
        'replies: for (text, from) in [(whole, 0)].into_iter().chain(newest) {
            if ask.sort == Sort::Confirmation && seqs[from..].iter().any(|seq| *seq < seen_from) {
                continue;
            }
            let text =
                tapped.or_else(|| self.typed_button(ask, choices, text)).map_or(text, |it| &it.id);
            let (messages, now) = (&attempt.messages[from..], attempt.started());
            let reply =
                Reply { text: text.trim(), messages, choices, tapped, locale: &locale, now };
            let answer = match (ask.read)(&reply)? {
                Ok(answer) => answer,
                Err(Objection::Unreadable) => continue,
                Err(Objection::Because(why)) => {
                    complaint = why;
                    continue;
                }
            };
            for validator in &ask.validators {
                if let Err(why) = attempt.plan(|| validator((self.turn(), answer.clone()))).await? {
                    complaint = why;
                    continue 'replies;
                }
            }
            return Ok(Ok(answer));
        }
        Ok(Err(self.translate(complaint)))
    }

    /// The turn's language, with the user's region if their platform gives one for that language.
    fn locale(&self) -> Id {
        let attempt = &self.run.view.attempt;
        let (language, reported) =
            (attempt.language().tag, attempt.newest().sender.language.clone());
        reported
            .filter(|it| it.len() >= language.len() && is_same_language(it, &language))
            .unwrap_or(language)
    }
}

/// What can be tapped in a message.
fn taps(content: &Content) -> Vec<Choice> {
    let tap = |button: &Button| match &button.action {
        ButtonAction::Tap(id) => Some(Choice { id: id.clone(), label: button.label.clone() }),
        _ => None,
    };
    match content {
        Content::Buttons(Buttons { buttons, .. }) => buttons.iter().filter_map(tap).collect(),
        Content::Card(card) => card.buttons.iter().filter_map(tap).collect(),
        Content::List(list) => list
            .rows
            .iter()
            .map(|row| Choice { id: row.id.clone(), label: row.label.clone() })
            .collect(),
        _ => Vec::new(),
    }
}
