//! The names of chats and users across all transports.

use std::{fmt, str::FromStr};

use botmesh_internal::concat;
use botmesh_spi::Id;
use serde::{Deserialize, Serialize};

/// A text that is not of the form `transport/account/id`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected a key of the form `transport/account/id`, got {0:?}")]
pub struct KeyError(String);

macro_rules! key {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        ///
        /// It prints, parses and serialises as `transport/account/id`.
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(try_from = "String")]
        pub struct $name(pub(crate) Id);

        impl $name {
            /// From the transport's name, the bot's account there, and the platform's own id.
            pub fn new(transport: &str, account: &str, id: &str) -> Self {
                Self(concat([transport, "/", account, "/", id]))
            }

            /// The transport's name, such as `telegram`.
            pub fn transport(&self) -> &str {
                self.part(0)
            }

            /// The bot's account on that transport.
            pub fn account(&self) -> &str {
                self.part(1)
            }

            /// The platform's id.
            pub fn id(&self) -> &str {
                self.part(2)
            }

            fn part(&self, index: usize) -> &str {
                self.0.splitn(3, '/').nth(index).unwrap_or_default()
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl FromStr for $name {
            type Err = KeyError;

            fn from_str(text: &str) -> Result<Self, KeyError> {
                let key = Self(text.trim().into());
                let complete = (0..3).all(|index| !key.part(index).is_empty());
                complete.then_some(key).ok_or_else(|| KeyError(text.to_owned()))
            }
        }

        impl TryFrom<String> for $name {
            type Error = KeyError;

            fn try_from(text: String) -> Result<Self, KeyError> {
                text.parse()
            }
        }
    };
}

key! {
    /// Names a chat. A handler's stays the same when the platform gives the chat a new id.
    ChatKey
}

key! {
    /// Names a user. A handler's stays the same when the platform gives the user another id.
    UserKey
}
