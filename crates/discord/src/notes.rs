//! An account's notes in the bot's store, as JSON. No export of a user's data includes them.

use std::time::Duration;

use botmesh_spi::{Host, HostError, Id, Note};
use serde::{Serialize, de::DeserializeOwned};

#[derive(Clone, Copy)]
pub(crate) struct Notes<'a> {
    pub(crate) host: &'a dyn Host,
    pub(crate) account: &'a Id,
}

impl Notes<'_> {
    /// A note that cannot be read counts as absent.
    pub(crate) async fn load<T: DeserializeOwned>(
        self,
        name: &str,
    ) -> Result<Option<T>, HostError> {
        let json = self.host.load(Note::of_account(self.account, name)).await?;
        Ok(json.and_then(|json| serde_json::from_slice(&json).ok()))
    }

    pub(crate) async fn save(
        self,
        name: &str,
        value: &(impl Serialize + Sync),
        lifetime: Option<Duration>,
    ) -> Result<(), HostError> {
        let json = serde_json::to_vec(value).expect("notes are plain data");
        self.host.save(Note::of_account(self.account, name), json.into(), lifetime).await
    }
}
