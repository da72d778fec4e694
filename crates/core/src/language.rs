//! Which language a user gets, and text that is translated into it.

use std::fmt;

use botmesh_internal::records::{self, Argument, Wording};
use botmesh_spi::Id;

use crate::wiring::Wiring;

/// The profile's key for the language that a user has chosen.
pub(crate) const PROFILE_KEY: &str = "lang";

/// The language of a turn: the first that the bot serves of the profile's `lang`, what the platform
/// reports, what the [detector](crate::Builder::detect_language) says, and the
/// [default](crate::Config::language).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Language {
    /// Its BCP 47 tag, as the bot serves it: a user who wants `es-MX` may get `es`.
    pub tag: Id,
    /// Which of them it was.
    pub source: LanguageSource,
}

/// Where a turn's language came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LanguageSource {
    /// A hook or a handler set it.
    Set,
    /// The profile's `lang`.
    Profile,
    /// What the platform reports of the user.
    Platform,
    /// The application's detector.
    Detector,
    /// The bot's default.
    Default,
}

impl Language {
    pub(crate) fn read((tag, source): (Id, records::LanguageSource)) -> Self {
        let source = match source {
            records::LanguageSource::Set => LanguageSource::Set,
            records::LanguageSource::Profile => LanguageSource::Profile,
            records::LanguageSource::Platform => LanguageSource::Platform,
            records::LanguageSource::Detector => LanguageSource::Detector,
            records::LanguageSource::Default => LanguageSource::Default,
        };
        Self { tag, source }
    }

    pub(crate) fn stored(self) -> (Id, records::LanguageSource) {
        let source = match self.source {
            LanguageSource::Set => records::LanguageSource::Set,
            LanguageSource::Profile => records::LanguageSource::Profile,
            LanguageSource::Platform => records::LanguageSource::Platform,
            LanguageSource::Detector => records::LanguageSource::Detector,
            LanguageSource::Default => records::LanguageSource::Default,
        };
        (self.tag, source)
    }

    /// Its tag, if only a detector knew it. It then has to be kept for turns that have no text.
    pub(crate) fn detected(self) -> Option<Id> {
        (self.source == LanguageSource::Detector).then_some(self.tag)
    }
}

impl Wiring {
    /// The first language that is served. `detect` is only called if it comes to that.
    pub(crate) fn language(
        &self,
        profile: Option<&str>,
        platform: Option<&str>,
        detect: impl FnOnce() -> Option<Id>,
    ) -> Language {
        let serve = |wanted: Option<&str>, source| {
            Some(Language { tag: self.catalog.serving(wanted?)?, source })
        };
        (serve(profile, LanguageSource::Profile))
            .or_else(|| serve(platform, LanguageSource::Platform))
            .or_else(|| serve(detect().as_deref(), LanguageSource::Detector))
            .unwrap_or_else(|| Language {
                tag: self.catalog.default_language(),
                source: LanguageSource::Default,
            })
    }

    /// The text of a phrase. One that cannot be translated is logged, and shows its id.
    pub(crate) fn translate(&self, language: &str, Phrase(wording): &Phrase) -> String {
        self.catalog.translate(language, wording).unwrap_or_else(|err| {
            tracing::error!(%err, language, "cannot translate");
            let Wording::Translated(id, _) = wording else { return String::new() };
            id.to_string()
        })
    }
}

/// The [translation](crate::Builder::translations) with this id, in the language of whoever it is
/// sent to.
///
/// ```
/// # use botmesh_core::prelude::*;
/// async fn basket(ctx: Ctx) -> Outcome<Delivery> {
///     Ok(ctx.reply(t("basket").with("count", 3)).await?)
/// }
/// ```
pub fn t(id: &str) -> Phrase {
    Phrase(Wording::Translated(id.into(), Vec::new()))
}

/// Text to show to a user: a translation, from [`t`], or a string, which is shown as it is.
#[derive(Clone)]
#[must_use]
pub struct Phrase(pub(crate) Wording);

impl Phrase {
    /// Gives the translation's `$name` a value: a number, or a text, which stays text whatever it
    /// holds.
    pub fn with(mut self, name: &str, value: impl Into<Variable>) -> Self {
        if let Wording::Translated(_, arguments) = &mut self.0 {
            arguments.push((name.into(), value.into().0));
        }
        self
    }
}

/// The value of a variable in a [`Phrase`]. Strings and numbers convert into one.
pub struct Variable(Argument);

macro_rules! conversions {
    (texts: $($text:ty),*; numbers: $($number:ty),*) => {
        $(impl From<$text> for Phrase {
            fn from(text: $text) -> Self {
                Self(Wording::Fixed(text.into()))
            }
        }

        impl From<$text> for Variable {
            fn from(text: $text) -> Self {
                Self(Argument::Text(text.into()))
            }
        })*

        $(impl From<$number> for Variable {
            fn from(number: $number) -> Self {
                // Fluent's numbers are floats, which would round a long order number.
                match (number.to_string(), number as f64) {
                    (digits, float) if float.to_string() == digits => Self(Argument::Number(float)),
                    (digits, _) => Self(Argument::Text(digits)),
                }
            }
        })*
    };
}

conversions! {
    texts: &str, &String, String;
    numbers: i8, i16, i32, i64, u8, u16, u32, u64, usize, f64
}

impl fmt::Debug for Phrase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Wording::Translated(id, _) => f.debug_tuple("Phrase").field(id).finish(),
            Wording::Fixed(_) => f.write_str("Phrase(..)"),
        }
    }
}

impl fmt::Debug for Variable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Variable(..)")
    }
}
