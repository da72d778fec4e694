//! Callers that are waiting to hear what became of their sends.

use std::collections::VecDeque;

use botmesh_spi::{BoxFuture, Id, TransportError};
use parking_lot::Mutex;
use tokio::sync::oneshot;

use crate::{
    Delivery, SendError,
    engine::{Engine, chat::Locked},
};

type Answer = Result<Delivery, SendError>;

/// The answer to a send, or the promise of one.
pub(crate) enum Ticket {
    Done(Answer),
    Waiting(oneshot::Receiver<Answer>),
    /// Another replica delivers it.
    Elsewhere(BoxFuture<'static, Answer>),
}

impl Ticket {
    /// Waits for as long as a caller is kept waiting.
    pub(crate) async fn wait(self, engine: &Engine) -> Answer {
        let answer = tokio::time::timeout(engine.settings().send_wait, self.settled());
        answer.await.unwrap_or(Ok(Delivery::Queued))
    }

    /// Waits for as long as it takes.
    pub(in crate::engine) async fn settled(self) -> Answer {
        match self {
            Self::Done(answer) => answer,
            Self::Waiting(answer) => answer.await.unwrap_or(Ok(Delivery::Queued)),
            Self::Elsewhere(answer) => answer.await,
        }
    }
}

/// One chat's waiters, in the order of their sends.
#[derive(Default)]
pub(in crate::engine) struct Waiters(Mutex<VecDeque<Waiter>>);

struct Waiter {
    key: Id,
    answer: oneshot::Sender<Answer>,
    /// The refs of the parts that have gone out.
    sent: Vec<Id>,
}

impl Waiter {
    /// A write that had to be made again leaves behind a waiter whose ticket was dropped.
    fn is_for(&self, key: &Id) -> bool {
        self.key == *key && !self.answer.is_closed()
    }
}

impl Waiters {
    pub(super) fn is_waiting_for(&self, key: &Id) -> bool {
        self.0.lock().iter().any(|waiter| waiter.is_for(key))
    }

    pub(super) fn part_sent(&self, key: &Id, part: u32, id: Id, is_last: bool) {
        if let Some(waiter) = self.0.lock().iter_mut().find(|waiter| waiter.is_for(key)) {
            // A resumed turn may have read of this part in the transcript already.
            waiter.sent.truncate(part as usize);
            waiter.sent.push(id);
        }
        if is_last {
            self.answer(key, |sent| Ok(Delivery::Sent(sent)));
        }
    }

    pub(super) fn failed(&self, key: &Id, error: TransportError) {
        self.answer(key, |sent| Err(SendError::Refused { error, sent }));
    }

    pub(in crate::engine) fn stopped(&self, key: &Id) {
        self.answer(key, |_| Ok(Delivery::Stopped));
    }

    fn answer(&self, key: &Id, answer: impl FnOnce(Vec<Id>) -> Answer) {
        let mut waiters = self.0.lock();
        while waiters.pop_front_if(|waiter| waiter.answer.is_closed()).is_some() {}
        let index = waiters.iter().position(|waiter| waiter.is_for(key));
        if let Some(waiter) = index.and_then(|index| waiters.remove(index)) {
            let _ = waiter.answer.send(answer(waiter.sent));
        }
        if waiters.is_empty() {
            waiters.shrink_to(4);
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
        while waiters.pop_back_if(|waiter| waiter.answer.is_closed()).is_some() {}
        waiters.push_back(Waiter { key: key.clone(), answer, sent });
        Ticket::Waiting(ticket)
    }
}
