//! The HTTP client for the Bot API.
//!
//! teloxide's client will not do here: it sleeps ten seconds on a 5xx and throws status codes away.
//! Every URL holds the token, so none may leave this module, even inside an error.

mod failure;
mod request;

use std::{sync::Arc, time::Duration};

use arc_swap::ArcSwap;
use botmesh_spi::lenient;
use reqwest::{Client, Response, Url, redirect::Policy};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, de::DeserializeOwned};

pub(crate) use self::{
    failure::Failure,
    request::{Request, Upload},
};

pub(crate) const SEND_MESSAGE: &str = "sendMessage";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(4);
const CALL_TIMEOUT: Duration = Duration::from_secs(30);
const TRANSFER_TIMEOUT: Duration = Duration::from_secs(300);

pub(crate) struct Api {
    http: Client,
    root: Url,
    access: ArcSwap<Access>,
}

struct Access {
    token: SecretString,
    /// `root/bot<token>`, parsed once.
    methods: Url,
    /// The URL of the method that nearly every call is to.
    send_message: Url,
}

impl Access {
    fn url(&self, method: &str) -> Url {
        match method == SEND_MESSAGE {
            true => self.send_message.clone(),
            false => below(&self.methods, [method]),
        }
    }
}

/// What wraps every answer.
#[derive(Deserialize)]
struct Answer<T> {
    ok: bool,
    result: Option<T>,
    error_code: Option<u16>,
    description: Option<String>,
    parameters: Option<failure::Parameters>,
}

impl Api {
    pub(crate) fn new(token: &str) -> Self {
        let http = Client::builder()
            .redirect(Policy::none())
            // Retries are the engine's. Without any, reqwest keeps no copy of each request.
            .retry(reqwest::retry::never().max_retries_per_request(0))
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(CALL_TIMEOUT)
            .build()
            .expect("a client with built-in roots has nothing to load");
        let root = Url::parse(teloxide_core::net::TELEGRAM_API_URL).expect("a valid constant");
        Self::at(http, root, token)
    }

    fn at(http: Client, root: Url, token: &str) -> Self {
        let token = token.trim();
        let root = below(&root, []);
        let methods = below(&root, [format!("bot{token}").as_str()]);
        let send_message = below(&methods, [SEND_MESSAGE]);
        let access = Access { token: token.into(), methods, send_message };
        Self { http, root, access: ArcSwap::from_pointee(access) }
    }

    pub(crate) fn with_root(&self, root: Url) -> Self {
        Self::at(self.http.clone(), root, self.access.load().token.expose_secret())
    }

    pub(crate) fn with_token(&self, token: &str) -> Self {
        Self::at(self.http.clone(), self.root.clone(), token)
    }

    /// Uses the other's token from now on.
    pub(crate) fn adopt(&self, other: &Self) {
        self.access.store(Arc::clone(&other.access.load()));
    }

    pub(crate) fn typed_client(&self) -> teloxide_core::Bot {
        let access = self.access.load();
        teloxide_core::Bot::with_client(access.token.expose_secret(), self.http.clone())
            .set_api_url(self.root.clone())
    }

    /// Makes one attempt at a call. `None` is a success whose result is not a `T`.
    pub(crate) async fn call<T: DeserializeOwned>(
        &self,
        request: Request<'_>,
    ) -> Result<Option<T>, Failure> {
        let method = request.method;
        let access = self.access.load_full();
        let pending = request.attach_to(self.http.post(access.url(method))).send();
        let response = pending.await.map_err(|err| Failure::network(method, err))?;
        let status = response.status();
        let body = match response.bytes().await {
            Ok(body) => body,
            Err(err) if status.is_success() => return Err(Failure::network(method, err)),
            Err(_) => return Err(Failure::status(method, status)),
        };
        match lenient::read::<Answer<T>>(&lenient::text(&body)) {
            Ok(Answer { ok: true, result, .. }) => Ok(result),
            Ok(refusal) => Err(Failure::refused(
                method,
                refusal.error_code.unwrap_or(status.as_u16()),
                refusal.description.unwrap_or_default(),
                refusal.parameters.unwrap_or_default(),
                access.token.expose_secret(),
            )),
            Err(_) => Err(Failure::status(method, status)),
        }
    }

    /// Makes one attempt at a call that is safe to repeat, and useless without its result.
    pub(crate) async fn fetch<T: DeserializeOwned>(
        &self,
        request: Request<'_>,
    ) -> Result<T, Failure> {
        let method = request.method;
        let result = self.call(request).await.map_err(Failure::repeatable)?;
        result.ok_or_else(|| Failure::no_result(method))
    }

    /// Starts to download the file at a path that `getFile` gave.
    pub(crate) async fn open_file(&self, path: &str) -> reqwest::Result<Response> {
        let bot = format!("bot{}", self.access.load().token.expose_secret());
        let url = below(&self.root, ["file", &bot].into_iter().chain(path.split('/')));
        self.http.get(url).timeout(TRANSFER_TIMEOUT).send().await
    }
}

/// Appends segments, escaped so that none can lead elsewhere, after dropping a trailing slash.
fn below<'a>(base: &Url, segments: impl IntoIterator<Item = &'a str>) -> Url {
    let mut url = base.clone();
    url.path_segments_mut().expect("an HTTP URL has a path").pop_if_empty().extend(segments);
    url
}
