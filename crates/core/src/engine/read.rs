//! Typed reads on top of the store's untyped ones.

use std::sync::Arc;

use botmesh_internal::records::{Head, Person, Pocket};
use botmesh_spi::{
    ChatKind, Id,
    store::{Batch, Key, Kind, Record, Scan, StoreError, Written},
};
use futures_util::future::try_join_all;
use serde::de::DeserializeOwned;

use super::Records;
use crate::{ChatKey, UserKey};

/// How many records are asked for at a time.
pub(crate) const PAGE: usize = 500;

/// How many things a chore does side by side: enough to share round trips and commits, and too
/// few to crowd out turns.
const AT_ONCE: usize = 16;

pub(crate) async fn record(store: &Records, key: Key) -> Result<Option<Record>, StoreError> {
    Ok(store.get(&[key]).await?.pop().flatten())
}

/// The value at `key`, with its version.
pub(crate) async fn value<T>(store: &Records, key: Key) -> Result<Option<(T, u64)>, StoreError>
where
    T: DeserializeOwned + Clone + 'static,
{
    record(store, key).await?.map(|record| Ok((decode(&record)?, record.version))).transpose()
}

/// A record's value. A damaged one holds up its chat, so the error says which to repair.
pub(super) fn decode<T>(Record { key, body, .. }: &Record) -> Result<T, StoreError>
where
    T: DeserializeOwned + Clone + 'static,
{
    body.read().map_err(|error| {
        let (kind, seq, owner) = (key.kind.name(), key.seq, &key.owner);
        StoreError::new(format!("the record `{kind}` {seq} of {owner:?} is damaged: {error}"))
    })
}

/// The value at a record's key, which becomes that record if there is none. Racers all get one answer.
pub(crate) async fn value_or_put<T>(store: &Records, new: Record) -> Result<T, StoreError>
where
    T: DeserializeOwned + Clone + 'static,
{
    loop {
        if let Some((found, _)) = value(store, new.key.clone()).await? {
            return Ok(found);
        }
        let mut batch = Batch::default();
        batch.expect(new.key.clone(), None).put(new.clone());
        if store.write(batch).await? == Written::Applied {
            return new.body.read();
        }
    }
}

/// The stable key of a chat that may be named by an alias, and its head if it is stored.
pub(crate) async fn head(
    store: &Records,
    chat: &ChatKey,
) -> Result<(ChatKey, Option<Head>), StoreError> {
    let mut chat = chat.clone();
    loop {
        match value(store, Key::single(&chat.0, Kind::Chat)).await? {
            Some((Head { moved_to: Some(id), .. }, _)) => {
                chat = ChatKey::new(chat.transport(), chat.account(), &id)
            }
            head => return Ok((chat, head.map(|(head, _)| head))),
        }
    }
}

/// The record of a scan's kind that a chat's head carries, and then those that the scan finds.
///
/// The head has to have been read first. A record only ever moves from there to a row, so none is missed.
pub(crate) async fn with_pocket(
    store: &Records,
    pocket: &Pocket,
    scan: &Scan,
) -> Result<Vec<Record>, StoreError> {
    let rows = store.scan(scan).await?;
    let carried = pocket.record(&scan.owner, scan.kind);
    let carried = carried.filter(|it| rows.iter().all(|row| row.key != it.key));
    Ok(carried.into_iter().chain(rows).collect())
}

/// The user of a direct chat. A group has none.
pub(crate) fn user_of(chat: &ChatKey, head: &Head) -> Option<UserKey> {
    let id = head.user.as_deref().unwrap_or(chat.id());
    (head.kind == ChatKind::Direct).then(|| UserKey::new(chat.transport(), chat.account(), id))
}

/// The stable key of a user who may be named by an alias, and their record with its version.
pub(crate) async fn person(
    store: &Records,
    user: &UserKey,
) -> Result<(UserKey, Option<(Arc<Person>, u64)>), StoreError> {
    let mut user = user.clone();
    loop {
        let found = value::<Arc<Person>>(store, Key::single(&user.0, Kind::Contact)).await?;
        match found.as_ref().and_then(|(person, _)| person.moved_to.as_ref()) {
            Some(id) => user = UserKey::new(user.transport(), user.account(), id),
            None => return Ok((user, found)),
        }
    }
}

/// All of an owner's records of one kind.
pub(crate) async fn all(
    store: &Records,
    owner: &Id,
    kind: Kind,
) -> Result<Vec<Record>, StoreError> {
    let mut records = Vec::new();
    each(store, owner, kind, |record| {
        records.push(record);
        Ok(())
    })
    .await?;
    Ok(records)
}

/// Visits them in order, holding one page at a time.
pub(super) async fn each(
    store: &Records,
    owner: &Id,
    kind: Kind,
    visit: impl FnMut(Record) -> Result<(), StoreError>,
) -> Result<(), StoreError> {
    Pages::open(store, owner, kind).await?.each(visit).await
}

/// An owner's records of one kind, with the first page read. Several can be opened in one round trip.
pub(super) struct Pages<'a> {
    store: &'a Records,
    scan: Scan,
    first: Vec<Record>,
}

impl<'a> Pages<'a> {
    pub(super) async fn open(
        store: &'a Records,
        owner: &Id,
        kind: Kind,
    ) -> Result<Self, StoreError> {
        let scan = Scan::new(owner, kind, PAGE);
        Ok(Self { store, first: store.scan(&scan).await?, scan })
    }

    pub(super) async fn each(
        self,
        mut visit: impl FnMut(Record) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        let Self { store, mut scan, first: mut page } = self;
        loop {
            let is_last = page.len() < scan.limit;
            scan.beyond = page.last().map(|record| (record.key.seq, record.key.name.clone()));
            page.into_iter().try_for_each(&mut visit)?;
            if is_last {
                return Ok(());
            }
            page = store.scan(&scan).await?;
        }
    }
}

/// Does some work for each item, [a few](AT_ONCE) at a time. The results are in the items' order.
pub(super) async fn side_by_side<'a, T, R, Fut: Future<Output = Result<R, StoreError>>>(
    items: &'a [T],
    work: impl Fn(&'a T) -> Fut,
) -> Result<Vec<R>, StoreError> {
    let mut results = Vec::with_capacity(items.len());
    for items in items.chunks(AT_ONCE) {
        results.extend(try_join_all(items.iter().map(&work)).await?);
    }
    Ok(results)
}

/// One page of numbered records above `after`.
pub(super) fn above(owner: &Id, kind: Kind, after: u64, limit: usize) -> Scan {
    let mut scan = Scan::new(owner, kind, limit);
    scan.beyond = Some((after.min(i64::MAX as u64), Id::EMPTY));
    scan
}

/// One page of numbered records below `before`, newest first.
pub(super) fn below(owner: &Id, kind: Kind, before: Option<u64>, limit: usize) -> Scan {
    let mut scan = above(owner, kind, before.unwrap_or(u64::MAX), limit);
    scan.reverse = true;
    scan
}

/// A version for a record that is also written without being read first, and so cannot count up.
pub(super) fn random_version() -> u64 {
    fastrand::u64(..1 << 53)
}
