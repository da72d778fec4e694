//! The SQL. Every value is bound; only placeholders are ever formatted into a statement.

use std::sync::{Arc, OnceLock};

use botmesh_spi::{
    Id, Timestamp,
    store::{Body, Due, DueQuery, Key, Kind, Record, Scan},
};
use sqlx::{
    AssertSqlSafe, Row as _, Sqlite, SqliteConnection,
    sqlite::{SqliteArguments, SqliteRow},
};

use super::fold::Rows;
use crate::encoded::limit;

type Query = sqlx::query::Query<'static, Sqlite, SqliteArguments>;

/// The most rows in one statement.
const CHUNK: usize = 1024;

/// A statement that has a list of rows in the middle, and the bot's name as its first parameter.
///
/// Each call crosses to SQLite's thread and back, so the rows go in one. It comes in a few sizes, which
/// all stay prepared. The rows that are left unbound are null, and match or add nothing.
struct Bulk {
    before: &'static str,
    row: &'static str,
    after: &'static str,
    /// Its text with one row, with two, with four and so on.
    sizes: [OnceLock<Arc<str>>; CHUNK.ilog2() as usize + 1],
}

const LOOK_UP: &str = ") AS k CROSS JOIN botmesh_records AS r ON (r.bot, r.owner, r.kind, r.seq, r.name) \
                       = (b.bot, k.column2, k.column3, k.column4, ifnull(k.column5, ''))";

static GET: Bulk = Bulk::new(
    "SELECT k.column1, r.version, r.due, r.body FROM (SELECT ? AS bot) AS b CROSS JOIN (VALUES ",
    "(?,?,?,?,?)",
    LOOK_UP,
);

/// It gives one row, as each would cross threads by itself.
static VERSIONS: Bulk = Bulk::new(
    "SELECT group_concat(k.column1 || ':' || r.version) FROM (SELECT ? AS bot) AS b CROSS JOIN (VALUES ",
    "(?,?,?,?,?)",
    LOOK_UP,
);

static DELETE: Bulk = Bulk::new(
    "DELETE FROM botmesh_records WHERE rowid IN (\
     SELECT r.rowid FROM (SELECT ? AS bot) AS b CROSS JOIN (VALUES ",
    "(?,?,?,?)",
    ") AS k CROSS JOIN botmesh_records AS r ON (r.bot, r.owner, r.kind, r.seq, r.name) \
     = (b.bot, k.column1, k.column2, k.column3, ifnull(k.column4, '')))",
);

/// A failure rolls the whole transaction back. `OR FAIL` spares SQLite being ready to undo this alone.
static PUT: Bulk = Bulk::new(
    "INSERT OR FAIL INTO botmesh_records \
     SELECT ?, column1, column2, column3, ifnull(column4, ''), column5, column6, column7 FROM (VALUES ",
    "(?,?,?,?,?,?,?)",
    ") WHERE column1 IS NOT NULL ON CONFLICT DO UPDATE \
     SET version = excluded.version, due = excluded.due, body = excluded.body",
);

impl Bulk {
    const fn new(before: &'static str, row: &'static str, after: &'static str) -> Self {
        Self { before, row, after, sizes: [const { OnceLock::new() }; _] }
    }

    /// Runs it for all the items, and returns the rows that it gives.
    async fn run<T>(
        &self,
        db: &mut SqliteConnection,
        bot: &str,
        items: Vec<T>,
        bind: impl Fn(Query, usize, T) -> Query,
    ) -> sqlx::Result<Vec<SqliteRow>> {
        let (mut items, mut rows) = (items.into_iter().enumerate(), Vec::new());
        while items.len() > 0 {
            let size = items.len().min(CHUNK).next_power_of_two();
            let write =
                || [self.before, &vec![self.row; size].join(","), self.after].concat().into();
            let sql = self.sizes[size.ilog2() as usize].get_or_init(write).clone();
            let mut query = sqlx::query(AssertSqlSafe(sql)).bind(bot);
            for (index, item) in items.by_ref().take(size) {
                query = bind(query, index, item);
            }
            rows.extend(query.fetch_all(&mut *db).await?);
        }
        Ok(rows)
    }
}

/// An empty name goes as null, as each text that is bound is copied three times.
fn bind_key(query: Query, key: &Key) -> Query {
    query
        .bind(key.owner.as_str())
        .bind(key.kind.name())
        .bind(key.seq as i64)
        .bind(Some(key.name.as_str()).filter(|name| !name.is_empty()))
}

fn bind_lookup(query: Query, index: usize, key: &Key) -> Query {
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
    for row in GET.run(db, bot, keys.to_vec(), bind_lookup).await? {
        let index = row.try_get::<u64, _>(0)? as usize;
        records[index] = Some(record(&row, keys[index].clone())?);
    }
    Ok(records)
}

/// The version of the record at each key, in the same order.
pub(super) async fn versions(
    db: &mut SqliteConnection,
    bot: &str,
    keys: &[&Key],
) -> sqlx::Result<Vec<Option<u64>>> {
    let mut versions = vec![None; keys.len()];
    for row in VERSIONS.run(db, bot, keys.to_vec(), bind_lookup).await? {
        let found = row.try_get::<Option<&str>, _>(0)?.into_iter().flat_map(|it| it.split(','));
        for (index, version) in found.filter_map(|pair| pair.split_once(':')) {
            let number =
                |text: &str| text.parse::<u64>().map_err(|error| sqlx::Error::Decode(error.into()));
            versions[number(index)? as usize] = Some(number(version)?);
        }
    }
    Ok(versions)
}

pub(super) async fn apply(db: &mut SqliteConnection, bot: &str, rows: Rows) -> sqlx::Result<()> {
    let (mut puts, mut deletes) = (Vec::new(), Vec::new());
    for (key, row) in rows {
        match row {
            Some(row) => puts.push((key, row)),
            None => deletes.push(key),
        }
    }
    DELETE.run(db, bot, deletes, |query, _, key| bind_key(query, &key)).await?;
    PUT.run(db, bot, puts, |query, _, (key, row)| {
        bind_key(query, &key).bind(row.version as i64).bind(row.due).bind(row.body)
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
        "SELECT owner FROM botmesh_records WHERE bot = ? AND kind = 'chat' AND owner > ? \
         ORDER BY owner LIMIT ?",
    );
    let rows = rows.bind(bot).bind(after).bind(limit(count));
    rows.fetch_all(db).await?.iter().map(|row| text(row, "owner")).collect()
}
