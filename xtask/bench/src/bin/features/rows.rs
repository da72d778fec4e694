//! A PostgreSQL that holds long transcripts, and an empty one.

use botmesh_core::Outcome;
use botmesh_store_sql::PostgresStore;
use sqlx::{AssertSqlSafe, Connection as _, PgConnection};

use crate::{
    meter::{ROUNDS, compare, table},
    rig,
};

const SIGNUPS: u64 = 5000;

/// What the bot writes itself: so many chats, with a message and a reply for each turn.
const CHATS: u64 = 4;
const TURNS: usize = 10;

/// For each table that has owners, a statement that copies its chats' and users' rows `$1` times. Each
/// copy's ids get a prefix that looks like an id, so new chats fall among them all over the index.
const COPIERS: &str = "
    SELECT format($$
        WITH written AS MATERIALIZED (SELECT * FROM %1$I WHERE starts_with(owner, 'bench/bench/'))
        INSERT INTO %1$I (%2$s) SELECT %3$s FROM generate_series(1, $1) AS copy,
            LATERAL (SELECT *, copy * 2654435761 %% 4294967296 AS prefix FROM written OFFSET 0) AS one
        $$,
        table_name,
        string_agg(quote_ident(column_name), ', ' ORDER BY ordinal_position),
        string_agg(
            CASE column_name
                WHEN 'owner' THEN $$'bench/bench/' || prefix || '.' || split_part(owner, '/', 3)$$
                ELSE quote_ident(column_name)
            END,
            ', ' ORDER BY ordinal_position))
    FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
    WHERE table_schema = current_schema() AND table_type = 'BASE TABLE' AND is_generated = 'NEVER'
    GROUP BY table_name HAVING bool_or(column_name = 'owner')";

pub(crate) async fn run(rows: u64) -> Outcome {
    let servers = [rig::postgres(), rig::postgres()];
    let start = async |side: usize| {
        rig::start(rig::usual(PostgresStore::connect(&servers[side].url()).await?)).await
    };
    let (bot, platform) = start(1).await?;
    platform.say(0..CHATS, &["Where is my order? It was to come today."; TURNS]).await?;
    bot.stop().await;
    let (rows, size) = multiply(&servers[1].url(), rows).await?;

    let bots = [start(0).await?, start(1).await?];
    let mut rounds = Vec::new();
    for first in (CHATS..).step_by(SIGNUPS as usize).take(1 + ROUNDS as usize) {
        let sign_up = |side: usize| rig::sign_up(&bots[side].1, first..first + SIGNUPS);
        rounds.push([sign_up(0).await?, sign_up(1).await?]);
    }
    table(&format!("Messages a second | Empty | {rows} rows, {size} | Ratio"));
    // The first round warms the caches.
    println!("| New signups | {} |", compare(&rounds[1..]));
    for (bot, _) in bots {
        bot.abort().await;
    }
    Ok(())
}

/// Returns how many transcript rows there then are, and the size of the database.
async fn multiply(url: &str, wanted: u64) -> Outcome<(i64, String)> {
    let sql = &mut PgConnection::connect(url).await?;
    let count = sqlx::query_scalar("SELECT count(*) FROM botmesh_transcript");
    let written: i64 = count.fetch_one(&mut *sql).await?;
    let copies = (wanted as i64 - 1) / written;
    let copiers: Vec<String> = sqlx::query_scalar(COPIERS).fetch_all(&mut *sql).await?;
    let mut copied = 0;
    for copier in copiers {
        let copy = sqlx::query(AssertSqlSafe(copier)).bind(copies);
        copied += copy.execute(&mut *sql).await?.rows_affected() as i64;
    }
    if copied < written * copies {
        return Err("the transcripts are not in a table that has the column `owner`".into());
    }
    // Otherwise the server would do these during the measurement.
    for chore in ["VACUUM ANALYZE", "CHECKPOINT"] {
        sqlx::raw_sql(chore).execute(&mut *sql).await?;
    }
    let size = sqlx::query_scalar("SELECT pg_size_pretty(pg_database_size(current_database()))");
    Ok((written * (copies + 1), size.fetch_one(sql).await?))
}
