//! The half of the context that only reads.

use std::{fmt, future::Ready, sync::Arc};

use botmesh_spi::{Attachment, Capabilities, Entry, Message, MessageKind, Sender, Timestamp};
use bytes::Bytes;

use super::{Values, View};
use crate::{
    ChatKey, Delivery, Error, Language, Phrase, ReplyWindow, SendError, UserKey,
    engine::{Space, transcript},
    routing::Parsed,
};

/// Everything that one sender wrote before they went quiet. It can be read, and nothing more: this
/// is what a [`plan`](crate::plan) gets. `S` is the application's [state](crate::Builder::state).
///
/// Reads wait out a failing store instead of returning its error.
pub struct Turn<S = ()> {
    pub(super) view: View,
    state: Arc<S>,
}

impl<S> Turn<S> {
    pub(crate) fn new(view: View, state: Arc<S>) -> Self {
        Self { view, state }
    }

    /// The texts and captions of its messages, joined by line breaks, as the before hooks left
    /// them. For a tap, the button's label if the platform gives it.
    pub fn text(&self) -> &str {
        &self.view.text
    }

    /// Its messages, oldest first. Only a turn that a timer or a trigger began has none.
    pub fn messages(&self) -> impl DoubleEndedIterator<Item = &Message> + ExactSizeIterator {
        self.view.attempt.messages.iter().map(|inbound| &inbound.message)
    }

    /// Its newest message, whose `id` is the platform's own ref. If it has none, an empty one.
    pub fn message(&self) -> &Message {
        &self.view.attempt.newest().message
    }

    /// The kind of its newest message. A numbered menu's answer counts as a tap.
    pub fn kind(&self) -> MessageKind {
        if self.tap().is_some() { MessageKind::Tap } else { self.message().kind() }
    }

    /// The files of all its messages.
    pub fn attachments(&self) -> impl Iterator<Item = &Attachment> {
        self.messages().flat_map(Message::attachments)
    }

    /// The id of the button, list row or numbered choice that was picked. It comes from the user's
    /// device, so check it like any other input.
    pub fn tap(&self) -> Option<&str> {
        self.view.attempt.tap()
    }

    /// What follows the command, trimmed, or what follows a
    /// [`tap_prefix`](crate::Trigger::tap_prefix) in the tap's id. For any other turn it is empty.
    pub fn args(&self) -> &str {
        let Some(route) = &self.view.route else { return "" };
        if let Some((prefix, id)) = route.tap_prefix().zip(self.tap()) {
            return id.strip_prefix(prefix).unwrap_or_default();
        }
        let prefix = &self.view.attempt.engine.settings().command_prefix;
        let parsed = route.command().and_then(|_| Parsed::new(self.text(), prefix));
        parsed.map_or("", |parsed| parsed.args)
    }

    /// A group of the regex that triggered this handler, counted from one.
    pub fn capture(&self, group: usize) -> Option<&str> {
        let regex = self.view.route.as_ref()?.regex()?;
        Some(regex.captures(self.view.trigger_text())?.get(group)?.as_str())
    }

    /// Its id: 22 hex digits that no other turn has. It stays the same after a crash or a retry, so
    /// it serves as an idempotency key for the application's own calls.
    pub fn id(&self) -> &str {
        &self.view.attempt.id
    }

    /// Its chat.
    pub fn chat(&self) -> &ChatKey {
        &self.view.attempt.chat.key
    }

    /// Its sender's key.
    pub fn user(&self) -> UserKey {
        self.view.attempt.user()
    }

    /// Its sender's name, language and ids.
    pub fn sender(&self) -> &Sender {
        &self.view.attempt.newest().sender
    }

    /// Whether its chat is a group.
    pub fn is_group(&self) -> bool {
        self.view.attempt.is_group
    }

    /// Whether it is its sender's first turn, in any chat.
    pub fn is_first_contact(&self) -> bool {
        self.view.attempt.first_contact
    }

    /// Whether it is the new text of a message that had been answered.
    pub fn is_edit(&self) -> bool {
        self.view.attempt.newest().is_edit
    }

    /// The application's state.
    pub fn state(&self) -> &S {
        &self.state
    }

    /// The [service](crate::Builder::service) of this type, if there is one.
    pub fn service<T: 'static>(&self) -> Option<&T> {
        self.view.attempt.wiring.service()
    }

    /// When it began. This stays the same after a crash or a retry.
    pub fn time(&self) -> Timestamp {
        self.view.attempt.started()
    }

    /// Its language, and where that came from.
    pub fn language(&self) -> Language {
        self.view.attempt.language()
    }

    /// A phrase in its language, for a label or a part of a longer text. A translation that is
    /// missing is logged as an error, and shows its id.
    pub fn translate(&self, phrase: Phrase) -> String {
        self.view.attempt.wiring.translate(&self.language().tag, &phrase)
    }

    /// The name of the conversation that was waiting for its sender when it began.
    pub fn conversation(&self) -> Option<&str> {
        Some(&self.view.attempt.paused.as_ref()?.start.name)
    }

    /// Whether a person had its chat when it began.
    pub fn is_handed_off(&self) -> bool {
        self.view.attempt.was_handed_off
    }

    /// What its transport can send, and within which limits.
    pub fn capabilities(&self) -> &Capabilities {
        self.view.attempt.capabilities()
    }

    /// Its chat's reply window, as it was when it began.
    pub fn reply_window(&self) -> ReplyWindow {
        self.view.attempt.reply_window
    }

    /// What is stored about its sender, in every chat.
    pub fn profile(&self) -> Values<'_> {
        Values::new(&self.view, Space::Profile)
    }

    /// What is stored about its chat.
    pub fn chat_state(&self) -> Values<'_> {
        Values::new(&self.view, Space::Chat)
    }

    /// What is stored for the whole bot, in every chat and on every replica.
    pub fn shared_state(&self) -> Values<'_> {
        Values::new(&self.view, Space::Shared)
    }

    /// Up to `limit` of the latest things said in the chat outside this turn, oldest first. Unread,
    /// cancelled and deleted messages and failed sends are left out, and what the bot has edited
    /// reads as it now stands. What a group's mode ignored has [that status](crate::Status::Ignored).
    pub async fn history(&self, limit: usize) -> Vec<Entry> {
        let attempt = &self.view.attempt;
        let (store, chat, is_group) = (attempt.engine.store(), &attempt.chat.key, self.is_group());
        let read = || async move {
            let mut rows = transcript::conversation(store, chat, attempt.number, limit).await?;
            if is_group {
                transcript::mark_ignored(store, chat, &mut rows).await?;
            }
            Ok(rows)
        };
        attempt.chat.patiently(&attempt.engine, read).await
    }

    /// Adds to a counter as [`Bot::count`](crate::Bot::count) does, with the label `transport` put in.
    ///
    /// This is not an effect: it seals nothing, stays counted if the turn gives way, and counts
    /// again if the handler runs again.
    pub fn count(&self, name: &str, help: &str, labels: &[(&str, &str)], amount: u64) {
        let mut labels = labels.to_vec();
        if labels.iter().all(|(label, _)| *label != "transport") {
            labels.push(("transport", self.chat().transport()));
        }
        self.view.attempt.engine.bot.count(name, help, &labels, amount);
    }

    /// Fetches a file, up to [`Config::max_download_bytes`](crate::Config::max_download_bytes).
    pub async fn download(&self, attachment: &Attachment) -> Result<Bytes, Error> {
        let attempt = &self.view.attempt;
        attempt.chat.account.download(&attempt.engine, &attempt.address, attachment).await
    }
}

/// Nothing implements this. It is how the compiler comes to explain a reply from a plan.
#[diagnostic::on_unimplemented(
    message = "a plan cannot send: it is dropped and run again if the user types more",
    label = "a `Turn` can only be read",
    note = "return what to say from the plan, and send it in `.act(async |ctx, value| ..)`"
)]
pub trait SendableFromAPlan {
    fn never<T>(self) -> T;
}

impl<S> Turn<S> {
    #[doc(hidden)]
    pub fn reply(&self, draft: impl SendableFromAPlan) -> Ready<Result<Delivery, SendError>> {
        draft.never()
    }
}

impl<S> Clone for Turn<S> {
    fn clone(&self) -> Self {
        Self::new(self.view.clone(), self.state.clone())
    }
}

impl<S> fmt::Debug for Turn<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Turn")
            .field("id", &self.id())
            .field("chat", self.chat())
            .finish_non_exhaustive()
    }
}
