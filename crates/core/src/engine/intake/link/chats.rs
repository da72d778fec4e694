//! Makes several ids one chat.

use std::sync::Arc;

use botmesh_internal::records::{Handoff, Waiting};
use botmesh_spi::{
    ChatKind, Id, Said, Status, Timestamp,
    store::{Kind, StoreError},
};

use super::copy_missing;
use crate::{
    ConversationEnding,
    engine::{
        Account, Engine,
        chat::{Chat, Committed, Freshness, Locked, Unread},
    },
};

/// How sure a link is that its chat is there, and where.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::engine) enum Link {
    /// Something has happened in the chat. If the address is new to it, sends go there from now on.
    Heard,
    /// The platform has only said what became of a send. That moves no chat, and must not bring back one
    /// that has been erased.
    Reported,
}

/// Makes `address` and `aliases` one chat, and returns whether there now is one.
pub(in crate::engine) async fn link_chat(
    engine: &Arc<Engine>,
    account: &Arc<Account>,
    address: &Id,
    aliases: &[Id],
    link: Link,
) -> Result<bool, StoreError> {
    let ids = || aliases.iter().chain([address]);
    loop {
        let mut chats = Vec::new();
        for id in ids() {
            chats.push(engine.locate(account, id, Freshness::Checked).await?.chat);
        }
        let mut locks = lock_all(engine, chats).await?;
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
        let [keeper, others @ ..] = locks.as_mut_slice() else { return Ok(false) };
        match link {
            Link::Reported if !keeper.exists() => return Ok(false),
            Link::Heard if !keeper.is_called(address) => keeper.readdress(address, keeper.now),
            _ => {}
        }
        for other in others {
            absorb(keeper, other).await?;
        }
        // An erasure that was cut short can leave an id pointing to a chat that does not list it.
        for id in ids() {
            if !keeper.is_called(id) {
                keeper.edit().head.aliases.push(id.clone());
            }
        }
        if Locked::commit_together(&mut locks).await? == Committed::Done {
            return Ok(true);
        }
    }
}

/// Locks are taken in the order of their keys, so that two links cannot deadlock.
async fn lock_all(
    engine: &Arc<Engine>,
    mut chats: Vec<Arc<Chat>>,
) -> Result<Vec<Locked<'_>>, StoreError> {
    chats.sort_by(|a, b| a.key.cmp(&b.key));
    chats.dedup_by(|a, b| a.key == b.key);
    let mut locks = Vec::new();
    for chat in &chats {
        locks.push(chat.lock(engine).await?);
    }
    Ok(locks)
}

/// Passes on what a chat has been left with since it was merged into another, if it has been, and a
/// part that it has sent since.
pub(in crate::engine) async fn hand_over(
    engine: &Arc<Engine>,
    chat: &Arc<Chat>,
    sent: Option<&Said>,
) -> Result<(), StoreError> {
    loop {
        let keeper = engine.locate(&chat.account, chat.key.id(), Freshness::Assumed).await?.chat;
        let mut locks = lock_all(engine, vec![keeper, chat.clone()]).await?;
        locks.sort_by_key(|locked| locked.chat.key == chat.key);
        let [keeper, other] = locks.as_mut_slice() else { return Ok(()) };
        if keeper.head().moved_to.is_some() {
            continue;
        }
        if !keeper.exists() {
            return Ok(());
        }
        if let Some(sent) = sent {
            keeper.append(Status::Sent, sent.clone(), None);
        }
        take_over(keeper, other);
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

/// Moves a handoff, an opt-out, menus, triggers and waiting conversations to where the messages now arrive.
fn take_over(keeper: &mut Locked<'_>, other: &mut Locked<'_>) {
    match (keeper.head().handoff.is_some(), other.head().handoff.is_some()) {
        (true, false) => other.silence(None),
        (false, true) => keeper.silence(None),
        _ => {}
    }
    let (theirs, head) = (&mut other.edit().head, &mut keeper.edit().head);
    head.opted_out |= std::mem::take(&mut theirs.opted_out);
    head.heard = head.heard.max(theirs.heard);
    head.idle = head.idle.take().or(theirs.idle.take());
    for mut menu in std::mem::take(&mut theirs.menus) {
        let moved = Arc::make_mut(&mut menu);
        moved.after_seq = head.last_seq;
        // The one user of a direct chat may have been known by another id.
        moved.offered_to.take_if(|_| head.kind == ChatKind::Direct);
        head.menus.push(menu);
    }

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

impl Locked<'_> {
    /// Has sends go to `address`, where the user is known to have been at that time.
    pub(in crate::engine::intake) fn readdress(&mut self, address: &Id, at: Timestamp) {
        let head = &mut self.edit().head;
        (head.address, head.addressed) = (Some(address.clone()), at);
    }
}
