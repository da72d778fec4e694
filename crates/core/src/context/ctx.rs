//! The half of the context that acts.

use std::{fmt, ops::Deref, sync::Arc};

use botmesh_spi::{Attachment, Content, Entry, Id, Presence, Said, Text};
use futures_util::Stream;
use serde::{Serialize, de::DeserializeOwned};

use super::{Turn, ValuesMut, View, decode, encode};
use crate::{
    Bot, Delivery, Draft, Error, Failure, Handoff, Job, Markdown, Outcome, SendError, Start,
    engine::{Attempt, Space, transcript},
};

/// A [`Turn`], and the means to answer it.
///
/// Sends, [`once`](Self::once), updates, handoffs and jobs are *effects*, and their outcomes are stored. After a
/// crash the handler runs again from its start, and each effect that had finished returns its
/// stored outcome without being done again. A `once` is known by its name, an update by its key,
/// and a send by its place among the handler's sends. So a handler should send in the same order
/// each time, and put anything else that must not repeat in `once`.
pub struct Ctx<S = ()>(Turn<S>);

impl<S> Ctx<S> {
    pub(crate) fn new(view: View, state: Arc<S>) -> Self {
        Self(Turn::new(view, state))
    }

    /// Sends to the turn's chat: a string, a [translation](crate::t), [`Markdown`],
    /// [`Buttons`](crate::Buttons), [`Media`](crate::Media), any other [`Content`], or a [`Draft`].
    ///
    /// It resolves once the platform has accepted or refused it, or as [`Delivery::Queued`] if that
    /// takes long. Dropping the future once it has been polled does not stop the send.
    pub fn reply(
        &self,
        draft: impl Into<Draft>,
    ) -> impl Future<Output = Result<Delivery, SendError>> + Send {
        self.0.view.attempt.send(&self.0.view.scope, draft.into())
    }

    /// Replies, quoting the turn's newest message.
    pub fn quote(
        &self,
        draft: impl Into<Draft>,
    ) -> impl Future<Output = Result<Delivery, SendError>> + Send {
        self.reply(draft.into().quoting(&self.message().id))
    }

    /// Replies with text that is still being written, such as a language model's, and returns all of
    /// it. If the stream fails, what had come is sent, and its error is returned.
    ///
    /// Where the channel can edit, one message grows, at most once in each
    /// [interval](crate::Config::stream_interval). Elsewhere each paragraph goes once it is finished.
    /// This is a [`once`](Self::once): a stream that had ended is not read again after a crash.
    pub async fn stream<T: AsRef<str>, E: Into<Failure>>(
        &self,
        text: impl Stream<Item = Result<T, E>>,
    ) -> Outcome<String> {
        self.once("stream", Attempt::stream(&self.0.view, text, |text| text.into())).await
    }

    /// As [`stream`](Self::stream), for [`Markdown`].
    pub async fn stream_markdown<T: AsRef<str>, E: Into<Failure>>(
        &self,
        text: impl Stream<Item = Result<T, E>>,
    ) -> Outcome<String> {
        self.once("stream", Attempt::stream(&self.0.view, text, |text| Markdown::new(text).into()))
            .await
    }

    /// The parts that this turn has sent, oldest first, as they stand after its edits. Those that
    /// are still queued are left out, and so are any that 100 newer rows have followed.
    pub async fn replies(&self) -> Vec<Entry> {
        let attempt = &self.0.view.attempt;
        // Sequence numbers begin at one, so this leaves out no turn.
        let read = || transcript::conversation(attempt.engine.store(), self.chat(), 0, 100);
        attempt.file_last_send().await;
        let mut rows = attempt.chat.patiently(&attempt.engine, read).await;
        rows.retain(|row| row.turn == Some(attempt.number) && matches!(row.said, Said::Bot(_)));
        rows
    }

    /// Reacts to the turn's newest message.
    pub fn react(&self, emoji: &str) -> impl Future<Output = Result<Delivery, SendError>> + Send {
        self.reply(Content::Reaction { target: self.message().id.clone(), emoji: emoji.to_owned() })
    }

    /// Replaces the text of a message that the bot sent, given its [ref](Delivery::id).
    pub fn edit(
        &self,
        message: impl Into<Id>,
        text: impl Into<Text>,
    ) -> impl Future<Output = Result<Delivery, SendError>> + Send {
        self.reply(Content::Edit { target: message.into(), text: text.into() })
    }

    /// Deletes a message, given its ref.
    pub fn delete(
        &self,
        message: impl Into<Id>,
    ) -> impl Future<Output = Result<Delivery, SendError>> + Send {
        self.reply(Content::Delete { target: message.into() })
    }

    /// Shows that the bot is typing, if the channel can. A slow handler does this by itself.
    pub async fn typing(&self) {
        self.0.view.attempt.show_typing().await;
    }

    /// Marks the turn's messages as read, if the channel can.
    pub async fn mark_read(&self) {
        self.0.view.attempt.presence(Presence::Read(&self.message().id)).await;
    }

    /// Does outside work, and stores its result so that it is not done again when the turn resumes
    /// after a crash or is retried. An error comes back after a crash as its message, and an
    /// operator's retry does that work again unless a later `once` succeeded.
    ///
    /// The work can still repeat if the process dies while it is under way. Where that matters,
    /// pass the turn's [id](Turn::id) to the other system as an idempotency key.
    ///
    /// ```
    /// # use botmesh_core::prelude::*;
    /// # async fn refund(order: u32, idempotency_key: &str) -> Outcome<u32> { Ok(2400) }
    /// async fn confirm(ctx: Ctx) -> Outcome {
    ///     let pence = ctx.once("refund", refund(48812, ctx.id())).await?;
    ///     ctx.reply(format!("Refunded {pence}p.")).await?;
    ///     Ok(())
    /// }
    /// ```
    pub fn once<T: Serialize + DeserializeOwned>(
        &self,
        name: &str,
        work: impl Future<Output = Outcome<T>>,
    ) -> impl Future<Output = Outcome<T>> {
        let attempt = &self.0.view.attempt;
        let effect = attempt.name_once(&self.0.view.scope, name);
        async move {
            let work = async { Ok(encode(name, &work.await?)?) };
            Ok(decode(name, &attempt.once(effect, work).await?)?)
        }
    }

    /// Stores the words of one of the turn's files, such as a voice note, as its
    /// [`transcript`](Attachment::transcript). The turn's later attempts, later turns'
    /// [history](Turn::history) and the chat's transcript then have them. This attempt's messages
    /// stay as they are.
    ///
    /// This is not an effect: it is stored at once, seals nothing, and stays if the turn gives way.
    /// A file that is not the turn's, or whose message has been deleted, is left alone.
    pub async fn keep_transcript(&self, file: &Attachment, words: &str) -> Result<(), Error> {
        self.0.view.attempt.keep_transcript(file, words).await
    }

    /// What is stored about the sender, in every chat.
    pub fn profile(&self) -> ValuesMut<'_> {
        ValuesMut::new(&self.0.view, Space::Profile)
    }

    /// What is stored about the chat.
    pub fn chat_state(&self) -> ValuesMut<'_> {
        ValuesMut::new(&self.0.view, Space::Chat)
    }

    /// What is stored for the whole bot. Chats run side by side, so change it with
    /// [`update`](ValuesMut::update). [Erasing](Bot::erase) a user leaves it alone.
    pub fn shared_state(&self) -> ValuesMut<'_> {
        ValuesMut::new(&self.0.view, Space::Shared)
    }

    /// Sets the turn's language, and returns whether the bot serves it. To make it last, also set
    /// the profile's `lang`.
    pub fn set_language(&self, tag: &str) -> bool {
        self.0.view.attempt.set_language(tag)
    }

    /// Starts a flow or a conversation once this handler has returned, in place of any that the
    /// sender has waiting. An edit starts none.
    pub fn start(&self, start: impl Into<Start>) -> Result<(), Error> {
        let attempt = &self.0.view.attempt;
        attempt.start_later(start.into().record(&attempt.wiring)?);
        Ok(())
    }

    /// Cancels the sender's waiting [conversation](Turn::conversation) when the turn ends. An
    /// [interrupting](crate::Command::interrupting) command does this by itself.
    pub fn cancel_conversation(&self) {
        self.0.view.attempt.cancel_waiting_conversation();
    }

    /// Gives the chat to a person, as [`Bot::handoff`] does. This turn can still reply.
    pub async fn handoff(&self, handoff: impl Into<Handoff>) -> Result<(), Error> {
        let View { attempt, scope, .. } = &self.0.view;
        attempt.hand_off(scope, handoff.into()).await
    }

    /// Gives the chat back to the bot.
    pub async fn resume(&self) -> Result<(), Error> {
        self.0.view.attempt.end_handoff(&self.0.view.scope).await
    }

    /// Stores a job for this chat and user, and returns its [key](Job::key).
    pub async fn schedule(&self, job: Job) -> Result<Id, Error> {
        self.0.view.attempt.schedule(&self.0.view.scope, job).await
    }

    /// Cancels this chat's job with this key, if it has one.
    pub async fn cancel_job(&self, key: &str) -> Result<(), Error> {
        self.0.view.attempt.cancel_job(&self.0.view.scope, key).await
    }

    /// Hands the turn to the next matching handler once this one returns.
    pub fn pass(&self) {
        self.0.view.attempt.pass();
    }

    /// The bot, for what lies outside this turn. What is done through it is not an effect, so it
    /// repeats if the turn does.
    pub fn bot(&self) -> &Bot {
        &self.0.view.attempt.engine.bot
    }
}

impl<S> Deref for Ctx<S> {
    type Target = Turn<S>;

    fn deref(&self) -> &Turn<S> {
        &self.0
    }
}

impl<S> Clone for Ctx<S> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<S> fmt::Debug for Ctx<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Ctx").field(&self.0).finish()
    }
}
