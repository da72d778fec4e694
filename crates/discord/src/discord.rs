//! The handle that applications hold, and its side of the transport contract.

use std::{fmt, sync::Arc};

use botmesh_spi::{
    Account, Attachment, BoxFuture, Capabilities, ChatKind, Command, Connection, Envelope,
    ErrorClass, Host, Id, Presence, Refusal, Sent, Transport, TransportError,
};
use bytes::Bytes;
use parking_lot::Mutex;
use reqwest::Method;
use secrecy::ExposeSecret;
use serde::Deserialize;
use serde_json::json;

use crate::{
    ConfigError, Pings, address,
    api::{Api, Request},
    config::{Settings, api_root, gateway_root},
    download::download,
    gateway, limits,
    session::Session,
    setup,
};

/// One Discord bot.
///
/// Clones are handles to the same bot: configure it, keep a clone, and give the other to the
/// engine.
#[derive(Clone)]
pub struct Discord {
    api: Arc<Api>,
    session: Arc<Mutex<Option<Arc<Session>>>>,
    settings: Settings,
}

impl Discord {
    /// The bot with this token. Discord checks it at the start.
    pub fn new(token: impl AsRef<str>) -> Self {
        let root = api_root("https://discord.com").expect("it is a URL");
        let api = Arc::new(Api::new(root, token.as_ref()));
        Self { api, session: Arc::default(), settings: Settings::default() }
    }

    /// Uses a REST server other than `https://discord.com`. The URL may end in `/api` or `/api/v10`.
    pub fn api_url(self, url: impl AsRef<str>) -> Result<Self, ConfigError> {
        let api = Api::new(api_root(url.as_ref())?, self.api.token().expose_secret());
        Ok(Self { api: Arc::new(api), ..self })
    }

    /// Opens new sessions on this gateway, and not on the one that the REST server names.
    pub fn gateway_url(mut self, url: impl AsRef<str>) -> Result<Self, ConfigError> {
        let invalid = ConfigError::Invalid {
            setting: "the Discord gateway's URL",
            expected: "a ws or wss URL",
        };
        self.settings.gateway_url = Some(gateway_root(url.as_ref()).ok_or(invalid)?);
        Ok(self)
    }

    /// Whether to ask for the text of server messages that do not mention the bot. By default it is
    /// asked for if the application has been granted that intent.
    #[must_use]
    pub fn message_content(mut self, is_wanted: bool) -> Self {
        self.settings.message_content = Some(is_wanted);
        self
    }

    /// Whom the mentions in sent messages notify. By default, nobody.
    #[must_use]
    pub fn pings(mut self, pings: Pings) -> Self {
        self.settings.pings = pings;
        self
    }

    /// Whether each message keeps its JSON, to be stored with it. Off by default.
    #[must_use]
    pub fn keep_raw(mut self, keep_raw: bool) -> Self {
        self.settings.keep_raw = keep_raw;
        self
    }

    /// The id of the bot's direct chat with a user. It never changes, so keep it: Discord limits
    /// how fast these are opened.
    pub async fn direct_chat(&self, user: impl AsRef<str>) -> Result<Id, TransportError> {
        #[derive(Deserialize)]
        struct Channel {
            id: Id,
        }
        let body = json!({ "recipient_id": address::snowflake("user", user.as_ref())? });
        let request = Request::new(Method::POST, &["users", "@me", "channels"]).json(&body);
        Ok(address::direct(&self.api.fetch::<Channel>(request).await?.id))
    }

    /// Switches to a new token, resumes sends that were paused for want of one, and reconnects if
    /// the gateway had shut the bot out.
    ///
    /// Nothing changes if Discord refuses the token, or if it is not the running bot's.
    pub async fn replace_token(&self, token: impl AsRef<str>) -> Result<(), TransportError> {
        let candidate = Api::new(self.api.root.clone(), token.as_ref());
        let account = setup::identify(&candidate, &self.settings).await?;
        let Ok(session) = self.session() else {
            self.api.adopt(&candidate);
            return Ok(());
        };
        if account.id != session.account.id {
            let detail = format!("the token is for bot {}, not {}", account.id, session.account.id);
            return Err(TransportError::permanent(Refusal::Invalid, detail));
        }
        self.api.adopt(&candidate);
        session.new_token.notify_waiters();
        if let Some(host) = session.host.upgrade() {
            host.connection(&account.id, Connection::Connected);
        }
        Ok(())
    }

    fn session(&self) -> Result<Arc<Session>, TransportError> {
        let not_started = || TransportError::new(ErrorClass::Unavailable, "Discord is not started");
        self.session.lock().clone().ok_or_else(not_started)
    }
}

impl fmt::Debug for Discord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let account = self.session().ok().map(|session| session.account.id.clone());
        f.debug_struct("Discord").field("account", &account).finish_non_exhaustive()
    }
}

impl Transport for Discord {
    fn name(&self) -> &str {
        "discord"
    }

    fn capabilities(&self) -> Capabilities {
        limits::capabilities()
    }

    fn start<'a>(
        &'a self,
        host: &'a Arc<dyn Host>,
        commands: &'a [Command],
    ) -> BoxFuture<'a, Result<Vec<Account>, TransportError>> {
        Box::pin(async move {
            let session =
                Session::start(self.api.clone(), self.settings.clone(), host, commands).await?;
            let account = session.account.clone();
            *self.session.lock() = Some(Arc::new(session));
            Ok(vec![account])
        })
    }

    fn set_commands<'a>(
        &'a self,
        commands: &'a [Command],
    ) -> BoxFuture<'a, Result<(), TransportError>> {
        Box::pin(async {
            let session = self.session()?;
            *session.commands.lock() = commands.to_vec();
            session.register_commands().await
        })
    }

    fn is_exclusive(&self) -> bool {
        true
    }

    fn receive<'a>(
        &'a self,
        host: &'a Arc<dyn Host>,
        closing: BoxFuture<'static, ()>,
    ) -> BoxFuture<'a, ()> {
        Box::pin(async move {
            if let Ok(session) = self.session() {
                gateway::receive(&session, host, closing).await;
            }
        })
    }

    fn chat_kind(&self, chat: &str) -> ChatKind {
        address::kind(chat)
    }

    fn parent_chat<'a>(&self, chat: &'a str) -> Option<&'a str> {
        address::parent(chat)
    }

    fn send<'a>(
        &'a self,
        host: &'a Arc<dyn Host>,
        envelope: Envelope<'a>,
    ) -> BoxFuture<'a, Result<Sent, TransportError>> {
        Box::pin(async move { self.session()?.send(&**host, envelope).await })
    }

    fn presence<'a>(
        &'a self,
        _account: &'a str,
        chat: &'a str,
        presence: Presence<'a>,
    ) -> BoxFuture<'a, Result<(), TransportError>> {
        Box::pin(async move {
            let session = self.session()?;
            match (presence, session.host.upgrade()) {
                (Presence::Typing(id), _) if !session.interactions.keep_waiting(id) => {
                    Ok(session.show_typing(address::channel(chat)?).await?)
                }
                (Presence::Unanswered(id), Some(host)) => session.withdraw(&*host, id).await,
                _ => Ok(()),
            }
        })
    }

    fn download<'a>(
        &'a self,
        _host: &'a Arc<dyn Host>,
        _account: &'a str,
        _chat: &'a str,
        attachment: &'a Attachment,
        max_bytes: usize,
    ) -> BoxFuture<'a, Result<Bytes, TransportError>> {
        Box::pin(download(&self.api, attachment, max_bytes))
    }

    fn stop(&self) -> BoxFuture<'_, ()> {
        Box::pin(async { *self.session.lock() = None })
    }
}
