//! The after hook that reads a turn's replies out.

use std::{fmt, sync::Arc, time::Duration};

use botmesh_core::{DurationError, Entry, IntoDuration, MediaKind, Said, prelude::*};
use tokio::time::timeout;

use crate::Speaker;

/// These take recordings, but not in Ogg. Speech for them would be paid for and then refused.
const WITHOUT_OGG: [&str; 1] = ["instagram"];

/// A plugin that follows a turn's replies with one voice note that says the same.
///
/// The text goes first, whichever handler sent it. So links and buttons still work, history has the
/// words, and the user has their answer if the channel has no voice notes or the service fails.
#[must_use]
pub struct SpokenReplies<S> {
    speaker: S,
    when: Box<dyn Fn(&Turn) -> bool + Send + Sync>,
    max_chars: usize,
    timeout: Result<Duration, DurationError>,
}

impl<S: Speaker> SpokenReplies<S> {
    /// Speaks to those who spoke.
    pub fn new(speaker: S) -> Self {
        Self {
            speaker,
            when: Box::new(|turn| turn.attachments().any(|file| file.kind == MediaKind::Voice)),
            max_chars: 1000,
            timeout: Ok(Duration::from_secs(20)),
        }
    }

    /// Which turns get a spoken reply (those that have a voice note).
    pub fn when(self, is_wanted: impl Fn(&Turn) -> bool + Send + Sync + 'static) -> Self {
        Self { when: Box::new(is_wanted), ..self }
    }

    /// The most characters that are read out (1,000). A longer answer stays text, and is never cut.
    pub fn max_chars(self, max_chars: usize) -> Self {
        Self { max_chars, ..self }
    }

    /// How long the service may take (20 s). The chat's next turn waits for it.
    pub fn timeout(self, time: impl IntoDuration) -> Self {
        Self { timeout: time.into_duration(), ..self }
    }

    async fn after(&self, ctx: &Ctx, patience: Duration) {
        let can_speak = ctx.capabilities().media.iter().any(|it| it.kind == MediaKind::Voice);
        if !can_speak || WITHOUT_OGG.contains(&ctx.chat().transport()) || !(self.when)(ctx) {
            return;
        }
        let replies = ctx.replies().await;
        let texts = replies.iter().map(Entry::text).filter(|text| !text.trim().is_empty());
        let text = texts.collect::<Vec<_>>().join("\n");
        // It may have spoken before a crash, or the handler may have sent a note of its own.
        if text.is_empty() || text.chars().count() > self.max_chars || replies.iter().any(is_voice)
        {
            return;
        }
        let outcome = match self.say(ctx, &text, patience).await {
            Ok(()) => "spoken",
            Err(err) => {
                tracing::warn!(%err, "a reply was not spoken");
                "failed"
            }
        };
        let help = "Answers that were to be read out";
        ctx.count("botmesh_voice_replies_total", help, &[("outcome", outcome)], 1);
    }

    async fn say(&self, ctx: &Ctx, text: &str, patience: Duration) -> Outcome {
        let recording = timeout(patience, self.speaker.speak(text)).await??;
        let note = Media::new(MediaKind::Voice, Source::bytes(recording));
        ctx.reply(note.mime("audio/ogg").file_name("reply.ogg")).await?;
        Ok(())
    }
}

fn is_voice(row: &Entry) -> bool {
    let Said::Bot(sent) = &row.said else { return false };
    matches!(&sent.content, Content::Media(media) if media.kind == MediaKind::Voice)
}

impl<S: Speaker> Plugin for SpokenReplies<S> {
    fn name(&self) -> &str {
        "spoken-replies"
    }

    fn version(&self) -> &str {
        env!("CARGO_PKG_VERSION")
    }

    fn install(self, setup: Setup) -> Outcome<Setup> {
        let patience = *self.timeout.as_ref().map_err(|error| format!("timeout: {error}"))?;
        let plugin = Arc::new(self);
        Ok(setup.after(async move |ctx: Ctx| {
            plugin.after(&ctx, patience).await;
            Ok(())
        }))
    }
}

impl<S> fmt::Debug for SpokenReplies<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { max_chars, timeout, .. } = self;
        (f.debug_struct("SpokenReplies").field("max_chars", max_chars).field("timeout", timeout))
            .finish_non_exhaustive()
    }
}
