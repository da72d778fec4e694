//! Turns, sends and jobs that were given up on: burying them, and what an operator can do about them.

use std::sync::Arc;

use botmesh_internal::records::{Dead, DeadWork, Queued};
use botmesh_spi::store::{Batch, Body, Key, Kind, Record, Written};

use super::{
    Engine, Records,
    chat::{Chat, Committed, Locked},
    jobs, read,
};
use crate::{ChatKey, DeadLetterId, Error, Event};

impl Locked<'_> {
    pub(super) fn bury(&mut self, id: &DeadLetterId, reason: &str, work: DeadWork) {
        let dead = Dead { chat: self.owner().clone(), reason: reason.to_owned(), work };
        self.batch.put(Record::new(id.key(), Body::new(dead)));
    }
}

impl Chat {
    pub(super) fn announce_dead(&self, engine: &Engine, id: DeadLetterId) {
        self.account.channel.counters.dead_letters.inc();
        engine.bot.emit(|| Event::DeadLetter(id));
    }
}

async fn find(store: &Records, id: &DeadLetterId) -> Result<(Dead, u64), Error> {
    read::value(store, id.key()).await?.ok_or_else(|| Error::NoDeadLetter(id.clone()))
}

pub(crate) async fn retry(engine: &Arc<Engine>, id: &DeadLetterId) -> Result<(), Error> {
    loop {
        let (dead, version) = find(engine.store(), id).await?;
        if let DeadWork::Job(name, job) = dead.work {
            // Under a key of its own: the job may repeat, or have been scheduled anew.
            let key = Key {
                owner: dead.chat,
                kind: Kind::Job,
                seq: job.nonce ^ job.at.as_millis().unsigned_abs(),
                name,
            };
            let mut batch = Batch::default();
            batch.expect(id.key(), Some(version)).delete(id.key());
            batch.put(jobs::record(key, job).due(Some(engine.now())));
            match engine.bot.write_jobs(batch).await? {
                Written::Applied => return Ok(()),
                Written::Rejected(_) => continue,
            }
        }
        let key = ChatKey(dead.chat);
        let chat = engine.chat(&key).ok_or(Error::UnknownAccount(key))?;
        let mut locked = chat.lock(engine).await?;
        locked.batch.expect(id.key(), Some(version)).delete(id.key());
        match dead.work {
            DeadWork::Turn(mut sealed) => {
                let oldest = Key::numbered(locked.owner(), Kind::Message, sealed.number);
                if sealed.cue.is_none() && read::record(engine.store(), oldest).await?.is_none() {
                    return Err(Error::MessagesGone(id.clone()));
                }
                let turn = Arc::make_mut(&mut sealed);
                turn.retries += 1;
                turn.noted.retain(|(_, result)| result.is_ok());
                locked.edit().head.sealed.push(sealed);
            }
            DeadWork::Job(..) => unreachable!("a job needs no chat, and was retried above"),
            DeadWork::Send(parts) => {
                for part in parts {
                    locked.push_queued(Queued { queued: locked.now, ..part });
                }
            }
        }
        if locked.commit().await? == Committed::Done {
            return Ok(());
        }
    }
}

pub(crate) async fn discard(store: &Records, id: &DeadLetterId) -> Result<(), Error> {
    let (dead, version) = find(store, id).await?;
    let mut batch = Batch::default();
    batch.expect(id.key(), Some(version)).delete(id.key());
    if let DeadWork::Turn(sealed) = dead.work {
        for Record { key, .. } in read::all(store, &dead.chat, Kind::Effect).await? {
            if key.seq == sealed.number {
                batch.delete(key);
            }
        }
    }
    match store.write(batch).await? {
        Written::Applied => Ok(()),
        Written::Rejected(_) => Err(Error::NoDeadLetter(id.clone())),
    }
}
