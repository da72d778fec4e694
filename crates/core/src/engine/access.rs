//! The block list and the allow list: stored, and held in memory so that checking costs no read.

use botmesh_spi::{
    Id,
    store::{Batch, Body, Key, Kind, Record, Store, StoreError},
};
use foldhash::HashSet;
use parking_lot::RwLock;

use super::read;

/// The number is stored, as the `seq` of the list's records.
#[derive(Clone, Copy)]
pub(crate) enum List {
    BlockedChats = 0,
    BlockedUsers = 1,
    AllowedChats = 2,
    AllowedUsers = 3,
    /// Has one entry if the allow list is on.
    AllowListOn = 4,
}

#[derive(Default)]
pub(crate) struct AccessLists {
    lists: RwLock<[HashSet<Id>; 5]>,
    /// Keeps memory and the store in the same order.
    changing: tokio::sync::Mutex<()>,
}

impl AccessLists {
    pub(crate) async fn load(&self, store: &dyn Store) -> Result<(), StoreError> {
        let _changing = self.changing.lock().await;
        let mut lists = <[HashSet<Id>; 5]>::default();
        for Record { key, .. } in read::all(store, &Id::EMPTY, Kind::Access).await? {
            if let Some(list) = lists.get_mut(key.seq as usize) {
                list.insert(key.name);
            }
        }
        *self.lists.write() = lists;
        Ok(())
    }

    pub(crate) async fn set(
        &self,
        store: &dyn Store,
        list: List,
        name: Id,
        is_on_it: bool,
    ) -> Result<(), StoreError> {
        let _changing = self.changing.lock().await;
        let key =
            Key { owner: Id::EMPTY, kind: Kind::Access, seq: list as u64, name: name.clone() };
        let mut batch = Batch::default();
        match is_on_it {
            true => batch.put(Record::new(key, Body::new(true))),
            false => batch.delete(key),
        };
        let _unconditional = store.write(batch).await?;
        let list = &mut self.lists.write()[list as usize];
        let _ = if is_on_it { list.insert(name) } else { list.remove(&name) };
        Ok(())
    }

    /// Whether a chat and a user, each given by all its keys, may reach the bot.
    pub(super) fn admit(
        &self,
        chat: impl Iterator<Item = Id> + Clone,
        user: impl Iterator<Item = Id> + Clone,
    ) -> bool {
        fn any_in(list: &HashSet<Id>, mut keys: impl Iterator<Item = Id>) -> bool {
            !list.is_empty() && keys.any(|key| list.contains(&key))
        }
        let [blocked_chats, blocked_users, allowed_chats, allowed_users, on] = &*self.lists.read();
        !any_in(blocked_chats, chat.clone())
            && !any_in(blocked_users, user.clone())
            && (on.is_empty() || any_in(allowed_chats, chat) || any_in(allowed_users, user))
    }
}
