//! A started transport, and the accounts that it serves.

use std::{borrow::Cow, sync::Arc};

use botmesh_internal::turns::Window;
use botmesh_spi::{self as spi, Capabilities, ChatKind, Host, Id, Presence, Rates, Transport};

use super::{Engine, cluster::Notice, health::Backlog, host::EngineHost, outbox::Gate};
use crate::{BuildError, Error, metrics::Counters};

pub(crate) struct Channel {
    pub(crate) name: Id,
    /// Its place among the bot's transports.
    pub(super) index: usize,
    pub(super) is_exclusive: bool,
    pub(crate) transport: Arc<dyn Transport>,
    pub(crate) host: Arc<dyn Host>,
    pub(super) capabilities: Capabilities,
    pub(super) window: Window,
    pub(super) counters: Arc<Counters>,
    pub(super) backlog: Arc<Backlog>,
    /// The commands that it was started with.
    pub(super) first_menu: Vec<spi::Command>,
}

pub(crate) struct Account {
    pub(crate) id: Id,
    pub(crate) channel: Arc<Channel>,
    pub(super) handle: Option<String>,
    pub(super) gate: Gate,
}

impl Engine {
    pub(super) async fn start_channel(&mut self, index: usize) -> Result<(), Error> {
        let shared = &self.bot.0;
        let transport = shared.transports[index].clone();
        let name = Id::from(transport.name());
        let mut capabilities = transport.capabilities();
        if !shared.settings.pacing {
            capabilities.rates = Rates::default();
        }
        let host: Arc<dyn Host> = Arc::new(EngineHost { bot: self.bot.clone(), index });
        let first_menu = self.bot.wiring().menu();
        let accounts = (transport.start(&host, &first_menu).await)
            .map_err(|error| Error::Transport { transport: name.clone(), error })?;

        let (window, counters) = (shared.settings.window(&name), shared.metrics.of(&name));
        let channel = Arc::new(Channel {
            name,
            index,
            is_exclusive: transport.is_exclusive(),
            transport,
            host,
            capabilities,
            window,
            counters,
            backlog: Arc::default(),
            first_menu,
        });
        self.channels.push((channel.clone(), Default::default()));
        for spi::Account { id, handle, .. } in accounts {
            let name = &channel.name;
            if [name, &id].iter().any(|part| part.is_empty() || part.contains('/')) {
                let problem = format!("a transport and its account {id:?} need names without `/`");
                return Err(BuildError::option(name, problem).into());
            }
            if self.account(name, &id).is_some() {
                return Err(
                    BuildError::option(name, format!("the account {id} is added twice")).into()
                );
            }
            let account =
                Account { id: id.clone(), channel: channel.clone(), handle, gate: Gate::default() };
            self.channels[index].1.insert(id, Arc::new(account));
        }
        Ok(())
    }
}

impl Channel {
    pub(super) fn capabilities_in(&self, chat: &str) -> Cow<'_, Capabilities> {
        let mut can = Cow::Borrowed(&self.capabilities);
        if !can.choices_in_groups && self.transport.chat_kind(chat) == ChatKind::Group {
            let can = can.to_mut();
            (can.buttons, can.list, can.poll, can.card) = Default::default();
        }
        can
    }
}

impl Account {
    pub(crate) async fn download(
        &self,
        engine: &Engine,
        address: &str,
        attachment: &botmesh_spi::Attachment,
    ) -> Result<bytes::Bytes, Error> {
        let (Channel { name, transport, host, .. }, max_bytes) =
            (&*self.channel, engine.settings().max_download_bytes);
        let file = transport.download(host, &self.id, address, attachment, max_bytes).await;
        file.map_err(|error| Error::Transport { transport: name.clone(), error })
    }

    /// The store's owner for the chat or user with this id.
    pub(super) fn owner(&self, id: &str) -> Id {
        crate::ChatKey::new(&self.channel.name, &self.id, id).0
    }

    /// `text` without an `@name` of this account at either end.
    pub(crate) fn without_mention<'a>(&self, text: &'a str) -> &'a str {
        let Some(handle) = &self.handle else { return text };
        let is_mention = |word: &str| {
            let name = word.trim_end_matches([',', ':']).strip_prefix('@');
            name.is_some_and(|name| name.eq_ignore_ascii_case(handle))
        };
        let trimmed = text.trim();
        match (trimmed.split_once(char::is_whitespace), trimmed.rsplit_once(char::is_whitespace)) {
            (Some((first, rest)), _) if is_mention(first) => rest.trim_start(),
            (_, Some((rest, last))) if is_mention(last) => rest.trim_end(),
            _ => text,
        }
    }

    /// Tells the transport that these messages will get no answer, if it may be holding a place for one.
    pub(super) fn release_placeholders<'a>(
        self: &Arc<Self>,
        address: &Id,
        messages: impl IntoIterator<Item = &'a spi::Message>,
    ) {
        if !self.channel.capabilities.placeholders {
            return;
        }
        for message in messages.into_iter().filter(|it| !it.id.is_empty()) {
            let (account, address, id) = (self.clone(), address.clone(), message.id.clone());
            tokio::spawn(async move { account.show(&address, Presence::Unanswered(&id)).await });
        }
    }

    /// Shows typing or a read mark if the channel can, on whichever replica the user may see it.
    pub(super) async fn presence(&self, engine: &Engine, address: &str, presence: Presence<'_>) {
        if self.channel.capabilities.typing_is_local
            && matches!(presence, Presence::Typing(_) | Presence::TypingStopped)
        {
            let is_typing = presence != Presence::TypingStopped;
            engine.tell(|| Notice::BotTyping(crate::ChatKey(self.owner(address)), is_typing));
        }
        self.show(address, presence).await;
    }

    /// The same in this process alone. It is never worth failing over.
    pub(super) async fn show(&self, address: &str, presence: Presence<'_>) {
        let Channel { transport, capabilities, counters, .. } = &*self.channel;
        let supported = match presence {
            Presence::Read(_) => capabilities.read_marks,
            Presence::Unanswered(_) => capabilities.placeholders,
            _ => capabilities.typing.is_some(),
        };
        if !supported {
            return;
        }
        if self.gate.is_down() {
            tracing::debug!("presence skipped while disconnected");
            counters.presence_skipped.inc();
        } else if let Err(err) = transport.presence(&self.id, address, presence).await {
            tracing::debug!(%err, "presence failed");
            counters.presence_skipped.inc();
        }
    }
}
