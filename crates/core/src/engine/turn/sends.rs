//! A turn's sends, and how a resumed turn finds out what became of those it made before.

use std::sync::Arc;

use botmesh_internal::{concat, records::Sealed};
use botmesh_spi::{
    Content, Entry, Id, Outbound, Said, Status, TransportError,
    store::{Batch, Kind, StoreError},
};
use foldhash::{HashMap, HashSet};

use super::{Attempt, seal::Superseded};
use crate::{
    Delivery, Draft, SendError,
    engine::{
        outbox::{Outgoing, Ticket, without_file},
        read,
    },
};

/// What the transcript says of a turn's sends.
///
/// A send needs no effect record. Its key names the turn and its place in it, and it is always
/// either in the outbox or in the transcript.
pub(super) struct EarlierSends {
    turn: u64,
    /// What the keys of this run's sends start with.
    run: String,
    /// The last transcript row that has been read.
    read_through: u64,
    /// This run's, from before a crash: the refs of the parts sent, and any error.
    by_key: HashMap<Id, (Vec<Id>, Option<TransportError>)>,
    /// The parts that went out before an operator's retry, with their refs. The state that the
    /// failed run left may send the handler another way, so these are known by what they say.
    before_retry: Vec<(Content, Option<Id>)>,
    /// The sends from before the retry that were found still queued, and so have no ref there.
    still_queued: HashSet<Id>,
}

impl EarlierSends {
    pub(super) fn new(Sealed { number, retries, .. }: &Sealed) -> Self {
        let (by_key, before_retry, still_queued) = Default::default();
        let run = format!("{number}.{retries}.");
        Self { turn: *number, run, read_through: *number, by_key, before_retry, still_queued }
    }

    async fn catch_up(&mut self, attempt: &Attempt) -> Result<(), StoreError> {
        loop {
            let scan =
                read::above(&attempt.chat.key.0, Kind::Message, self.read_through, read::PAGE);
            let page = attempt.engine.store().scan(&scan).await?;
            for row in &page {
                self.note(row.body.read()?);
            }
            if page.len() < scan.limit {
                return Ok(());
            }
        }
    }

    fn note(&mut self, entry: Entry) {
        self.read_through = entry.seq;
        let Said::Bot(outbound) = entry.said else { return };
        if entry.turn != Some(self.turn) {
            return;
        }
        let Outbound { key, content, id, .. } = Arc::unwrap_or_clone(outbound);
        match (entry.status, key.starts_with(&self.run)) {
            (Status::Failed(error), true) => self.by_key.entry(key).or_default().1 = Some(error),
            (Status::Sent, true) => self.by_key.entry(key).or_default().0.push(id),
            (Status::Sent, false) if !self.still_queued.contains(&key) => {
                self.before_retry.push((without_file(content), Some(id)));
            }
            _ => {}
        }
    }

    async fn find(&mut self, attempt: &Attempt, key: &Id) -> Result<Option<Ticket>, StoreError> {
        // The long read is made before the lock, and the rest under it, where no part can move from
        // the outbox to the transcript between the two looks.
        self.catch_up(attempt).await?;
        let locked = attempt.chat.lock(&attempt.engine).await?;
        self.catch_up(attempt).await?;
        let queued = locked.outbox().iter().filter(|(_, part)| part.turn == Some(self.turn));
        let unseen: Vec<_> = (queued.map(|(_, part)| &part.outbound))
            .filter(|part| {
                !part.key.starts_with(&self.run) && !self.still_queued.contains(&part.key)
            })
            .collect();
        self.still_queued.extend(unseen.iter().map(|part| part.key.clone()));
        self.before_retry
            .extend(unseen.iter().map(|part| (without_file(part.content.clone()), None)));

        let earlier = self.by_key.remove(key);
        if locked.outbox().iter().any(|(_, queued)| queued.outbound.key == *key) {
            return Ok(Some(locked.ticket(key, earlier.unwrap_or_default().0)));
        }
        Ok(earlier.map(|outcome| match outcome {
            (sent, None) => Ticket::Done(Ok(Delivery::Sent(sent))),
            (sent, Some(error)) => Ticket::Done(Err(SendError::Refused { error, sent })),
        }))
    }

    /// Takes out the parts that went out before a retry, and says what became of them.
    fn skip_repeats(&mut self, outgoing: &mut Outgoing) -> Delivery {
        let mut sent = Vec::new();
        outgoing.parts.retain(|part| {
            let content = without_file(part.content.clone());
            let repeat = self.before_retry.iter().position(|(earlier, _)| *earlier == content);
            sent.extend(repeat.map(|index| self.before_retry.remove(index).1));
            repeat.is_none()
        });
        sent.into_iter().collect::<Option<_>>().map_or(Delivery::Queued, Delivery::Sent)
    }
}

impl Attempt {
    /// Numbers a send now, and makes it when polled.
    pub(crate) fn send<'a>(
        self: &'a Arc<Self>,
        scope: &Id,
        draft: Draft,
    ) -> impl Future<Output = Result<Delivery, SendError>> + Send + use<'a> {
        self.send_next(self.scope(scope), draft)
    }

    /// Has the part that was accepted last stored now. It would otherwise wait for the next write.
    pub(crate) async fn file_last_send(self: &Arc<Self>) {
        if self.progress.lock().tried_to_send {
            // If the turn is over, its last write has done this.
            let _ = self.write(Batch::default()).await;
        }
    }

    /// A send that a resumed turn knows by this name, and not by its place.
    pub(super) async fn send_as(
        self: &Arc<Self>,
        name: &str,
        draft: Draft,
    ) -> Result<Delivery, SendError> {
        self.send_keyed(self.send_key(name, None), draft).await
    }

    /// As `send_as`, for a name that may be used again.
    pub(crate) fn send_next<'a>(
        self: &'a Arc<Self>,
        name: Id,
        draft: Draft,
    ) -> impl Future<Output = Result<Delivery, SendError>> + Send + use<'a> {
        self.send_keyed(self.send_key(&name, Some(self.count_use(name.clone()))), draft)
    }

    fn send_key(&self, name: &str, place: Option<u32>) -> Id {
        let [mut first, mut second, mut third] = [itoa::Buffer::new(); 3];
        let (turn, run) =
            (first.format(self.number), second.format(self.progress.lock().record.retries));
        let (dot, place) = place.map_or(("", ""), |place| (".", third.format(place)));
        concat([turn, ".", run, ".", name, dot, place])
    }

    fn send_keyed<'a>(
        self: &'a Arc<Self>,
        key: Id,
        draft: Draft,
    ) -> impl Future<Output = Result<Delivery, SendError>> + Send + use<'a> {
        let draft = draft.translated(&self.wiring, || self.language().tag);
        let queue = draft.map(|draft| Box::pin(self.clone().queue(key, draft.into())));
        async move {
            let queue = queue?;
            self.progress.lock().tried_to_send = true;
            let ticket = self.detached(queue).await.ok_or(SendError::NotRunning)??;
            ticket.wait(&self.engine).await
        }
    }

    async fn queue(self: Arc<Self>, key: Id, draft: Box<Draft>) -> Result<Ticket, SendError> {
        let mut earlier = self.sending.lock().await;
        if self.engine.has_halted() {
            return Err(SendError::NotRunning);
        }
        let is_answer = !matches!(
            draft.content,
            Content::Reaction { .. } | Content::Edit { .. } | Content::Delete { .. }
        );
        let queued = |ticket| {
            self.progress.lock().has_answered |= is_answer;
            Ok(ticket)
        };
        let mut failures = 0;
        while let Some(earlier) = &mut *earlier {
            match Box::pin(earlier.find(&self, &key)).await {
                Ok(Some(ticket)) => return queued(ticket),
                Ok(None) => break,
                Err(error) => self.chat.wait_out(&self.engine, &error, &mut failures).await,
            }
        }
        let turn = Some((self.number, self.newest().sender.id.clone()));
        let Some(mut outgoing) =
            Outgoing::prepare(&self.engine, &self.wiring, &self.chat, key, turn, draft).await?
        else {
            return Ok(Ticket::Done(Ok(Delivery::Stopped)));
        };
        outgoing.answers = self.placeholder().cloned();
        let repeats = earlier.as_mut().map(|earlier| earlier.skip_repeats(&mut outgoing));
        if let Some(delivery) = repeats.filter(|_| outgoing.parts.is_empty()) {
            return Ok(Ticket::Done(Ok(delivery)));
        }
        match self.record(|locked| locked.enqueue(&outgoing)).await {
            Ok(Ok(ticket)) => queued(ticket),
            Ok(Err(_)) => Ok(Ticket::Done(Ok(Delivery::Duplicate))),
            Err(Superseded) => Err(SendError::TurnOver),
        }
    }
}
