//! How the worker's jobs are done in PostgreSQL: each in one round trip.

use botmesh_spi::{
    Id, Timestamp,
    store::{Body, Due, DueQuery, Key, Kind, Record, Scan, Written},
};
use sqlx::{Row as _, postgres::PgRow};

use super::{
    group,
    link::Link,
    place::{Place, key},
    script::{Script, Word},
};
use crate::{
    encoded::{Encoded, limit},
    worker::Database,
};

pub(super) struct Postgres {
    pub(super) link: Link,
    pub(super) bot: String,
}

fn number(row: &PgRow, column: &str) -> sqlx::Result<u64> {
    row.try_get::<i64, _>(column).map(|number| number as u64)
}

fn record(row: &PgRow, key: Key) -> sqlx::Result<Record> {
    let due = row.try_get::<Option<i64>, _>("due")?.map(Timestamp::from_millis);
    let body = Body::from_json(row.try_get::<&str, _>("body")?);
    Ok(Record::new(key, body).version(number(row, "version")?).due(due))
}

impl Database for Postgres {
    // The server would be idle meanwhile.
    const WORTH_GATHERING: usize = 32;

    async fn get(&mut self, keys: &[&Key]) -> sqlx::Result<Vec<Option<Record>>> {
        let mut script = Script::default();
        script.call("botmesh_get").value(Word(&self.bot)).places(keys.iter().copied());
        let mut records = vec![None; keys.len()];
        for row in self.link.run(script.sql()).await? {
            let item = number(&row, "item")? as usize;
            records[item] = Some(record(&row, keys[item].clone())?);
        }
        Ok(records)
    }

    async fn scan(&mut self, scans: &[Scan]) -> sqlx::Result<Vec<Vec<Record>>> {
        let mut script = Script::default();
        for (item, scan) in scans.iter().enumerate() {
            let start = match &scan.beyond {
                Some((seq, name)) => Place::new(scan.kind, &scan.owner, *seq, name),
                None if scan.reverse => Place::after(scan.kind, &scan.owner),
                None => Place::before(scan.kind, &scan.owner),
            };
            let mut call = script.call_for(item, "botmesh_scan");
            call.value(Word(&self.bot)).place(&start).value(start.shared());
            call.value(scan.reverse).value(limit(scan.limit));
        }
        let mut pages = vec![Vec::new(); scans.len()];
        for row in self.link.run(script.sql()).await? {
            let item = number(&row, "item")? as usize;
            pages[item].push(record(&row, key(&row, scans[item].kind)?)?);
        }
        Ok(pages)
    }

    async fn due(&mut self, query: &DueQuery) -> sqlx::Result<Vec<Due>> {
        let (at, start) = match &query.after {
            Some(Due { at, key, .. }) => {
                (at.as_millis(), Place::new(query.kind, &key.owner, key.seq, &key.name))
            }
            None => (i64::MIN, Place::before(query.kind, "")),
        };
        let mut script = Script::default();
        (script.call("botmesh_due").value(Word(&self.bot)).place(&start))
            .value(at)
            .value(query.until.as_millis())
            .value(limit(query.limit));
        let due = |row: &PgRow| {
            let at = Timestamp::from_millis(row.try_get("due")?);
            Ok(Due::new(at, key(row, query.kind)?, number(row, "version")?))
        };
        self.link.run(script.sql()).await?.iter().map(due).collect()
    }

    async fn chats(&mut self, after: &str, count: usize) -> sqlx::Result<Vec<Id>> {
        let (mut script, start) = (Script::default(), Place::after(Kind::Chat, after));
        script.call("botmesh_keys").value(Word(&self.bot)).place(&start).value(limit(count));
        let rows = self.link.run(script.sql()).await?;
        rows.iter().map(|row| Ok(key(row, Kind::Chat)?.owner)).collect()
    }

    fn group_size<'a>(&self, batches: impl Iterator<Item = &'a Encoded>) -> usize {
        group::size(&self.bot, batches)
    }

    async fn commit(&mut self, batches: Vec<Encoded>) -> sqlx::Result<Vec<Written>> {
        let mut outcomes = vec![Written::Applied; batches.len()];
        for row in self.link.run(group::script(&self.bot, &batches).sql()).await?.iter().skip(1) {
            let condition = number(row, "condition")? as usize;
            outcomes[number(row, "rejected")? as usize] = Written::Rejected(condition);
        }
        Ok(outcomes)
    }

    async fn close(self) {
        self.link.close().await;
    }
}
