//! What the bot is given in place of the transport, so that the transport gets a recording host.

use std::sync::Arc;

use botmesh_spi::{
    Account, BoxFuture, Capabilities, ChatKind, Command, Envelope, Host, Sent, Transport,
    TransportError, web::Route,
};

use super::Record;

/// It passes on neither requests nor presence: the checks make those calls themselves.
pub(super) struct Probe {
    pub(super) transport: Arc<dyn Transport>,
    pub(super) record: Arc<Record>,
}

impl Transport for Probe {
    fn name(&self) -> &str {
        self.transport.name()
    }

    fn capabilities(&self) -> Capabilities {
        self.transport.capabilities()
    }

    fn start<'a>(
        &'a self,
        host: &'a Arc<dyn Host>,
        commands: &'a [Command],
    ) -> BoxFuture<'a, Result<Vec<Account>, TransportError>> {
        Box::pin(async move {
            self.record.attach(host.clone());
            let started = self.transport.start(&self.record.host(), commands).await;
            self.record.tell(&started);
            *self.record.accounts.lock() = started.clone().unwrap_or_default();
            started
        })
    }

    fn is_exclusive(&self) -> bool {
        self.transport.is_exclusive()
    }

    fn receive<'a>(
        &'a self,
        _: &'a Arc<dyn Host>,
        closing: BoxFuture<'static, ()>,
    ) -> BoxFuture<'a, ()> {
        Box::pin(async { self.transport.receive(&self.record.host(), closing).await })
    }

    fn routes(&self) -> Vec<Route> {
        self.transport.routes()
    }

    fn chat_kind(&self, chat: &str) -> ChatKind {
        self.transport.chat_kind(chat)
    }

    fn parent_chat<'a>(&self, chat: &'a str) -> Option<&'a str> {
        self.transport.parent_chat(chat)
    }

    fn send<'a>(
        &'a self,
        _: &'a Arc<dyn Host>,
        envelope: Envelope<'a>,
    ) -> BoxFuture<'a, Result<Sent, TransportError>> {
        Box::pin(async move {
            let outcome = self.transport.send(&self.record.host(), envelope).await;
            self.record.tell(&outcome);
            outcome
        })
    }

    fn stop(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {
            self.transport.stop().await;
            self.record.detach();
        })
    }
}
