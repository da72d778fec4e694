//! Finds all that is held on a user.

use std::sync::Arc;

use botmesh_internal::records::{Dead, DeadWork, Finished, Head, Job, Paused, Queued, Waiting};
use botmesh_spi::{
    ChatKind, Entry, Id, Said,
    store::{Key, Kind, Record, StoreError},
};
use foldhash::HashSet;

use crate::{
    ChatKey, UserKey,
    engine::{
        Records,
        chat::listing,
        host::{file_notes, sent_notes},
        read::{self, Pages},
    },
};

const OF_A_USER: [Kind; 3] = [Kind::Contact, Kind::Profile, Kind::Member];

/// What a chat owns, besides its head. Turns come first, as they say whose the replies are.
const OF_A_CHAT: [Kind; 11] = [
    Kind::Turn,
    Kind::Message,
    Kind::Inbox,
    Kind::Outbox,
    Kind::Effect,
    Kind::Conversation,
    Kind::Job,
    Kind::State,
    Kind::Receipt,
    Kind::Note,
    Kind::Seen,
];

/// A user, and where they have been.
pub(super) struct Subject {
    pub(super) user: UserKey,
    ids: Vec<Id>,
    /// Also under the ids that those chats had before they were merged.
    pub(super) chats: Vec<(ChatKey, ChatKind)>,
}

/// What shows a group's other records to be theirs.
#[derive(Default)]
struct Trail {
    /// The numbers of their turns.
    turns: HashSet<u64>,
    /// The platform's refs of their messages and of the replies.
    refs: HashSet<Id>,
    /// The notes that hold the files of those, or copies of the replies.
    files: HashSet<Key>,
}

impl Subject {
    pub(super) async fn find(store: &Records, user: &UserKey) -> Result<Self, StoreError> {
        let (user, person) = read::person(store, user).await?;
        let aliases = person.map(|(person, _)| person.sender.aliases.clone()).unwrap_or_default();
        let ids: Vec<_> = [user.id().into()].into_iter().chain(aliases).collect();
        let key = |id: &str| ChatKey::new(user.transport(), user.account(), id);
        let records = own_records(store, &user, &ids, &[Kind::Member]).await?;

        // Platforms name a direct chat after its user, so one that they never wrote in is found too.
        let written_in = records.iter().map(|it| (&it.key.name, true));
        let mut chats = Vec::new();
        for (id, is_member) in written_in.chain(ids.iter().map(|id| (id, false))) {
            let (chat, head) = read::head(store, &key(id)).await?;
            let head = head.unwrap_or_default();
            let is_theirs = head.kind == ChatKind::Direct
                && head.user.as_ref().is_none_or(|it| ids.contains(it));
            if (is_member || is_theirs) && chats.iter().all(|(known, _)| *known != chat) {
                chats.extend(
                    head.aliases
                        .iter()
                        .map(|alias| key(alias))
                        .chain([chat])
                        .map(|it| (it, head.kind)),
                );
            }
        }
        Ok(Self { user, ids, chats })
    }

    /// What is stored under each of their ids.
    pub(super) async fn records(&self, store: &Records) -> Result<Vec<Record>, StoreError> {
        own_records(store, &self.user, &self.ids, &OF_A_USER).await
    }

    /// All of a direct chat's records. Of a group's, those of their messages, their turns and the
    /// replies to those.
    pub(super) async fn records_in(
        &self,
        store: &Records,
        chat: &ChatKey,
        kind: ChatKind,
        head: &Head,
    ) -> Result<Vec<Record>, StoreError> {
        let is_direct = kind == ChatKind::Direct;
        let unfinished = head.sealed.iter().chain(&head.triggers).filter(|it| self.is(&it.sender));
        let mut trail = Trail::default();
        trail.turns.extend(unfinished.map(|turn| turn.number));
        let mut records = Vec::new();
        let open = read::side_by_side(&OF_A_CHAT, |kind| Pages::open(store, &chat.0, *kind));
        for (kind, pages) in OF_A_CHAT.into_iter().zip(open.await?) {
            let mut visit = |record| {
                if is_direct || self.owns(&record, &mut trail)? {
                    records.push(record);
                }
                Ok(())
            };
            head.pocket.record(&chat.0, kind).map_or(Ok(()), &mut visit)?;
            pages.each(visit).await?;
        }
        let is_theirs = |work: &DeadWork| match work {
            DeadWork::Turn(turn) => self.is(&turn.sender),
            DeadWork::Send(parts) => {
                parts.iter().any(|it| it.turn.is_some_and(|it| trail.turns.contains(&it)))
            }
            DeadWork::Job(_, job) => job.user.as_ref().is_some_and(|user| self.is(user)),
        };
        read::each(store, &Id::EMPTY, Kind::DeadLetter, |record| {
            let dead: Dead = record.body.read()?;
            if dead.chat == chat.0 && (is_direct || is_theirs(&dead.work)) {
                records.push(record);
            }
            Ok(())
        })
        .await?;
        if is_direct {
            records.extend(
                store
                    .get(&[Key::single(&chat.0, Kind::Chat), listing(&chat.0)])
                    .await?
                    .into_iter()
                    .flatten(),
            );
        }
        Ok(records)
    }

    pub(super) fn is(&self, id: &Id) -> bool {
        self.ids.contains(id)
    }

    /// Whether a record of a group is theirs. If so, it may add to the trail.
    fn owns(
        &self,
        Record { key, body, .. }: &Record,
        Trail { turns, refs, files }: &mut Trail,
    ) -> Result<bool, StoreError> {
        Ok(match key.kind {
            Kind::Turn if self.is(&body.read::<Finished>()?.sender) => {
                turns.insert(key.seq);
                true
            }
            Kind::Message | Kind::Inbox => {
                let (said, turn) = match key.kind {
                    Kind::Inbox => (Said::User(body.read::<Waiting>()?.inbound), None),
                    _ => body.read().map(|entry: Entry| (entry.said, entry.turn))?,
                };
                let id = match &said {
                    Said::User(it) if self.is(&it.sender.id) => &it.message.id,
                    Said::Bot(it) if turn.is_some_and(|turn| turns.contains(&turn)) => &it.id,
                    _ => return Ok(false),
                };
                refs.insert(id.clone());
                files.extend(file_notes(&key.owner, &said));
                if let Said::Bot(_) = said {
                    files.extend(sent_notes(&key.owner, id));
                }
                true
            }
            Kind::Note => files.contains(key),
            Kind::Receipt | Kind::Seen => refs.contains(&key.name),
            Kind::Outbox => {
                body.read::<Arc<Queued>>()?.turn.is_some_and(|turn| turns.contains(&turn))
            }
            Kind::Effect => turns.contains(&key.seq),
            Kind::Conversation => self.is(&body.read::<Arc<Paused>>()?.user),
            Kind::Job => body.read::<Job>()?.user.is_some_and(|user| self.is(&user)),
            _ => false,
        })
    }
}

async fn own_records(
    store: &Records,
    user: &UserKey,
    ids: &[Id],
    kinds: &[Kind],
) -> Result<Vec<Record>, StoreError> {
    let mut records = Vec::new();
    for id in ids {
        let UserKey(owner) = UserKey::new(user.transport(), user.account(), id);
        let lists = read::side_by_side(kinds, |kind| read::all(store, &owner, *kind)).await?;
        records.extend(lists.into_iter().flatten());
    }
    Ok(records)
}
