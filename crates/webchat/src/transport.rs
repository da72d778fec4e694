//! The public type: its settings, and its place in the engine.

use std::{fmt, future::ready, sync::Arc};

use arc_swap::ArcSwapOption;
use botmesh_spi::{
    Account, Attachment, BoxFuture, Capabilities, Command, Envelope, Host, HostError, Id, Note,
    Presence, Refusal, Sent, Transport, TransportError,
    web::{Request, Response, Route},
};
use bytes::Bytes;
use secrecy::ExposeSecret;

use crate::{
    allowance::Allowance,
    api::{self, Api},
    images::Album,
    outbound::{self, invalid, passing},
    rejection::Rejection,
    settings::Settings,
    site::Site,
    visitor::{self, Tokens},
};

/// The web chat transport. It needs no settings; a bad one fails the bot's start.
///
/// ```
/// let chat = botmesh_webchat::WebChat::new()
///     .title("Lamp shop")
///     .greeting("Ask us about an order.")
///     .accent("#0f766e")
///     .allow_origin("https://shop.example");
/// ```
#[derive(Default)]
#[must_use]
pub struct WebChat {
    settings: Settings,
    running: ArcSwapOption<Api>,
}

impl WebChat {
    /// A chat at `/chat` that only its own origin can embed.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the name at the top of the chat. The default is "Chat".
    pub fn title(mut self, title: impl Into<String>) -> Self {
        self.settings.title = title.into();
        self
    }

    /// Sets the line shown above the first message, or leaves it out if empty. It is part of the
    /// page, not of the transcript.
    pub fn greeting(mut self, greeting: impl Into<String>) -> Self {
        self.settings.greeting = greeting.into();
        self
    }

    /// Sets the colour of the visitor's messages and of the controls, as `#rgb` or `#rrggbb`. Text
    /// on it is white or black, whichever can be read.
    pub fn accent(mut self, colour: impl Into<String>) -> Self {
        self.settings.accent = colour.into();
        self
    }

    /// Sets where the chat is served, with no slash at the end. The default is `/chat`.
    pub fn path(mut self, path: impl Into<String>) -> Self {
        self.settings.path = path.into();
        self
    }

    /// Lets the pages of one more origin, such as `https://shop.example`, embed the widget.
    pub fn allow_origin(mut self, origin: impl Into<String>) -> Self {
        self.settings.origins.push(origin.into().trim_end_matches('/').to_owned());
        self
    }

    /// Signs visitors' tokens with this secret of 32 bytes or more. Changing it gives every visitor
    /// a new, empty chat.
    ///
    /// Without one, a random key is made at the first start and kept in the bot's store, where
    /// restarts and replicas find it.
    pub fn secret(mut self, secret: impl Into<String>) -> Self {
        self.settings.secret = Some(secret.into().into());
        self
    }

    /// Sets the account that its chats are stored under. The default is `web`. Each of a bot's web
    /// chats needs an account and a path of its own.
    pub fn account(mut self, id: impl Into<String>) -> Self {
        self.settings.account = id.into();
        self
    }

    /// Sets how many bytes of images, and as many again of text, all visitors together may add to the
    /// store in an hour through one process. One visitor may add a quarter. The default is 64 MiB.
    pub fn bytes_per_hour(mut self, bytes: usize) -> Self {
        self.settings.bytes_per_hour = bytes;
        self
    }

    async fn signing_key(&self, host: &dyn Host) -> Result<Bytes, TransportError> {
        if let Some(secret) = &self.settings.secret {
            return Ok(Bytes::copy_from_slice(secret.expose_secret().as_bytes()));
        }
        let fresh = visitor::random::<32>().map_err(|err| invalid(Rejection::from(err)))?;
        let note = Note::of_account(&self.settings.account, "signing-key");
        host.load_or_save(note, Bytes::from_owner(fresh)).await.map_err(passing)
    }

    async fn answer(&self, host: &Arc<dyn Host>, request: &Request) -> Result<Response, Rejection> {
        let api = self.running.load_full().ok_or(HostError::Stopping)?;
        let path = request.uri().path().strip_prefix(&self.settings.path);
        api.serve(host, path.ok_or(Rejection::NotFound)?, request).await
    }
}

impl fmt::Debug for WebChat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WebChat").field("settings", &self.settings).finish_non_exhaustive()
    }
}

impl Transport for WebChat {
    fn name(&self) -> &str {
        "webchat"
    }

    fn capabilities(&self) -> Capabilities {
        outbound::capabilities()
    }

    fn start<'a>(
        &'a self,
        host: &'a Arc<dyn Host>,
        _commands: &'a [Command],
    ) -> BoxFuture<'a, Result<Vec<Account>, TransportError>> {
        Box::pin(async move {
            self.settings.check().map_err(invalid)?;
            let site = Site::new(&self.settings).map_err(invalid)?;
            let account = Id::from(self.settings.account.as_str());
            let tokens = Tokens::new(account.clone(), &self.signing_key(&**host).await?);
            let [texts, images] = [self.settings.bytes_per_hour; 2].map(Allowance::new);
            let api = Api { site, tokens, audience: Arc::default(), texts, images };
            self.running.store(Some(Arc::new(api)));
            Ok(vec![Account::new(account)])
        })
    }

    fn routes(&self) -> Vec<Route> {
        // A bad path is kept from the router so that `start` gets to explain it.
        let route = || Route::Tree(self.settings.path.clone());
        self.settings.has_valid_path().then(route).into_iter().collect()
    }

    fn serve<'a>(&'a self, host: &'a Arc<dyn Host>, request: Request) -> BoxFuture<'a, Response> {
        Box::pin(async move { api::finish(self.answer(host, &request).await) })
    }

    fn send<'a>(
        &'a self,
        host: &'a Arc<dyn Host>,
        envelope: Envelope<'a>,
    ) -> BoxFuture<'a, Result<Sent, TransportError>> {
        Box::pin(outbound::send(&**host, envelope))
    }

    fn presence<'a>(
        &'a self,
        _account: &'a str,
        chat: &'a str,
        presence: Presence<'a>,
    ) -> BoxFuture<'a, Result<(), TransportError>> {
        if let Some(api) = &*self.running.load() {
            match presence {
                Presence::Typing(_) => api.audience.show_typing(chat, true),
                Presence::TypingStopped => api.audience.show_typing(chat, false),
                _ => {}
            }
        }
        Box::pin(ready(Ok(())))
    }

    fn download<'a>(
        &'a self,
        host: &'a Arc<dyn Host>,
        account: &'a str,
        chat: &'a str,
        attachment: &'a Attachment,
        max_bytes: usize,
    ) -> BoxFuture<'a, Result<Bytes, TransportError>> {
        Box::pin(async move {
            let album = Album { host: &**host, account, chat };
            let image = outbound::find(&album, &attachment.id).await?;
            if image.bytes.len() > max_bytes {
                let detail = format!("the image is larger than {max_bytes} bytes");
                return Err(TransportError::permanent(Refusal::TooLarge, detail));
            }
            Ok(image.bytes)
        })
    }

    fn stop(&self) -> BoxFuture<'_, ()> {
        self.running.store(None);
        Box::pin(ready(()))
    }
}
