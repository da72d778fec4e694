//! Sorts a batch of events into the runs that are stored with one write each.
//!
//! A run is one event, or several messages in a row from one user in one chat.

use std::{sync::Arc, time::Duration};

use botmesh_spi::{Event, EventKind, Id, Message, Origin, store::StoreError};
use foldhash::HashMap;
use futures_util::future::join_all;
use tokio::{task::unconstrained, time::timeout};

use crate::engine::Engine;

const LONGEST: usize = 100;

/// While a server hangs, a chat's events would otherwise wait out its timeout one after another.
const PATIENCE: Duration = Duration::from_secs(8);

impl Engine {
    /// Keeps each chat's events in order, and lets different chats share a commit.
    pub(super) async fn admit_by_chat(
        self: &Arc<Self>,
        channel: usize,
        events: &[Event],
    ) -> Result<(), StoreError> {
        let store = async |run: &[&Event]| {
            let stored = timeout(PATIENCE, self.admit_run(channel, run)).await;
            stored.map_err(|_| StoreError::new("it did not take an event in time"))?
        };
        let in_order = async |events: Vec<&Event>| {
            let mut left = &events[..];
            while let Some(run) = left.split_off(..run_length(left)).filter(|run| !run.is_empty()) {
                if !store(run).await? {
                    // One is a duplicate, and the others may be new.
                    for single in run.chunks(1) {
                        store(single).await?;
                    }
                }
            }
            Ok(())
        };
        let chats = by_chat(events);
        // Within its budget, tokio would let the first chats' turns hold up the acknowledgement.
        let all = unconstrained(join_all(chats.into_iter().map(in_order).collect::<Vec<_>>()));
        all.await.into_iter().collect()
    }
}

/// Ids that any of the events names together are one chat's.
fn by_chat(events: &[Event]) -> Vec<Vec<&Event>> {
    let mut linked = HashMap::default();
    for Event { account, chat, .. } in events {
        for alias in &chat.aliases {
            let [own, other] = [&chat.id, alias].map(|id| last_link(&linked, (account, id)));
            if own != other {
                linked.insert(other, own);
            }
        }
    }
    let (mut chats, mut places) = (Vec::<Vec<&Event>>::new(), HashMap::default());
    for event in events {
        let chat = last_link(&linked, (&event.account, &event.chat.id));
        let place = *places.entry(chat).or_insert(chats.len());
        chats.resize_with(chats.len().max(place + 1), Vec::new);
        chats[place].push(event);
    }
    chats
}

/// An account, and an id of one of its chats.
type Name<'a> = (&'a Id, &'a Id);

fn last_link<'a>(linked: &HashMap<Name<'a>, Name<'a>>, mut name: Name<'a>) -> Name<'a> {
    while let Some(next) = linked.get(&name) {
        name = *next;
    }
    name
}

/// The message of an event that can be in a longer run.
fn message(event: &Event) -> Option<&Message> {
    match &event.kind {
        EventKind::Message(it) if event.origin == Origin::User && event.notes.is_empty() => {
            Some(it)
        }
        _ => None,
    }
}

fn run_length(events: &[&Event]) -> usize {
    let joins = |&index: &usize| {
        let (next, earlier) = (events[index], &events[..index]);
        // A write cannot find that it repeats an id itself.
        let is_new = |new: &Message| {
            earlier
                .iter()
                .all(|it| message(it).is_some_and(|it| new.id.is_empty() || it.id != new.id))
        };
        (&next.chat, &next.sender) == (&earlier[0].chat, &earlier[0].sender)
            && message(next).is_some_and(is_new)
    };
    events.len().min(1) + (1..events.len().min(LONGEST)).take_while(joins).count()
}
