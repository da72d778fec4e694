//! Looking at what is stored for one user in one chat.

use std::{collections::BTreeMap, sync::Arc};

use botmesh_internal::records::{self, Paused};
use botmesh_spi::{
    Id, Timestamp,
    store::{Key, Kind, Record, StoreError},
};
use serde_json::Value;

use crate::{Bot, ChatKey, Error, HandedOff, UserKey, engine::read};

/// Where a user stands in a chat. See [`Bot::inspect`].
#[derive(Clone)]
#[non_exhaustive]
pub struct Inspection {
    /// The user's profile.
    pub profile: BTreeMap<Id, Value>,
    /// The chat's state.
    pub state: BTreeMap<Id, Value>,
    /// The state that all chats share.
    pub shared: BTreeMap<Id, Value>,
    /// The flow or conversation that their next message would go to.
    pub conversation: Option<WaitingConversation>,
    /// Set while a person has the chat.
    pub handoff: Option<HandedOff>,
    /// The name of each of the chat's jobs and when it is to run, soonest first.
    pub jobs: Vec<(Id, Timestamp)>,
}

/// Without the values, which are often what the user wrote.
impl std::fmt::Debug for Inspection {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Inspection")
            .field("conversation", &self.conversation)
            .field("handoff", &self.handoff)
            .finish_non_exhaustive()
    }
}

/// A flow or a conversation between two turns.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WaitingConversation {
    /// Its name.
    pub name: Id,
    /// The key of the question that it has asked, or `None` if it sleeps.
    pub question: Option<Id>,
    /// When the question times out or the sleep ends.
    pub until: Timestamp,
}

impl Bot {
    /// Reads what is stored for a user in a chat, whether or not the bot is running. A turn that
    /// is under way may have stored only some of its changes.
    pub async fn inspect(&self, chat: &ChatKey, user: &UserKey) -> Result<Inspection, Error> {
        let store = &self.0.store;
        let (chat, head) = read::head(store, chat).await?;
        let (user, _) = read::person(store, user).await?;

        // Their own comes before one that is for whoever is in the chat.
        let keys = [user.id(), ""].map(|whose| Key::named(&chat.0, Kind::Conversation, whose));
        let carried = head.as_ref().and_then(|it| it.pocket.record(&chat.0, Kind::Conversation));
        let rows = store.get(&keys).await?.into_iter().zip(&keys);
        let mut found =
            rows.filter_map(|(row, key)| row.or(carried.clone().filter(|it| it.key == *key)));
        let paused = found.next();
        let paused = paused.map(|record| record.body.read::<Arc<Paused>>()).transpose()?;
        let mut jobs = Vec::new();
        for record in read::all(store, &chat.0, Kind::Job).await? {
            let records::Job { name, at, .. } = record.body.read()?;
            jobs.push((name, at));
        }
        jobs.sort_by_key(|(_, at)| *at);
        let handoff = head.and_then(|head| head.handoff).map(Arc::unwrap_or_clone);
        Ok(Inspection {
            profile: self.live_values(&user.0, Kind::Profile).await?,
            state: self.live_values(&chat.0, Kind::State).await?,
            shared: self.live_values(&Id::EMPTY, Kind::State).await?,
            conversation: paused.map(|paused| WaitingConversation {
                name: paused.start.name.clone(),
                question: paused.wait.question.as_ref().map(|_| paused.wait.key.clone()),
                until: paused.wait.until,
            }),
            handoff: handoff.map(|handoff| HandedOff::new(chat, handoff)),
            jobs,
        })
    }

    async fn live_values(&self, owner: &Id, kind: Kind) -> Result<BTreeMap<Id, Value>, StoreError> {
        let records = read::all(&self.0.store, owner, kind).await?.into_iter();
        let live = records.filter(|record| record.due.is_none_or(|expiry| expiry > self.now()));
        live.map(|Record { key, body, .. }| Ok((key.name, body.read()?))).collect()
    }
}
