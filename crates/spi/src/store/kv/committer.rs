//! The one writer. It commits whatever has queued up in one go, so an idle store adds no wait and a
//! busy one shares its fsync.

use std::{
    collections::VecDeque,
    future::poll_fn,
    mem::replace,
    sync::{Arc, OnceLock, Weak},
    task::{Poll, Waker},
};

use parking_lot::Mutex;

use super::{
    Kv,
    group::{self, Encoded, Outcome},
    relay::Relay,
};
use crate::store::StoreError;

/// The most batches in one group.
const GROUP: usize = 1024;

type Job = (Encoded, Weak<OnceLock<Outcome>>);

#[derive(Default)]
struct Queue {
    jobs: VecDeque<Job>,
    /// Set while the writer has nothing to do.
    idle: Option<Waker>,
}

pub(super) struct Committer {
    queue: Arc<Mutex<Queue>>,
    relay: Relay,
}

impl Committer {
    pub(super) fn new(kv: Arc<impl Kv>) -> Self {
        let queue = Arc::<Mutex<Queue>>::default();
        Self { relay: Relay::new(Box::pin(run(kv, queue.clone()))), queue }
    }

    pub(super) async fn write(&self, batch: Encoded) -> Outcome {
        // What the `Kv` began before it panicked may yet land, so no condition can be trusted again.
        let panicked = || Err(StoreError::new("the `Kv` panicked: open the store again to write"));
        if self.relay.has_ended() {
            return panicked();
        }
        let answer = Arc::new(OnceLock::new());
        let idle = {
            let mut queue = self.queue.lock();
            queue.jobs.push_back((batch, Arc::downgrade(&answer)));
            queue.idle.take()
        };
        idle.into_iter().for_each(Waker::wake);
        let answered = poll_fn(|_| match answer.get() {
            Some(outcome) => Poll::Ready(outcome.clone()),
            None if self.relay.has_ended() => Poll::Ready(panicked()),
            None => Poll::Pending,
        });
        self.relay.alongside(answered).await
    }

    /// Reads keep the writer going too: a write that its callers left may hold a lock that they need.
    pub(super) async fn read<T>(&self, read: impl Future<Output = T>) -> T {
        self.relay.alongside(read).await
    }
}

async fn run(kv: Arc<impl Kv>, queue: Arc<Mutex<Queue>>) {
    loop {
        // A batch whose caller has already gone is not begun.
        let (batches, answers): (Vec<_>, Vec<_>) = next_group(&queue)
            .await
            .into_iter()
            .filter_map(|(batch, answer)| Some((batch, answer.upgrade()?)))
            .unzip();
        let outcomes = group::commit(&kv, batches).await;
        let outcomes = outcomes.unwrap_or_else(|error| vec![Err(error); answers.len()]);
        for (answer, outcome) in answers.into_iter().zip(outcomes) {
            answer.get_or_init(|| outcome);
        }
        // This wakes the callers to find their answers, and lets go of the one that is polling.
        yield_now().await;
    }
}

async fn next_group(queue: &Mutex<Queue>) -> Vec<Job> {
    poll_fn(|cx| {
        let mut queue = queue.lock();
        let count = queue.jobs.len().min(GROUP);
        if count == 0 {
            queue.idle = Some(cx.waker().clone());
            return Poll::Pending;
        }
        Poll::Ready(queue.jobs.drain(..count).collect())
    })
    .await
}

async fn yield_now() {
    let mut has_yielded = false;
    poll_fn(|cx| {
        if replace(&mut has_yielded, true) {
            return Poll::Ready(());
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    })
    .await
}
