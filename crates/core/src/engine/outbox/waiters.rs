//! Callers that are waiting to hear what became of their sends.

use botmesh_spi::{Id, TransportError};
use foldhash::HashMap;
use parking_lot::Mutex;
use tokio::sync::oneshot;

use crate::{
    Delivery, SendError,
    engine::{Engine, chat::Locked},
};

type Answer = Result<Delivery, SendError>;

/// The answer to a send, or the promise of one.
pub(in crate::engine) enum Ticket {
    Done(Answer),
    Waiting(oneshot::Receiver<Answer>),
}

impl Ticket {
    pub(in crate::engine) async fn wait(self, engine: &Engine) -> Answer {
        match self {
            Self::Done(answer) => answer,
            Self::Waiting(answer) => {
                match tokio::time::timeout(engine.settings().send_wait, answer).await {
                    Ok(Ok(answer)) => answer,
                    Ok(Err(_)) | Err(_) => Ok(Delivery::Queued),
                }
            }
        }
    }
}

/// One chat's waiters, by the key of their send.
#[derive(Default)]
pub(in crate::engine) struct Waiters(Mutex<HashMap<Id, Waiter>>);

struct Waiter {
    answer: oneshot::Sender<Answer>,
    /// The refs of the parts that have gone out.
    sent: Vec<Id>,
}

impl Waiters {
    pub(super) fn is_waiting_for(&self, key: &Id) -> bool {
        self.0.lock().get(key).is_some_and(|waiter| !waiter.answer.is_closed())
    }

    pub(super) fn part_sent(&self, key: &Id, part: u32, id: Id, is_last: bool) {
        let mut waiters = self.0.lock();
        let Some(waiter) = waiters.get_mut(key) else { return };
        // A resumed turn may have read of this part in the transcript already.
        waiter.sent.truncate(part as usize);
        waiter.sent.push(id);
        if is_last && let Some(Waiter { answer, sent }) = waiters.remove(key) {
            let _ = answer.send(Ok(Delivery::Sent(sent)));
        }
    }

    pub(super) fn failed(&self, key: &Id, error: TransportError) {
        if let Some(Waiter { answer, sent }) = self.0.lock().remove(key) {
            let _ = answer.send(Err(SendError::Refused { error, sent }));
        }
    }

    /// Resolves every send as queued.
    pub(in crate::engine) fn release_all(&self) {
        self.0.lock().clear();
    }
}

impl Locked<'_> {
    /// A ticket for a send that is in the outbox, of which the parts `sent` have gone out.
    pub(in crate::engine) fn ticket(&self, key: &Id, sent: Vec<Id>) -> Ticket {
        let waiters = &self.chat.waiters;
        // If nobody waits for the send at the front, it is stuck or left from an earlier process.
        let front = self.outbox().front().map(|(_, queued)| &queued.outbound.key);
        if front.is_some_and(|front| front != key && !waiters.is_waiting_for(front)) {
            return Ticket::Done(Ok(Delivery::Queued));
        }
        let (answer, ticket) = oneshot::channel();
        let mut waiters = waiters.0.lock();
        if waiters.len() == waiters.capacity() {
            // Callers whose write never landed are not answered, so they are cleared out here.
            waiters.retain(|_, waiter| !waiter.answer.is_closed());
        }
        waiters.insert(key.clone(), Waiter { answer, sent });
        Ticket::Waiting(ticket)
    }
}
