//! From a draft to records in the outbox.

use std::{path::Path, sync::Arc};

use botmesh_internal::{
    adapt::adapt,
    records::{Choice, Menu, Queued},
};
use botmesh_spi::{
    Capabilities, Content, Id, Outbound, Source, Template,
    store::{Key, Kind},
};
use futures_util::FutureExt as _;
use tokio::io::AsyncReadExt as _;

use super::Ticket;
use crate::{
    ChatKey, Delivery, Draft, SendError, UserKey,
    engine::{
        Engine,
        chat::{Chat, Committed, Freshness, Locked},
        intake::seen,
    },
    wiring::Wiring,
};

/// How many people in a group can each have a numbered menu open.
const MAX_MENUS: usize = 32;

/// A send that has been through the hooks and fits its channel.
pub(in crate::engine) struct Outgoing {
    key: Id,
    /// The number of the turn that sends it, and that turn's sender.
    turn: Option<(u64, Id)>,
    pub(in crate::engine) parts: Vec<Arc<Outbound>>,
    menu: Vec<Choice>,
    quote: Option<Id>,
    pub(in crate::engine) answers: Option<Id>,
    idempotency_key: Option<Id>,
    bulk: bool,
    fallback: Option<Arc<Template>>,
    asks: Option<Id>,
}

impl Outgoing {
    /// Returns `None` if a hook stops it.
    pub(in crate::engine) async fn prepare(
        engine: &Engine,
        wiring: &Wiring,
        chat: &Chat,
        key: Id,
        turn: Option<(u64, Id)>,
        mut draft: Box<Draft>,
    ) -> Result<Option<Self>, SendError> {
        for hook in &wiring.hooks.before_send {
            let call = engine.bot.guard(hook((chat.key.clone(), draft.content))).boxed();
            match call.await {
                Ok(Some(rewritten)) => draft.content = rewritten,
                Ok(None) => return Ok(None),
                Err(failure) => return Err(SendError::Hook(failure)),
            }
        }
        let capabilities = &*chat.account.channel.capabilities_in(&chat.id);
        if let Some(Source::Path(path)) = draft.content.source_mut() {
            let path = std::mem::take(path);
            let attached = attach(&mut draft.content, &path, capabilities).boxed();
            attached.await.map_err(|error| SendError::File { path, error })?;
        }
        let Draft { content, quote, author, idempotency_key, bulk, fallback, asks, .. } = *draft;
        let adapted = adapt(content, capabilities).map_err(SendError::unfit)?;
        let part = |content| Arc::new(Outbound::new(key.clone(), author.clone(), content));
        let parts = adapted.parts.into_iter().map(part).collect();
        let quote = quote.filter(|id| !id.is_empty());
        let fallback = fallback.filter(|_| capabilities.template);
        Ok(Some(Self {
            key,
            turn,
            parts,
            menu: adapted.menu,
            quote,
            answers: None,
            idempotency_key,
            bulk,
            fallback,
            asks,
        }))
    }
}

/// Puts a file's bytes in the content, so that a queued send does not depend on the file.
async fn attach(
    content: &mut Content,
    path: &Path,
    capabilities: &Capabilities,
) -> std::io::Result<()> {
    // One byte past the largest limit is enough to have it refused as too large.
    let limit = capabilities.media.iter().map(|limits| limits.bytes as u64).max().unwrap_or(0);
    let mut bytes = Vec::new();
    tokio::fs::File::open(path)
        .await?
        .take(limit.saturating_add(1))
        .read_to_end(&mut bytes)
        .await?;
    if let Some(source) = content.source_mut() {
        *source = Source::bytes(bytes);
    }
    if let Content::Media(media) = content {
        let name = path.file_name().map(|name| name.to_string_lossy().into_owned());
        media.file_name = media.file_name.take().or(name);
    }
    Ok(())
}

impl Locked<'_> {
    /// Adds a send to the next commit, which is a conflict if its idempotency key has been used.
    pub(in crate::engine) fn enqueue(&mut self, outgoing: &Outgoing) -> Ticket {
        if let Some(key) = &outgoing.idempotency_key {
            self.remember(seen::SEND, key, 0);
        }
        let (turn, sender) = outgoing.turn.clone().unzip();
        let (now, bulk) = (self.now, outgoing.bulk);
        for (part, outbound) in (0..).zip(&outgoing.parts) {
            let quote = outgoing.quote.clone().filter(|_| part == 0);
            self.push_queued(Queued {
                outbound: outbound.clone(),
                part,
                turn,
                quote,
                answers: outgoing.answers.clone(),
                bulk,
                queued: now,
                fallback: outgoing.fallback.clone().filter(|_| part == 0),
                asks: outgoing.asks.clone().filter(|_| part as usize + 1 == outgoing.parts.len()),
            });
        }
        if !outgoing.menu.is_empty() {
            let head = &mut self.edit().head;
            head.menus.retain(|menu| menu.offered_to != sender);
            head.menus.drain(..head.menus.len().saturating_sub(MAX_MENUS - 1));
            head.menus.push(Arc::new(Menu {
                send: outgoing.key.clone(),
                queued: now,
                offered_to: sender,
                after_seq: head.last_seq,
                choices: outgoing.menu.clone(),
            }));
        }
        self.ticket(&outgoing.key, Vec::new())
    }

    pub(in crate::engine) fn push_queued(&mut self, queued: Queued) {
        let seq = self.next_seq();
        // A try has to be recorded before it begins. If it can begin now, this write will do.
        let is_next = self.outbox().is_empty()
            && !queued.bulk
            && self.chat.account.recording_rate(&queued).is_none()
            && self.obstacle(&queued).is_none();
        let queued = Arc::new(queued);
        self.put_queued(seq, queued.clone());
        self.edit().outbox.push_back((seq, queued));
        if is_next && self.take_turn_now() {
            self.begin_try(seq);
        }
    }

    /// Stores a part that is about to join the outbox.
    pub(super) fn put_queued(&mut self, seq: u64, queued: Arc<Queued>) {
        self.keep(Key::numbered(self.owner(), Kind::Outbox, seq), queued, self.outbox().is_empty());
    }
}

impl Engine {
    pub(in crate::engine) async fn lock_to_send(
        self: &Arc<Self>,
        key: &ChatKey,
        freshness: Freshness,
    ) -> Result<Locked<'_>, SendError> {
        let account = self.account(key.transport(), key.account());
        let account = account.ok_or_else(|| SendError::UnknownAccount(key.clone()))?;
        Ok(self.locate(account, key.id(), freshness).await?)
    }

    /// Whether the access lists let a chat through, with this user in it.
    pub(crate) async fn may_write_to(
        self: &Arc<Self>,
        chat: &ChatKey,
        user: Option<&UserKey>,
    ) -> Result<bool, SendError> {
        let mut locked = self.lock_to_send(chat, Freshness::Assumed).await?;
        Ok(locked.may_write_to(user.map(|user| user.id().into())).await?)
    }
}

pub(crate) async fn queue_outside_turn(
    engine: &Arc<Engine>,
    key: &ChatKey,
    mut draft: Draft,
) -> Result<Ticket, SendError> {
    let chat = engine.lock_to_send(key, Freshness::Assumed).await?.chat;
    let wiring = engine.bot.wiring();
    if draft.phrases().next().is_some() {
        let language = engine.bot.language_of(&wiring, Some(&chat.key), None, None).await?;
        draft = draft.translated(&wiring, || language.tag)?;
    }
    let send_key = Id::of(format_args!("s{:016x}", fastrand::u64(..)));
    let Some(outgoing) =
        Outgoing::prepare(engine, &wiring, &chat, send_key, None, draft.into()).await?
    else {
        return Ok(Ticket::Done(Ok(Delivery::Stopped)));
    };
    loop {
        let mut locked = chat.lock(engine).await?;
        if engine.has_halted() {
            return Err(SendError::NotRunning);
        }
        locked.file_delivered();
        let ticket = locked.enqueue(&outgoing);
        match locked.commit().await? {
            Committed::Done if locked.is_ours() => return Ok(ticket),
            Committed::Done => return Ok(locked.ticket_elsewhere(&outgoing.key)),
            Committed::Conflict(_) => return Ok(Ticket::Done(Ok(Delivery::Duplicate))),
            Committed::Stale => {}
        }
    }
}
