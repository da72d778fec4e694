//! Typed values by key: a user's profile, or a chat's state.

use std::{fmt, ops::Deref};

use botmesh_internal::records::Json;
use serde::{Serialize, de::DeserializeOwned};

use super::{View, decode, encode};
use crate::{Error, engine::Space};

/// A user's profile or a chat's state, to read.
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

/// A user's profile or a chat's state, to read and write.
#[derive(Clone, Copy, Debug)]
pub struct ValuesMut<'a>(Values<'a>);

impl<'a> ValuesMut<'a> {
    pub(super) fn new(view: &'a View, space: Space) -> Self {
        Self(Values::new(view, space))
    }

    /// Sets a value. It is stored when the turn ends, together with the fact that it ended, and
    /// also if it fails.
    pub fn set<T: Serialize + ?Sized>(self, key: &str, value: &T) -> Result<(), Error> {
        self.view.attempt.set(self.space, key, Some(encode(key, value)?))
    }

    /// Removes a value when the turn ends.
    pub fn delete(self, key: &str) -> Result<(), Error> {
        self.view.attempt.set(self.space, key, None)
    }

    /// Changes a value at once, starting from its default, and returns the result.
    ///
    /// This is an effect: no update is lost to another chat of the same user, and none is applied
    /// twice after a crash. `change` is called again if the value changed meanwhile.
    pub fn update<T: Serialize + DeserializeOwned + Default>(
        self,
        key: &'a str,
        mut change: impl FnMut(T) -> T,
    ) -> impl Future<Output = Result<T, Error>> {
        let effect = self.view.attempt.name_update(&self.view.scope, self.space, key);
        let change = move |old: Option<&Json>| {
            let old = old.map(|json| decode(key, json)).transpose()?;
            encode(key, &change(old.unwrap_or_default()))
        };
        async move { decode(key, &self.view.attempt.update(effect, self.space, key, change).await?) }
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
