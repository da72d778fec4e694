//! Reads of single records, and of ranges of the sorted sets.
//!
//! `;` is the byte above the `:` that ends a kind or a time.

use std::sync::Arc;

use botmesh_spi::{
    Id,
    store::{Due, DueQuery, Key, Record, Scan, StoreError},
};

use super::share::{Share, Shared, Words};
use crate::{
    layout::{self, Names, spell},
    link::Link,
    script::{GET, READ},
};

pub(super) struct Getter(Shared<Option<String>>);

impl Getter {
    pub(super) fn new(link: &Arc<Link>) -> Self {
        let (keys, args) = (Words::with_room(0, 0), Words::with_room(0, 0));
        Self(Shared::new(link, &GET, Share { keys, args, answers: 0 }))
    }

    pub(super) async fn get(
        &self,
        names: &Names,
        wanted: &[Key],
    ) -> Result<Vec<Option<Record>>, StoreError> {
        let words = || Words::with_room(wanted.len(), 64 * wanted.len());
        let (mut keys, mut args) = (words(), words());
        for key in wanted {
            keys.write(|text| layout::owned(text, &names.owners, &key.owner));
            args.write(|text| layout::place(text, key.kind, key.seq, &key.name));
        }
        let found = self.0.ask(Share { keys, args, answers: wanted.len() }).await?;
        let record = |(key, contents): (&Key, Option<String>)| {
            contents.map(|contents| layout::read_contents(key.clone(), &contents)).transpose()
        };
        wanted.iter().zip(found).map(record).collect()
    }
}

pub(super) async fn scan(link: &Link, scan: &Scan) -> Result<Vec<Record>, StoreError> {
    let (names, kind) = (&link.endpoint.names, scan.kind.name());
    let keys =
        [&names.orders, &names.owners].map(|it| spell(|text| layout::owned(text, it, &scan.owner)));
    let mut bounds = [format!("[{kind}:"), format!("({kind};")];
    if let Some((seq, name)) = &scan.beyond {
        let place = spell(|text| layout::place(text, scan.kind, *seq, name));
        bounds[usize::from(scan.reverse)] = format!("({place}");
    }
    let page = read(link, &keys, bounds, scan.reverse, scan.limit).await?;
    page.iter().map(|found| layout::read_record(&scan.owner, scan.kind, found)).collect()
}

pub(super) async fn due(link: &Link, query: &DueQuery) -> Result<Vec<Due>, StoreError> {
    let kind = query.kind.name();
    // What follows in an entry is NUL, so byte 1 lies just above it.
    let low = match &query.after {
        Some(after) => format!("[{}\x01", spell(|text| layout::due_place(text, query.kind, after))),
        None => format!("[{kind}:"),
    };
    let high = format!("({kind}:{};", spell(|text| layout::time(text, query.until)));
    let index = std::slice::from_ref(&link.endpoint.names.due);
    let page = read(link, index, [low, high], false, query.limit).await?;
    page.iter().map(|entry| layout::read_due(query.kind, entry)).collect()
}

pub(super) async fn chats(link: &Link, after: &str, limit: usize) -> Result<Vec<Id>, StoreError> {
    let bounds = [spell(|text| layout::owned(text, "(", after)), "+".to_owned()];
    let page =
        read(link, std::slice::from_ref(&link.endpoint.names.chats), bounds, false, limit).await?;
    Ok(page.iter().map(|owner| layout::read_text(owner)).collect())
}

async fn read(
    link: &Link,
    keys: &[String],
    bounds: [String; 2],
    reverse: bool,
    limit: usize,
) -> Result<Vec<String>, StoreError> {
    let mut call = READ.call(keys.len());
    call.arg(keys).arg(if reverse { "down" } else { "up" });
    call.arg(i64::try_from(limit).unwrap_or(i64::MAX)).arg(&bounds);
    link.send(&call, Some(&READ)).await.map_err(StoreError::new)
}
