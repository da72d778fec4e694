//! WhatsApp's side of the transport contract.

use std::{future::ready, sync::Arc};

use botmesh_graph::Decoded;
use botmesh_spi::{
    Account, Attachment, BoxFuture, Capabilities, ChatKind, Command, Envelope, Host, Id, Origin,
    Presence, Sent, Transport, TransportError,
    web::{Request, Response, Route},
};
use botmesh_whatsapp_text::Owners;
use bytes::Bytes;

use crate::{
    WhatsApp,
    address::{is_group_id, is_user_id},
    files, limits, send,
};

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
        let decode = |body: &_| {
            let mut items = self.decoder.decode_tree(body)?;
            items.iter_mut().for_each(add_dialled_form);
            Ok(items)
        };
        let owners = Owners::new(&**host, is_user_id);
        Box::pin(self.webhook.serve(&**host, request, decode, move |events| owners.admit(events)))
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

/// Applications keep numbers with a `+`, and have to find the same chat and user by that.
fn add_dialled_form(item: &mut Decoded) {
    let Decoded::Event(event) = item else { return };
    let add = |id: &Id, aliases: &mut Vec<Id>| {
        let dialled = Id::of(format_args!("+{id}"));
        if id.bytes().all(|it| it.is_ascii_digit()) && !aliases.contains(&dialled) {
            aliases.push(dialled);
        }
    };
    if event.chat.kind == ChatKind::Direct {
        add(&event.chat.id, &mut event.chat.aliases);
    }
    if let (Origin::User, Some(sender)) = (event.origin, &mut event.sender) {
        add(&sender.id, &mut sender.aliases);
    }
}
