//! The way to a task that owns a connection. A caller that stalls or goes holds nothing up.

use botmesh_spi::store::StoreError;
use tokio::sync::{mpsc, oneshot};

/// The most jobs that a task takes at a time.
pub(crate) const ROUND: usize = 1024;

pub(crate) type Reply<T> = oneshot::Sender<Result<T, StoreError>>;

/// The task ends when the last clone is dropped.
pub(crate) struct Queue<J>(mpsc::UnboundedSender<J>);

impl<J> Queue<J> {
    pub(crate) fn spawn<F>(task: impl FnOnce(mpsc::UnboundedReceiver<J>) -> F) -> Self
    where
        F: Future<Output = ()> + Send + 'static,
    {
        // The engine has one write per chat under way, and bounds its chats with work.
        let (jobs, queue) = mpsc::unbounded_channel();
        tokio::spawn(task(queue));
        Self(jobs)
    }

    pub(crate) async fn ask<T>(&self, job: impl FnOnce(Reply<T>) -> J) -> Result<T, StoreError> {
        let (reply, answer) = oneshot::channel();
        // If the task is gone, the job is dropped with its reply.
        let _ = self.0.send(job(reply));
        answer
            .await
            .map_err(|_| StoreError::new("the runtime that opened the store has shut down"))?
    }
}

impl<J> Clone for Queue<J> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

/// A caller that has gone needs no answer.
pub(crate) fn answer<T>(reply: Reply<T>, result: sqlx::Result<T>) {
    let _ = reply.send(result.map_err(StoreError::new));
}

pub(crate) fn answer_each<T>(replies: Vec<Reply<T>>, results: sqlx::Result<Vec<T>>) {
    match results.map_err(StoreError::new) {
        Ok(results) => {
            replies.into_iter().zip(results).for_each(|(reply, it)| answer(reply, Ok(it)))
        }
        Err(error) => replies.into_iter().for_each(|reply| drop(reply.send(Err(error.clone())))),
    }
}
