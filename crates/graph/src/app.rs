//! A Meta app's secrets, and the checks that they are for: the handshake and the signature.

use botmesh_spi::{
    config::{self, ConfigError},
    web::{self, Request, Response},
};
use hmac::{Hmac, KeyInit, Mac};
use http::{HeaderValue, StatusCode, header};
use secrecy::{ExposeSecret, SecretString};
use sha2::Sha256;
use subtle::ConstantTimeEq;

const SIGNATURE: &str = "x-hub-signature-256";

/// A Meta app, by the two secrets that its webhooks are checked with.
#[derive(Clone, Debug)]
pub struct App {
    secret: SecretString,
    verify_token: SecretString,
}

impl App {
    /// `secret` is under *App settings > Basic* in the app's dashboard. `verify_token` is any text that
    /// you make up, and enter there with the webhook's URL. Neither is the access token.
    pub fn new(
        secret: impl AsRef<str>,
        verify_token: impl AsRef<str>,
    ) -> Result<Self, ConfigError> {
        let given = |setting, value: &str| match value.trim() {
            "" => Err(ConfigError::Invalid { setting, expected: "given" }),
            value => Ok(value.into()),
        };
        Ok(Self {
            secret: given("the app secret", secret.as_ref())?,
            verify_token: given("the verify token", verify_token.as_ref())?,
        })
    }

    /// Reads `META_APP_SECRET` and `META_VERIFY_TOKEN`.
    pub fn from_env() -> Result<Self, ConfigError> {
        let hint = "it is under App settings > Basic in the Meta app's dashboard";
        Self::from_env_with(config::required("META_APP_SECRET", hint)?)
    }

    /// Reads only `META_VERIFY_TOKEN`, for a product that signs with a secret of its own.
    pub fn from_env_with(secret: impl AsRef<str>) -> Result<Self, ConfigError> {
        let hint = "make one up, and enter it with the webhook's URL in the Meta app's dashboard";
        Self::new(secret, config::required("META_VERIFY_TOKEN", hint)?)
    }

    pub(crate) fn has_signed(&self, request: &Request) -> bool {
        let header = request.headers().get(SIGNATURE).map(HeaderValue::as_bytes);
        let given = header.and_then(|it| hex::decode(it.strip_prefix(b"sha256=")?).ok());
        given.is_some_and(|given| {
            Hmac::<Sha256>::new_from_slice(self.secret.expose_secret().as_bytes())
                .expect("HMAC takes a key of any length")
                .chain_update(request.body())
                .verify_slice(&given)
                .is_ok()
        })
    }

    pub(crate) fn shake_hands(&self, query: &str) -> Response {
        let get = |name| form_urlencoded::parse(query.as_bytes()).find(|(key, _)| key == name);
        let is_ours = get("hub.verify_token").is_some_and(|(_, given)| {
            given.as_bytes().ct_eq(self.verify_token.expose_secret().as_bytes()).into()
        });
        match (get("hub.mode"), get("hub.challenge")) {
            (Some((_, mode)), Some((_, challenge))) if is_ours && mode == "subscribe" => {
                let mut response = web::respond(
                    StatusCode::OK,
                    "text/plain; charset=utf-8",
                    challenge.into_owned(),
                );
                let headers = response.headers_mut();
                headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
                response
            }
            _ => web::status(StatusCode::FORBIDDEN),
        }
    }
}
