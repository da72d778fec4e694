//! Those whom the allow list refuses. Linking their ids would store them.
//!
//! The ids of someone on the block list are linked, as the block has to hold under each of them.

use botmesh_spi::{Event, Id, Origin, store::StoreError};

use super::Known;
use crate::{
    ChatKey,
    engine::{Account, Engine, read},
};

impl Engine {
    /// Whether the allow list is on, and has none of the ids that this event's chat and sender would have.
    pub(super) async fn is_from_a_stranger(
        &self,
        account: &Account,
        event: &Event,
    ) -> Result<bool, StoreError> {
        let access = &self.bot.0.access;
        if !access.is_allow_list_on() {
            return Ok(false);
        }
        let mut chats = Vec::<Id>::new();
        for id in event.chat.aliases.iter().chain([&event.chat.id]) {
            for id in account.channel.transport.parent_chat(id).into_iter().chain([id.as_str()]) {
                let (chat, head) = read::head(self.store(), &ChatKey(account.owner(id))).await?;
                chats
                    .extend(head.iter().flat_map(|head| &head.aliases).map(|id| account.owner(id)));
                chats.push(chat.0);
            }
        }
        let mut users = Vec::new();
        match event.sender.as_ref().filter(|_| event.origin == Origin::User) {
            Some(sender) => {
                for id in sender.aliases.iter().chain([&sender.id]) {
                    let known = Known::read(self, account.owner(id)).await?;
                    users.extend(known.ids().map(|id| account.owner(id)));
                }
            }
            None => users.clone_from(&chats),
        }
        Ok(!access.allows(chats.into_iter(), users.into_iter()))
    }
}
