//! A transport to a platform that fails.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    time::Duration,
};

use botmesh_spi::{
    Account, Attachment, BoxFuture, Capabilities, ChatKind, Command, Connection, Envelope,
    ErrorClass, Host, Id, Presence, Sent, Transport, TransportError,
    web::{Request, Response, Route},
};
use bytes::Bytes;
use parking_lot::Mutex;
use tokio::task::AbortHandle;

use super::{Chaos, Fault};
use crate::crash::switch::{Killed, sending};
use crate::tapped_host::tapped;

const LONGEST_DISCONNECT: Duration = Duration::from_secs(5);

pub(super) struct Unreliable<T> {
    chaos: Chaos,
    inner: T,
    is_disconnected: Arc<AtomicBool>,
    reconnection: Mutex<Option<AbortHandle>>,
}

impl<T> Unreliable<T> {
    pub(super) fn new(chaos: &Chaos, inner: T) -> Self {
        let (is_disconnected, reconnection) = Default::default();
        Self { chaos: chaos.clone(), inner, is_disconnected, reconnection }
    }

    fn meddle(&self, host: &Arc<dyn Host>) -> Arc<dyn Host> {
        tapped(host.clone(), self.chaos.clone())
    }

    fn disconnect(&self, host: &Arc<dyn Host>, account: &str) {
        self.is_disconnected.store(true, SeqCst);
        host.connection(account, Connection::Disconnected(error(ErrorClass::Unavailable)));
        let (chaos, host, account) = (self.chaos.clone(), host.clone(), Id::from(account));
        let is_disconnected = self.is_disconnected.clone();
        let reconnection = tokio::spawn(async move {
            chaos.pause(LONGEST_DISCONNECT).await;
            is_disconnected.store(false, SeqCst);
            host.connection(&account, Connection::Connected);
        });
        *self.reconnection.lock() = Some(reconnection.abort_handle());
    }
}

fn error(class: ErrorClass) -> TransportError {
    TransportError::new(class, format!("chaos: {class:?}"))
}

impl<T: Transport> Transport for Unreliable<T> {
    fn send<'a>(
        &'a self,
        host: &'a Arc<dyn Host>,
        envelope: Envelope<'a>,
    ) -> BoxFuture<'a, Result<Sent, TransportError>> {
        Box::pin(async move {
            if let Some(switch) = self.chaos.switch() {
                let send = switch.deliver(envelope, || self.inner.send(host, envelope));
                let sent = switch.around(&sending(envelope), send).await;
                return sent.unwrap_or_else(|Killed| Err(error(ErrorClass::OutcomeUnknown)));
            }
            if self.is_disconnected.load(SeqCst) {
                return Err(error(ErrorClass::Unavailable));
            }
            let answer =
                match self.chaos.roll(|it| matches!(it, Fault::Send(_) | Fault::Disconnect)) {
                    None => self.inner.send(host, envelope).await,
                    Some(Fault::Send(class @ ErrorClass::OutcomeUnknown)) if self.chaos.toss() => {
                        self.inner.send(host, envelope).await.and(Err(error(class)))
                    }
                    Some(Fault::Send(class)) => Err(error(class)),
                    Some(_) => {
                        self.disconnect(host, envelope.account);
                        Err(error(ErrorClass::Unavailable))
                    }
                };
            self.chaos.lag().await;
            answer
        })
    }

    fn start<'a>(
        &'a self,
        host: &'a Arc<dyn Host>,
        commands: &'a [Command],
    ) -> BoxFuture<'a, Result<Vec<Account>, TransportError>> {
        Box::pin(async { self.inner.start(&self.meddle(host), commands).await })
    }

    fn receive<'a>(
        &'a self,
        host: &'a Arc<dyn Host>,
        closing: BoxFuture<'static, ()>,
    ) -> BoxFuture<'a, ()> {
        Box::pin(async { self.inner.receive(&self.meddle(host), closing).await })
    }

    fn serve<'a>(&'a self, host: &'a Arc<dyn Host>, request: Request) -> BoxFuture<'a, Response> {
        Box::pin(async { self.inner.serve(&self.meddle(host), request).await })
    }

    fn name(&self) -> &str {
        self.inner.name()
    }

    fn capabilities(&self) -> Capabilities {
        self.inner.capabilities()
    }

    fn set_commands<'a>(
        &'a self,
        commands: &'a [Command],
    ) -> BoxFuture<'a, Result<(), TransportError>> {
        self.inner.set_commands(commands)
    }

    fn is_exclusive(&self) -> bool {
        self.inner.is_exclusive()
    }

    fn routes(&self) -> Vec<Route> {
        self.inner.routes()
    }

    fn chat_kind(&self, chat: &str) -> ChatKind {
        self.inner.chat_kind(chat)
    }

    fn parent_chat<'a>(&self, chat: &'a str) -> Option<&'a str> {
        self.inner.parent_chat(chat)
    }

    fn presence<'a>(
        &'a self,
        account: &'a str,
        chat: &'a str,
        presence: Presence<'a>,
    ) -> BoxFuture<'a, Result<(), TransportError>> {
        self.inner.presence(account, chat, presence)
    }

    fn download<'a>(
        &'a self,
        host: &'a Arc<dyn Host>,
        account: &'a str,
        chat: &'a str,
        attachment: &'a Attachment,
        max_bytes: usize,
    ) -> BoxFuture<'a, Result<Bytes, TransportError>> {
        self.inner.download(host, account, chat, attachment, max_bytes)
    }

    fn stop(&self) -> BoxFuture<'_, ()> {
        // The next start makes a new connection, and the old engine must hear no more of this one.
        if let Some(reconnection) = self.reconnection.lock().take() {
            reconnection.abort();
        }
        self.is_disconnected.store(false, SeqCst);
        self.inner.stop()
    }
}
