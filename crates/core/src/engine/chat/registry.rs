//! The chats that are in memory: those in use, and a bounded number of recent ones.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use botmesh_spi::{Id, store::StoreError};
use foldhash::HashMap;
use parking_lot::Mutex;

use super::{Chat, Committed, Locked};
use crate::{
    ChatKey, Error,
    engine::{Account, Engine},
};

/// How many chats are added between one eviction and the next, at least.
const GENERATION: usize = 2048;

#[derive(Default)]
pub(in crate::engine) struct Chats(Mutex<Registry>);

#[derive(Default)]
struct Registry {
    chats: HashMap<Id, Arc<Chat>>,
    evict_at: usize,
}

impl Chats {
    /// The chat with exactly this id. It need not be stored, and is not read until it is locked.
    pub(in crate::engine) fn get(&self, account: &Arc<Account>, id: &str) -> Arc<Chat> {
        let owner = account.owner(id);
        if let Some(chat) = self.0.lock().chats.get(&owner) {
            chat.used.store(true, Relaxed);
            return chat.clone();
        }
        let parent = account.channel.transport.parent_chat(id).filter(|parent| *parent != id);
        let parent = parent.map(|parent| self.get(account, parent));
        let new = Arc::new(Chat::new(ChatKey(owner.clone()), account.clone(), parent));
        let mut registry = self.0.lock();
        let chat = registry.chats.entry(owner).or_insert(new).clone();
        let evicted = registry.evict();
        drop(registry);
        drop(evicted);
        chat
    }

    pub(in crate::engine) fn all(&self) -> Vec<Arc<Chat>> {
        self.0.lock().chats.values().cloned().collect()
    }
}

impl Registry {
    /// Now and then, removes the chats that nobody holds and that were not used since the last
    /// time.
    fn evict(&mut self) -> Vec<Arc<Chat>> {
        if self.chats.len() < self.evict_at {
            return Vec::new();
        }
        let is_idle =
            |chat: &Arc<Chat>| !chat.used.swap(false, Relaxed) && Arc::strong_count(chat) == 1;
        let evicted =
            self.chats.extract_if(|_, chat| is_idle(chat)).map(|(_, chat)| chat).collect();
        self.evict_at = self.chats.len() + GENERATION.max(self.chats.len() / 2);
        evicted
    }
}

impl Engine {
    /// Locks a chat that the application names, perhaps by an alias.
    pub(crate) async fn lock(self: &Arc<Self>, key: &ChatKey) -> Result<Locked<'_>, Error> {
        let account = self.account(key.transport(), key.account());
        Ok(self
            .locate(account.ok_or_else(|| Error::UnknownAccount(key.clone()))?, key.id())
            .await?)
    }

    /// Changes such a chat. Unlike a turn, the caller hears of it if the store fails.
    pub(crate) async fn change<R>(
        self: &Arc<Self>,
        key: &ChatKey,
        change: impl Fn(&mut Locked<'_>) -> R,
    ) -> Result<R, Error> {
        loop {
            let mut locked = self.lock(key).await?;
            let result = change(&mut locked);
            if locked.commit().await? == Committed::Done {
                return Ok(result);
            }
        }
    }

    /// Locks the chat that this id, or whatever it turned out to be an alias of, belongs to.
    pub(in crate::engine) async fn locate(
        self: &Arc<Self>,
        account: &Arc<Account>,
        id: &str,
    ) -> Result<Locked<'_>, StoreError> {
        let mut chat = self.chats.get(account, id);
        loop {
            let locked = chat.lock(self).await?;
            match &locked.head().moved_to {
                Some(id) => chat = self.chats.get(account, id),
                None => return Ok(locked),
            }
        }
    }
}
