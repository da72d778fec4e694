//! Listing the stored chats, and reading their queues and files.

use std::sync::Arc;

use botmesh_internal::records::{Head, Person, Queued};
use botmesh_spi::{
    Attachment, Entry, Id, Outbound, Sender, Timestamp,
    store::{Key, Kind, Scan, StoreError},
};
use bytes::Bytes;

use crate::{
    Bot, ChatKey, Error, HandedOff, UserKey,
    engine::{
        read,
        transcript::{self, Page},
    },
};

/// A stored chat, at a glance.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ChatSummary {
    /// Its key.
    pub chat: ChatKey,
    /// Its name, if the platform gives one.
    pub title: Option<Id>,
    /// The user of a direct chat. A group has none.
    pub user: Option<UserKey>,
    /// What the platform last said of that user.
    pub sender: Option<Sender>,
    /// When it was first stored.
    pub created: Timestamp,
    /// Set while a person has it.
    pub handoff: Option<HandedOff>,
    /// The chats that turned out to be this one. Each keeps its
    /// [earlier transcript](Bot::merged_transcript).
    pub merged: Vec<ChatKey>,
}

impl Bot {
    /// The names of its transports, each once.
    pub fn transports(&self) -> Vec<&str> {
        let mut names: Vec<_> = self.0.transports.iter().map(|it| it.name()).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// Up to `limit` of the stored chats, or of one transport's, in the order of their keys. For the next
    /// page, pass the last one's as `after`.
    pub async fn chats(
        &self,
        transport: Option<&str>,
        after: Option<&ChatKey>,
        limit: usize,
    ) -> Result<Vec<ChatSummary>, Error> {
        let prefix = transport.map_or(String::new(), |name| format!("{name}/"));
        let mut after = after.map_or(Id::EMPTY, |chat| chat.0.clone()).max(prefix.as_str().into());
        let mut found = Vec::new();
        // An alias has a record too, and is left out.
        while found.len() < limit {
            let mut owners =
                self.0.store.chats(&after, (limit - found.len()).min(read::PAGE)).await?;
            owners.retain(|owner| owner.starts_with(&prefix));
            let Some(last) = owners.last() else { break };
            after = last.clone();
            found.extend(self.summarise(owners).await?);
        }
        Ok(found)
    }

    /// As [`chats`](Self::chats), of those that people have.
    pub async fn handed_off_chats(
        &self,
        after: Option<&ChatKey>,
        limit: usize,
    ) -> Result<Vec<ChatSummary>, Error> {
        let (mut after, mut found) = (after.cloned(), Vec::new());
        while found.len() < limit {
            let wanted = (limit - found.len()).min(read::PAGE);
            let listed = self.handoffs(after.as_ref(), wanted).await?;
            let is_last = listed.len() < wanted;
            after = listed.last().map(|it| it.chat.clone());
            let chats = self.summarise(listed.into_iter().map(|it| it.chat.0).collect()).await?;
            // One may have been given back since it was listed.
            found.extend(chats.into_iter().filter(|it| it.handoff.is_some()));
            if is_last {
                break;
            }
        }
        Ok(found)
    }

    /// The chat with this key or alias, if it is stored.
    pub async fn chat(&self, chat: &ChatKey) -> Result<Option<ChatSummary>, Error> {
        let (ChatKey(owner), _) = read::head(&self.0.store, chat).await?;
        Ok(self.summarise(vec![owner]).await?.pop())
    }

    async fn summarise(&self, owners: Vec<Id>) -> Result<Vec<ChatSummary>, StoreError> {
        let keys: Vec<_> = owners.iter().map(|owner| Key::single(owner, Kind::Chat)).collect();
        let mut chats = Vec::new();
        for record in self.0.store.get(&keys).await?.into_iter().flatten() {
            let (chat, head) = (ChatKey(record.key.owner), record.body.read::<Head>()?);
            let user = read::user_of(&chat, &head);
            let Head { moved_to: None, title, created, handoff, merged, .. } = head else {
                continue;
            };
            let merged = merged
                .iter()
                .map(|id| ChatKey::new(chat.transport(), chat.account(), id))
                .collect();
            let handoff = handoff.map(|it| HandedOff::new(chat.clone(), Arc::unwrap_or_clone(it)));
            chats.push(ChatSummary { chat, title, user, sender: None, created, handoff, merged });
        }
        let (keys, senders): (Vec<_>, Vec<_>) = (chats.iter_mut())
            .filter_map(|it| {
                Some((Key::single(&it.user.as_ref()?.0, Kind::Contact), &mut it.sender))
            })
            .unzip();
        for (record, sender) in self.0.store.get(&keys).await?.into_iter().zip(senders) {
            let person = record.map(|record| record.body.read::<Arc<Person>>()).transpose()?;
            *sender = person.map(|person| person.sender.clone());
        }
        Ok(chats)
    }

    /// As [`transcript`](Self::transcript), of what was said in a chat before it was
    /// [merged](ChatSummary::merged) into another. It is empty for any other chat.
    pub async fn merged_transcript(
        &self,
        chat: &ChatKey,
        before: Option<u64>,
        limit: usize,
    ) -> Result<Vec<Entry>, Error> {
        let store = &self.0.store;
        let head = read::value::<Head>(store, Key::single(&chat.0, Kind::Chat)).await?;
        let head = head.map(|(head, _)| head).filter(|head| head.moved_to.is_some());
        Ok(transcript::page_under(store, chat.clone(), head, Page::Before(before), limit).await?)
    }

    /// The next `limit` parts that wait to go out in a chat. Each joins the
    /// [transcript](Self::transcript) once it is sent or given up on.
    pub async fn queued(&self, chat: &ChatKey, limit: usize) -> Result<Vec<Arc<Outbound>>, Error> {
        let (ChatKey(owner), head) = read::head(&self.0.store, chat).await?;
        let (pocket, scan) =
            (head.unwrap_or_default().pocket, Scan::new(&owner, Kind::Outbox, limit));
        let records =
            read::with_pocket(&self.0.store, &pocket, &scan).await?.into_iter().take(limit);
        records.map(|record| Ok(record.body.read::<Arc<Queued>>()?.outbound.clone())).collect()
    }

    /// Fetches a file that came in a chat, up to
    /// [`Config::max_download_bytes`](crate::Config::max_download_bytes).
    pub async fn download(&self, chat: &ChatKey, attachment: &Attachment) -> Result<Bytes, Error> {
        let engine = self.running()?;
        let (account, address) = engine.lock(chat).await?.destination();
        account.download(&engine, &address, attachment).await
    }
}
