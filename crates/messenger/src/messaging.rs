//! The handle that applications hold, and its side of the transport contract.

use std::{fmt, future::ready, marker::PhantomData, sync::Arc};

use botmesh_graph::{App, Graph, Webhook};
use botmesh_spi::{
    Account, Attachment, BoxFuture, Capabilities, Command, Envelope, Host, Presence, Sent,
    Transport, TransportError,
    config::ConfigError,
    web::{Request, Response, Route},
};
use bytes::Bytes;

use crate::{Decoder, limits, platform::Platform};

/// A transport for Meta's Messenger Platform. Make one as a [`Messenger`](crate::Messenger) or an
/// [`Instagram`](crate::Instagram).
///
/// Clones are handles to the same accounts: configure it, keep a clone, and give the other to the
/// engine.
#[derive(Clone)]
pub struct Messaging<P> {
    pub(crate) platform: Platform,
    pub(crate) graph: Graph,
    webhook: Webhook,
    decoder: Decoder,
    product: PhantomData<fn() -> P>,
}

impl<P> Messaging<P> {
    pub(crate) fn empty(platform: Platform, app: App) -> Self {
        Self {
            platform,
            graph: Graph::new(platform.product()),
            webhook: Webhook::new(app, &format!("/webhooks/{}", platform.name())),
            decoder: Decoder::only(platform),
            product: PhantomData,
        }
    }

    /// Serves the webhook at another path. Each Meta app in one process needs its own.
    #[must_use]
    pub fn path(self, path: impl AsRef<str>) -> Self {
        Self { webhook: self.webhook.at(path.as_ref()), ..self }
    }

    /// Uses a server other than Meta's. The URL has no version in it.
    pub fn api_url(mut self, url: impl AsRef<str>) -> Result<Self, ConfigError> {
        self.graph.set_url(url.as_ref())?;
        Ok(self)
    }

    /// Uses another version of the Graph API, such as `v25.0`.
    pub fn api_version(mut self, version: impl AsRef<str>) -> Result<Self, ConfigError> {
        self.graph.set_version(version.as_ref())?;
        Ok(self)
    }

    /// Whether each message keeps the JSON of its event, to be stored with it. Off by default.
    #[must_use]
    pub fn keep_raw(self, keep_raw: bool) -> Self {
        Self { decoder: self.decoder.keep_raw(keep_raw), ..self }
    }

    /// Switches an account to a new token, and resumes sends that were paused for want of one.
    pub fn replace_token(
        &self,
        account: &str,
        token: impl AsRef<str>,
    ) -> Result<(), TransportError> {
        self.graph.replace_token(account, token.as_ref())
    }
}

impl<P> fmt::Debug for Messaging<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct(self.platform.product().name)
            .field("graph", &self.graph)
            .field("routes", &self.webhook.routes())
            .finish_non_exhaustive()
    }
}

impl<P: 'static> Transport for Messaging<P> {
    fn name(&self) -> &str {
        self.platform.name()
    }

    fn capabilities(&self) -> Capabilities {
        limits::capabilities(self.platform)
    }

    fn start<'a>(
        &'a self,
        host: &'a Arc<dyn Host>,
        _commands: &'a [Command],
    ) -> BoxFuture<'a, Result<Vec<Account>, TransportError>> {
        Box::pin(ready(Ok(self.graph.start(host))))
    }

    fn routes(&self) -> Vec<Route> {
        self.webhook.routes()
    }

    fn serve<'a>(&'a self, host: &'a Arc<dyn Host>, request: Request) -> BoxFuture<'a, Response> {
        Box::pin(self.webhook.serve(
            &**host,
            request,
            |body| self.decoder.decode_tree(body),
            |events| host.admit(events),
        ))
    }

    fn send<'a>(
        &'a self,
        _host: &'a Arc<dyn Host>,
        envelope: Envelope<'a>,
    ) -> BoxFuture<'a, Result<Sent, TransportError>> {
        Box::pin(self.deliver(envelope))
    }

    fn presence<'a>(
        &'a self,
        account: &'a str,
        chat: &'a str,
        presence: Presence<'a>,
    ) -> BoxFuture<'a, Result<(), TransportError>> {
        Box::pin(self.show(account, chat, presence))
    }

    fn download<'a>(
        &'a self,
        _host: &'a Arc<dyn Host>,
        _account: &'a str,
        _chat: &'a str,
        attachment: &'a Attachment,
        max_bytes: usize,
    ) -> BoxFuture<'a, Result<Bytes, TransportError>> {
        // The link is signed, so the token stays here.
        Box::pin(async move { Ok(self.graph.download(&attachment.id, None, max_bytes).await?) })
    }
}
