//! The SQL. Every value is bound; only placeholders are ever formatted into a statement.

use std::collections::BTreeMap;

use botmesh_spi::{
    Id, Timestamp,
    store::{Body, Due, DueQuery, Key, Kind, Record, Scan},
};
use foldhash::HashMap;
use sqlx::{
    AssertSqlSafe, Row as _, Sqlite, SqliteConnection,
    sqlite::{SqliteArguments, SqliteRow},
};

use crate::encoded::{Row, limit};

type Query<'q> = sqlx::query::Query<'q, Sqlite, SqliteArguments>;

/// The most rows in one statement.
const CHUNK: usize = 256;

/// A statement that has a list of rows in the middle, and the bot's name as its first parameter.
struct Bulk {
    before: &'static str,
    row: &'static str,
    after: &'static str,
}

const GET: Bulk = Bulk {
    before: "SELECT k.column1, r.version, r.due, r.body FROM (SELECT ? AS bot) AS b CROSS JOIN (VALUES ",
    row: "(?,?,?,?,?)",
    after: ") AS k CROSS JOIN botmesh_records AS r ON (r.bot, r.owner, r.kind, r.seq, r.name) \
            = (b.bot, k.column2, k.column3, k.column4, k.column5)",
};

const VERSIONS: Bulk = Bulk {
    before: "SELECT k.column1, r.version FROM (SELECT ? AS bot) AS b CROSS JOIN (VALUES ",
    ..GET
};

const DELETE: Bulk = Bulk {
    before: "DELETE FROM botmesh_records WHERE rowid IN (\
             SELECT r.rowid FROM (SELECT ? AS bot) AS b CROSS JOIN (VALUES ",
    row: "(?,?,?,?)",
    after: ") AS k CROSS JOIN botmesh_records AS r ON (r.bot, r.owner, r.kind, r.seq, r.name) \
            = (b.bot, k.column1, k.column2, k.column3, k.column4))",
};

const PUT: Bulk = Bulk {
    before: "INSERT INTO botmesh_records SELECT ?, * FROM (VALUES ",
    row: "(?,?,?,?,?,?,?)",
    after: ") WHERE true ON CONFLICT DO UPDATE \
            SET version = excluded.version, due = excluded.due, body = excluded.body",
};

impl Bulk {
    /// Runs it for all the items, and returns the rows that it gives.
    async fn run<'q, T>(
        &self,
        db: &mut SqliteConnection,
        bot: &'q str,
        items: &'q [T],
        bind: impl Fn(Query<'q>, usize, &'q T) -> Query<'q>,
    ) -> sqlx::Result<Vec<SqliteRow>> {
        let (mut rows, mut done) = (Vec::new(), 0);
        while done < items.len() {
            let count = statement_size(items.len() - done);
            let sql = [self.before, &vec![self.row; count].join(","), self.after].concat();
            let mut query = sqlx::query(AssertSqlSafe(sql)).bind(bot);
            for (index, item) in items.iter().enumerate().skip(done).take(count) {
                query = bind(query, index, item);
            }
            rows.extend(query.fetch_all(&mut *db).await?);
            done += count;
        }
        Ok(rows)
    }
}

/// How many of `left` items go in the next statement. There are few sizes, so that all the
/// statements stay prepared, and up to eight items always take just one.
fn statement_size(left: usize) -> usize {
    if left <= 8 { left } else { CHUNK.min(1 << left.ilog2()) }
}

fn bind_key<'q>(query: Query<'q>, key: &'q Key) -> Query<'q> {
    query
        .bind(key.owner.as_str())
        .bind(key.kind.name())
        .bind(key.seq as i64)
        .bind(key.name.as_str())
}

fn bind_lookup<'q>(query: Query<'q>, index: usize, key: &'q &Key) -> Query<'q> {
    bind_key(query.bind(index as i64), key)
}

fn number(row: &SqliteRow, column: &str) -> sqlx::Result<u64> {
    row.try_get(column)
}

fn text(row: &SqliteRow, column: &str) -> sqlx::Result<Id> {
    row.try_get::<&str, _>(column).map(Id::from)
}

fn key(row: &SqliteRow, owner: Id, kind: Kind) -> sqlx::Result<Key> {
    Ok(Key { owner, kind, seq: number(row, "seq")?, name: text(row, "name")? })
}

fn record(row: &SqliteRow, key: Key) -> sqlx::Result<Record> {
    let due = row.try_get::<Option<i64>, _>("due")?.map(Timestamp::from_millis);
    Ok(Record::new(key, Body::from_json(text(row, "body")?))
        .version(number(row, "version")?)
        .due(due))
}

pub(super) async fn get(
    db: &mut SqliteConnection,
    bot: &str,
    keys: &[&Key],
) -> sqlx::Result<Vec<Option<Record>>> {
    let mut records = vec![None; keys.len()];
    for row in GET.run(db, bot, keys, bind_lookup).await? {
        let index = row.try_get::<u64, _>(0)? as usize;
        records[index] = Some(record(&row, keys[index].clone())?);
    }
    Ok(records)
}

pub(super) async fn versions(
    db: &mut SqliteConnection,
    bot: &str,
    keys: &[&Key],
) -> sqlx::Result<HashMap<Key, u64>> {
    let version =
        |row: SqliteRow| Ok((keys[row.try_get::<u64, _>(0)? as usize].clone(), row.try_get(1)?));
    VERSIONS.run(db, bot, keys, bind_lookup).await?.into_iter().map(version).collect()
}

pub(super) async fn apply(
    db: &mut SqliteConnection,
    bot: &str,
    rows: &BTreeMap<Key, Option<Row>>,
) -> sqlx::Result<()> {
    let (mut puts, mut deletes) = (Vec::new(), Vec::new());
    for (key, row) in rows {
        match row {
            Some(row) => puts.push((key, row)),
            None => deletes.push(key),
        }
    }
    DELETE.run(db, bot, &deletes, |query, _, key| bind_key(query, key)).await?;
    PUT.run(db, bot, &puts, |query, _, (key, row)| {
        bind_key(query, key).bind(row.version as i64).bind(row.due).bind(row.body.as_str())
    })
    .await?;
    Ok(())
}

pub(super) async fn scan(
    db: &mut SqliteConnection,
    bot: &str,
    scan: &Scan,
) -> sqlx::Result<Vec<Record>> {
    // With nowhere given to start, the bound is one that every record is above.
    let side = if scan.reverse && scan.beyond.is_some() { "<" } else { ">" };
    let order = if scan.reverse { "DESC" } else { "ASC" };
    let sql = format!(
        "SELECT seq, name, version, due, body FROM botmesh_records \
         WHERE bot = ? AND owner = ? AND kind = ? AND (seq, name) {side} (?, ?) \
         ORDER BY seq {order}, name {order} LIMIT ?"
    );
    let (seq, name) = scan.beyond.as_ref().map_or((-1, ""), |(seq, name)| (*seq as i64, name));
    let query =
        sqlx::query(AssertSqlSafe(sql)).bind(bot).bind(scan.owner.as_str()).bind(scan.kind.name());
    let rows = query.bind(seq).bind(name).bind(limit(scan.limit)).fetch_all(db).await?;
    rows.iter().map(|row| record(row, key(row, scan.owner.clone(), scan.kind)?)).collect()
}

pub(super) async fn due(
    db: &mut SqliteConnection,
    bot: &str,
    query: &DueQuery,
) -> sqlx::Result<Vec<Due>> {
    let (at, owner, seq, name) = match &query.after {
        Some(Due { at, key, .. }) => (at.as_millis(), &*key.owner, key.seq as i64, &*key.name),
        None => (i64::MIN, "", -1, ""),
    };
    let rows = sqlx::query(
        "SELECT due, owner, seq, name, version FROM botmesh_records INDEXED BY botmesh_records_due \
         WHERE bot = ? AND kind = ? AND due <= ? AND (due, owner, seq, name) > (?, ?, ?, ?) \
         ORDER BY due, owner, seq, name LIMIT ?",
    );
    let rows = rows.bind(bot).bind(query.kind.name()).bind(query.until.as_millis());
    let rows = rows.bind(at).bind(owner).bind(seq).bind(name).bind(limit(query.limit));
    let due = |row: &SqliteRow| {
        let key = key(row, text(row, "owner")?, query.kind)?;
        Ok(Due::new(Timestamp::from_millis(row.try_get("due")?), key, number(row, "version")?))
    };
    rows.fetch_all(db).await?.iter().map(due).collect()
}

pub(super) async fn chats(
    db: &mut SqliteConnection,
    bot: &str,
    after: &str,
    count: usize,
) -> sqlx::Result<Vec<Id>> {
    let rows = sqlx::query(
        "SELECT owner FROM botmesh_records WHERE bot = ? AND kind = ? AND owner > ? \
         ORDER BY owner LIMIT ?",
    );
    let rows = rows.bind(bot).bind(Kind::Chat.name()).bind(after).bind(limit(count));
    rows.fetch_all(db).await?.iter().map(|row| text(row, "owner")).collect()
}
