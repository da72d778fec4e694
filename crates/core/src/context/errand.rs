//! The context of work that is no part of any turn.

use std::{fmt, sync::Arc};

use botmesh_spi::Id;
use foldhash::HashMap;
use parking_lot::Mutex;

use crate::{
    Bot, ChatKey, Delivery, Draft, Language, Phrase, SendError, UserKey,
    engine::outage::patiently_send, wiring::Wiring,
};

/// One run of a job, or one call.
#[derive(Clone)]
pub(crate) struct Occasion {
    pub(crate) bot: Bot,
    pub(crate) wiring: Arc<Wiring>,
    pub(crate) id: Id,
    pub(crate) chat: Option<ChatKey>,
    pub(crate) user: Option<UserKey>,
    pub(crate) language: Language,
    /// How many sends have gone to each chat.
    pub(crate) sends: Arc<Mutex<HashMap<ChatKey, u32>>>,
}

/// What the handler of a [job](crate::Builder::job) or a [call](crate::Builder::on_call) is given.
/// `S` is the application's [state](crate::Builder::state).
pub struct Errand<S = ()> {
    occasion: Arc<Occasion>,
    state: Arc<S>,
}

impl<S> Errand<S> {
    pub(crate) fn new(occasion: Arc<Occasion>, state: Arc<S>) -> Self {
        Self { occasion, state }
    }

    /// Its id. It stays the same when a job's run is made again, so it serves as an idempotency key
    /// for the application's own calls.
    pub fn id(&self) -> &str {
        &self.occasion.id
    }

    /// Its chat. A call always has one.
    pub fn chat(&self) -> Option<&ChatKey> {
        self.occasion.chat.as_ref()
    }

    /// Who called, or whose turn scheduled the job.
    pub fn user(&self) -> Option<&UserKey> {
        self.occasion.user.as_ref()
    }

    /// That user's language.
    pub fn language(&self) -> &Language {
        &self.occasion.language
    }

    /// A phrase in that language.
    pub fn translate(&self, phrase: Phrase) -> String {
        self.occasion.wiring.translate(&self.language().tag, &phrase)
    }

    /// The application's state.
    pub fn state(&self) -> &S {
        &self.state
    }

    /// The [service](crate::Builder::service) of this type, if there is one.
    pub fn service<T: 'static>(&self) -> Option<&T> {
        self.occasion.wiring.service()
    }

    /// The bot. What is done through it repeats if the run does.
    pub fn bot(&self) -> &Bot {
        &self.occasion.bot
    }

    /// [Sends](Self::send) to its chat. If the access lists have since shut that chat or its user
    /// out, this resolves as [`Delivery::Stopped`].
    pub async fn reply(&self, draft: impl Into<Draft>) -> Result<Delivery, SendError> {
        let Occasion { bot, wiring, chat, user, language, .. } = &*self.occasion;
        let chat = chat.as_ref().ok_or(SendError::NoChat)?;
        let draft = self.keyed(chat, draft.into().translated(wiring, || language.tag.clone())?);
        let engine = bot.engine().ok_or(SendError::NotRunning)?;
        match patiently_send(|| engine.may_write_to(chat, user.as_ref())).await? {
            true => patiently_send(|| bot.send(chat, draft.clone())).await,
            false => Ok(Delivery::Stopped),
        }
    }

    /// Sends to any chat, waiting for the store if that is down. A send that turns out to be stored
    /// already, as when the run is made again, resolves as [`Delivery::Duplicate`].
    pub async fn send(
        &self,
        chat: &ChatKey,
        draft: impl Into<Draft>,
    ) -> Result<Delivery, SendError> {
        let (bot, draft) = (self.bot(), self.keyed(chat, draft.into()));
        patiently_send(|| bot.send(chat, draft.clone())).await
    }

    fn keyed(&self, chat: &ChatKey, mut draft: Draft) -> Draft {
        let place =
            *self.occasion.sends.lock().entry(chat.clone()).and_modify(|n| *n += 1).or_insert(1);
        draft.idempotency_key.get_or_insert_with(|| Id::of(format_args!("{}.{place}", self.id())));
        draft
    }
}

impl<S> Clone for Errand<S> {
    fn clone(&self) -> Self {
        Self::new(self.occasion.clone(), self.state.clone())
    }
}

impl<S> fmt::Debug for Errand<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Errand")
            .field("id", &self.id())
            .field("chat", &self.chat())
            .finish_non_exhaustive()
    }
}
