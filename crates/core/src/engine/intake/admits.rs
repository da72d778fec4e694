//! Asks the access lists about a chat and a user, under all their ids.

use botmesh_spi::{
    ChatKind, Event, Id, Origin,
    store::{Key, Kind, StoreError},
};

use super::{Known, is_move};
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
        let account = &self.chat.account;
        let ids = self.head().aliases.iter().chain([&self.chat.id]);
        let parents = ids.clone().filter_map(|id| account.channel.transport.parent_chat(id));
        ids.map(Id::as_str).chain(parents).map(|id| account.owner(id))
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
    /// Whether an event is in a group that is not stored, and is blocked by its thread's parent or by its
    /// sender. Those blocks hold without a link. A move is told only once, so it is always linked.
    pub(super) async fn is_blocked_without_link(
        &self,
        account: &Account,
        event: &Event,
    ) -> Result<bool, StoreError> {
        let parent = account.channel.transport.parent_chat(&event.chat.id);
        let user = event.sender.iter().filter(|_| event.origin == Origin::User);
        let is_blocked = self.bot.0.access.blocks(
            parent.into_iter().map(|id| account.owner(id)),
            user.map(|user| account.owner(&user.id)),
        );
        if !is_blocked || event.chat.kind == ChatKind::Direct || is_move(event) {
            return Ok(false);
        }
        let ids = event.chat.aliases.iter().chain([&event.chat.id]);
        let heads = Vec::from_iter(ids.map(|id| Key::single(&account.owner(id), Kind::Chat)));
        Ok(self.store().get(&heads).await?.iter().all(Option::is_none))
    }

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
