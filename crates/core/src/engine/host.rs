//! The engine as a transport sees it.

use std::{sync::Arc, time::Duration};

use botmesh_spi::{
    Blob, BoxFuture, Connection, Entry, Event, Host, HostError, Id, Note, Other, Said, Source,
    Timestamp, TransportError,
    store::{Batch, Body, Key, Kind, Record, StoreError},
};
use bytes::Bytes;

use super::{
    Engine,
    chat::Freshness,
    read,
    transcript::{self, Page},
};
use crate::{Bot, ChatKey, Error};

/// How many rows `follow` returns at a time.
const FOLLOW_PAGE: usize = 100;

pub(super) struct EngineHost {
    pub(super) bot: Bot,
    /// Which of the bot's transports this is for.
    pub(super) index: usize,
}

impl EngineHost {
    fn name(&self) -> &str {
        self.bot.0.transports[self.index].name()
    }

    fn engine(&self) -> Result<Arc<Engine>, HostError> {
        self.bot.engine().filter(|engine| engine.is_running()).ok_or(HostError::Stopping)
    }

    fn owner(&self, note: Note<'_>) -> Id {
        ChatKey::new(self.name(), note.account, note.chat.unwrap_or_default()).0
    }

    fn key(&self, note: Note<'_>) -> Key {
        Key::named(&self.owner(note), Kind::Note, note.name)
    }

    fn record(&self, note: Note<'_>, value: Bytes) -> Record {
        note_record(&self.owner(note), note.name, Blob(value), self.bot.now())
    }
}

/// Its version is when it was saved, which is what retention goes by.
pub(super) fn note_record(owner: &Id, name: &str, value: Blob, now: Timestamp) -> Record {
    Record::new(Key::named(owner, Kind::Note, name), Body::new(value))
        .version(now.as_millis().unsigned_abs())
}

/// Where a transport may have kept the files of a transcript row.
pub(super) fn file_notes(chat: &Id, said: &Said) -> Vec<Key> {
    let key = |id: &Id| Key::named(chat, Kind::Note, Note::name_of_file(id));
    match said {
        Said::User(it) | Said::Agent(it) => {
            it.message.attachments().map(|file| key(&file.id)).collect()
        }
        Said::Bot(it) => match it.content.clone().source_mut() {
            Some(Source::Id(id)) => vec![key(id)],
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}

/// Where the transport and the engine may have kept something about a message that the bot sent.
pub(super) fn sent_notes(chat: &Id, message: &Id) -> [Key; 2] {
    [Key::named(chat, Kind::Note, Note::name_of_sent(message)), fallback_note(chat, message)]
}

/// Where a sent message's fallback waits for news that the reply window had closed.
pub(super) fn fallback_note(chat: &Id, message: &Id) -> Key {
    Key::named(chat, Kind::Note, format!("botmesh.fallback:{message}"))
}

fn logged(err: StoreError) -> HostError {
    tracing::error!(%err, "the store failed a transport");
    HostError::Store
}

impl Host for EngineHost {
    fn admit(&self, events: Vec<Event>) -> BoxFuture<'_, Result<(), HostError>> {
        Box::pin(async { self.engine()?.admit(self.index, events).await })
    }

    fn report(&self, error: TransportError) {
        self.bot.report(Error::Transport { transport: self.name().into(), error }.into(), None);
    }

    fn announce(&self, account: &str, news: Other) {
        let (transport, account) = (self.name().into(), account.into());
        self.bot.emit(|| crate::Event::Announcement { transport, account, news });
    }

    fn connection(&self, account: &str, state: Connection) {
        let transport = self.name();
        if let Some(engine) = self.bot.engine()
            && let Some(account) = engine.account(transport, account)
        {
            account.set_available(&engine, state == Connection::Connected);
        }
        tracing::info!(transport, account, ?state, "the connection changed");
        let (transport, account) = (transport.into(), account.into());
        self.bot.emit(|| crate::Event::Connection { transport, account, state });
    }

    fn load<'a>(&'a self, note: Note<'a>) -> BoxFuture<'a, Result<Option<Bytes>, HostError>> {
        Box::pin(async move {
            let found = read::value(&self.bot.0.store, self.key(note)).await.map_err(logged)?;
            Ok(found.map(|(Blob(value), _)| value))
        })
    }

    fn save<'a>(
        &'a self,
        note: Note<'a>,
        value: Bytes,
        lifetime: Option<Duration>,
    ) -> BoxFuture<'a, Result<(), HostError>> {
        Box::pin(async move {
            let expiry = lifetime.map(|lifetime| self.bot.0.clock.now() + lifetime);
            let mut batch = Batch::default();
            batch.put(self.record(note, value).due(expiry));
            self.bot.0.store.write(batch).await.map(drop).map_err(logged)
        })
    }

    fn load_or_save<'a>(
        &'a self,
        note: Note<'a>,
        value: Bytes,
    ) -> BoxFuture<'a, Result<Bytes, HostError>> {
        Box::pin(async move {
            let saved = read::value_or_put(&self.bot.0.store, self.record(note, value)).await;
            saved.map(|Blob(value)| value).map_err(logged)
        })
    }

    fn load_all<'a>(
        &'a self,
        notes: &'a [Note<'a>],
    ) -> BoxFuture<'a, Result<Vec<Option<Bytes>>, HostError>> {
        Box::pin(async move {
            let keys: Vec<_> = notes.iter().map(|note| self.key(*note)).collect();
            let records = self.bot.0.store.get(&keys).await.map_err(logged)?;
            let value =
                |record: Record| record.body.read().map(|Blob(value)| value).map_err(logged);
            records.into_iter().map(|record| record.map(value).transpose()).collect()
        })
    }

    fn save_all<'a>(
        &'a self,
        changes: &'a [(Note<'a>, Option<Bytes>)],
    ) -> BoxFuture<'a, Result<(), HostError>> {
        Box::pin(async move {
            let mut batch = Batch::default();
            for (note, value) in changes {
                match value {
                    Some(value) => batch.put(self.record(*note, value.clone())),
                    None => batch.delete(self.key(*note)),
                };
            }
            self.bot.0.store.write(batch).await.map(drop).map_err(logged)
        })
    }

    fn forget<'a>(&'a self, prefix: Note<'a>) -> BoxFuture<'a, Result<(), HostError>> {
        Box::pin(async move {
            let (store, mut doomed) = (&self.bot.0.store, Vec::new());
            let listing =
                read::each(store, &self.owner(prefix), Kind::Note, |Record { key, .. }| {
                    doomed.extend(key.name.starts_with(prefix.name).then_some(key));
                    Ok(())
                })
                .await;
            listing.map_err(logged)?;
            for keys in doomed.chunks(read::PAGE) {
                let mut batch = Batch::default();
                keys.iter().for_each(|key| _ = batch.delete(key.clone()));
                let _unconditional = store.write(batch).await.map_err(logged)?;
            }
            Ok(())
        })
    }

    fn linked_ids<'a>(
        &'a self,
        account: &'a str,
        id: &'a str,
    ) -> BoxFuture<'a, Result<Vec<Id>, HostError>> {
        Box::pin(async move {
            // The last sends are made while the bot stops.
            let engine = self.bot.engine().ok_or(HostError::Stopping)?;
            let Some(account) = engine.account(self.name(), account) else {
                return Ok(vec![id.into()]);
            };
            let mut chat = engine.locate(account, id, Freshness::Checked).await.map_err(logged)?;
            let user = chat.person(&id.into()).await.map_err(logged)?;
            let mut ids = vec![chat.address()];
            for id in [&chat.chat.id].into_iter().chain(&chat.head().aliases).chain(user.ids()) {
                if !ids.contains(id) {
                    ids.push(id.clone());
                }
            }
            Ok(ids)
        })
    }

    fn is_durable(&self) -> bool {
        self.bot.0.store.is_durable()
    }

    fn history<'a>(
        &'a self,
        account: &'a str,
        chat: &'a str,
        before: Option<u64>,
        limit: usize,
    ) -> BoxFuture<'a, Result<Vec<Entry>, HostError>> {
        Box::pin(async move {
            let chat = ChatKey::new(self.name(), account, chat);
            transcript::page(&self.bot.0.store, &chat, Page::Before(before), limit)
                .await
                .map_err(logged)
        })
    }

    fn follow<'a>(
        &'a self,
        account: &'a str,
        chat: &'a str,
        after: u64,
    ) -> BoxFuture<'a, Result<Vec<Entry>, HostError>> {
        Box::pin(async move {
            let engine = self.engine()?;
            let account = engine.account(self.name(), account).ok_or(HostError::Stopping)?;
            let mut scanned = None;
            loop {
                let locked =
                    engine.locate(account, chat, Freshness::Assumed).await.map_err(logged)?;
                let (chat, last_seq) = (locked.chat.clone(), locked.head().last_seq);
                let changed = chat.changed.notified();
                drop(locked);
                if !engine.is_running() {
                    return Err(HostError::Stopping);
                }
                if scanned.replace((chat.key.clone(), last_seq)) != scanned {
                    let page = transcript::page(
                        engine.store(),
                        &chat.key,
                        Page::After(after),
                        FOLLOW_PAGE,
                    );
                    let entries = page.await.map_err(logged)?;
                    if !entries.is_empty() {
                        return Ok(entries);
                    }
                }
                chat.wait_for(changed).await;
            }
        })
    }
}
