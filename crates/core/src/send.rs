//! What is sent, and what comes of it.

use std::{fmt, io, mem, path::PathBuf, sync::Arc, time::Duration};

use botmesh_internal::{adapt::Unfit, markdown, records::Wording};
use botmesh_spi::{
    Author, Button, Buttons, Content, Id, Template, Text, Timestamp, TransportError,
    store::StoreError,
};

use crate::{ChatKey, Failure, Phrase, wiring::Wiring};

/// Content, and how to send it. Strings, [translations](crate::t) and every kind of [`Content`]
/// convert into one.
#[derive(Clone, Debug)]
#[must_use]
pub struct Draft {
    pub(crate) content: Content,
    /// What takes the content's place once the language is known.
    pub(crate) phrase: Option<Box<Phrase>>,
    /// What is added to the content then, each with its label.
    pub(crate) buttons: Vec<(Button, Phrase)>,
    pub(crate) quote: Option<Id>,
    pub(crate) author: Author,
    pub(crate) idempotency_key: Option<Id>,
    pub(crate) bulk: bool,
    pub(crate) fallback: Option<Arc<Template>>,
    /// If it is a question, whose conversation asks it.
    pub(crate) asks: Option<Id>,
}

impl Draft {
    /// Content or a translation, from the bot.
    pub fn new(content: impl Into<Self>) -> Self {
        content.into()
    }

    /// Adds a button that sends the bot a tap with this id, to a text, [`Buttons`] or a
    /// [`Card`](crate::Card). Unlike theirs, its label can be a [translation](crate::t).
    ///
    /// ```
    /// # use botmesh_core::prelude::*;
    /// let sure = Draft::new(t("sure")).button("yes", t("yes")).button("no", t("no"));
    /// ```
    pub fn button(mut self, id: impl Into<String>, label: impl Into<Phrase>) -> Self {
        self.buttons.push((Button::tap(id, ""), label.into()));
        self
    }

    /// As [`button`](Self::button), for one that opens a URL.
    pub fn link(mut self, url: impl Into<String>, label: impl Into<Phrase>) -> Self {
        self.buttons.push((Button::link(url, ""), label.into()));
        self
    }

    /// Quotes the message with this ref, where the channel can.
    pub fn quoting(self, message: impl Into<Id>) -> Self {
        Self { quote: Some(message.into()), ..self }
    }

    /// Records a person as its author.
    pub fn by_agent(self, name: impl Into<String>) -> Self {
        Self { author: Author::Agent(name.into()), ..self }
    }

    /// Makes later sends to the chat with the same key resolve as [`Delivery::Duplicate`], for as
    /// long as [`Config::dedupe_for`](crate::Config::dedupe_for).
    pub fn idempotency_key(self, key: impl Into<Id>) -> Self {
        Self { idempotency_key: Some(key.into()), ..self }
    }

    /// Lets replies go first when the platform's rate is the limit. Use it for announcements.
    pub fn bulk(self) -> Self {
        Self { bulk: true, ..self }
    }

    /// What goes instead if the chat's [`ReplyWindow`] has closed.
    pub fn or_template(self, template: Template) -> Self {
        Self { fallback: Some(template.into()), ..self }
    }

    /// All that is left to translate.
    pub(crate) fn phrases(&self) -> impl Iterator<Item = &Phrase> {
        self.phrase.as_deref().into_iter().chain(self.buttons.iter().map(|(_, label)| label))
    }

    pub(crate) fn translated(
        mut self,
        wiring: &Wiring,
        language: impl FnOnce() -> Id,
    ) -> Result<Self, SendError> {
        if self.phrases().next().is_none() {
            return Ok(self);
        }
        let language = language();
        let translate = |Phrase(wording)| {
            wiring.catalog.translate(&language, &wording).map_err(SendError::Invalid)
        };
        if let Some(phrase) = self.phrase.take() {
            let mut text = Text::from(translate(*phrase)?);
            text.is_composed = true;
            self.content = text.into();
        }
        for (mut button, label) in mem::take(&mut self.buttons) {
            button.label = translate(label)?;
            buttons_of(&mut self.content)?.push(button);
        }
        Ok(self)
    }

    /// What a diagram says of it.
    pub(crate) fn summary(&self) -> String {
        match (self.phrase.as_deref(), self.content.text()) {
            (Some(Phrase(Wording::Translated(id, _))), _) => id.to_string(),
            (_, Some(text)) if !text.plain.is_empty() => text.plain.clone(),
            _ => self.content.name().to_owned(),
        }
    }
}

/// A text becomes [`Buttons`] for this.
fn buttons_of(content: &mut Content) -> Result<&mut Vec<Button>, SendError> {
    if let Content::Text(text) = content {
        *content = Buttons::new(mem::take(text)).into();
    }
    match content {
        Content::Buttons(it) => Ok(&mut it.buttons),
        Content::Card(it) => Ok(&mut it.buttons),
        other => Err(SendError::Invalid(format!(
            "buttons go under a text or a card, and this is of the kind `{}`",
            other.name()
        ))),
    }
}

impl From<Phrase> for Draft {
    fn from(phrase: Phrase) -> Self {
        match phrase.0 {
            Wording::Fixed(text) => Self::new(text),
            Wording::Translated(..) => Self { phrase: Some(phrase.into()), ..Self::new("") },
        }
    }
}

impl<T: Into<Content>> From<T> for Draft {
    fn from(content: T) -> Self {
        let (phrase, buttons, quote, author, idempotency_key, bulk, fallback, asks) =
            Default::default();
        let content = content.into();
        Self { content, phrase, buttons, quote, author, idempotency_key, bulk, fallback, asks }
    }
}

/// Markdown, which is converted to each channel's own styles.
///
/// Put users' text in through [`with`](Self::with), never with `format!`: it then stays text,
/// whatever it holds, and pings nobody.
///
/// ```
/// # use botmesh_core::{Markdown, Text};
/// let text = Text::from(Markdown::new("Thanks, **{name}**!").with("name", "*nix [fan]"));
/// assert_eq!(text.plain, "Thanks, *nix [fan]!");
/// ```
#[derive(Clone)]
#[must_use]
pub struct Markdown {
    source: String,
    values: Vec<(String, String)>,
}

impl Markdown {
    /// CommonMark, with `~~strikethrough~~`. Line breaks are kept, and HTML is shown as text.
    pub fn new(source: impl Into<String>) -> Self {
        Self { source: source.into(), values: Vec::new() }
    }

    /// Shows `value` wherever the source says `{name}`. In a link's URL it is percent-encoded.
    pub fn with(mut self, name: &str, value: impl fmt::Display) -> Self {
        self.values.push((name.to_owned(), value.to_string()));
        self
    }

    /// The length of a text's first paragraph, once a blank line outside a fence has ended it. This is
    /// where a [stream](crate::Ctx::stream_markdown) is cut on a channel that cannot edit.
    pub fn paragraph_end(text: &str) -> Option<usize> {
        let (mut length, mut is_fenced) = (0, false);
        for line in text.split_inclusive('\n').filter(|line| line.ends_with('\n')) {
            length += line.len();
            is_fenced ^= line.trim_start().starts_with("```");
            if line.trim().is_empty() && !is_fenced {
                return Some(length);
            }
        }
        None
    }
}

impl From<Markdown> for Text {
    fn from(markdown: Markdown) -> Self {
        markdown::render(&markdown.source, &markdown.values)
    }
}

impl From<Markdown> for Content {
    fn from(markdown: Markdown) -> Self {
        Self::Text(markdown.into())
    }
}

impl fmt::Debug for Markdown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Markdown").finish_non_exhaustive()
    }
}

/// Whether a platform such as WhatsApp lets the bot send anything but a template.
///
/// Once it has closed, such a send goes as its [fallback](Draft::or_template), or else is
/// [refused](SendError::Refused) as [`Refusal::WindowClosed`](crate::Refusal::WindowClosed).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReplyWindow {
    /// The platform has no such limit.
    Unlimited,
    /// It does until then. Each message from the user moves that.
    OpenUntil(Timestamp),
    /// It does not.
    Closed,
    /// The bot has stored no message from the user. A send goes as its fallback, or else is tried.
    Unknown,
}

impl ReplyWindow {
    pub(crate) fn new(length: Option<Duration>, heard: Option<Timestamp>, now: Timestamp) -> Self {
        match (length, heard) {
            (None, _) => Self::Unlimited,
            (_, None) => Self::Unknown,
            (Some(length), Some(heard)) if heard + length > now => Self::OpenUntil(heard + length),
            _ => Self::Closed,
        }
    }
}

/// What came of a send that did not fail.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Delivery {
    /// The platform accepted it. These are its refs, one for each part that it was split into.
    Sent(Vec<Id>),
    /// It is stored and will go out in order, also after a restart.
    Queued,
    /// A send hook stopped it, a person took the chat first, its user was erased, or it was a job's
    /// reply to someone who has been blocked.
    Stopped,
    /// An earlier send had its idempotency key.
    Duplicate,
}

impl Delivery {
    /// The ref of its last part, if it was sent.
    pub fn id(&self) -> Option<&Id> {
        match self {
            Self::Sent(ids) => ids.last(),
            _ => None,
        }
    }
}

/// Why a send failed. Only [`Refused`](Self::Refused) can follow anything reaching the platform.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SendError {
    /// The platform refused a part for good, or never said what became of it. Later parts were
    /// cancelled.
    #[error("the send failed: {error}")]
    #[non_exhaustive]
    Refused {
        /// What the platform said.
        error: TransportError,
        /// The refs of the parts that had gone out.
        sent: Vec<Id>,
    },
    /// The channel has nothing like this content.
    #[error("{0}")]
    Unsupported(String),
    /// It is over one of the channel's limits and cannot be split.
    #[error("{0}")]
    TooLarge(String),
    /// No channel could take it, as with an empty text or a missing translation.
    #[error("{0}")]
    Invalid(String),
    /// Its file could not be read.
    #[error("cannot read {}: {error}", path.display())]
    #[non_exhaustive]
    File {
        /// The file.
        path: PathBuf,
        /// What the system said.
        error: io::Error,
    },
    /// A send hook failed.
    #[error("a send hook failed: {0}")]
    Hook(Failure),
    /// The store failed, so the send may or may not be queued. Repeat it with an idempotency key.
    /// This does not happen to the sends of a turn, a job or a call, which wait for the store.
    #[error("the store failed: {0}")]
    Store(#[from] StoreError),
    /// None of the bot's transports serves this chat's account.
    #[error("no transport serves the chat {0}")]
    UnknownAccount(ChatKey),
    /// This is a reply from a job that has no chat.
    #[error("the job has no chat to reply to: give it one with `Job::chat`, or use `send`")]
    NoChat,
    /// The bot has not started, or has stopped.
    #[error("the bot is not running")]
    NotRunning,
    /// The turn has finished, or gave way to newer input before a hook's first effect.
    #[error("the turn is over; use `Bot::send` outside a turn")]
    TurnOver,
}

impl SendError {
    pub(crate) fn unfit(unfit: Unfit) -> Self {
        let variant = match unfit {
            Unfit::Unsupported(_) => Self::Unsupported,
            Unfit::TooLarge { .. } => Self::TooLarge,
            Unfit::Invalid(_) => Self::Invalid,
        };
        variant(unfit.to_string())
    }
}
