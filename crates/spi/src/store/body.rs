use std::{any::Any, borrow::Cow, fmt, sync::Arc};

use serde::{Serialize, de::DeserializeOwned};

use super::StoreError;
use crate::Id;

/// A record's value: a JSON document that is only written out if a store asks for its text.
///
/// A store that keeps values in memory clones it, and so never pays for serialising.
#[derive(Clone)]
pub struct Body(Repr);

#[derive(Clone)]
enum Repr {
    Value(Arc<dyn Value>),
    Json(Id),
}

trait Value: Any + Send + Sync {
    fn to_json(&self) -> serde_json::Result<String>;
}

impl<T: Serialize + Any + Send + Sync> Value for T {
    fn to_json(&self) -> serde_json::Result<String> {
        // Room for most records, which spares the buffer growing.
        let mut json = Vec::with_capacity(512);
        serde_json::to_writer(&mut json, self)?;
        Ok(String::from_utf8(json).expect("JSON is UTF-8"))
    }
}

impl Body {
    /// Holds a value.
    pub fn new<T: Serialize + Send + Sync + 'static>(value: T) -> Self {
        Self(Repr::Value(Arc::new(value)))
    }

    /// Holds the text that [`to_json`](Self::to_json) gave.
    pub fn from_json(json: impl Into<Id>) -> Self {
        Self(Repr::Json(json.into()))
    }

    /// The value as JSON text, which never holds a NUL.
    pub fn to_json(&self) -> Result<Cow<'_, str>, StoreError> {
        match &self.0 {
            Repr::Value(value) => (**value).to_json().map(Cow::Owned).map_err(StoreError::new),
            Repr::Json(json) => Ok(Cow::Borrowed(json)),
        }
    }

    /// Reads the value back.
    pub fn read<T: DeserializeOwned + Clone + 'static>(&self) -> Result<T, StoreError> {
        if let Repr::Value(value) = &self.0
            && let Some(value) = (&**value as &dyn Any).downcast_ref::<T>()
        {
            return Ok(value.clone());
        }
        let json = self.to_json()?;
        let mut reader = serde_json::Deserializer::from_str(&json);
        // What was written has to be readable, and a record nests deeper than the JSON that it
        // holds.
        reader.disable_recursion_limit();
        // serde's own message may quote the value, which may be what a user wrote.
        T::deserialize(&mut reader).map_err(|error| {
            let (wanted, column) = (std::any::type_name::<T>(), error.column());
            StoreError::new(format!("a stored value is not a {wanted} (at character {column})"))
        })
    }
}

impl fmt::Debug for Body {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Body(..)")
    }
}
