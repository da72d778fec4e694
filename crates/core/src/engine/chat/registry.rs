//! The chats that are in memory: those in use, and a bounded number of recent ones.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use botmesh_spi::{Id, store::StoreError};
use foldhash::HashMap;
use parking_lot::Mutex;

use super::{Chat, Committed, Locked};
use crate::{
    ChatKey, Error,
    engine::{Account, Engine, Tenure},
};

/// How many chats are added between one eviction and the next, at least.
const GENERATION: usize = 2048;

pub(in crate::engine) struct Chats(Mutex<Registry>);

struct Registry {
    /// What chats are loaded under.
    tenure: Arc<Tenure>,
    chats: HashMap<Id, Arc<Chat>>,
    evict_at: usize,
}

impl Chats {
    pub(in crate::engine) fn new(tenure: Tenure) -> Self {
        Self(Mutex::new(Registry::new(tenure)))
    }

    /// Forgets every chat, to load it afresh under a new lease.
    pub(in crate::engine) fn begin(&self, tenure: Tenure) {
        let old = std::mem::replace(&mut *self.0.lock(), Registry::new(tenure));
        old.chats.values().for_each(|chat| chat.halt());
    }

    pub(in crate::engine) fn tenure(&self) -> Arc<Tenure> {
        self.0.lock().tenure.clone()
    }

    pub(in crate::engine) fn loaded(&self, key: &ChatKey) -> Option<Arc<Chat>> {
        self.0.lock().chats.get(&key.0).cloned()
    }

    /// The chat with exactly this id. It need not be stored, and is not read until it is locked.
    pub(in crate::engine) fn get(&self, account: &Arc<Account>, id: &str) -> Arc<Chat> {
        let owner = account.owner(id);
        if let Some(chat) = self.0.lock().chats.get(&owner) {
            chat.used.store(true, Relaxed);
            return chat.clone();
        }
        let shares_rate = !account.channel.capabilities.rates.per_thread;
        let parent =
            account.channel.transport.parent_chat(id).filter(|it| shares_rate && *it != id);
        let parent = parent.map(|parent| self.get(account, parent));
        let mut registry = self.0.lock();
        let new = Arc::new(Chat::new(
            ChatKey(owner.clone()),
            account.clone(),
            parent,
            registry.tenure.clone(),
        ));
        let chat = registry.chats.entry(owner).or_insert(new).clone();
        let evicted = registry.evict();
        drop(registry);
        drop(evicted);
        chat
    }

    /// In a fixed order, so that a seeded run goes the same way each time.
    pub(in crate::engine) fn all(&self) -> Vec<Arc<Chat>> {
        let mut all: Vec<_> = self.0.lock().chats.values().cloned().collect();
        all.sort_unstable_by(|a, b| a.key.cmp(&b.key));
        all
    }
}

impl Registry {
    fn new(tenure: Tenure) -> Self {
        Self { tenure: tenure.into(), chats: HashMap::default(), evict_at: 0 }
    }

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

/// How sure a caller has to be that no other replica has changed a chat.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::engine) enum Freshness {
    /// It will write, and a stale copy cannot be committed.
    Assumed,
    /// It may act on what it reads without writing.
    Checked,
}

impl Engine {
    /// Locks a chat that the application names, perhaps by an alias, as it is at this moment.
    pub(crate) async fn lock(self: &Arc<Self>, key: &ChatKey) -> Result<Locked<'_>, Error> {
        let account = self.account(key.transport(), key.account());
        Ok(self
            .locate(
                account.ok_or_else(|| Error::UnknownAccount(key.clone()))?,
                key.id(),
                Freshness::Checked,
            )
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
        freshness: Freshness,
    ) -> Result<Locked<'_>, StoreError> {
        let mut chat = self.chats.get(account, id);
        loop {
            if freshness == Freshness::Checked {
                chat.doubt_among_replicas();
            }
            let locked = chat.lock(self).await?;
            match &locked.head().moved_to {
                Some(id) => chat = self.chats.get(account, id),
                None => return Ok(locked),
            }
        }
    }
}
