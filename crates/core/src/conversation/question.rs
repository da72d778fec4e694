//! Questions, and what each takes for an answer.

use std::{fmt, marker::PhantomData, sync::Arc};

use botmesh_internal::{
    answers::{self, Misread},
    records::{Choice, Json},
};
use botmesh_spi::{Attachment, Inbound, Location, MediaKind, Message, Part, Timestamp};
use serde::{Serialize, de::DeserializeOwned};

use super::{Date, script::Patience};
use crate::{
    Ctx, Draft, IntoDuration, Outcome, Phrase, Turn,
    context::{decode, encode},
    routing::{Callback, callback},
    t,
};

/// What to ask, and how to read the answer as a `T`. Anything that can be sent converts into a
/// question for [text](Self::text).
///
/// The whole turn is tried as the answer, and then its newest message alone. One that cannot be used
/// gets a reply that says why, and the third ends the conversation.
///
/// ```
/// # use botmesh_core::Question;
/// let age: Question<i64> = Question::integer("How old are you?")
///     .check(|age| (1..130).contains(age), "That can't be right.")
///     .timeout("10m");
/// ```
#[must_use]
pub struct Question<T = String, S = ()> {
    pub(super) ask: Ask<S>,
    answer: PhantomData<fn() -> T>,
}

/// A question with the type of its answer erased.
pub(super) struct Ask<S> {
    pub(super) prompt: Draft,
    pub(super) options: Vec<(String, Phrase)>,
    pub(super) sort: Sort,
    pub(super) read: Reader,
    pub(super) validators: Vec<Validator<S>>,
    /// What is said of an answer that cannot be read.
    pub(super) complaint: Phrase,
    pub(super) attempts: Option<u32>,
    pub(super) one_message: bool,
    pub(super) patience: Patience<S>,
    pub(super) mistake: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sort {
    Ordinary,
    /// Only what was written after it was sent can answer it.
    Confirmation,
    /// Any tap answers it too.
    Anything,
}

type Validator<S> = Callback<(Turn<S>, Json), Result<(), Phrase>>;
type Reader = Arc<dyn Fn(&Reply<'_>) -> Outcome<Result<Json, Objection>> + Send + Sync>;

/// What is tried as an answer: a whole turn, or its newest message.
pub(super) struct Reply<'a> {
    pub(super) text: &'a str,
    pub(super) messages: &'a [Arc<Inbound>],
    pub(super) choices: &'a [Choice],
    /// Which of the choices was tapped.
    pub(super) tapped: Option<&'a Choice>,
    pub(super) locale: &'a str,
    pub(super) now: Timestamp,
}

/// Why a reply is no answer.
pub(super) enum Objection {
    Unreadable,
    Because(Phrase),
}

impl From<Misread> for Objection {
    fn from(misread: Misread) -> Self {
        match misread {
            Misread::Invalid => Self::Unreadable,
            Misread::Ambiguous(first, second) => {
                Self::Because(t("botmesh-ambiguous").with("first", first).with("second", second))
            }
        }
    }
}

impl Reply<'_> {
    fn parts(&self) -> impl DoubleEndedIterator<Item = &Part> {
        self.messages.iter().flat_map(|inbound| &inbound.message.parts)
    }

    fn files(&self, wanted: impl Fn(&Attachment) -> bool) -> Result<Vec<Attachment>, Misread> {
        let files = self.messages.iter().flat_map(|inbound| inbound.message.attachments());
        let files: Vec<_> = files.filter(|file| wanted(file)).cloned().collect();
        if files.is_empty() { Err(Misread::Invalid) } else { Ok(files) }
    }
}

impl<T: Serialize, S> Question<T, S> {
    fn new<E: Into<Objection>>(
        prompt: impl Into<Draft>,
        need: &str,
        read: impl Fn(&Reply<'_>) -> Result<T, E> + Send + Sync + 'static,
    ) -> Self {
        let read: Reader = Arc::new(move |reply| match read(reply) {
            Ok(answer) => Ok(Ok(encode("the answer", &answer)?)),
            Err(objection) => Ok(Err(objection.into())),
        });
        let ask = Ask {
            prompt: prompt.into(),
            options: Vec::new(),
            sort: Sort::Ordinary,
            read,
            validators: Vec::new(),
            complaint: t(&format!("botmesh-need-{need}")),
            attempts: None,
            one_message: false,
            patience: Patience::UNSET,
            mistake: None,
        };
        Self { ask, answer: PhantomData }
    }

    /// Whatever `parse` makes of the trimmed text. Its error is what the user is told.
    pub fn parse<E: Into<Phrase>>(
        prompt: impl Into<Draft>,
        parse: impl Fn(&str) -> Result<T, E> + Send + Sync + 'static,
    ) -> Self {
        Self::new(prompt, "text", move |reply| {
            parse(reply.text).map_err(|why| Objection::Because(why.into()))
        })
    }

    fn sort(mut self, sort: Sort) -> Self {
        self.ask.sort = sort;
        self
    }
}

impl<S> Question<String, S> {
    /// Any text, trimmed.
    pub fn text(prompt: impl Into<Draft>) -> Self {
        Self::new(prompt, "text", |reply| match reply.text {
            "" => Err(Misread::Invalid),
            text => Ok(text.to_owned()),
        })
    }

    /// An email address.
    pub fn email(prompt: impl Into<Draft>) -> Self {
        Self::new(prompt, "email", |reply| answers::email(reply.text))
    }

    /// A phone number, typed or shared as a contact. It comes as digits, after a `+` if it had one.
    pub fn phone(prompt: impl Into<Draft>) -> Self {
        Self::new(prompt, "phone", |reply| {
            let shared = reply.parts().rev().find_map(|part| match part {
                Part::Contact(contact) => contact.phones.first(),
                _ => None,
            });
            answers::phone(
                shared.filter(|_| reply.text.is_empty()).map_or(reply.text, String::as_str),
            )
        })
    }

    /// The key of one of these options, each a key and a label.
    ///
    /// They go out as buttons or a list where those fit, and else as a numbered menu. A tap, the
    /// number, the key and the label all answer it. A tap on anything else is routed as usual.
    pub fn choice(
        prompt: impl Into<Draft>,
        options: impl IntoIterator<Item = (impl Into<String>, impl Into<Phrase>)>,
    ) -> Self {
        let mut question = Self::new(prompt, "choice", |reply| match reply.tapped {
            Some(choice) => Ok(choice.id.clone()),
            None => {
                answers::choice(reply.text, reply.choices).map(|it| reply.choices[it].id.clone())
            }
        });
        let ask = &mut question.ask;
        for (key, label) in options {
            let key = key.into();
            if ask.options.iter().any(|(other, _)| *other == key) {
                ask.mistake = Some(format!("the option {key:?} is there twice"));
            }
            ask.options.push((key, label.into()));
        }
        if ask.options.is_empty() {
            ask.mistake = Some("a choice needs an option".to_owned());
        }
        question
    }
}

impl<S> Question<i64, S> {
    /// A whole number. An ambiguous one, such as `1,500`, is asked for again.
    pub fn integer(prompt: impl Into<Draft>) -> Self {
        Self::new(prompt, "integer", |reply| {
            answers::integer(reply.text).map_err(|misread| match misread {
                // The other reading is a fraction, which would not do.
                Misread::Ambiguous(whole, _) => {
                    Objection::Because(t("botmesh-ambiguous-integer").with("whole", whole))
                }
                Misread::Invalid => Objection::Unreadable,
            })
        })
    }
}

impl<S> Question<f64, S> {
    /// A number, with a decimal point or comma. An ambiguous one, such as `1,500`, is asked for again.
    pub fn decimal(prompt: impl Into<Draft>) -> Self {
        Self::new(prompt, "decimal", |reply| answers::decimal(reply.text))
    }
}

impl<S> Question<Date, S> {
    /// A numeric date. `03/04` is read in the order of the user's locale, and asked for again if
    /// that does not settle it, or if it has no year and New Year leaves that in doubt.
    pub fn date(prompt: impl Into<Draft>) -> Self {
        Self::new(prompt, "date", |reply| {
            answers::date(reply.text, reply.locale, reply.now).map(Date::read)
        })
    }
}

impl<S> Question<bool, S> {
    /// A yes or a no, in English, Spanish or Portuguese, and at most a please or a thanks. What was written
    /// before the question was sent does not count.
    ///
    /// If the prompt is [`Buttons`](crate::Buttons), give them the ids `yes` and `no`.
    pub fn yes_no(prompt: impl Into<Draft>) -> Self {
        Self::new(prompt, "yes-no", |reply| answers::yes_no(reply.text)).sort(Sort::Confirmation)
    }
}

impl<S> Question<Vec<Attachment>, S> {
    /// One or more pictures, sent as photos or as files.
    pub fn photos(prompt: impl Into<Draft>) -> Self {
        let is_picture = |file: &Attachment| match file.kind {
            MediaKind::Document => file.mime.as_ref().is_some_and(|it| it.starts_with("image/")),
            kind => kind == MediaKind::Image,
        };
        Self::new(prompt, "photo", move |reply| reply.files(is_picture))
    }

    /// One or more files of any kind.
    pub fn media(prompt: impl Into<Draft>) -> Self {
        Self::new(prompt, "media", |reply| reply.files(|_| true))
    }
}

impl<S> Question<Location, S> {
    /// A shared location. Of several, the newest.
    pub fn location(prompt: impl Into<Draft>) -> Self {
        Self::new(prompt, "location", |reply| {
            let newest = reply.parts().rev().find_map(|part| match part {
                Part::Location(place) => Some(place.clone()),
                _ => None,
            });
            newest.ok_or(Misread::Invalid)
        })
    }
}

impl<S> Question<Vec<Message>, S> {
    /// The messages of the next turn that is not a command, whatever they are.
    pub fn anything(prompt: impl Into<Draft>) -> Self {
        let all = |reply: &Reply<'_>| {
            Ok::<_, Misread>(reply.messages.iter().map(|it| it.message.clone()).collect())
        };
        Self::new(prompt, "text", all).sort(Sort::Anything)
    }
}

impl<T: DeserializeOwned, S: Send + Sync + 'static> Question<T, S> {
    /// What is said of an answer that cannot be read, in place of the built-in text. An ambiguous
    /// one is still told why, and a [`parse`](Self::parse) function has its own say.
    pub fn invalid(mut self, text: impl Into<Phrase>) -> Self {
        self.ask.complaint = text.into();
        self
    }

    /// Takes only the answers that pass `test`, and says `otherwise` to the rest.
    pub fn check(
        mut self,
        test: impl Fn(&T) -> bool + Send + Sync + 'static,
        otherwise: impl Into<Phrase>,
    ) -> Self {
        let (read, otherwise) = (self.ask.read, otherwise.into());
        self.ask.read = Arc::new(move |reply| match read(reply)? {
            Ok(answer) if !test(&decode("the answer", &answer)?) => {
                Ok(Err(Objection::Because(otherwise.clone())))
            }
            read => Ok(read),
        });
        self
    }

    /// As [`check`](Self::check), for a test that has to wait, such as a lookup. It returns `Ok(())`
    /// inside its [`Outcome`], or what to tell the user.
    ///
    /// It is a [`plan`](crate::plan): it changes nothing, and is dropped if the user adds to their
    /// turn.
    pub fn validate<F, Fut, E>(mut self, test: F) -> Self
    where
        F: FnOnce(Turn<S>, T) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Outcome<Result<(), E>>> + Send,
        E: Into<Phrase>,
    {
        self.ask.validators.push(callback(|(turn, answer): (_, Json)| async move {
            let verdict = test(turn, decode("the answer", &answer)?);
            Ok(verdict.await?.map_err(Into::into))
        }));
        self
    }

    /// How many answers it takes before it gives up, in place of
    /// [`Config::question_attempts`](crate::Config::question_attempts).
    pub fn attempts(mut self, attempts: u32) -> Self {
        self.ask.attempts = Some(attempts);
        self
    }

    /// Takes one message as its answer, and leaves any others of the turn for what comes next.
    pub fn one_message(mut self) -> Self {
        self.ask.one_message = true;
        self
    }

    /// How long it waits, in place of its conversation's [timeout](crate::Script::timeout).
    pub fn timeout(mut self, timeout: impl IntoDuration) -> Self {
        match timeout.into_duration() {
            Ok(timeout) => self.ask.patience.timeout = Some(timeout),
            Err(error) => self.ask.mistake = Some(error.to_string()),
        }
        self
    }

    /// What is said when it times out.
    pub fn timeout_text(mut self, text: impl Into<Draft>) -> Self {
        self.ask.patience.say(text.into());
        self
    }

    /// What runs when it times out, in a turn that has no messages.
    pub fn on_timeout<F, Fut, R>(mut self, handler: F) -> Self
    where
        F: FnOnce(Ctx<S>) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Outcome<R>> + Send,
    {
        self.ask.patience.handle(handler);
        self
    }
}

impl<S, P: Into<Draft>> From<P> for Question<String, S> {
    fn from(prompt: P) -> Self {
        Self::text(prompt)
    }
}

impl<T, S> Clone for Question<T, S> {
    fn clone(&self) -> Self {
        Self { ask: self.ask.clone(), answer: PhantomData }
    }
}

impl<S> Ask<S> {
    pub(super) fn phrases(&self) -> impl Iterator<Item = &Phrase> {
        let labels = self.options.iter().map(|(_, label)| label);
        labels.chain(self.prompt.phrases()).chain([&self.complaint])
    }
}

impl<S> Clone for Ask<S> {
    fn clone(&self) -> Self {
        Self {
            prompt: self.prompt.clone(),
            options: self.options.clone(),
            read: self.read.clone(),
            validators: self.validators.clone(),
            complaint: self.complaint.clone(),
            patience: self.patience.clone(),
            mistake: self.mistake.clone(),
            ..*self
        }
    }
}

impl<T, S> fmt::Debug for Question<T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Question").finish_non_exhaustive()
    }
}
