//! Every read is a range of a sorted set.
//!
//! A place ends in NUL, so a bound that ends in byte 1 lies just above its record. Likewise `;` is
//! the byte above the `:` that ends a kind or a time.

use botmesh_spi::{
    Id,
    store::{Due, DueQuery, Key, Record, Scan, StoreError},
};

use crate::{
    layout::{self, Text, Time},
    link::Link,
    script::READ,
};

struct Range {
    key: String,
    low: String,
    high: String,
}

pub(super) async fn get(link: &Link, keys: &[Key]) -> Result<Vec<Option<Record>>, StoreError> {
    let range = |key: &Key| {
        let place = layout::place(key.kind, key.seq, &key.name);
        Range {
            key: link.endpoint.names.owner(&key.owner).to_string(),
            low: format!("[{place}\0"),
            high: format!("({place}\x01"),
        }
    };
    let pages = read(link, keys.iter().map(range).collect(), false, 1).await?;
    let record = |(key, page): (&Key, Vec<String>)| {
        page.first().map(|member| layout::read_record(&key.owner, key.kind, member)).transpose()
    };
    keys.iter().zip(pages).map(record).collect()
}

pub(super) async fn scan(link: &Link, scan: &Scan) -> Result<Vec<Record>, StoreError> {
    let (key, kind) = (link.endpoint.names.owner(&scan.owner).to_string(), scan.kind.name());
    let mut range = Range { key, low: format!("[{kind}:"), high: format!("({kind};") };
    match scan.beyond.as_ref().map(|(seq, name)| layout::place(scan.kind, *seq, name)) {
        Some(place) if scan.reverse => range.high = format!("({place}\0"),
        Some(place) => range.low = format!("[{place}\x01"),
        None => {}
    }
    let pages = read(link, vec![range], scan.reverse, scan.limit).await?;
    let record = |member: &String| layout::read_record(&scan.owner, scan.kind, member);
    pages.iter().flatten().map(record).collect()
}

pub(super) async fn due(link: &Link, query: &DueQuery) -> Result<Vec<Due>, StoreError> {
    let kind = query.kind.name();
    let low = match &query.after {
        Some(after) => format!("[{}\x01", layout::due_place(query.kind, after)),
        None => format!("[{kind}:"),
    };
    let high = format!("({kind}:{};", Time(query.until));
    let range = Range { key: link.endpoint.names.due.clone(), low, high };
    let pages = read(link, vec![range], false, query.limit).await?;
    pages.iter().flatten().map(|member| layout::read_due(query.kind, member)).collect()
}

pub(super) async fn chats(link: &Link, after: &str, limit: usize) -> Result<Vec<Id>, StoreError> {
    let key = link.endpoint.names.chats.clone();
    let range = Range { key, low: format!("({}", Text(after)), high: "+".to_owned() };
    let pages = read(link, vec![range], false, limit).await?;
    Ok(pages.iter().flatten().map(|owner| layout::read_text(owner)).collect())
}

async fn read(
    link: &Link,
    ranges: Vec<Range>,
    reverse: bool,
    limit: usize,
) -> Result<Vec<Vec<String>>, StoreError> {
    let mut call = READ.call(ranges.len());
    for range in &ranges {
        call.arg(&range.key);
    }
    call.arg(if reverse { "down" } else { "up" }).arg(i64::try_from(limit).unwrap_or(i64::MAX));
    for range in ranges {
        call.arg(range.low).arg(range.high);
    }
    link.send(&call, Some(&READ)).await.map_err(StoreError::new)
}
