//! Settings, and the environment variables that give them.

use botmesh_spi::config::{ConfigError, required, variable};
use reqwest::Url;
use serde_json::{Value, json};

use crate::Discord;

/// Whom the mentions in a sent message notify.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pings {
    /// Nobody.
    #[default]
    Nobody,
    /// Users who are mentioned as `<@id>`, and the author of a quoted message.
    Users,
    /// Those, and roles, `@here` and `@everyone`. Never send what a user wrote with this on.
    Everyone,
}

impl Pings {
    pub(crate) fn allowed_mentions(self) -> Value {
        match self {
            Self::Nobody => json!({ "parse": [] }),
            Self::Users => json!({ "parse": ["users"], "replied_user": true }),
            Self::Everyone => {
                json!({ "parse": ["users", "roles", "everyone"], "replied_user": true })
            }
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub(crate) gateway_url: Option<String>,
    pub(crate) message_content: Option<bool>,
    pub(crate) pings: Pings,
    pub(crate) keep_raw: bool,
}

impl Discord {
    /// The bot whose token is in `DISCORD_TOKEN`. `DISCORD_API_URL` and `DISCORD_GATEWAY_URL` can
    /// name other servers.
    pub fn from_env() -> Result<Self, ConfigError> {
        let hint = "copy it from the Bot page of your application in Discord's developer portal";
        let mut discord = Self::new(required("DISCORD_TOKEN", hint)?);
        if let Some(url) = variable("DISCORD_API_URL")? {
            discord = discord.api_url(url).map_err(|err| err.of("DISCORD_API_URL"))?;
        }
        if let Some(url) = variable("DISCORD_GATEWAY_URL")? {
            discord = discord.gateway_url(url).map_err(|err| err.of("DISCORD_GATEWAY_URL"))?;
        }
        Ok(discord)
    }
}

/// The URL that routes are added to.
pub(crate) fn api_root(url: &str) -> Result<Url, ConfigError> {
    let url = url.trim().trim_end_matches('/');
    let base = url.strip_suffix("/api/v10").or(url.strip_suffix("/api")).unwrap_or(url);
    plain_url(&format!("{base}/api/v10"), ["http", "https"]).ok_or(ConfigError::Invalid {
        setting: "the Discord API's URL",
        expected: "an http or https URL with no query",
    })
}

/// A gateway's URL as twilight takes it: it adds `/?v=…`, and panics if that makes no URI.
pub(crate) fn gateway_root(url: &str) -> Option<String> {
    let url = url.trim().split('?').next()?.trim_end_matches('/');
    plain_url(url, ["ws", "wss"])?;
    format!("{url}/?v=10").parse::<http::Uri>().ok().map(|_| url.to_owned())
}

fn plain_url(url: &str, schemes: [&str; 2]) -> Option<Url> {
    let url = Url::parse(url).ok()?;
    (schemes.contains(&url.scheme()) && url.query().is_none() && url.fragment().is_none())
        .then_some(url)
}
