//! The typed client that applications get for the rest of the Bot API.

use std::{fmt, ops::Deref};

/// A [`teloxide_core::Bot`], without that type's `Debug` output, which shows the token.
///
/// It has all the methods of [`Requester`](teloxide_core::requests::Requester) once that is in scope.
#[derive(Clone)]
pub struct Client(pub(crate) teloxide_core::Bot);

impl Deref for Client {
    type Target = teloxide_core::Bot;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").finish_non_exhaustive()
    }
}
