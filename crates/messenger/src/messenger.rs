//! How a Messenger transport is made.

use botmesh_graph::App;
use botmesh_spi::config::ConfigError;

use crate::{Messaging, platform::Platform};

/// The Messenger inboxes of one or more Facebook Pages, with a webhook at `/webhooks/messenger`.
pub type Messenger = Messaging<OnMessenger>;

/// What makes a [`Messaging`] a [`Messenger`].
#[derive(Clone, Copy, Debug)]
pub enum OnMessenger {}

impl Messenger {
    /// Serves the Page with this id and Page access token. The token is first tried by a send.
    pub fn new(
        app: App,
        page_id: impl AsRef<str>,
        token: impl AsRef<str>,
    ) -> Result<Self, ConfigError> {
        Self::empty(Platform::Messenger, app).page(page_id, token)
    }

    /// Serves another Page of the same app.
    pub fn page(
        mut self,
        page_id: impl AsRef<str>,
        token: impl AsRef<str>,
    ) -> Result<Self, ConfigError> {
        self.graph.add_account(page_id.as_ref(), token.as_ref())?;
        Ok(self)
    }

    /// Reads the settings from the environment. An empty variable counts as unset.
    ///
    /// | Variable | Meaning |
    /// |---|---|
    /// | `META_APP_SECRET`, `META_VERIFY_TOKEN` | The [`App`]. Required. |
    /// | `MESSENGER_PAGE_ID`, `MESSENGER_TOKEN` | Required. For several Pages, use commas in both. |
    /// | `GRAPH_API_URL`, `GRAPH_API_VERSION` | Another [server](Self::api_url) or [version](Self::api_version). |
    pub fn from_env() -> Result<Self, ConfigError> {
        let hint = "it is under Messenger > Messenger API Settings in the Meta app's dashboard";
        let mut messenger = Self::empty(Platform::Messenger, App::from_env()?);
        messenger.graph.add_accounts_from_env("MESSENGER_PAGE_ID", "MESSENGER_TOKEN", hint)?;
        messenger.graph.configure_from_env()?;
        Ok(messenger)
    }
}
