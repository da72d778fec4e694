//! Many callers' work as one call of a script. An idle store adds no wait, and a busy one shares
//! the cost of a call and of a sync. A caller that stalls or goes holds nothing up.

use std::sync::Arc;

use botmesh_spi::store::StoreError;
use redis::{Cmd, FromRedisValue};
use tokio::{
    sync::{Semaphore, mpsc, oneshot},
    time::timeout,
};

use crate::{endpoint::PATIENCE, link::Link, script::Script};

/// The most shares in a call, and roughly the most bytes. Redis does nothing else while it runs.
const SHARES: usize = 64;
const BYTES: usize = 1 << 20;

/// Redis can run one call while this process handles the answers to another.
const CALLS_AT_ONCE: usize = 2;

/// What one caller adds to a call.
pub(super) struct Share {
    pub(super) keys: Words,
    pub(super) args: Words,
    /// How many of the values that the script returns are this caller's.
    pub(super) answers: usize,
}

impl Share {
    fn bytes(&self) -> usize {
        self.keys.text.len() + self.args.text.len()
    }

    /// Whether it fills a call by itself.
    pub(super) fn is_large(&self) -> bool {
        self.bytes() >= BYTES
    }
}

/// A list of texts, in one buffer.
pub(super) struct Words {
    text: String,
    ends: Vec<usize>,
}

impl Words {
    /// With room for this many words and bytes.
    pub(super) fn with_room(words: usize, bytes: usize) -> Self {
        Self { text: String::with_capacity(bytes), ends: Vec::with_capacity(words) }
    }

    pub(super) fn write(&mut self, spell: impl FnOnce(&mut String)) {
        spell(&mut self.text);
        self.ends.push(self.text.len());
    }

    pub(super) fn push(&mut self, word: &str) {
        self.write(|text| text.push_str(word));
    }

    pub(super) fn number(&mut self, number: impl itoa::Integer) {
        self.push(itoa::Buffer::new().format(number));
    }

    fn add_to(&self, call: &mut Cmd) {
        let starts = [0].iter().chain(&self.ends);
        starts.zip(&self.ends).for_each(|(start, end)| _ = call.arg(&self.text[*start..*end]));
    }
}

type Job<T> = (Share, oneshot::Sender<Result<Vec<T>, StoreError>>);

/// The way to the task that calls one script. That ends when this is dropped.
pub(super) struct Shared<T> {
    jobs: mpsc::UnboundedSender<Job<T>>,
    link: Arc<Link>,
}

impl<T: FromRedisValue + Send + 'static> Shared<T> {
    /// Each call begins with the keys and the arguments of `first`.
    pub(super) fn new(link: &Arc<Link>, script: &'static Script, first: Share) -> Self {
        // The engine has one write per chat under way, and bounds its chats with work.
        let (jobs, queue) = mpsc::unbounded_channel();
        tokio::spawn(serve(link.clone(), script, first, queue));
        Self { jobs, link: link.clone() }
    }

    pub(super) async fn ask(&self, share: Share) -> Result<Vec<T>, StoreError> {
        let (reply, answer) = oneshot::channel();
        // If the task is gone, the job is dropped with its reply.
        let _ = self.jobs.send((share, reply));
        let answer = timeout(PATIENCE, answer).await;
        (answer.map_err(|_| StoreError::new(self.link.endpoint.silent()))?)
            .map_err(|_| StoreError::new("the runtime that opened the store has shut down"))?
    }
}

async fn serve<T: FromRedisValue + Send + 'static>(
    link: Arc<Link>,
    script: &'static Script,
    first: Share,
    mut queue: mpsc::UnboundedReceiver<Job<T>>,
) {
    let places = Arc::new(Semaphore::new(CALLS_AT_ONCE));
    while let Some(job) = queue.recv().await
        && let Ok(place) = places.clone().acquire_owned().await
    {
        let mut bytes = 0;
        let waiting = [job].into_iter().chain(std::iter::from_fn(|| queue.try_recv().ok()));
        let mut jobs = Vec::new();
        // Work that nobody waits for any more is skipped, so that an outage leaves no backlog.
        for job in waiting.filter(|(_, reply)| !reply.is_closed()) {
            bytes += job.0.bytes();
            jobs.push(job);
            if jobs.len() == SHARES || bytes >= BYTES {
                break;
            }
        }
        if jobs.is_empty() {
            continue;
        }
        let shares = || [&first].into_iter().chain(jobs.iter().map(|(share, _)| share));
        let mut call = script.call(shares().map(|share| share.keys.ends.len()).sum());
        shares().for_each(|share| share.keys.add_to(&mut call));
        shares().for_each(|share| share.args.add_to(&mut call));
        let link = link.clone();
        tokio::spawn(async move {
            let answers = link.send::<Vec<T>>(&call, Some(script)).await;
            let mut answers = answers.map(Vec::into_iter).map_err(StoreError::new);
            for (share, reply) in jobs {
                let own = answers.as_mut().map(|all| all.take(share.answers).collect());
                let _ = reply.send(own.map_err(|error| error.clone()));
            }
            drop(place);
        });
    }
}
