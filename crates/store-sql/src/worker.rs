//! The task that owns a connection. It serves whatever has queued up in one go, so an idle store
//! adds no wait and a busy one shares its statements and its fsync.

use botmesh_spi::{
    Id,
    store::{Due, DueQuery, Key, Record, Scan, Written},
};
use tokio::sync::mpsc;

use crate::{
    encoded::Encoded,
    queue::{Queue, ROUND, Reply, answer, answer_each},
};

pub(crate) enum Job {
    Get(Vec<Key>, Reply<Vec<Option<Record>>>),
    Scan(Scan, Reply<Vec<Record>>),
    Due(DueQuery, Reply<Vec<Due>>),
    Chats(Id, usize, Reply<Vec<Id>>),
    Write(Encoded, Reply<Written>),
}

/// A list that a database will give.
pub(crate) trait List<T>: Future<Output = sqlx::Result<Vec<T>>> + Send {}

impl<T, F: Future<Output = sqlx::Result<Vec<T>>> + Send> List<T> for F {}

/// One bot's records, over one connection.
pub(crate) trait Database: Send + 'static {
    /// How many jobs are worth letting other tasks go first for.
    const WORTH_GATHERING: usize;

    fn get(&mut self, keys: &[&Key]) -> impl List<Option<Record>>;

    fn scan(&mut self, scans: &[Scan]) -> impl List<Vec<Record>>;

    fn due(&mut self, query: &DueQuery) -> impl List<Due>;

    fn chats(&mut self, after: &str, limit: usize) -> impl List<Id>;

    /// How many of these, from the first, one commit can take: at least one.
    fn group_size<'a>(&self, batches: impl Iterator<Item = &'a Encoded>) -> usize {
        batches.count()
    }

    fn commit(&mut self, batches: Vec<Encoded>) -> impl List<Written>;

    fn close(self) -> impl Future<Output = ()> + Send;
}

pub(crate) fn spawn(db: impl Database) -> Queue<Job> {
    Queue::spawn(|queue| run(db, queue))
}

/// Work that nobody waits for any more is skipped, so that an outage leaves no backlog.
async fn run<D: Database>(mut db: D, mut queue: mpsc::UnboundedReceiver<Job>) {
    let mut jobs = Vec::new();
    while queue.recv_many(&mut jobs, ROUND).await > 0 {
        // Whatever is ready to run goes first, for as long as that brings more to share the commit.
        while jobs.len() < D::WORTH_GATHERING {
            tokio::task::yield_now().await;
            let before = jobs.len();
            jobs.extend(std::iter::from_fn(|| queue.try_recv().ok()).take(ROUND));
            if jobs.len() == before {
                break;
            }
        }
        let (mut gets, mut scans, mut writes) = (Vec::new(), Vec::new(), Vec::new());
        for job in jobs.drain(..) {
            match job {
                Job::Get(keys, reply) => gets.push((keys, reply)),
                Job::Scan(scan, reply) => scans.push((scan, reply)),
                Job::Write(batch, reply) => writes.push((batch, reply)),
                Job::Due(query, reply) if !reply.is_closed() => answer(reply, db.due(&query).await),
                Job::Chats(after, limit, reply) if !reply.is_closed() => {
                    answer(reply, db.chats(&after, limit).await)
                }
                Job::Due(..) | Job::Chats(..) => {}
            }
        }
        if keep_awaited(&mut scans) {
            let (scans, replies): (Vec<_>, _) = scans.into_iter().unzip();
            answer_each(replies, db.scan(&scans).await);
        }
        if keep_awaited(&mut gets) {
            let (keys, replies): (Vec<_>, _) = gets.into_iter().unzip();
            answer_each(replies, get(&mut db, &keys).await);
        }
        while keep_awaited(&mut writes) {
            let size = db.group_size(writes.iter().map(|(batch, _)| batch));
            let (batches, replies) = writes.drain(..size).unzip();
            answer_each(replies, db.commit(batches).await);
        }
    }
    db.close().await;
}

/// Returns whether any are left.
fn keep_awaited<J, T>(jobs: &mut Vec<(J, Reply<T>)>) -> bool {
    jobs.retain(|(_, reply)| !reply.is_closed());
    !jobs.is_empty()
}

async fn get(db: &mut impl Database, gets: &[Vec<Key>]) -> sqlx::Result<Vec<Vec<Option<Record>>>> {
    let keys: Vec<_> = gets.iter().flatten().collect();
    let mut records = db.get(&keys).await?.into_iter();
    Ok(gets.iter().map(|keys| records.by_ref().take(keys.len()).collect()).collect())
}
