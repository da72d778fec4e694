//! The handle that applications hold, and its side of the transport contract.

use std::{fmt, sync::Arc};

use arc_swap::ArcSwapOption;
use botmesh_spi::{
    Account, Attachment, BoxFuture, Capabilities, ChatKind, Command, Connection, Envelope, Host,
    Presence, Refusal, Sent, Transport, TransportError,
    web::{self, Request, Response, Route},
};
use bytes::Bytes;
use http::StatusCode;

use crate::{
    Client, ConfigError, Decoder, Webhook,
    address::{Address, parent_of},
    api::Api,
    config::http_url,
    download::download,
    limits,
    polling::Poller,
    send,
    session::Session,
    setup,
};

/// One Telegram bot. It polls for updates unless it is given a [`Webhook`].
///
/// Clones are handles to the same bot: configure it, keep a clone, and give the other to the
/// engine.
#[derive(Clone)]
pub struct Telegram {
    api: Arc<Api>,
    session: Arc<ArcSwapOption<Session>>,
    webhook: Option<Webhook>,
    keep_raw: bool,
}

impl Telegram {
    /// The bot with this token. Telegram checks it at the start.
    pub fn new(token: impl AsRef<str>) -> Self {
        let api = Arc::new(Api::new(token.as_ref()));
        Self { api, session: Arc::default(), webhook: None, keep_raw: false }
    }

    /// Uses a Bot API server other than `https://api.telegram.org`. The URL may have a path.
    pub fn api_url(self, url: impl AsRef<str>) -> Result<Self, ConfigError> {
        let api = self.api.with_root(http_url("the Bot API's URL", url.as_ref())?);
        Ok(Self { api: Arc::new(api), ..self })
    }

    /// Takes updates through a webhook instead of polling.
    #[must_use]
    pub fn webhook(self, webhook: Webhook) -> Self {
        Self { webhook: Some(webhook), ..self }
    }

    /// Whether each message keeps the JSON of its update, to be stored with it. Off by default.
    #[must_use]
    pub fn keep_raw(self, keep_raw: bool) -> Self {
        Self { keep_raw, ..self }
    }

    /// Switches to a new token, and resumes sends that were paused for want of one.
    ///
    /// Nothing changes if Telegram refuses the token, or if it is not the running bot's.
    pub async fn replace_token(&self, token: impl AsRef<str>) -> Result<(), TransportError> {
        let candidate = self.api.with_token(token.as_ref());
        let account = setup::identify(&candidate).await?;
        let Some(session) = self.session.load_full() else {
            self.api.adopt(&candidate);
            return Ok(());
        };
        if account.id != session.account {
            let detail = format!("the token is for bot {}, not {}", account.id, session.account);
            return Err(TransportError::permanent(Refusal::Invalid, detail));
        }
        if let Some(webhook) = &self.webhook {
            setup::register_webhook(&candidate, webhook).await?;
        }
        self.api.adopt(&candidate);
        session.new_token.notify_one();
        if let Some(host) = session.host.upgrade() {
            host.connection(&session.account, Connection::Connected);
        }
        Ok(())
    }

    /// A typed client for the rest of the Bot API, with the token as it is now.
    ///
    /// Its calls bypass the engine, so they are not paced, retried or recorded.
    pub fn client(&self) -> Client {
        Client(self.api.typed_client())
    }
}

impl fmt::Debug for Telegram {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Telegram")
            .field("account", &self.session.load().as_ref().map(|session| &session.account))
            .field("webhook", &self.webhook.as_ref().map(|webhook| &webhook.path))
            .finish_non_exhaustive()
    }
}

impl Transport for Telegram {
    fn name(&self) -> &str {
        "telegram"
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
            let account = setup::identify(&self.api).await?;
            // A bot works without its menu.
            if let Err(failure) = setup::register_commands(&self.api, commands).await {
                host.report(failure.into());
            }
            if let Some(webhook) = &self.webhook {
                setup::register_webhook(&self.api, webhook).await?;
            }
            let decoder = Decoder::new(account.clone()).keep_raw(self.keep_raw);
            let session = Session::new(account.id.clone(), Arc::clone(&self.api), host, decoder);
            self.session.store(Some(Arc::new(session)));
            Ok(vec![account])
        })
    }

    fn set_commands<'a>(
        &'a self,
        commands: &'a [Command],
    ) -> BoxFuture<'a, Result<(), TransportError>> {
        Box::pin(async { Ok(setup::set_menu(&self.api, &setup::menu(commands)).await?) })
    }

    fn is_exclusive(&self) -> bool {
        self.webhook.is_none()
    }

    fn receive<'a>(
        &'a self,
        host: &'a Arc<dyn Host>,
        closing: BoxFuture<'static, ()>,
    ) -> BoxFuture<'a, ()> {
        Box::pin(async move {
            if let (None, Some(session)) = (&self.webhook, self.session.load_full()) {
                Poller::new(&session, &**host).run(closing).await;
            }
        })
    }

    fn routes(&self) -> Vec<Route> {
        self.webhook.iter().map(|webhook| Route::Exact(webhook.path.clone())).collect()
    }

    fn serve<'a>(&'a self, host: &'a Arc<dyn Host>, request: Request) -> BoxFuture<'a, Response> {
        Box::pin(async move {
            let Some(webhook) = &self.webhook else { return web::status(StatusCode::NOT_FOUND) };
            let session = self.session.load_full();
            web::status(webhook.answer(session.as_deref(), &**host, &request).await)
        })
    }

    fn chat_kind(&self, chat: &str) -> ChatKind {
        chat.parse().map_or(ChatKind::Direct, |address: Address| address.kind())
    }

    fn parent_chat<'a>(&self, chat: &'a str) -> Option<&'a str> {
        parent_of(chat)
    }

    fn send<'a>(
        &'a self,
        host: &'a Arc<dyn Host>,
        envelope: Envelope<'a>,
    ) -> BoxFuture<'a, Result<Sent, TransportError>> {
        Box::pin(send::send(&self.api, &**host, envelope))
    }

    fn presence<'a>(
        &'a self,
        _account: &'a str,
        chat: &'a str,
        presence: Presence<'a>,
    ) -> BoxFuture<'a, Result<(), TransportError>> {
        Box::pin(async move {
            match presence {
                Presence::Typing(_) => send::typing(&self.api, chat).await,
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
        Box::pin(async move {
            if let Some(session) = self.session.swap(None) {
                session.finish().await;
            }
        })
    }
}
