//! A turn's sends, and how a resumed turn finds out what became of those it made before.

use botmesh_internal::records::Sealed;
use botmesh_spi::{
    Entry, Id, Said, Status, TransportError,
    store::{Kind, StoreError},
};
use foldhash::HashMap;

use super::{Attempt, seal::Superseded};
use crate::{
    Delivery, Draft, SendError,
    engine::{
        outbox::{Outgoing, Ticket},
        read,
    },
};

/// What the transcript says of a turn's sends.
///
/// A send needs no effect record. Its key names the turn and the effect, and it is always either in
/// the outbox or in the transcript.
pub(super) struct EarlierSends {
    /// The last transcript row that has been read.
    read_through: u64,
    retried_at_seq: u64,
    by_key: HashMap<Id, (Vec<Id>, Option<TransportError>)>,
}

impl EarlierSends {
    pub(super) fn new(record: &Sealed) -> Self {
        Self {
            read_through: record.number,
            retried_at_seq: record.retried_at_seq,
            by_key: HashMap::default(),
        }
    }

    async fn find(&mut self, attempt: &Attempt, key: &Id) -> Result<Option<Ticket>, StoreError> {
        // Under the lock, no part can move from the outbox to the transcript between the two looks.
        let locked = attempt.chat.lock(&attempt.engine).await?;
        let scan = read::above(locked.owner(), Kind::Message, self.read_through, read::PAGE);
        for row in read::rest(attempt.engine.store(), scan).await? {
            self.note(row.body.read()?, attempt.number);
        }
        let earlier = self.by_key.get(key).cloned();
        if locked.outbox().iter().any(|(_, queued)| queued.outbound.key == *key) {
            return Ok(Some(locked.ticket(key, earlier.unwrap_or_default().0)));
        }
        Ok(earlier.map(|outcome| match outcome {
            (sent, None) => Ticket::Done(Ok(Delivery::Sent(sent))),
            (sent, Some(error)) => Ticket::Done(Err(SendError::Refused { error, sent })),
        }))
    }

    fn note(&mut self, entry: Entry, turn: u64) {
        self.read_through = entry.seq;
        let Said::Bot(outbound) = entry.said else { return };
        if entry.turn != Some(turn) {
            return;
        }
        let key = outbound.key.clone();
        match entry.status {
            // An operator's retry is there to try again what failed.
            Status::Failed(_) if entry.seq <= self.retried_at_seq => drop(self.by_key.remove(&key)),
            Status::Failed(error) => self.by_key.entry(key).or_default().1 = Some(error),
            Status::Sent => self.by_key.entry(key).or_default().0.push(outbound.id.clone()),
            _ => {}
        }
    }
}

impl Attempt {
    pub(crate) async fn send(&self, effect: u32, draft: Draft) -> Result<Delivery, SendError> {
        self.progress.lock().tried_to_send = true;
        let key = Id::of(format_args!("{}.{effect}", self.number));
        self.queue(key, draft).await?.wait(&self.engine).await
    }

    async fn queue(&self, key: Id, draft: Draft) -> Result<Ticket, SendError> {
        let mut earlier = self.sending.lock().await;
        if self.engine.has_halted() {
            return Err(SendError::NotRunning);
        }
        let mut failures = 0;
        while let Some(earlier) = &mut *earlier {
            match Box::pin(earlier.find(self, &key)).await {
                Ok(Some(ticket)) => return Ok(ticket),
                Ok(None) => break,
                Err(error) => self.chat.wait_out(&self.engine, &error, &mut failures).await,
            }
        }
        let turn = Some((self.number, self.newest().sender.id.clone()));
        let Some(outgoing) = Outgoing::prepare(&self.engine, &self.chat, key, turn, draft).await?
        else {
            return Ok(Ticket::Done(Ok(Delivery::Stopped)));
        };
        match self.record(|locked| locked.enqueue(&outgoing)).await {
            Ok(queued) => Ok(queued.unwrap_or(Ticket::Done(Ok(Delivery::Duplicate)))),
            Err(Superseded) => Err(SendError::TurnOver),
        }
    }
}
