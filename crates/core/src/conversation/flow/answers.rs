//! What a flow has gathered.

use std::{borrow::Cow, fmt};

use botmesh_spi::Id;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use crate::{Error, context::bad_value};

/// A flow's answers and the results of its actions, by key, on top of the data that it was started
/// with.
#[derive(Clone, Default, Serialize)]
pub struct Answers(pub(super) Map<String, Value>);

impl Answers {
    /// The value under `key`. Ask for an `Option` if it may be missing.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<T, Error> {
        T::deserialize(self.value(key).unwrap_or(&Value::Null)).map_err(|_| bad_value::<T>(key))
    }

    /// The value under `key` as it would be shown, or nothing if there is none.
    pub fn text(&self, key: &str) -> String {
        self.value(key).map(plain).unwrap_or_default()
    }

    /// All of them, as a struct with a field for each key.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, Error> {
        serde_path_to_error::deserialize(&self.0).map_err(|error| {
            // Of serde's messages, only this one is sure not to quote an answer.
            let message = error.inner().to_string();
            match message.strip_prefix("missing field ") {
                Some(key) => Error::NoAnswer(key.trim_matches('`').to_owned()),
                None => bad_value::<T>(&error.path().to_string()),
            }
        })
    }

    pub(super) fn value(&self, key: &str) -> Option<&Value> {
        self.0.get(key)
    }

    /// Those of the sub-flow in this scope.
    pub(super) fn within(&self, scope: &[Id]) -> Cow<'_, Self> {
        if scope.is_empty() {
            return Cow::Borrowed(self);
        }
        let inner =
            scope.iter().try_fold(&self.0, |outer, key| outer.get(key.as_str())?.as_object());
        Cow::Owned(Self(inner.cloned().unwrap_or_default()))
    }

    pub(super) fn remove(&mut self, scope: &[Id], key: &str) {
        let inner = scope
            .iter()
            .try_fold(&mut self.0, |outer, key| outer.get_mut(key.as_str())?.as_object_mut());
        inner.and_then(|inner| inner.remove(key));
    }

    pub(super) fn insert(&mut self, scope: &[Id], key: &str, value: Value) {
        let inner = scope.iter().fold(&mut self.0, |outer, key| {
            let inner = outer.entry(key.as_str()).or_insert(Value::Null);
            if !inner.is_object() {
                *inner = Map::new().into();
            }
            inner.as_object_mut().expect("it was made an object above")
        });
        inner.insert(key.to_owned(), value);
    }
}

pub(super) fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        // JSON would show a decimal answer of 41 as `41.0`.
        Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
        other => other.to_string(),
    }
}

impl fmt::Debug for Answers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}
