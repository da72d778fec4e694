//! The task that owns the connection. It serves whatever has queued up in one go, so an idle store
//! adds no wait and a busy one shares its statements and its fsync.

use botmesh_spi::{
    Id,
    store::{Due, DueQuery, Key, Record, Scan, StoreError, Written},
};
use sqlx::{Connection as _, SqliteConnection};
use tokio::sync::{mpsc, oneshot};

use super::queries;
use crate::group::{Encoded, fold};

/// The most jobs in one round.
const ROUND: usize = 1024;

pub(super) type Reply<T> = oneshot::Sender<Result<T, StoreError>>;

pub(super) enum Job {
    Get(Vec<Key>, Reply<Vec<Option<Record>>>),
    Scan(Scan, Reply<Vec<Record>>),
    Due(DueQuery, Reply<Vec<Due>>),
    Chats(Id, usize, Reply<Vec<Id>>),
    Write(Encoded, Reply<Written>),
}

pub(super) async fn run(
    mut db: SqliteConnection,
    bot: String,
    mut queue: mpsc::UnboundedReceiver<Job>,
) {
    let mut jobs = Vec::new();
    while queue.recv_many(&mut jobs, ROUND).await > 0 {
        let (mut gets, mut writes) = (Vec::new(), Vec::new());
        for job in jobs.drain(..) {
            match job {
                Job::Get(keys, reply) => gets.push((keys, reply)),
                Job::Write(batch, reply) => writes.push((batch, reply)),
                Job::Scan(scan, reply) => answer(reply, queries::scan(&mut db, &bot, &scan).await),
                Job::Due(query, reply) => answer(reply, queries::due(&mut db, &bot, &query).await),
                Job::Chats(after, limit, reply) => {
                    answer(reply, queries::chats(&mut db, &bot, &after, limit).await)
                }
            }
        }
        if !gets.is_empty() {
            let (keys, replies): (Vec<_>, _) = gets.into_iter().unzip();
            answer_each(replies, get(&mut db, &bot, &keys).await);
        }
        if !writes.is_empty() {
            let (batches, replies) = writes.into_iter().unzip();
            answer_each(replies, commit(&mut db, &bot, batches).await);
        }
    }
    // This folds the write-ahead log into the file. Failing to loses nothing.
    let _ = db.close().await;
}

/// A caller that has gone needs no answer.
fn answer<T>(reply: Reply<T>, result: sqlx::Result<T>) {
    let _ = reply.send(result.map_err(StoreError::new));
}

fn answer_each<T>(replies: Vec<Reply<T>>, results: sqlx::Result<Vec<T>>) {
    match results.map_err(StoreError::new) {
        Ok(results) => {
            replies.into_iter().zip(results).for_each(|(reply, it)| answer(reply, Ok(it)))
        }
        Err(error) => replies.into_iter().for_each(|reply| drop(reply.send(Err(error.clone())))),
    }
}

async fn get(
    db: &mut SqliteConnection,
    bot: &str,
    gets: &[Vec<Key>],
) -> sqlx::Result<Vec<Vec<Option<Record>>>> {
    let keys: Vec<_> = gets.iter().flatten().collect();
    let mut records = queries::get(db, bot, &keys).await?.into_iter();
    Ok(gets.iter().map(|keys| records.by_ref().take(keys.len()).collect()).collect())
}

async fn commit(
    db: &mut SqliteConnection,
    bot: &str,
    batches: Vec<Encoded>,
) -> sqlx::Result<Vec<Written>> {
    // Taking the write lock first makes the versions that are read the ones that are replaced.
    let mut transaction = db.begin_with("BEGIN IMMEDIATE").await?;
    let keys: Vec<_> =
        batches.iter().flat_map(|batch| &batch.conditions).map(|it| &it.key).collect();
    let versions = queries::versions(&mut transaction, bot, &keys).await?;
    let folded = fold(batches, &versions);
    queries::apply(&mut transaction, bot, &folded.rows).await?;
    transaction.commit().await?;
    Ok(folded.outcomes)
}
