//! Makes several ids one identity.
//!
//! The oldest stored identity keeps its id, and the record at each other id points to it. Where two
//! both have a value under one key, the older one's wins.

use std::sync::{Arc, atomic::Ordering::SeqCst};

use botmesh_internal::records::{Handoff, Waiting};
use botmesh_spi::{
    Id, Sender, Timestamp,
    store::{Batch, Kind, Store, StoreError, Written},
};
use foldhash::HashSet;

use super::Known;
use crate::{
    ConversationEnding,
    engine::{
        Account, Engine,
        chat::{Committed, Freshness, Locked, Unread},
        read,
    },
};

/// Makes `address` and `aliases` one chat. If `address` is new to it, sends go there from now on.
pub(in crate::engine) async fn link_chat(
    engine: &Arc<Engine>,
    account: &Arc<Account>,
    address: &Id,
    aliases: &[Id],
) -> Result<(), StoreError> {
    loop {
        let mut chats = Vec::new();
        for id in aliases.iter().chain([address]) {
            chats.push(engine.locate(account, id, Freshness::Assumed).await?.chat);
        }
        // Locks are taken in the order of their keys, so that two links cannot deadlock.
        chats.sort_by(|a, b| a.key.cmp(&b.key));
        chats.dedup_by(|a, b| a.key == b.key);
        let mut locks = Vec::new();
        for chat in &chats {
            locks.push(chat.lock(engine).await?);
        }
        if locks.iter().any(|locked| locked.head().moved_to.is_some()) {
            continue;
        }
        locks.sort_by_key(|locked| {
            (
                !locked.exists(),
                locked.exists().then(|| locked.head().created),
                !locked.is_called(address),
            )
        });
        let [keeper, others @ ..] = locks.as_mut_slice() else { return Ok(()) };
        if !keeper.is_called(address) {
            keeper.edit().head.address = Some(address.clone());
        }
        for other in others {
            absorb(keeper, other).await?;
        }
        if Locked::commit_together(&mut locks).await? == Committed::Done {
            return Ok(());
        }
    }
}

/// The other chat keeps its transcript, and finishes any sealed turn and queued sends by itself.
async fn absorb(keeper: &mut Locked<'_>, other: &mut Locked<'_>) -> Result<(), StoreError> {
    let other_id = Id::from(other.chat.key.id());
    if other.exists() {
        let (from, to) = (other.owner(), keeper.owner().clone());
        copy_missing(keeper.engine.store(), Kind::State, from, &to, &mut keeper.batch).await?;
        let merged = other.head().merged.iter().chain([&other_id]).cloned();
        keeper.edit().head.merged.extend(merged);
        take_over(keeper, other);
    }
    keeper.edit().head.aliases.extend(other.head().aliases.iter().cloned().chain([other_id]));
    other.edit().head.moved_to = Some(keeper.chat.key.id().into());

    let mut unread: Vec<_> = other.inbox().iter().cloned().collect();
    unread.sort_by_key(|unread| unread.seq);
    other.edit().inbox.reload([]);
    for Unread { seq, arrived, touched, revision, item, .. } in unread {
        other.delete(Kind::Inbox, seq);
        let seq = keeper.next_seq();
        keeper.put_unread(seq, Waiting { inbound: item, arrived, touched, revision });
    }
    Ok(())
}

/// Moves a handoff, an opt-out, triggers and waiting conversations to where the messages now arrive.
fn take_over(keeper: &mut Locked<'_>, other: &mut Locked<'_>) {
    match (keeper.head().handoff.is_some(), other.head().handoff.is_some()) {
        (true, false) => other.silence(None),
        (false, true) => keeper.silence(None),
        _ => {}
    }
    let (theirs, head) = (other.head(), &mut keeper.edit().head);
    head.opted_out |= theirs.opted_out;
    head.heard = head.heard.max(theirs.heard);
    head.idle = head.idle.take().or(other.edit().head.idle.take());

    for mut trigger in std::mem::take(&mut other.edit().head.triggers) {
        Arc::make_mut(&mut trigger).number = keeper.next_seq();
        keeper.edit().head.triggers.push(trigger);
    }
    let in_use = other.conversation_in_use();
    let waiting =
        other.conversations().iter().filter(|it| Some(&it.participant) != in_use.as_ref());
    for mut paused in waiting.cloned().collect::<Vec<_>>() {
        if keeper.conversations().get(&paused.participant).is_some() {
            other.end_conversation(&paused.participant, ConversationEnding::Cancelled);
            continue;
        }
        other.take_conversation(&paused.participant);
        // Sequence numbers are each chat's own.
        let asking = Arc::make_mut(&mut paused).wait.question.iter_mut();
        asking.flat_map(|it| &mut it.asked).for_each(|it| it.after_seq = keeper.head().last_seq);
        keeper.put_conversation(paused);
    }
    if let Some(handoff) = other.head().handoff.clone() {
        other.set_handoff(None);
        let ends = |it: &Handoff| it.until.unwrap_or(Timestamp::from_millis(i64::MAX));
        if keeper.head().handoff.as_deref().is_none_or(|own| ends(own) < ends(&handoff)) {
            keeper.set_handoff(Some(Arc::unwrap_or_clone(handoff)));
        }
    }
    if keeper.head().handoff.is_some() {
        keeper.end_conversations(
            keeper.conversation_in_use().as_ref(),
            ConversationEnding::Cancelled,
        );
    }
}

/// Makes all of a sender's ids one user, and returns that user.
pub(in crate::engine) async fn link_person(
    engine: &Engine,
    account: &Account,
    sender: &Sender,
) -> Result<Known, StoreError> {
    let store = engine.store();
    loop {
        let mut people = Vec::<Known>::new();
        for id in [&sender.id].into_iter().chain(&sender.aliases) {
            let known = Known::read(engine, account, id).await?;
            if people.iter().all(|other| other.id() != known.id()) {
                people.push(known);
            }
        }
        people.sort_by_key(|known| {
            (known.version.is_none(), known.version.map(|_| known.person.created))
        });
        let mut keeper = people.remove(0);
        let was_stored = keeper.version.is_some();
        if people.is_empty() {
            return Ok(keeper);
        }

        let mut batch = Batch::default();
        for other in &mut people {
            // The application can give a profile to someone who has never written.
            let (from, to) = (account.owner(other.id()), account.owner(keeper.id()));
            copy_missing(store, Kind::Profile, &from, &to, &mut batch).await?;
            if other.version.is_some() {
                copy_missing(store, Kind::Member, &from, &to, &mut batch).await?;
            }
            other.change(account, &mut batch, |person| person.moved_to = Some(keeper.id().clone()));
        }
        keeper.change(account, &mut batch, |person| {
            person.sender.aliases.extend(people.iter().flat_map(Known::ids).cloned());
            person.met |= people.iter().any(|other| other.person.met);
        });
        if store.write(batch).await? == Written::Applied {
            engine.relinks.fetch_add(u64::from(was_stored), SeqCst);
            return Ok(keeper);
        }
    }
}

impl Locked<'_> {
    /// Moves what a user wrote here under their other ids into their one queue, and returns whether
    /// there was any.
    pub(super) fn gather_unread(&mut self, known: &Known) -> bool {
        let aliases = known.person.sender.aliases.iter();
        let strays: Vec<_> = aliases.flat_map(|alias| self.inbox().of(alias)).cloned().collect();
        let found_any = !strays.is_empty();
        for Unread { seq, arrived, touched, revision, item: mut inbound, .. } in strays {
            self.edit().inbox.remove(&inbound.sender.id, seq);
            Arc::make_mut(&mut inbound).sender = known.describe(&inbound.sender);
            self.put_unread(seq, Waiting { inbound, arrived, touched, revision });
        }
        found_any
    }
}

async fn copy_missing(
    store: &dyn Store,
    kind: Kind,
    from: &Id,
    to: &Id,
    batch: &mut Batch,
) -> Result<(), StoreError> {
    let records = read::all(store, from, kind).await?;
    if records.is_empty() {
        return Ok(());
    }
    let present: HashSet<_> =
        read::all(store, to, kind).await?.into_iter().map(|record| record.key.name).collect();
    for mut record in records {
        if !present.contains(&record.key.name) {
            record.key.owner = to.clone();
            batch.put(record);
        }
    }
    Ok(())
}
