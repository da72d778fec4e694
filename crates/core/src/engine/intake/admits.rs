//! Asks the access lists about a chat and a user, under all their ids.

use botmesh_spi::{ChatKind, Event, Id, Origin, store::StoreError};

use super::Known;
use crate::{
    ChatKey,
    engine::{Account, Engine, chat::Locked, read},
};

impl Locked<'_> {
    /// Whether the access lists let this chat through, with this user in it.
    pub(in crate::engine) fn admits(&self, user: Option<&Known>) -> bool {
        self.admits_in(self.head().kind, user)
    }

    /// The same for a send that no message prompted. If no user is named, a direct chat's own counts.
    pub(in crate::engine) async fn may_write_to(
        &mut self,
        user: Option<Id>,
    ) -> Result<bool, StoreError> {
        let own = (self.head().kind == ChatKind::Direct).then(|| self.user());
        let Some(user) = user.or(own) else { return Ok(self.admits(None)) };
        let user = self.person(&user).await?;
        Ok(self.admits(Some(&user)))
    }

    /// The keys by which the access lists may know this chat.
    pub(super) fn listed_as(&self) -> impl Iterator<Item = Id> + Clone {
        let aliases = self.head().aliases.iter().map(|id| self.chat.account.owner(id));
        aliases.chain(self.chat.parent.iter().chain([&self.chat]).map(|it| it.key.0.clone()))
    }

    pub(super) fn admits_in(&self, kind: ChatKind, known: Option<&Known>) -> bool {
        let (account, chat) = (&self.chat.account, self.listed_as());
        let access = &self.engine.bot.0.access;
        match known {
            Some(known) => access.admit(chat, known.ids().map(|id| account.owner(id))),
            // Platforms name a direct chat after its user.
            None if kind == ChatKind::Direct => access.admit(chat.clone(), chat),
            None => access.admit(chat, std::iter::empty()),
        }
    }
}

impl Engine {
    /// Whether the allow list is on, and has none of the ids that this event's chat and sender would have.
    /// Linking those would store them. The ids of someone on the block list are linked, as the block has
    /// to hold under each of them.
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
