//! What the engine calls.

use std::sync::Arc;

use botmesh_spi::{
    Account, Attachment, BoxFuture, Capabilities, ChatKind, Command, Envelope, Host, Presence,
    Refusal, Sent, Transport, TransportError,
};
use bytes::Bytes;
use serde_json::json;

use crate::{Baileys, address, bridge, limits, send};

impl Transport for Baileys {
    fn name(&self) -> &str {
        "baileys"
    }

    fn capabilities(&self) -> Capabilities {
        limits::capabilities(self.rates)
    }

    fn start<'a>(
        &'a self,
        host: &'a Arc<dyn Host>,
        _commands: &'a [Command],
    ) -> BoxFuture<'a, Result<Vec<Account>, TransportError>> {
        Box::pin(async move {
            if self.account.trim().is_empty() {
                let detail = "`Baileys::new` needs a name for the login";
                return Err(TransportError::permanent(Refusal::Invalid, detail));
            }
            self.install().await?;
            if !host.is_durable() {
                tracing::warn!(
                    account = %self.account,
                    "the store is not durable, so the phone has to be paired again after every restart"
                );
            }
            Ok(vec![Account::new(&self.account)])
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
        Box::pin(bridge::receive(self, host, closing))
    }

    fn chat_kind(&self, chat: &str) -> ChatKind {
        if address::is_group(chat) { ChatKind::Group } else { ChatKind::Direct }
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
        _account: &'a str,
        chat: &'a str,
        presence: Presence<'a>,
    ) -> BoxFuture<'a, Result<(), TransportError>> {
        Box::pin(async move {
            let chat = address::jid(chat)?;
            let (call, input) = match presence {
                Presence::Typing(_) => ("typing", json!({ "chat": chat, "on": true })),
                Presence::TypingStopped => ("typing", json!({ "chat": chat, "on": false })),
                Presence::Read(id) => ("mark_read", json!({ "chat": chat, "id": id })),
                _ => return Ok(()),
            };
            self.slot.link()?.call(call, input, limits::CALL_TIMEOUT).await
        })
    }

    fn download<'a>(
        &'a self,
        _host: &'a Arc<dyn Host>,
        _account: &'a str,
        chat: &'a str,
        attachment: &'a Attachment,
        max_bytes: usize,
    ) -> BoxFuture<'a, Result<Bytes, TransportError>> {
        Box::pin(async move {
            self.slot.link()?.download(&address::jid(chat)?, &attachment.id, max_bytes).await
        })
    }

    fn stop(&self) -> BoxFuture<'_, ()> {
        Box::pin(self.lifetime.stop())
    }
}
