//! How an Instagram transport is made.

use botmesh_graph::App;
use botmesh_spi::config::{self, ConfigError};

use crate::{Messaging, platform::Platform};

const LOGIN: &str = "INSTAGRAM_LOGIN";

/// The direct messages of one or more professional accounts, with a webhook at `/webhooks/instagram`.
pub type Instagram = Messaging<OnInstagram>;

/// What makes a [`Messaging`] an [`Instagram`].
#[derive(Clone, Copy, Debug)]
pub enum OnInstagram {}

impl Instagram {
    /// Serves an account with Instagram Login. The token is the account's own, and the app's secret is
    /// its *Instagram* app secret. The token is first tried by a send.
    pub fn new(
        app: App,
        account_id: impl AsRef<str>,
        token: impl AsRef<str>,
    ) -> Result<Self, ConfigError> {
        Self::empty(Platform::InstagramLogin, app).account(account_id, token)
    }

    /// Serves an account through the Facebook Page that it is linked to. The token is the Page's, but
    /// the id is still the Instagram account's.
    pub fn through_page(
        app: App,
        account_id: impl AsRef<str>,
        page_token: impl AsRef<str>,
    ) -> Result<Self, ConfigError> {
        Self::empty(Platform::InstagramThroughPage, app).account(account_id, page_token)
    }

    /// Serves another account of the same app, with the same kind of token. Through Pages, a token
    /// that another account has is refused.
    pub fn account(
        mut self,
        account_id: impl AsRef<str>,
        token: impl AsRef<str>,
    ) -> Result<Self, ConfigError> {
        self.graph.add_account(account_id.as_ref(), token.as_ref())?;
        Ok(self)
    }

    /// Reads the settings from the environment. An empty variable counts as unset.
    ///
    /// | Variable | Meaning |
    /// |---|---|
    /// | `META_APP_SECRET`, `META_VERIFY_TOKEN` | The [`App`]. Required. |
    /// | `INSTAGRAM_APP_SECRET` | Replaces `META_APP_SECRET` with Instagram Login. Ignored through a Page. |
    /// | `INSTAGRAM_ACCOUNT_ID`, `INSTAGRAM_TOKEN` | Required. For several accounts, use commas in both. |
    /// | `INSTAGRAM_LOGIN` | `instagram`, the default, or `facebook` to go [through a Page](Self::through_page). |
    /// | `GRAPH_API_URL`, `GRAPH_API_VERSION` | Another [server](Self::api_url) or [version](Self::api_version). |
    pub fn from_env() -> Result<Self, ConfigError> {
        let platform = match config::variable(LOGIN)?.map(|it| it.to_lowercase()).as_deref() {
            None | Some("instagram") => Platform::InstagramLogin,
            Some("facebook") => Platform::InstagramThroughPage,
            Some(_) => {
                let expected = "`instagram`, or `facebook` for a Page's token";
                return Err(ConfigError::Invalid { setting: LOGIN, expected });
            }
        };
        // Through a Page, posts are signed with the Meta app's own secret.
        let secret = match platform {
            Platform::InstagramLogin => config::variable("INSTAGRAM_APP_SECRET")?,
            _ => None,
        };
        let app = match secret {
            Some(secret) => App::from_env_with(secret)?,
            None => App::from_env()?,
        };
        let hint = "it is under Instagram > API setup in the Meta app's dashboard";
        let mut instagram = Self::empty(platform, app);
        instagram.graph.add_accounts_from_env("INSTAGRAM_ACCOUNT_ID", "INSTAGRAM_TOKEN", hint)?;
        instagram.graph.configure_from_env()?;
        Ok(instagram)
    }
}
