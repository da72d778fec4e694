//! Updates that Telegram posts to the bot.

use botmesh_spi::{Host, web::Request};
use http::{HeaderName, Method, StatusCode};
use reqwest::Url;
use secrecy::{ExposeSecret, SecretString};
use subtle::ConstantTimeEq;

use crate::{ConfigError, config::http_url, session::Session};

static SECRET_HEADER: HeaderName = HeaderName::from_static("x-telegram-bot-api-secret-token");

/// Where Telegram posts updates, and the secret by which its requests are known.
#[derive(Clone, Debug)]
pub struct Webhook {
    pub(crate) secret: SecretString,
    pub(crate) path: String,
    public_url: Option<Url>,
}

impl Webhook {
    /// A webhook at `/webhooks/telegram`. The secret is 1 to 256 of `A-Z a-z 0-9 _ -`.
    pub fn new(secret: impl AsRef<str>) -> Result<Self, ConfigError> {
        let secret = secret.as_ref().trim();
        let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
        if !(1..=256).contains(&secret.len()) || !secret.bytes().all(allowed) {
            return Err(ConfigError::Invalid {
                setting: "the webhook's secret",
                expected: "1 to 256 ASCII letters, digits, underscores or hyphens",
            });
        }
        Ok(Self { secret: secret.into(), path: "/webhooks/telegram".into(), public_url: None })
    }

    /// Serves another path. Each of several Telegram bots in one process needs its own.
    #[must_use]
    pub fn path(self, path: impl AsRef<str>) -> Self {
        Self { path: format!("/{}", path.as_ref().trim().trim_start_matches('/')), ..self }
    }

    /// Registers the webhook at this URL on every start; a URL with no path gets the webhook's.
    /// Without this, call `setWebhook` yourself, with the same secret.
    pub fn public_url(self, url: impl AsRef<str>) -> Result<Self, ConfigError> {
        Ok(Self { public_url: Some(http_url("the webhook's public URL", url.as_ref())?), ..self })
    }

    pub(crate) fn url_to_register(&self) -> Option<Url> {
        let mut url = self.public_url.clone()?;
        if url.path() == "/" {
            url.set_path(&self.path);
        }
        Some(url)
    }

    pub(crate) async fn answer(
        &self,
        session: Option<&Session>,
        host: &dyn Host,
        request: &Request,
    ) -> StatusCode {
        let given = request.headers().get(&SECRET_HEADER).map_or(&[][..], |value| value.as_bytes());
        if !bool::from(given.ct_eq(self.secret.expose_secret().as_bytes())) {
            return StatusCode::UNAUTHORIZED;
        }
        if request.method() != Method::POST {
            return StatusCode::METHOD_NOT_ALLOWED;
        }
        match session {
            Some(session) if session.take_in(host, [&request.body()[..]]).await.is_ok() => {
                StatusCode::OK
            }
            _ => StatusCode::SERVICE_UNAVAILABLE,
        }
    }
}
