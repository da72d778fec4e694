//! What is known of a user, from outside their turns.

use std::sync::Arc;

use botmesh_internal::records::Json;
use botmesh_spi::{
    Id,
    store::{Batch, Key, Kind, StoreError, Written},
};
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    Bot, ChatKey, Error, IntoDuration, Language, UserKey,
    context::{Lifetime, Occasion, decode, encode},
    engine::{
        read,
        values::{Stored, shared_key},
    },
    language::PROFILE_KEY,
    wiring::Wiring,
};

/// A user's profile or the shared state, from outside a turn. Each write is stored at once.
#[derive(Clone, Debug)]
pub struct StoredValues {
    bot: Bot,
    /// `None` is the shared state.
    user: Option<UserKey>,
    lifetime: Lifetime,
}

impl StoredValues {
    /// The same, but what is written through it expires after this long.
    pub fn lasting(self, lifetime: impl IntoDuration) -> Self {
        Self { lifetime: lifetime.into_duration().map(Some), ..self }
    }

    /// The value under `key`.
    pub async fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, Error> {
        self.read(key).await?.value.map(|json| decode(key, &json)).transpose()
    }

    /// Sets a value.
    pub async fn set<T: Serialize + ?Sized>(&self, key: &str, value: &T) -> Result<(), Error> {
        let value = encode(key, value)?;
        let overwrite = |stored: &mut Stored| {
            stored.expiry = None;
            Ok(Some(value.clone()))
        };
        self.change(key, overwrite).await.map(drop)
    }

    /// Removes a value.
    pub async fn delete(&self, key: &str) -> Result<(), Error> {
        self.change(key, |_| Ok(None)).await.map(drop)
    }

    /// Changes a value, starting from its default, and returns the result. `change` is called again
    /// if the value changed meanwhile.
    pub async fn update<T: Serialize + DeserializeOwned + Default>(
        &self,
        key: &str,
        mut change: impl FnMut(T) -> T,
    ) -> Result<T, Error> {
        let change = |stored: &mut Stored| {
            let old = stored.value.as_ref().map(|json| decode(key, json)).transpose()?;
            encode(key, &change(old.unwrap_or_default())).map(Some)
        };
        self.change(key, change).await?.map_or(Ok(T::default()), |json| decode(key, &json))
    }

    async fn read(&self, key: &str) -> Result<Stored, StoreError> {
        let store = &self.bot.0.store;
        let key = match &self.user {
            Some(user) => Key::named(&read::person(store, user).await?.0.0, Kind::Profile, key),
            None => shared_key(key),
        };
        Stored::read(store, key, self.bot.now()).await
    }

    async fn change(
        &self,
        key: &str,
        mut change: impl FnMut(&mut Stored) -> Result<Option<Json>, Error>,
    ) -> Result<Option<Json>, Error> {
        let expiry = self.lifetime.clone()?.map(|lifetime| self.bot.now() + lifetime);
        loop {
            let mut stored = self.read(key).await?;
            let (new, mut batch) = (change(&mut stored)?, Batch::default());
            stored.replace(&mut batch, new.clone(), expiry);
            if self.bot.0.store.write(batch).await? == Written::Applied {
                return Ok(new);
            }
        }
    }
}

impl Bot {
    /// A user's profile, whether or not the bot is running. Within their turn, use
    /// [`Ctx::profile`](crate::Ctx::profile).
    pub fn profile(&self, user: &UserKey) -> StoredValues {
        StoredValues { bot: self.clone(), user: Some(user.clone()), lifetime: Ok(None) }
    }

    /// What all chats share, whether or not the bot is running. Within a turn, use
    /// [`Ctx::shared_state`](crate::Ctx::shared_state).
    pub fn shared_state(&self) -> StoredValues {
        StoredValues { bot: self.clone(), user: None, lifetime: Ok(None) }
    }

    /// The user of a direct chat.
    async fn user_of(&self, chat: &ChatKey) -> Result<Option<UserKey>, StoreError> {
        let (chat, head) = read::head(&self.0.store, chat).await?;
        Ok(read::user_of(&chat, &head.unwrap_or_default()))
    }

    /// The language of a user, or else of a chat's. `known` is what was detected in an earlier turn.
    pub(crate) async fn language_of(
        &self,
        wiring: &Wiring,
        chat: Option<&ChatKey>,
        user: Option<&UserKey>,
        known: Option<Id>,
    ) -> Result<Language, StoreError> {
        let user = match (user, chat) {
            _ if !wiring.catalog.is_multilingual() => None,
            (None, Some(chat)) => self.user_of(chat).await?,
            (user, _) => user.cloned(),
        };
        let Some(user) = user else { return Ok(wiring.language(None, None, || known)) };
        let chosen = self.profile(&user).read(PROFILE_KEY).await?.value;
        let chosen: Option<String> = chosen.and_then(|json| decode(PROFILE_KEY, &json).ok());
        let (_, person) = read::person(&self.0.store, &user).await?;
        let reported = person.and_then(|(person, _)| person.sender.language.clone());
        Ok(wiring.language(chosen.as_deref(), reported.as_deref(), || known))
    }

    pub(crate) async fn occasion(
        &self,
        wiring: &Arc<Wiring>,
        id: Id,
        chat: Option<ChatKey>,
        user: Option<UserKey>,
        language: Option<Id>,
    ) -> Result<Arc<Occasion>, StoreError> {
        let language = self.language_of(wiring, chat.as_ref(), user.as_ref(), language).await?;
        let (bot, wiring) = (self.clone(), wiring.clone());
        Ok(Arc::new(Occasion { bot, wiring, id, chat, user, language, sends: Default::default() }))
    }
}
