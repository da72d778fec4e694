//! Makes several ids one user.

use std::sync::{Arc, atomic::Ordering::SeqCst};

use botmesh_internal::records::Waiting;
use botmesh_spi::{
    Sender,
    store::{Batch, Kind, StoreError, Written},
};

use super::copy_missing;
use crate::engine::{
    Account, Engine,
    chat::{Locked, Unread},
    intake::Known,
};

/// Makes all of a sender's ids one user, and returns that user.
pub(in crate::engine) async fn link_person(
    engine: &Engine,
    account: &Account,
    sender: &Sender,
) -> Result<Known, StoreError> {
    let store = engine.store();
    loop {
        let mut people = Vec::<Known>::new();
        for id in [&sender.id].into_iter().chain(&sender.aliases) {
            let known = Known::read(engine, account.owner(id)).await?;
            if people.iter().all(|other| other.id() != known.id()) {
                people.push(known);
            }
        }
        people.sort_by_key(|known| {
            (known.version.is_none(), known.version.map(|_| known.person.created))
        });
        let mut keeper = people.remove(0);
        let was_stored = keeper.version.is_some();
        if people.is_empty() {
            return Ok(keeper);
        }

        let mut batch = Batch::default();
        for other in &mut people {
            // The application can give a profile to someone who has never written.
            let (from, to) = (account.owner(other.id()), account.owner(keeper.id()));
            copy_missing(store, Kind::Profile, &from, &to, &mut batch).await?;
            if other.version.is_some() {
                copy_missing(store, Kind::Member, &from, &to, &mut batch).await?;
            }
            other.change(&mut batch, |person| person.moved_to = Some(keeper.id().clone()));
        }
        keeper.change(&mut batch, |person| {
            person.sender.aliases.extend(people.iter().flat_map(Known::ids).cloned());
            person.met |= people.iter().any(|other| other.person.met);
        });
        if store.write(batch).await? == Written::Applied {
            engine.relinks.fetch_add(u64::from(was_stored), SeqCst);
            return Ok(keeper);
        }
    }
}

impl Locked<'_> {
    /// Moves what a user wrote here under their other ids into their one queue, and returns whether
    /// there was any.
    pub(in crate::engine::intake) fn gather_unread(&mut self, known: &Known) -> bool {
        let aliases = known.person.sender.aliases.iter().filter(|alias| *alias != known.id());
        let strays: Vec<_> = aliases.flat_map(|alias| self.inbox().of(alias)).cloned().collect();
        let found_any = !strays.is_empty();
        for Unread { seq, arrived, touched, revision, item: mut inbound, .. } in strays {
            let alias = inbound.sender.id.clone();
            Arc::make_mut(&mut inbound).sender = known.describe(&inbound.sender);
            // In this order it stays where it is stored. A row that moved to the pocket could be missed.
            self.put_unread(seq, Waiting { inbound, arrived, touched, revision });
            self.edit().inbox.remove(&alias, seq);
        }
        found_any
    }
}
