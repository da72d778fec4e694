//! Typed values by key: a user's profile, a chat's state, or what all chats share.

use std::{fmt, ops::Deref, time::Duration};

use botmesh_internal::records::Json;
use botmesh_spi::Timestamp;
use serde::{Serialize, de::DeserializeOwned};

use super::{View, decode, encode};
use crate::{DurationError, Error, IntoDuration, engine::Space};

/// How long written values last. A mistake is kept for the write, so that a chain needs no `?`.
pub(crate) type Lifetime = Result<Option<Duration>, DurationError>;

/// A user's profile, a chat's state or the shared state, to read.
#[derive(Clone, Copy)]
pub struct Values<'a> {
    view: &'a View,
    space: Space,
}

impl<'a> Values<'a> {
    pub(super) fn new(view: &'a View, space: Space) -> Self {
        Self { view, space }
    }

    /// The value under `key`, including what this turn has written.
    pub async fn get<T: DeserializeOwned>(self, key: &str) -> Result<Option<T>, Error> {
        self.view.attempt.get(self.space, key).await.map(|json| decode(key, &json)).transpose()
    }
}

/// A user's profile, a chat's state or the shared state, to read and write.
#[derive(Clone, Debug)]
pub struct ValuesMut<'a>(Values<'a>, Lifetime);

impl<'a> ValuesMut<'a> {
    pub(super) fn new(view: &'a View, space: Space) -> Self {
        Self(Values::new(view, space), Ok(None))
    }

    /// The same, but what is written through it expires after this long. Without this, a value that
    /// is set lasts for ever, and one that is updated keeps its expiry.
    pub fn lasting(self, lifetime: impl IntoDuration) -> Self {
        Self(self.0, lifetime.into_duration().map(Some))
    }

    fn expiry(&self) -> Result<Option<Timestamp>, Error> {
        Ok(self.1.clone()?.map(|lifetime| self.view.attempt.engine.now() + lifetime))
    }

    /// Sets a value. It is stored when the turn ends, together with the fact that it ended, and
    /// also if it fails.
    pub fn set<T: Serialize + ?Sized>(&self, key: &str, value: &T) -> Result<(), Error> {
        self.view.attempt.set(self.space, key, Some(encode(key, value)?), self.expiry()?)
    }

    /// Removes a value when the turn ends.
    pub fn delete(&self, key: &str) -> Result<(), Error> {
        self.view.attempt.set(self.space, key, None, None)
    }

    /// Removes all the values when the turn ends.
    pub async fn clear(&self) -> Result<(), Error> {
        self.view.attempt.names(self.space).await.iter().try_for_each(|key| self.delete(key))
    }

    /// Changes a value at once, starting from its default, and returns the result.
    ///
    /// This is an effect: no update is lost to another chat, and none is applied
    /// twice after a crash. `change` is called again if the value changed meanwhile.
    pub fn update<T: Serialize + DeserializeOwned + Default, F: FnMut(T) -> T>(
        &self,
        key: &'a str,
        mut change: F,
    ) -> impl Future<Output = Result<T, Error>> + use<'a, T, F> {
        let (Values { view, space }, expiry) = (self.0, self.expiry());
        let effect = view.attempt.name_update(&view.scope, space, key);
        let change = move |old: Option<&Json>| {
            let old = old.map(|json| decode(key, json)).transpose()?;
            encode(key, &change(old.unwrap_or_default()))
        };
        async move { decode(key, &view.attempt.update(effect, space, key, expiry?, change).await?) }
    }
}

impl<'a> Deref for ValuesMut<'a> {
    type Target = Values<'a>;

    fn deref(&self) -> &Values<'a> {
        &self.0
    }
}

impl fmt::Debug for Values<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Values").field(&self.space).finish()
    }
}
