//! Exporting and erasing a user.

mod subject;

use std::sync::{Arc, atomic::Ordering::SeqCst};

use botmesh_internal::records::{Effect, Head, Sealed, Tries};
use botmesh_spi::{
    ChatKind,
    store::{Batch, Key, Kind, Record, StoreError},
};
use foldhash::HashSet;
use serde_json::{Map, Value, json};
use subject::Subject;

use super::{Engine, Records, Space, broadcast, chat::Committed, read};
use crate::{ChatKey, Error, UserKey};

pub(crate) async fn export(store: &Records, user: &UserKey) -> Result<Value, StoreError> {
    let subject = Subject::find(store, user).await?;
    let mut chats = Map::new();
    for (chat, kind) in &subject.chats {
        let head = read::value::<Head>(store, Key::single(&chat.0, Kind::Chat)).await?;
        let records = subject
            .records_in(store, chat, *kind, &head.map(|(head, _)| head).unwrap_or_default())
            .await?;
        if !records.is_empty() {
            chats.insert(chat.to_string(), by_kind(&records)?);
        }
    }
    let records = by_kind(&subject.records(store).await?)?;
    Ok(json!({ "user": subject.user, "records": records, "chats": chats }))
}

/// A list for each kind of record.
fn by_kind(records: &[Record]) -> Result<Value, StoreError> {
    let mut kinds = std::collections::BTreeMap::<_, Vec<Value>>::new();
    for Record { key, body, .. } in records {
        let mut value: Value = match key.kind {
            Kind::Effect => json!(without_shared_values(body.read()?)),
            _ => body.read()?,
        };
        if let (Kind::Chat, Value::Object(head)) = (key.kind, &mut value) {
            // What it carries is listed under its own kind.
            head.remove("pocket");
        }
        let row =
            if key.name.is_empty() { value } else { json!({ "name": key.name, "value": value }) };
        kinds.entry(key.kind.name()).or_default().push(row);
    }
    Ok(json!(kinds))
}

/// A turn's record has a copy of each shared value that it wrote, which may tell of other users.
fn without_shared_values(mut effect: Effect) -> Effect {
    match &mut effect {
        Effect::Updated { name, .. } if Space::is_shared(name) => return Effect::Stored,
        Effect::Once { writes, .. } => writes.retain(|(name, _)| !Space::is_shared(name)),
        _ => {}
    }
    effect
}

pub(crate) async fn erase(engine: &Arc<Engine>, user: &UserKey) -> Result<(), Error> {
    let store = engine.store();
    let subject = Subject::find(store, user).await?;
    let is_direct = |chat: &ChatKey| subject.chats.contains(&(chat.clone(), ChatKind::Direct));
    broadcast::forget(store, is_direct).await?;
    for (key, kind) in &subject.chats {
        erase_in(engine, &subject, key, kind).await?;
    }
    // Until its own chat was erased, a receipt could link an id again.
    for (key, kind) in subject.chats.iter().filter(|(_, kind)| *kind == ChatKind::Direct) {
        let head = read::value::<Head>(store, Key::single(&key.0, Kind::Chat)).await?;
        if head.is_some_and(|(head, _)| head.moved_to.is_some()) {
            erase_in(engine, &subject, key, kind).await?;
        }
    }
    // These go last: they are how an erasure that failed part way finds the chats again. They are
    // read only now, as a turn of theirs could add to them until its chat was erased.
    let mut batch = Batch::default();
    subject.records(store).await?.into_iter().for_each(|record| _ = batch.delete(record.key));
    let _unconditional = store.write(batch).await?;
    engine.relinks.fetch_add(1, SeqCst);
    Ok(())
}

async fn erase_in(
    engine: &Arc<Engine>,
    subject: &Subject,
    key: &ChatKey,
    kind: &ChatKind,
) -> Result<(), Error> {
    let store = engine.store();
    let chat = engine.chat(key).ok_or_else(|| Error::UnknownAccount(key.clone()))?;
    loop {
        let mut locked = chat.lock(engine).await?;
        let records = subject.records_in(store, key, *kind, locked.head()).await?;
        let erased: HashSet<_> = records.into_iter().map(|record| record.key).collect();
        let is_erased = |seq: &u64| erased.contains(&Key::numbered(&key.0, Kind::Outbox, *seq));
        let parts = locked.outbox().iter().filter(|(seq, _)| is_erased(seq));
        let sends: Vec<_> = parts.map(|(_, part)| part.outbound.key.clone()).collect();
        let loses_front = locked.outbox().front().is_some_and(|(seq, _)| is_erased(seq));
        let head = &mut locked.edit().head;
        if loses_front {
            head.tries = Tries::default();
        }
        // A turn of theirs that is running finds that it is over.
        let is_kept = |turn: &Arc<Sealed>| !subject.is(&turn.sender);
        head.sealed.retain(is_kept);
        head.triggers.retain(is_kept);
        head.menus.retain(|menu| menu.offered_to.as_ref().is_none_or(|id| !subject.is(id)));
        head.idle.take_if(|idle| subject.is(&idle.user));
        let keeps_head = *kind != ChatKind::Direct && locked.exists();
        let erasure = locked.erase(erased.into_iter(), keeps_head).await;
        // Even after an error they may be gone, and nothing else would answer for them.
        if !matches!(erasure, Ok(Committed::Stale)) {
            sends.iter().for_each(|send| chat.waiters.stopped(send));
        }
        if erasure? == Committed::Done {
            return Ok(());
        }
    }
}
