//! WhatsApp's side of the transport contract.

use std::{future::ready, sync::Arc};

use botmesh_spi::{
    Account, Attachment, BoxFuture, Capabilities, ChatKind, Command, Envelope, Host, Presence,
    Sent, Transport, TransportError,
    web::{Request, Response, Route},
};
use bytes::Bytes;

use crate::{WhatsApp, address::is_group_id, files, limits, send};

impl Transport for WhatsApp {
    fn name(&self) -> &str {
        "whatsapp"
    }

    fn capabilities(&self) -> Capabilities {
        limits::capabilities(self.messages_per_second)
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
        Box::pin(self.webhook.serve(&**host, request, |body| self.decoder.decode_tree(body)))
    }

    fn chat_kind(&self, chat: &str) -> ChatKind {
        if is_group_id(chat) { ChatKind::Group } else { ChatKind::Direct }
    }

    fn send<'a>(
        &'a self,
        host: &'a Arc<dyn Host>,
        envelope: Envelope<'a>,
    ) -> BoxFuture<'a, Result<Sent, TransportError>> {
        Box::pin(send::send(self, &**host, envelope))
    }

    fn presence<'a>(
        &'a self,
        account: &'a str,
        _chat: &'a str,
        presence: Presence<'a>,
    ) -> BoxFuture<'a, Result<(), TransportError>> {
        Box::pin(send::presence(&self.graph, account, presence))
    }

    fn download<'a>(
        &'a self,
        _host: &'a Arc<dyn Host>,
        account: &'a str,
        _chat: &'a str,
        attachment: &'a Attachment,
        max_bytes: usize,
    ) -> BoxFuture<'a, Result<Bytes, TransportError>> {
        Box::pin(files::download(&self.graph, account, &attachment.id, max_bytes))
    }
}
