//! Handing over and deleting what is held on a user.

use crate::{
    Bot, Error, Sender, UserKey,
    engine::{privacy, read},
};

impl Bot {
    /// What the platform last said of the user with this key or alias, if they are stored.
    pub async fn user(&self, user: &UserKey) -> Result<Option<Sender>, Error> {
        let (_, person) = read::person(&self.0.store, user).await?;
        Ok(person.map(|(person, _)| person.sender.clone()))
    }

    /// All that is held on a user, under any of their ids, as JSON: their details and profile,
    /// everything in their direct chats, and in groups their messages, their turns and the replies.
    pub async fn export(&self, user: &UserKey) -> Result<serde_json::Value, Error> {
        Ok(privacy::export(&self.0.store, user).await?)
    }

    /// Deletes all that [`export`](Self::export) gives, their waiting conversations, jobs and queued
    /// sends among it. If they write again, they are a stranger. If it fails, call it again.
    ///
    /// A turn of theirs that is running can then store and send nothing more, so a handler that
    /// erases its own sender replies first. The access lists stay as they are, and so does what
    /// others have quoted or the application has put in a group's state or the shared state.
    pub async fn erase(&self, user: &UserKey) -> Result<(), Error> {
        privacy::erase(&self.running()?, user).await
    }
}
