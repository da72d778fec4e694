//! Shapes that recur in Meta's JSON.

use botmesh_spi::Id;
use serde::{Deserialize, Deserializer, de::Error as _};
use serde_json::Value;

/// The items of a list in a payload. One that is missing has none.
pub fn items<'a>(parent: &'a Value, key: &str) -> &'a [Value] {
    parent[key].as_array().map_or(&[], Vec::as_slice)
}

/// Whether Meta can fetch or open it.
pub fn is_web_url(url: &str) -> bool {
    url.split_once("://").is_some_and(|(scheme, _)| {
        scheme.eq_ignore_ascii_case("https") || scheme.eq_ignore_ascii_case("http")
    })
}

/// An id, a time or an amount, which Meta writes now as a string and now as a number. It is never empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scalar(pub Id);

impl Scalar {
    /// The value, if it is a number or a string that is not empty.
    pub fn of(value: &Value) -> Option<Self> {
        match value {
            Value::String(text) if !text.is_empty() => Some(Self(text.as_str().into())),
            Value::Number(number) => Some(Self(Id::of(number))),
            _ => None,
        }
    }

    /// The value as a whole number.
    pub fn integer(&self) -> Option<i64> {
        self.0.parse().ok()
    }
}

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::of(&Value::deserialize(deserializer)?)
            .ok_or_else(|| D::Error::custom("neither a string nor a number"))
    }
}
