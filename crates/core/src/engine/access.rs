//! The block list and the allow list: stored, and held in memory so that checking costs no read.

use botmesh_spi::{
    Id,
    store::{Batch, Body, Key, Kind, Record, StoreError},
};
use foldhash::HashSet;
use parking_lot::{Mutex, RwLock};

use super::{Engine, Records, read};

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

/// A record that changes whenever the lists do, by which other replicas notice.
pub(super) fn version_key() -> Key {
    Key::named(&Id::EMPTY, Kind::Setting, "access")
}

impl Engine {
    /// Reads the lists again if another replica has changed them.
    pub(super) async fn refresh_access(&self) -> Result<(), StoreError> {
        let (access, store) = (&self.bot.0.access, self.store());
        if self.cluster.is_some()
            && read::record(store, version_key()).await?.map(|it| it.version) != access.version()
        {
            access.load(store).await?;
        }
        Ok(())
    }
}

#[derive(Default)]
pub(crate) struct AccessLists {
    lists: RwLock<[HashSet<Id>; 5]>,
    /// The version of the record at [`version_key`] when the lists were read.
    version: Mutex<Option<u64>>,
    /// Keeps memory and the store in the same order.
    changing: tokio::sync::Mutex<()>,
}

impl AccessLists {
    pub(crate) async fn load(&self, store: &Records) -> Result<(), StoreError> {
        let _changing = self.changing.lock().await;
        let version = read::record(store, version_key()).await?.map(|record| record.version);
        if version.is_some() && version == self.version() {
            return Ok(());
        }
        let mut lists = <[HashSet<Id>; 5]>::default();
        for Record { key, .. } in read::all(store, &Id::EMPTY, Kind::Access).await? {
            if let Some(list) = lists.get_mut(key.seq as usize) {
                list.insert(key.name);
            }
        }
        *self.lists.write() = lists;
        *self.version.lock() = version;
        Ok(())
    }

    pub(super) fn version(&self) -> Option<u64> {
        *self.version.lock()
    }

    pub(crate) async fn set(
        &self,
        store: &Records,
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
        batch.put(Record::new(version_key(), Body::new(true)).version(read::random_version()));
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
        let lists = self.lists.read();
        let [blocked_chats, blocked_users, ..] = &*lists;
        !any_in(blocked_chats, chat.clone())
            && !any_in(blocked_users, user.clone())
            && is_allowed(&lists, chat, user)
    }

    /// The same, by the allow list alone.
    pub(super) fn allows(
        &self,
        chat: impl Iterator<Item = Id>,
        user: impl Iterator<Item = Id>,
    ) -> bool {
        is_allowed(&self.lists.read(), chat, user)
    }

    /// Whether the block list has the chat or the user.
    pub(super) fn blocks(
        &self,
        chat: impl Iterator<Item = Id>,
        user: impl Iterator<Item = Id>,
    ) -> bool {
        let [blocked_chats, blocked_users, ..] = &*self.lists.read();
        any_in(blocked_chats, chat) || any_in(blocked_users, user)
    }

    /// Whether the block list has the chat, and not the user.
    pub(super) fn blocks_only_the_chat(
        &self,
        chat: impl Iterator<Item = Id>,
        user: impl Iterator<Item = Id>,
    ) -> bool {
        let [blocked_chats, blocked_users, ..] = &*self.lists.read();
        any_in(blocked_chats, chat) && !any_in(blocked_users, user)
    }

    pub(super) fn is_allow_list_on(&self) -> bool {
        !self.lists.read()[List::AllowListOn as usize].is_empty()
    }
}

fn is_allowed(
    [_, _, chats, users, on]: &[HashSet<Id>; 5],
    chat: impl Iterator<Item = Id>,
    user: impl Iterator<Item = Id>,
) -> bool {
    on.is_empty() || any_in(chats, chat) || any_in(users, user)
}

fn any_in(list: &HashSet<Id>, mut keys: impl Iterator<Item = Id>) -> bool {
    !list.is_empty() && keys.any(|key| list.contains(&key))
}
