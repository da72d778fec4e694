//! The mock as the engine sees it.

use std::sync::Arc;

use botmesh_spi::{
    Account, Attachment, BoxFuture, Capabilities, ChatKind, Command, Envelope, Host, Id, Presence,
    Refusal, Sent, Transport, TransportError,
};
use bytes::Bytes;

use super::{Delivered, MockTransport, Shown};
use crate::history::{Happening, Moment};

impl Transport for MockTransport {
    fn name(&self) -> &str {
        &self.name
    }

    fn capabilities(&self) -> Capabilities {
        self.capabilities.clone()
    }

    fn start<'a>(
        &'a self,
        host: &'a Arc<dyn Host>,
        commands: &'a [Command],
    ) -> BoxFuture<'a, Result<Vec<Account>, TransportError>> {
        Box::pin(async {
            let mut state = self.shared.state.lock();
            self.link.lock().host = Some(host.clone());
            state.menus.push(commands.to_vec());
            let mut account = Account::new(&self.account);
            account.handle = Some("test_bot".to_owned());
            Ok(vec![account])
        })
    }

    fn set_commands<'a>(
        &'a self,
        commands: &'a [Command],
    ) -> BoxFuture<'a, Result<(), TransportError>> {
        Box::pin(async {
            let mut state = self.shared.state.lock();
            state.menu_errors.pop_front().map_or(Ok(()), Err)?;
            state.menus.push(commands.to_vec());
            Ok(())
        })
    }

    fn is_exclusive(&self) -> bool {
        self.is_exclusive
    }

    fn receive<'a>(
        &'a self,
        _: &'a Arc<dyn Host>,
        closing: BoxFuture<'static, ()>,
    ) -> BoxFuture<'a, ()> {
        Box::pin(async {
            let receiving = Arc::new(());
            self.link.lock().receiving = Arc::downgrade(&receiving);
            closing.await;
        })
    }

    fn chat_kind(&self, chat: &str) -> ChatKind {
        let is_group = self.shared.state.lock().groups.contains(chat);
        if is_group { ChatKind::Group } else { ChatKind::Direct }
    }

    fn parent_chat<'a>(&self, chat: &'a str) -> Option<&'a str> {
        chat.split_once('#').map(|(parent, _)| parent)
    }

    fn send<'a>(
        &'a self,
        _: &'a Arc<dyn Host>,
        envelope: Envelope<'a>,
    ) -> BoxFuture<'a, Result<Sent, TransportError>> {
        let Envelope { chat, content, quote, idempotency_key, purpose, .. } = envelope;
        let (chat, content, quote) = (chat.into(), content.clone(), quote.map(Id::from));
        let (at, answers) = (self.elapsed(), envelope.answers.map(Id::from));
        let mut state = self.shared.state.lock();
        let numbered = Sent::new(format!("out-{}", state.delivered.len() + 1));
        let answer = state.script.pop_front().unwrap_or(Ok(numbered));
        let id = answer.as_ref().map_or(Id::EMPTY, |sent| sent.id.clone());
        let part = Delivered { at, id, chat, content, quote, answers, idempotency_key, purpose };
        if answer.is_ok() {
            let Delivered { chat, id, content, .. } = part.clone();
            let place = state.delivered.len();
            state.by_chat.entry(chat.clone()).or_default().send_modify(|it| it.push(place));
            let what = Happening::Sent { chat, id, content };
            Arc::make_mut(&mut state.history).push(Moment { at, what });
            state.delivered.push(part.clone());
        }
        state.tries.push(part);
        self.link.lock().tries += 1;
        let latency = state.latency;
        Box::pin(async move {
            if !latency.is_zero() {
                tokio::time::sleep(latency).await;
            }
            answer
        })
    }

    fn presence<'a>(
        &'a self,
        _: &'a str,
        _: &'a str,
        presence: Presence<'a>,
    ) -> BoxFuture<'a, Result<(), TransportError>> {
        let shown = match presence {
            Presence::Typing(_) => Shown::Typing,
            Presence::Read(_) => Shown::Read,
            Presence::Unanswered(_) => Shown::Unanswered,
            _ => Shown::TypingStopped,
        };
        self.link.lock().shown.push((self.elapsed(), shown));
        Box::pin(async { Ok(()) })
    }

    fn download<'a>(
        &'a self,
        _: &'a Arc<dyn Host>,
        _: &'a str,
        _: &'a str,
        attachment: &'a Attachment,
        max_bytes: usize,
    ) -> BoxFuture<'a, Result<Bytes, TransportError>> {
        let file = match self.shared.state.lock().files.iter().find(|(id, _)| *id == attachment.id)
        {
            Some((_, bytes)) if bytes.len() <= max_bytes => Ok(bytes.clone()),
            Some(_) => Err(TransportError::permanent(Refusal::TooLarge, "the file is too large")),
            None => Err(TransportError::permanent(Refusal::Invalid, "there is no such file")),
        };
        Box::pin(async { file })
    }

    fn stop(&self) -> BoxFuture<'_, ()> {
        Box::pin(async { self.link.lock().host = None })
    }
}
