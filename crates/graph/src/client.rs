//! The HTTP client for one product's accounts. Tokens travel in a header, and never leave this crate.

use std::{
    fmt,
    sync::{Arc, Weak},
    time::Duration,
};

use arc_swap::{ArcSwap, ArcSwapOption};
use botmesh_spi::{
    Account, Connection, Host, Id, Refusal, TransportError,
    config::{self, ConfigError},
    lenient,
};
use reqwest::{Client, Url, redirect::Policy};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;

use crate::{Failure, GraphError, KnownError, Request};

const VERSION: &str = "v26.0";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(4);

/// What sets one of Meta's products apart.
#[derive(Debug)]
pub struct Product {
    /// What errors call it.
    pub name: &'static str,
    /// The API's URL, with no version.
    pub url: &'static str,
    /// The domains that its files are served from, over HTTPS. Their subdomains count too.
    pub file_domains: &'static [&'static str],
    /// Whether the token alone says which account a call is from, so that no two may share one.
    pub needs_own_tokens: bool,
    /// Its errors. The first row that matches decides.
    pub errors: &'static [KnownError],
}

/// A client for some accounts of one product. Clones share their tokens.
#[derive(Clone)]
pub struct Graph {
    pub(crate) product: &'static Product,
    pub(crate) http: Client,
    pub(crate) url: Url,
    version: Id,
    tokens: Vec<(Id, Arc<ArcSwap<SecretString>>)>,
    host: Arc<ArcSwapOption<Weak<dyn Host>>>,
}

impl Graph {
    /// A client with no account yet.
    pub fn new(product: &'static Product) -> Self {
        let http = Client::builder()
            .redirect(Policy::none())
            .user_agent(concat!("botmesh/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_TIMEOUT)
            .build()
            .expect("a client with built-in roots has nothing to load");
        let url = Url::parse(product.url).expect("a product has a valid URL");
        Self {
            product,
            http,
            url,
            version: VERSION.into(),
            tokens: Vec::new(),
            host: Arc::default(),
        }
    }

    /// Applies `GRAPH_API_URL` and `GRAPH_API_VERSION`, if they are set.
    pub fn configure_from_env(&mut self) -> Result<(), ConfigError> {
        if let Some(url) = config::variable("GRAPH_API_URL")? {
            self.set_url(&url).map_err(|err| err.of("GRAPH_API_URL"))?;
        }
        if let Some(version) = config::variable("GRAPH_API_VERSION")? {
            self.set_version(&version).map_err(|err| err.of("GRAPH_API_VERSION"))?;
        }
        Ok(())
    }

    /// Uses another server. Files may be fetched from it too.
    pub fn set_url(&mut self, url: &str) -> Result<(), ConfigError> {
        let invalid = |expected| ConfigError::Invalid { setting: "the Graph API's URL", expected };
        let url =
            Url::parse(url.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or(invalid("a URL that starts with https:// or http://"))?;
        if url.path().split('/').any(is_version) {
            return Err(invalid("a URL with no version in it: that is a setting of its own"));
        }
        self.url = url;
        Ok(())
    }

    /// Uses another version of the API, given as `v26.0`, `26.0` or `26`.
    pub fn set_version(&mut self, version: &str) -> Result<(), ConfigError> {
        let number = version.trim().trim_start_matches(['v', 'V']);
        let version = format!("v{number}{}", if number.contains('.') { "" } else { ".0" });
        if !is_version(&version) {
            let (setting, expected) = ("the Graph API's version", "a version such as v26.0");
            return Err(ConfigError::Invalid { setting, expected });
        }
        self.version = version.into();
        Ok(())
    }

    /// Serves one more account, or gives one another token.
    pub fn add_account(&mut self, id: &str, token: &str) -> Result<(), ConfigError> {
        let id = id.trim();
        if id.is_empty() || !id.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-".contains(&it))
        {
            let expected = "the id that Meta's dashboard shows, not a phone number or a name";
            return Err(ConfigError::Invalid { setting: "the account's id", expected });
        }
        let token = Arc::new(ArcSwap::from_pointee(self.token_for(id, token)?));
        self.tokens.retain(|(known, _)| known != id);
        self.tokens.push((id.into(), token));
        Ok(())
    }

    /// Serves the accounts in two environment variables: ids with commas between them, and either one
    /// token for all or one for each. The hint says where to find them.
    pub fn add_accounts_from_env(
        &mut self,
        ids_variable: &'static str,
        token_variable: &'static str,
        hint: &'static str,
    ) -> Result<(), ConfigError> {
        let list = |variable| -> Result<Vec<String>, ConfigError> {
            let value = config::required(variable, hint)?;
            Ok(value.trim_end_matches(',').split(',').map(str::to_owned).collect())
        };
        let (tokens, ids) = (list(token_variable)?, list(ids_variable)?);
        if tokens.len() != 1 && tokens.len() != ids.len() {
            let expected = "one token, or one for each id with commas between them";
            return Err(ConfigError::Invalid { setting: token_variable, expected });
        }
        for (id, token) in ids.iter().zip(tokens.iter().cycle()) {
            self.token_for(id.trim(), token).map_err(|err| err.of(token_variable))?;
            self.add_account(id, token).map_err(|err| err.of(ids_variable))?;
        }
        Ok(())
    }

    fn accounts(&self) -> impl Iterator<Item = &Id> {
        self.tokens.iter().map(|(id, _)| id)
    }

    /// Does what [`Transport::start`](botmesh_spi::Transport::start) has to. It makes no call, so that a bot
    /// can take in messages while a token is bad or the API is down.
    pub fn start(&self, host: &Arc<dyn Host>) -> Vec<Account> {
        self.host.store(Some(Arc::new(Arc::downgrade(host))));
        self.accounts().map(Account::new).collect()
    }

    /// Switches an account to a new token, and resumes sends that were paused for want of one.
    pub fn replace_token(&self, account: &str, token: &str) -> Result<(), TransportError> {
        let token = (self.token_for(account, token))
            .map_err(|err| TransportError::permanent(Refusal::Invalid, err.to_string()))?;
        self.slot(account)?.store(token.into());
        if let Some(host) = self.host.load().as_ref().and_then(|host| host.upgrade()) {
            host.connection(account, Connection::Connected);
        }
        Ok(())
    }

    fn token_for(&self, account: &str, token: &str) -> Result<SecretString, ConfigError> {
        let token = checked(token)?;
        let mut others = self.tokens.iter().filter(|(id, _)| id != account);
        if self.product.needs_own_tokens
            && others.any(|(_, theirs)| theirs.load().expose_secret() == token.expose_secret())
        {
            let expected = "a different one for each account, or it would send as the wrong Page";
            return Err(ConfigError::Invalid { setting: "the access token", expected });
        }
        Ok(token)
    }

    fn slot(&self, account: &str) -> Result<&ArcSwap<SecretString>, Failure> {
        let found = self.tokens.iter().find(|(id, _)| id == account);
        let unknown =
            || Failure::refused(self.product, Refusal::Invalid, "there is no such account");
        found.map(|(_, token)| &**token).ok_or_else(unknown)
    }

    pub(crate) fn token(&self, account: &str) -> Result<Arc<SecretString>, Failure> {
        Ok(self.slot(account)?.load_full())
    }

    /// Makes one attempt at a call with an account's token, and returns the answer.
    pub async fn call(&self, account: &str, request: Request<'_>) -> Result<Value, Failure> {
        let (product, token) = (self.product, self.token(account)?);
        let mut url = self.url.clone();
        (url.path_segments_mut().expect("an HTTP URL has a path"))
            .pop_if_empty()
            .push(&self.version)
            .extend(request.path);
        let call =
            self.http.request(request.method.clone(), url).bearer_auth(token.expose_secret());
        let broken = |err| Failure::network(product, err, request.is_repeatable);
        let response = request.attach_to(call).map_err(broken)?.send().await.map_err(broken)?;
        let status = response.status();
        let body = match response.bytes().await {
            Err(err) if status.is_success() => return Err(broken(err)),
            body => body.unwrap_or_default(),
        };
        let answer = lenient::read::<Value>(&lenient::text(&body)).unwrap_or_default();
        if let Ok(error) = lenient::extract::<GraphError>(&answer["error"]) {
            let error = error.without(token.expose_secret(), request.fields);
            return Err(Failure::graph(product, &error, Some(status), request.failures));
        }
        match status.is_success() && answer.is_object() && answer["error"].is_null() {
            true => Ok(answer),
            false => Err(Failure::status(product, status, request.is_repeatable)),
        }
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Graph")
            .field("version", &self.version)
            .field("accounts", &self.accounts().collect::<Vec<_>>())
            .finish_non_exhaustive()
    }
}

fn is_version(text: &str) -> bool {
    let is_number = |text: &str| text.parse::<u16>().is_ok();
    let parts = text.strip_prefix('v').and_then(|it| it.split_once('.'));
    parts.is_some_and(|(major, minor)| is_number(major) && is_number(minor))
}

/// A token as people paste it, which may be with the header's `Bearer`.
fn checked(token: &str) -> Result<SecretString, ConfigError> {
    let token = token.trim().trim_start_matches("Bearer ").trim_start();
    match !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic()) {
        true => Ok(token.into()),
        false => Err(ConfigError::Invalid {
            setting: "the access token",
            expected: "one word of ASCII, with no space or line break in it",
        }),
    }
}
