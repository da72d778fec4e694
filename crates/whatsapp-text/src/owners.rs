//! Keeps whoever is given a recycled phone number apart from its earlier owner.
//!
//! The engine links ids for good. Beside a number, WhatsApp names a user by an id of their own, so a number
//! that is linked to other such ids has changed hands. The new owner then goes by their own id alone, and
//! the earlier owner's chat stops sending to the number.

use std::fmt;

use botmesh_spi::{Chat, ChatKind, Event, EventKind, GroupChange, Host, HostError, Id};
use futures_util::future::try_join_all;

/// Stands between a transport and the engine, wherever ids would be linked.
#[derive(Clone, Copy)]
pub struct Owners<'a> {
    host: &'a dyn Host,
    is_user_id: fn(&str) -> bool,
}

/// One spelling of a number that the engine knows as someone else's.
struct Recycled {
    number: Id,
    earlier_owner: Id,
    /// Where the earlier owner's chat sends to.
    address: Id,
}

impl<'a> Owners<'a> {
    /// `is_user_id` tells a user's own id from a phone number.
    pub fn new(host: &'a dyn Host, is_user_id: fn(&str) -> bool) -> Self {
        Self { host, is_user_id }
    }

    /// [Admits](Host::admit) events, without the numbers that are linked to someone else.
    pub async fn admit(self, mut events: Vec<Event>) -> Result<(), HostError> {
        try_join_all(events.iter_mut().map(|event| self.separate(event))).await?;
        self.host.admit(events).await
    }

    /// The aliases that the answer to a send gave, or none if they may be someone else's.
    pub async fn check_aliases(self, account: &str, chat: &str, aliases: Vec<Id>) -> Vec<Id> {
        match self.recycled(account, &all_ids(&chat.into(), &aliases)).await {
            Ok(recycled) if recycled.is_empty() => return aliases,
            // If this fails, the next event from the number does it.
            Ok(recycled) => _ = self.vacate(account, &recycled).await,
            Err(_) => {}
        }
        Vec::new()
    }

    async fn separate(self, event: &mut Event) -> Result<(), HostError> {
        let Event { account, chat, sender, kind, .. } = event;
        let ids = all_ids(&chat.id, &chat.aliases);
        let mut recycled = self.recycled(account, &ids).await?;
        let senders = sender.as_ref().map(|it| all_ids(&it.id, &it.aliases)).unwrap_or_default();
        if senders.iter().any(|id| !ids.contains(id)) {
            recycled.extend(self.recycled(account, &senders).await?);
        }
        // News of a new number may have only the new user id, which the old number is not yet linked to.
        let has_one_user_id = ids.iter().filter(|id| (self.is_user_id)(id)).count() == 1;
        if *kind == EventKind::Group(GroupChange::Moved) && has_one_user_id {
            let is_new = |number: &Id| number.trim_start_matches('+') == chat.id.as_str();
            recycled.retain(|it| is_new(&it.number) || it.address != it.number);
        }
        self.leave_out(&recycled, &mut chat.id, &mut chat.aliases);
        if let Some(sender) = sender {
            self.leave_out(&recycled, &mut sender.id, &mut sender.aliases);
        }
        self.vacate(account, &recycled).await
    }

    /// Those numbers among one person's ids that are linked to other users' ids only.
    async fn recycled(self, account: &str, ids: &[Id]) -> Result<Vec<Recycled>, HostError> {
        let (user_ids, numbers): (Vec<_>, Vec<_>) =
            ids.iter().partition(|id| (self.is_user_id)(id));
        let mut recycled = Vec::new();
        for number in numbers.into_iter().filter(|_| !user_ids.is_empty()) {
            let linked = self.host.linked_ids(account, number).await?;
            if ids.iter().all(|id| linked.contains(id)) {
                break;
            }
            if let Some(owner) = linked.iter().rfind(|id| (self.is_user_id)(id))
                && !user_ids.iter().any(|id| linked.contains(id))
            {
                let (earlier_owner, address) = (owner.clone(), linked[0].clone());
                recycled.push(Recycled { number: number.clone(), earlier_owner, address });
            }
        }
        Ok(recycled)
    }

    fn leave_out(self, recycled: &[Recycled], id: &mut Id, aliases: &mut Vec<Id>) {
        let is_recycled = |id: &Id| recycled.iter().any(|it| it.number == *id);
        aliases.retain(|alias| !is_recycled(alias));
        if is_recycled(id)
            && let Some(place) = aliases.iter().position(|alias| (self.is_user_id)(alias))
        {
            *id = aliases.remove(place);
        }
    }

    /// Moves the chats that still send to these numbers to their users' own ids.
    async fn vacate(self, account: &str, recycled: &[Recycled]) -> Result<(), HostError> {
        let digits = |id: &Id| id.matches(char::is_numeric).collect::<String>();
        let mut in_use: Vec<_> =
            recycled.iter().filter(|it| digits(&it.address) == digits(&it.number)).collect();
        in_use.dedup_by_key(|it| &it.address);
        let moved = |it: &Recycled| {
            let mut chat = Chat::new(&it.earlier_owner, ChatKind::Direct);
            chat.aliases.push(it.address.clone());
            Event::new(account.into(), chat, None, EventKind::Group(GroupChange::Moved))
        };
        if in_use.is_empty() {
            return Ok(());
        }
        self.host.admit(in_use.into_iter().map(moved).collect()).await
    }
}

fn all_ids(id: &Id, aliases: &[Id]) -> Vec<Id> {
    [id].into_iter().chain(aliases).cloned().collect()
}

impl fmt::Debug for Owners<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Owners").finish_non_exhaustive()
    }
}
