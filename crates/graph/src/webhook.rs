//! What Meta posts to the bot: the handshake, the signature, and the hand-over to the engine.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use botmesh_spi::{
    Event, Host, HostError, Id, Other, Refusal, TransportError,
    config::{self, ConfigError},
    lenient::{self, Unreadable},
    web::{self, Request, Response, Route},
};
use hmac::{Hmac, KeyInit, Mac};
use http::{HeaderValue, Method, StatusCode, header};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use sha2::Sha256;
use subtle::ConstantTimeEq;
use tokio::time::timeout;

const SIGNATURE: &str = "x-hub-signature-256";
/// Meta waits five seconds for the answer.
const PATIENCE: Duration = Duration::from_secs(4);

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

    fn has_signed(&self, request: &Request) -> bool {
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

    fn shake_hands(&self, query: &str) -> Response {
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

/// One item of a webhook's body.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Decoded {
    /// Something that happened in a chat.
    Event(Box<Event>),
    /// Something that belongs to no chat.
    News {
        /// The id of the account, or of the business that has it.
        account: Id,
        /// What Meta said.
        news: Other,
    },
    /// An error that Meta reports, or an item that cannot be read.
    Fault(TransportError),
}

impl From<Event> for Decoded {
    fn from(event: Event) -> Self {
        Self::Event(event.into())
    }
}

/// The path that one product's events are posted to.
#[derive(Clone, Debug)]
pub struct Webhook {
    app: App,
    path: String,
    /// Anyone can post, so a wrong signature is logged only once.
    has_warned: Arc<AtomicBool>,
}

impl Webhook {
    /// A webhook at this path.
    pub fn new(app: App, path: &str) -> Self {
        Self { app, path: String::new(), has_warned: Arc::default() }.at(path)
    }

    /// The same at another path.
    #[must_use]
    pub fn at(self, path: &str) -> Self {
        Self { path: format!("/{}", path.trim().trim_start_matches('/')), ..self }
    }

    /// What the transport serves.
    pub fn routes(&self) -> Vec<Route> {
        vec![Route::Exact(self.path.clone())]
    }

    /// Answers a handshake, or checks a post's signature and has `admit` store what `decode` finds in it.
    pub async fn serve<Stored: Future<Output = Result<(), HostError>>>(
        &self,
        host: &dyn Host,
        request: Request,
        decode: impl FnOnce(&Value) -> Result<Vec<Decoded>, Unreadable>,
        admit: impl FnOnce(Vec<Event>) -> Stored,
    ) -> Response {
        match *request.method() {
            Method::GET => return self.app.shake_hands(request.uri().query().unwrap_or_default()),
            Method::POST if self.app.has_signed(&request) => {}
            Method::POST => {
                if !self.has_warned.swap(true, Relaxed) {
                    tracing::warn!(
                        path = self.path,
                        "a post has the wrong signature: if it was Meta's, check the app secret"
                    );
                }
                return web::status(StatusCode::UNAUTHORIZED);
            }
            _ => return web::status(StatusCode::METHOD_NOT_ALLOWED),
        }
        let decoded = lenient::read(&lenient::text(request.body())).and_then(|body| decode(&body));
        let unreadable = |why| {
            let detail = format!("a post to {} was dropped: {why}", self.path);
            vec![Decoded::Fault(TransportError::permanent(Refusal::Invalid, detail))]
        };
        let (mut events, mut announcements, mut faults) = (Vec::new(), Vec::new(), Vec::new());
        for item in decoded.unwrap_or_else(unreadable) {
            match item {
                Decoded::Event(event) => events.push(*event),
                Decoded::News { account, news } => announcements.push((account, news)),
                Decoded::Fault(fault) => faults.push(fault),
            }
        }
        let stored = timeout(PATIENCE, admit(events)).await.inspect_err(|_| {
            tracing::warn!(
                path = self.path,
                "a post was not stored in time, so Meta will repeat it"
            );
        });
        if stored != Ok(Ok(())) {
            return web::status(StatusCode::SERVICE_UNAVAILABLE);
        }
        // These are not deduplicated, so they wait until no retry is to come.
        announcements.into_iter().for_each(|(account, news)| host.announce(&account, news));
        faults.into_iter().for_each(|fault| host.report(fault));
        web::status(StatusCode::OK)
    }
}
