//! The before hook that makes voice notes the turn's text.

use std::{fmt, panic::AssertUnwindSafe, sync::Arc, time::Duration};

use botmesh_core::{
    Attachment, DurationError, Error, ErrorClass, IntoDuration, MediaKind, Phrase, Refusal,
    SendError, prelude::*,
};
use futures_util::{FutureExt as _, future::try_join_all};
use tokio::time::timeout;

use crate::{Transcriber, audio, text};

/// Ahead of the hooks that read the text.
const PRIORITY: i32 = 1000;

const TEXTS: [(&str, &str); 3] = [
    ("en", include_str!("../locales/en.ftl")),
    ("es", include_str!("../locales/es.ftl")),
    ("pt", include_str!("../locales/pt.ftl")),
];

/// A plugin that puts the words of voice notes in the turn's text, in order with what was typed.
///
/// The words are stored with each note's message. So a note is transcribed once however often its
/// turn gives way, and history and the chat's transcript have them.
///
/// The user is told of a note that is over a cap or cannot be made out. The turn is still routed,
/// unless it has nothing but notes that are over a cap. The hook's
/// [priority](botmesh_core::Builder::before_with_priority) is 1,000.
#[must_use]
pub struct VoiceNotes<T> {
    transcriber: T,
    settings: Settings,
    mistake: Option<(&'static str, DurationError)>,
}

#[derive(Debug)]
struct Settings {
    max_bytes: usize,
    max_length: Duration,
    max_notes: usize,
    timeout: Duration,
    audio_files: bool,
    during_handoff: bool,
}

/// Why a note gave no words.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Problem {
    TooLong,
    TooLarge,
    TooMany,
    Unclear,
}

type Heard = Result<String, Problem>;

impl<T: Transcriber> VoiceNotes<T> {
    /// With the default caps.
    pub fn new(transcriber: T) -> Self {
        let settings = Settings {
            max_bytes: 5 << 20,
            max_length: Duration::from_secs(180),
            max_notes: 10,
            timeout: Duration::from_secs(30),
            audio_files: false,
            during_handoff: false,
        };
        Self { transcriber, settings, mistake: None }
    }

    /// The largest note (5 MiB).
    pub fn max_bytes(mut self, bytes: usize) -> Self {
        self.settings.max_bytes = bytes;
        self
    }

    /// The longest note (3 min). It is known for Ogg Opus, and for MP4 that states it; other
    /// files are held to the size alone.
    pub fn max_length(mut self, length: impl IntoDuration) -> Self {
        self.settings.max_length = self.duration("max_length", length);
        self
    }

    /// How many notes of one turn are transcribed (10).
    pub fn max_notes(mut self, count: usize) -> Self {
        self.settings.max_notes = count;
        self
    }

    /// How long a note's download and transcription may take together (30 s). Keep it under the
    /// bot's [`handler_timeout`](Config::handler_timeout).
    pub fn timeout(mut self, time: impl IntoDuration) -> Self {
        self.settings.timeout = self.duration("timeout", time);
        self
    }

    /// Whether other audio files count as voice notes (no).
    pub fn audio_files(mut self, count_as_notes: bool) -> Self {
        self.settings.audio_files = count_as_notes;
        self
    }

    /// Whether notes are transcribed while a person has the chat, for that person to read (no). The
    /// user is then told of no problem.
    pub fn during_handoff(mut self, are_transcribed: bool) -> Self {
        self.settings.during_handoff = are_transcribed;
        self
    }

    /// Keeps the first mistake for the install, so that a chain of settings needs no `?`.
    fn duration(&mut self, setting: &'static str, value: impl IntoDuration) -> Duration {
        value.into_duration().unwrap_or_else(|error| {
            self.mistake.get_or_insert((setting, error));
            Duration::ZERO
        })
    }

    fn is_note(&self, file: &Attachment) -> bool {
        file.kind == MediaKind::Voice || file.kind == MediaKind::Audio && self.settings.audio_files
    }

    async fn before(&self, ctx: &Ctx) -> Outcome<Next> {
        let notes: Vec<_> = ctx.attachments().filter(|file| self.is_note(file)).collect();
        // An edit can change only the caption of a note that has been answered.
        if notes.is_empty() || ctx.is_edit() || ctx.is_handed_off() && !self.settings.during_handoff
        {
            return Ok(Next::Continue);
        }
        let heard = self.hear_each(ctx, &notes).await?;

        let mut problems: Vec<_> = heard.iter().filter_map(|it| it.clone().err()).collect();
        problems.sort();
        problems.dedup();
        if !ctx.is_handed_off() {
            self.explain(ctx, &problems).await?;
        }
        if heard.iter().any(Result::is_ok) {
            let words = heard.iter().map(|it| it.as_deref().unwrap_or_default());
            return Ok(Next::Rewrite(text::with_words(ctx, words, |file| self.is_note(file))));
        }
        let parts: usize = ctx.messages().map(|message| message.parts.len()).sum();
        let has_more = !ctx.text().is_empty() || parts > notes.len();
        let is_routed = has_more || ctx.is_handed_off() || problems.contains(&Problem::Unclear);
        Ok(if is_routed { Next::Continue } else { Next::Stop })
    }

    /// Hears the notes side by side. A file that was forwarded twice is heard once.
    async fn hear_each(&self, ctx: &Ctx, notes: &[&Attachment]) -> Outcome<Vec<Heard>> {
        let (mut files, mut places) = (Vec::<&Attachment>::new(), Vec::new());
        for note in notes {
            let earlier = files.iter().position(|file| file.id == note.id);
            places.push(earlier.unwrap_or(files.len()));
            match earlier.map(|place| &files[place].transcript) {
                None => files.push(note),
                // This copy came after the attempt that heard the first.
                Some(Some(words)) if note.transcript.is_none() => {
                    ctx.keep_transcript(note, words).await?;
                }
                Some(_) => {}
            }
        }
        let hear = files.iter().enumerate().map(|(index, note)| self.hear(ctx, index, note));
        let heard = try_join_all(hear.collect::<Vec<_>>()).await?;
        Ok(places.into_iter().map(|place| heard[place].clone()).collect())
    }

    async fn hear(&self, ctx: &Ctx, index: usize, note: &Attachment) -> Outcome<Heard> {
        let words = match &note.transcript {
            Some(words) => words.clone(),
            None if index >= self.settings.max_notes => return Ok(Err(Problem::TooMany)),
            None => {
                let attempt = timeout(self.settings.timeout, self.transcribe(ctx, note)).await;
                let (words, outcome) = match attempt.unwrap_or_else(|late| Err(late.into())) {
                    Ok(Err(refusal)) => return Ok(Err(refusal)),
                    Ok(Ok(words)) if words.is_empty() => (words, "silent"),
                    Ok(Ok(words)) => (words, "transcribed"),
                    Err(err) => {
                        tracing::warn!(%err, "a voice note was not transcribed");
                        (String::new(), "failed")
                    }
                };
                let help = "Voice notes whose transcription was tried";
                ctx.count("botmesh_voice_notes_total", help, &[("outcome", outcome)], 1);
                // A failure is kept too, or each give-way would wait for the service again.
                ctx.keep_transcript(note, &words).await?;
                words
            }
        };
        Ok(if words.is_empty() { Err(Problem::Unclear) } else { Ok(words) })
    }

    /// Checks each cap as early as it can be checked.
    async fn transcribe(&self, ctx: &Ctx, note: &Attachment) -> Outcome<Heard> {
        let Settings { max_bytes, max_length, .. } = self.settings;
        if note.size.is_some_and(|size| size > max_bytes as u64) {
            return Ok(Err(Problem::TooLarge));
        }
        let recording = match ctx.download(note).await {
            Ok(recording) if recording.len() > max_bytes => return Ok(Err(Problem::TooLarge)),
            Err(Error::Transport { error, .. })
                if error.class() == ErrorClass::Permanent(Refusal::TooLarge) =>
            {
                return Ok(Err(Problem::TooLarge));
            }
            other => other?,
        };
        if audio::length(&recording).is_some_and(|length| length > max_length) {
            return Ok(Err(Problem::TooLong));
        }
        // A decoder that is fed users' files may well panic at one.
        let words = AssertUnwindSafe(async { self.transcriber.transcribe(recording).await });
        let words = words.catch_unwind().await.map_err(|_| "the transcriber panicked")??;
        Ok(Ok(text::as_typed(&words)))
    }

    /// Tells the user, which seals the turn.
    async fn explain(&self, ctx: &Ctx, problems: &[Problem]) -> Outcome {
        for problem in problems {
            match ctx.reply(self.explanation(*problem)).await {
                // There is newer input, so this attempt gives way and the next one tells them.
                Err(SendError::TurnOver) => return Err(SendError::TurnOver.into()),
                Err(err) => tracing::warn!(%err, "the user was not told about a voice note"),
                Ok(_) => {}
            }
        }
        Ok(())
    }

    fn explanation(&self, problem: Problem) -> Phrase {
        let Settings { max_length, max_notes, .. } = self.settings;
        match problem {
            Problem::TooLong => t("botmesh-voice-too-long").with("seconds", max_length.as_secs()),
            Problem::TooLarge => t("botmesh-voice-too-large"),
            Problem::TooMany => t("botmesh-voice-too-many").with("count", max_notes),
            Problem::Unclear => t("botmesh-voice-unclear"),
        }
    }
}

impl<T: Transcriber> Plugin for VoiceNotes<T> {
    fn name(&self) -> &str {
        "voice-notes"
    }

    fn version(&self) -> &str {
        env!("CARGO_PKG_VERSION")
    }

    fn install(self, mut setup: Setup) -> Outcome<Setup> {
        if let Some((setting, error)) = &self.mistake {
            return Err(format!("{setting}: {error}").into());
        }
        let Settings { max_bytes, max_length, max_notes, timeout, .. } = self.settings;
        let zeros = [
            ("max_bytes", max_bytes == 0),
            ("max_length", max_length.is_zero()),
            ("max_notes", max_notes == 0),
            ("timeout", timeout.is_zero()),
        ];
        if let Some((setting, _)) = zeros.iter().find(|(_, is_zero)| *is_zero) {
            return Err(format!("{setting}: expected more than zero, got zero").into());
        }
        for (language, source) in TEXTS {
            setup = setup.built_in_texts(language, source);
        }
        let plugin = Arc::new(self);
        Ok(setup.before_with_priority(PRIORITY, async move |ctx: Ctx| plugin.before(&ctx).await))
    }
}

impl<T> fmt::Debug for VoiceNotes<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("VoiceNotes").field(&self.settings).finish()
    }
}
