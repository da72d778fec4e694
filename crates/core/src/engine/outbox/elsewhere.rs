//! Finding out what became of a send that another replica delivers.

use std::sync::Arc;

use botmesh_spi::{
    Entry, Id, Said, Status,
    store::{Kind, StoreError},
};

use super::Ticket;
use crate::{
    Delivery, SendError,
    engine::{
        Engine,
        chat::{Chat, Locked},
        read,
    },
};

impl Locked<'_> {
    /// A ticket for a send that has just been stored in a chat that this replica does not hold.
    pub(super) fn ticket_elsewhere(&self, key: &Id) -> Ticket {
        if self.head().tries.failures > 0 {
            return Ticket::Done(Ok(Delivery::Queued));
        }
        let (engine, chat, key, after) =
            (self.engine.clone(), self.chat.clone(), key.clone(), self.head().last_seq);
        // It is stored, so it is queued whatever else goes wrong.
        Ticket::Elsewhere(Box::pin(async move {
            watch(&engine, &chat, &key, after).await.unwrap_or(Ok(Delivery::Queued))
        }))
    }
}

/// Waits for the send to leave the outbox, and reads its rows, which come `after` it was queued.
async fn watch(
    engine: &Arc<Engine>,
    chat: &Arc<Chat>,
    key: &Id,
    mut after: u64,
) -> Result<Result<Delivery, SendError>, StoreError> {
    let is_queued =
        |locked: &Locked<'_>| locked.outbox().iter().any(|(_, it)| it.outbound.key == *key);
    if !chat.wait_while(engine, is_queued).await? {
        return Ok(Ok(Delivery::Queued));
    }
    let mut sent = Vec::new();
    loop {
        let page = engine
            .store()
            .scan(&read::above(&chat.key.0, Kind::Message, after, read::PAGE))
            .await?;
        for row in &page {
            after = row.key.seq;
            let Entry { said: Said::Bot(part), status, .. } = row.body.read()? else { continue };
            match status {
                _ if part.key != *key => {}
                Status::Failed(error) => return Ok(Err(SendError::Refused { error, sent })),
                Status::Sent => sent.push(part.id.clone()),
                _ => {}
            }
        }
        if page.len() < read::PAGE {
            return Ok(Ok(if sent.is_empty() { Delivery::Stopped } else { Delivery::Sent(sent) }));
        }
    }
}
