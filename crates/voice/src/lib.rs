//! Two botmesh plugins: [`VoiceNotes`] makes what users say the text of their turn, and
//! [`SpokenReplies`] reads the bot's answer out.
//!
//! ```no_run
//! use botmesh_core::prelude::*;
//! use botmesh_voice::{OpenAiAudio, SpokenReplies, VoiceNotes};
//!
//! # fn main() -> Outcome {
//! let audio = OpenAiAudio::from_env()?;
//! let bot = Bot::builder(MemoryStore::new())
//!     .plugin(VoiceNotes::new(audio.clone()))
//!     .plugin(SpokenReplies::new(audio))
//!     .on_message(async |ctx: Ctx| Ok(ctx.reply(format!("You said: {}", ctx.text())).await?));
//! # Ok(()) }
//! ```
//!
//! For a service that does not follow OpenAI's API, implement [`Transcriber`] or [`Speaker`].

mod audio;
mod notes;
mod openai;
mod replies;
mod text;

use botmesh_core::Outcome;
pub use botmesh_spi::config::ConfigError;
pub use bytes::Bytes;
pub use notes::VoiceNotes;
pub use openai::OpenAiAudio;
pub use replies::SpokenReplies;

/// Turns speech into text.
pub trait Transcriber: Send + Sync + 'static {
    /// The words in a recording, which is a file as a user sent it, or an empty text if there are
    /// none. An error is logged, so it must hold no key and none of the words.
    fn transcribe(&self, recording: Bytes) -> impl Future<Output = Outcome<String>> + Send;
}

/// Turns text into speech.
pub trait Speaker: Send + Sync + 'static {
    /// A recording of the text, as Opus in an Ogg file. An error is logged, so it must hold no key
    /// and none of the text.
    fn speak(&self, text: &str) -> impl Future<Output = Outcome<Bytes>> + Send;
}
