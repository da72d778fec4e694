//! An HTTP API and a page from which people watch a botmesh bot, and step in.
//!
//! ```
//! use botmesh_admin::Admin;
//! use botmesh_core::prelude::*;
//!
//! // At /admin, if ADMIN_TOKEN is set.
//! let bot = Bot::builder(MemoryStore::new()).plugin(Admin::from_env());
//! ```
//!
//! Whoever has the token can read every chat and erase every user, so serve it over TLS.

mod api;
mod problem;
mod site;
mod token;

use std::{sync::Arc, time::Duration};

use botmesh_core::{
    Bot, DurationError, IntoDuration, Outcome, Plugin, Setup,
    web::{Request, Response},
};
use botmesh_spi::config::{self, ConfigError};
use http::{HeaderValue, header};
use problem::Problem;
use token::Token;

const VARIABLE: &str = "ADMIN_TOKEN";

/// The plugin that serves the API and the page.
#[derive(Clone, Debug)]
#[must_use]
pub struct Admin {
    token: Result<Option<Token>, ConfigError>,
    path: String,
    reply_keeps_chat: Duration,
    bad_duration: Option<DurationError>,
}

impl Admin {
    /// One that answers requests which bear this token. It has to be 24 characters or more.
    pub fn new(token: impl Into<String>) -> Self {
        Self::with(Token::new(&token.into()).map(Some))
    }

    /// One whose token is in `ADMIN_TOKEN`. Without that, it serves nothing.
    pub fn from_env() -> Self {
        let check = |text: String| Token::new(&text).map_err(|error| error.of(VARIABLE));
        Self::with(config::variable(VARIABLE).and_then(|text| text.map(check).transpose()))
    }

    /// One with a new random token, which only its [`url`](Self::url) tells. Each replica would have its own.
    pub fn with_random_token() -> Self {
        Self::with(Ok(Some(Token::random())))
    }

    fn with(token: Result<Option<Token>, ConfigError>) -> Self {
        Self {
            token,
            path: "/admin".to_owned(),
            reply_keeps_chat: Duration::from_mins(15),
            bad_duration: None,
        }
    }

    /// Sets where it is served (`/admin`).
    pub fn path(self, path: &str) -> Self {
        Self { path: path.trim_end_matches('/').to_owned(), ..self }
    }

    /// After a reply, a handoff that expires lasts at least this much longer (15 min).
    pub fn reply_keeps_chat(self, time: impl IntoDuration) -> Self {
        match time.into_duration() {
            Ok(reply_keeps_chat) => Self { reply_keeps_chat, ..self },
            Err(error) => Self { bad_duration: Some(error), ..self },
        }
    }

    /// A link that opens the page signed in, given where the bot is served, such as `https://bot.example`.
    /// It holds the token, in the part that a browser does not send.
    pub fn url(&self, origin: &str) -> Option<String> {
        let token = self.token.as_ref().ok()?.as_ref()?;
        Some(format!("{}{}/#{}", origin.trim_end_matches('/'), self.path, token.as_query()))
    }

    async fn answer(
        &self,
        token: &Token,
        bot: &Bot,
        request: &Request,
    ) -> Result<Response, Problem> {
        let path = request.uri().path().strip_prefix(&self.path).unwrap_or_default();
        match path.strip_prefix("/api/") {
            Some(route) if token.is_borne_by(request) => {
                api::answer(self, bot, route, request).await
            }
            Some(_) => Err(Problem::unauthorised()),
            // The page holds no data: it asks the API for all that it shows.
            None => site::serve(&self.path, path, request),
        }
    }
}

impl Plugin for Admin {
    fn name(&self) -> &str {
        "admin"
    }

    fn version(&self) -> &str {
        env!("CARGO_PKG_VERSION")
    }

    fn install(self, setup: Setup) -> Outcome<Setup> {
        if let Some(error) = &self.bad_duration {
            return Err(format!("reply_keeps_chat: {error}").into());
        }
        let Some(token) = self.token.clone()? else { return Ok(setup) };
        let admin = Arc::new(self);
        Ok(setup.serve(&format!("{}/", admin.path), async move |bot, request| {
            let answer = admin.answer(&token, &bot, &request).await;
            let mut response = answer.unwrap_or_else(Problem::into_response);
            let headers = [
                (header::CACHE_CONTROL, "no-store"),
                (header::CONTENT_SECURITY_POLICY, site::POLICY),
                (header::REFERRER_POLICY, "no-referrer"),
                (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
            ];
            response
                .headers_mut()
                .extend(headers.map(|(name, it)| (name, HeaderValue::from_static(it))));
            Ok(response)
        }))
    }
}
