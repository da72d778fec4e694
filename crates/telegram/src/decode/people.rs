//! Who an update is from, and where.

use botmesh_spi::{Chat, ChatKind, Id, Sender};

use super::wire;
use crate::address::{Address, Scope};

impl wire::Message {
    pub(super) fn address(&self) -> Address {
        let given = |id: &Option<Id>| id.clone().filter(|id| !id.is_empty());
        let scope = if let Some(query) = given(&self.guest_query_id) {
            Scope::Guest(query)
        } else if let Some(connection) = given(&self.business_connection_id) {
            Scope::Business(connection)
        } else if let Some(inbox) = &self.direct_messages_topic {
            Scope::ChannelInbox(inbox.topic_id)
        } else {
            // Any reply in a supergroup has a thread id, but only a topic's can be sent to.
            let topic = self.message_thread_id.filter(|_| self.is_topic_message);
            topic.map_or(Scope::Whole, Scope::Topic)
        };
        Address { scope, ..Address::whole(self.chat.id) }
    }
}

impl wire::Chat {
    pub(super) fn whole(self) -> Chat {
        let address = Address::whole(self.id);
        self.at(&address)
    }

    pub(super) fn at(self, address: &Address) -> Chat {
        let kind = match (&address.scope, self.kind.as_deref()) {
            (Scope::ChannelInbox(_), _) | (_, None | Some("private")) => address.kind(),
            _ => ChatKind::Group,
        };
        let mut chat = Chat::new(Id::of(address), kind);
        chat.title = self.title;
        chat
    }
}

/// Whoever acts in the name of a chat comes with a placeholder user that all such people share.
pub(super) fn actor(chat: Option<wire::Chat>, user: Option<wire::User>) -> Option<Sender> {
    let Some(chat) = chat else { return user.map(Sender::from) };
    let mut sender = Sender::new(Id::of(chat.id));
    sender.name = chat.title;
    sender.username = chat.username;
    Some(sender)
}

impl From<wire::User> for Sender {
    fn from(user: wire::User) -> Self {
        let mut sender = Self::new(Id::of(user.id));
        sender.name = full_name(user.first_name, user.last_name);
        sender.username = user.username;
        sender.language = user.language_code;
        sender.is_bot = user.is_bot;
        sender
    }
}

pub(super) fn full_name(first: Option<Id>, last: Option<Id>) -> Option<String> {
    match (first, last) {
        (Some(first), Some(last)) if !last.is_empty() => Some([&*first, &*last].join(" ")),
        (first, last) => first.or(last).map(|name| name.as_str().to_owned()),
    }
}
