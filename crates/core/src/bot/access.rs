//! Who may reach the bot.

use botmesh_spi::{
    Id,
    store::{Kind, Record},
};

use crate::{
    Bot, ChatKey, Error, UserKey,
    engine::{List, read},
};

/// A user or a chat, for the access lists. Either key converts into one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    /// A user, in every chat.
    User(UserKey),
    /// A chat, whoever writes in it.
    Chat(ChatKey),
}

impl From<UserKey> for Subject {
    fn from(user: UserKey) -> Self {
        Self::User(user)
    }
}

impl From<ChatKey> for Subject {
    fn from(chat: ChatKey) -> Self {
        Self::Chat(chat)
    }
}

impl<Key: Clone + Into<Self>> From<&Key> for Subject {
    fn from(key: &Key) -> Self {
        key.clone().into()
    }
}

/// The access lists. They are stored, and can be changed whether or not the bot is running. An
/// entry covers every id that its user or chat is known by, and is removed by the id that added it.
impl Bot {
    /// Drops everything from a user or a chat, unstored and unanswered. This beats the allow list.
    pub async fn block(&self, subject: impl Into<Subject>) -> Result<(), Error> {
        self.set_access(subject.into(), [List::BlockedUsers, List::BlockedChats], true).await
    }

    /// Undoes [`block`](Self::block).
    pub async fn unblock(&self, subject: impl Into<Subject>) -> Result<(), Error> {
        self.set_access(subject.into(), [List::BlockedUsers, List::BlockedChats], false).await
    }

    /// All who are blocked: the chats, then the users, each in the order of their keys.
    pub async fn blocked(&self) -> Result<Vec<Subject>, Error> {
        let entries = read::all(&self.0.store, &Id::EMPTY, Kind::Access).await?;
        let subject = |Record { key, .. }| match key.seq {
            list if list == List::BlockedChats as u64 => Some(ChatKey(key.name).into()),
            list if list == List::BlockedUsers as u64 => Some(UserKey(key.name).into()),
            _ => None,
        };
        Ok(entries.into_iter().filter_map(subject).collect())
    }

    /// Adds to the allow list, which counts once it is [on](Self::use_allow_list).
    pub async fn allow(&self, subject: impl Into<Subject>) -> Result<(), Error> {
        self.set_access(subject.into(), [List::AllowedUsers, List::AllowedChats], true).await
    }

    /// Undoes [`allow`](Self::allow).
    pub async fn disallow(&self, subject: impl Into<Subject>) -> Result<(), Error> {
        self.set_access(subject.into(), [List::AllowedUsers, List::AllowedChats], false).await
    }

    /// Turns the allow list on or off. While it is on, only its users and chats get through, so an
    /// empty one admits nobody.
    pub async fn use_allow_list(&self, is_on: bool) -> Result<(), Error> {
        Ok(self.0.access.set(&self.0.store, List::AllowListOn, Id::EMPTY, is_on).await?)
    }

    async fn set_access(
        &self,
        subject: Subject,
        [users, chats]: [List; 2],
        is_on_it: bool,
    ) -> Result<(), Error> {
        let (list, key) = match subject {
            Subject::User(user) => (users, user.0),
            Subject::Chat(chat) => (chats, chat.0),
        };
        Ok(self.0.access.set(&self.0.store, list, key, is_on_it).await?)
    }
}
