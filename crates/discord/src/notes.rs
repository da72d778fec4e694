//! Notes in the bot's store, as JSON.

use std::time::Duration;

use botmesh_spi::{Host, HostError, Id, Note};
use serde::{Serialize, de::DeserializeOwned};

#[derive(Clone, Copy)]
pub(crate) struct Notes<'a> {
    pub(crate) host: &'a dyn Host,
    pub(crate) account: &'a Id,
    /// Whose export and erasure include them, if anyone's.
    pub(crate) user: Option<&'a Id>,
}

impl<'a> Notes<'a> {
    fn note(self, name: &'a str) -> Note<'a> {
        match self.user {
            // The engine takes a chat that is named after a user for theirs.
            Some(user) => Note::of_chat(self.account, user, name),
            None => Note::of_account(self.account, name),
        }
    }

    /// A note that cannot be read counts as absent.
    pub(crate) async fn load<T: DeserializeOwned>(
        self,
        name: &str,
    ) -> Result<Option<T>, HostError> {
        let json = self.host.load(self.note(name)).await?;
        Ok(json.and_then(|json| serde_json::from_slice(&json).ok()))
    }

    pub(crate) async fn save(
        self,
        name: &str,
        value: &(impl Serialize + Sync),
        lifetime: Option<Duration>,
    ) -> Result<(), HostError> {
        let json = serde_json::to_vec(value).expect("notes are plain data");
        self.host.save(self.note(name), json.into(), lifetime).await
    }
}
