//! What makes a handler run.

use std::fmt;

use botmesh_internal::triggers::Position;
use botmesh_spi::MessageKind;
use regex::Regex;

use super::IntoTexts;
use crate::Turn;

/// What a turn has to be like for a handler to get it. See [`Builder::when`](crate::Builder::when).
///
/// A text or a [list of texts](IntoTexts) converts into [`equals`](Self::equals), a [`MessageKind`] or an
/// array of them into [`kinds`](Self::kinds), and a [`Regex`] into [`regex`](Self::regex).
///
/// When several match, they are tried in the order of the constructors below, and otherwise in the
/// order in which they were added. Literal text is compared without regard to letter case, accents
/// or extra spaces, and with the bot's own `@name` taken off. It never matches a tap.
#[must_use]
pub struct Trigger<S = ()> {
    pub(crate) pattern: Pattern<Test<S>>,
    pub(crate) scope: Scope,
}

type Test<S> = Box<dyn Fn(&Turn<S>) -> bool + Send + Sync>;

/// In which chats a [`Trigger`] applies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope {
    /// Everywhere.
    #[default]
    All,
    /// In direct chats.
    Direct,
    /// In groups.
    Group,
}

/// Which calls a [handler](crate::Builder::on_call) gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CallTrigger {
    /// One that is ringing, without video.
    Voice,
    /// One that is ringing, with video.
    Video,
    /// Any that is ringing.
    Ringing,
    /// One that is over.
    Ended,
}

#[derive(Clone)]
pub(crate) enum Pattern<P> {
    Welcome,
    Tap(String),
    TapPrefix(String),
    Text(Position, Vec<String>),
    Regex(Result<Regex, regex::Error>),
    /// It may have flags that its source does not show, so it cannot join the index.
    BuiltRegex(Regex),
    Predicate(P),
    Kinds(Vec<MessageKind>),
}

impl<S> Trigger<S> {
    fn new(pattern: Pattern<Test<S>>) -> Self {
        Self { pattern, scope: Scope::All }
    }

    fn text(position: Position, texts: impl IntoTexts) -> Self {
        Self::new(Pattern::Text(position, texts.into_texts()))
    }

    /// A user's first turn ever, in any chat. Call [`Ctx::pass`](crate::Ctx::pass) after greeting
    /// them, so that what they wrote is answered too.
    pub fn welcome() -> Self {
        Self::new(Pattern::Welcome)
    }

    /// A tap on the button or list row with this id.
    pub fn tap(id: impl Into<String>) -> Self {
        Self::new(Pattern::Tap(id.into()))
    }

    /// A tap whose id starts with this, for buttons that carry data. [`Turn::args`] gives the rest.
    pub fn tap_prefix(prefix: impl Into<String>) -> Self {
        Self::new(Pattern::TapPrefix(prefix.into()))
    }

    /// The whole text is one of these.
    pub fn equals(texts: impl IntoTexts) -> Self {
        Self::text(Position::Whole, texts)
    }

    /// The text starts with one of these.
    pub fn starts_with(texts: impl IntoTexts) -> Self {
        Self::text(Position::Start, texts)
    }

    /// The text ends with one of these.
    pub fn ends_with(texts: impl IntoTexts) -> Self {
        Self::text(Position::End, texts)
    }

    /// The text, as it was typed, matches this regex. [`Turn::capture`] gives its groups.
    pub fn regex(pattern: &str) -> Self {
        Self::new(Pattern::Regex(Regex::new(pattern)))
    }

    /// The text has one of these in it, even within a word.
    pub fn contains(texts: impl IntoTexts) -> Self {
        Self::text(Position::Anywhere, texts)
    }

    /// The function says so. It is asked again if the turn resumes after a crash.
    pub fn predicate(test: impl Fn(&Turn<S>) -> bool + Send + Sync + 'static) -> Self {
        Self::new(Pattern::Predicate(Box::new(test)))
    }

    /// Any message of the turn is of one of these kinds. One kind comes before several.
    pub fn kinds(kinds: impl IntoIterator<Item = MessageKind>) -> Self {
        Self::new(Pattern::Kinds(kinds.into_iter().collect()))
    }

    /// Any message of the turn has a file.
    pub fn media() -> Self {
        use MessageKind::{Audio, Document, Image, Sticker, Video, Voice};
        Self::kinds([Image, Video, Audio, Voice, Document, Sticker])
    }

    /// Limits it to direct chats or to groups.
    pub fn scope(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }
}

impl<P> Pattern<P> {
    pub(crate) fn map_predicate<Q>(self, map: impl FnOnce(P) -> Q) -> Pattern<Q> {
        match self {
            Self::Welcome => Pattern::Welcome,
            Self::Tap(id) => Pattern::Tap(id),
            Self::TapPrefix(prefix) => Pattern::TapPrefix(prefix),
            Self::Text(position, texts) => Pattern::Text(position, texts),
            Self::Regex(regex) => Pattern::Regex(regex),
            Self::BuiltRegex(regex) => Pattern::BuiltRegex(regex),
            Self::Predicate(test) => Pattern::Predicate(map(test)),
            Self::Kinds(kinds) => Pattern::Kinds(kinds),
        }
    }

    /// Its specificity, where lower goes first, and its name in transcripts.
    pub(crate) fn rank_and_name(&self) -> (u8, String) {
        match self {
            Self::Welcome => (1, "welcome".to_owned()),
            Self::Tap(id) => (2, format!("tap {id}")),
            Self::TapPrefix(prefix) => (3, format!("tap prefix {prefix}")),
            Self::Text(position, texts) => {
                let (rank, verb) = match position {
                    Position::Whole => (4, "equals"),
                    Position::Start => (5, "starts with"),
                    Position::End => (6, "ends with"),
                    Position::Anywhere => (8, "contains"),
                };
                (rank, format!("{verb} {}", texts.first().map_or("", String::as_str)))
            }
            Self::Regex(regex) => {
                (7, format!("regex {}", regex.as_ref().map_or("", |it| it.as_str())))
            }
            Self::BuiltRegex(regex) => (7, format!("regex {regex}")),
            Self::Predicate(_) => (9, "predicate".to_owned()),
            Self::Kinds(kinds) => {
                (if kinds.len() == 1 { 10 } else { 11 }, format!("kind {kinds:?}").to_lowercase())
            }
        }
    }
}

impl<S> fmt::Debug for Trigger<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Trigger").field(&self.pattern.rank_and_name().1).field(&self.scope).finish()
    }
}

impl<S, T: IntoTexts> From<T> for Trigger<S> {
    fn from(texts: T) -> Self {
        Self::equals(texts)
    }
}

impl<S> From<Regex> for Trigger<S> {
    fn from(regex: Regex) -> Self {
        Self::new(Pattern::BuiltRegex(regex))
    }
}

impl<S> From<MessageKind> for Trigger<S> {
    fn from(kind: MessageKind) -> Self {
        Self::kinds([kind])
    }
}

impl<S, const N: usize> From<[MessageKind; N]> for Trigger<S> {
    fn from(kinds: [MessageKind; N]) -> Self {
        Self::kinds(kinds)
    }
}
