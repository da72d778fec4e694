//! Turns that the application asks for.

use std::sync::Arc;

use botmesh_internal::records::{Cue, Ending, Finished};
use botmesh_spi::{
    ChatKind,
    store::{Key, Kind},
};

use super::{
    Engine,
    chat::{Committed, Locked},
    intake::seen,
    read,
};
use crate::{ChatKey, Error, Start, Triggered};

/// How many may wait in one chat. They are kept in its head, which every change rewrites.
const MAX_WAITING: usize = 100;

pub(crate) async fn queue(
    engine: &Arc<Engine>,
    start: &Start,
    chat: &ChatKey,
) -> Result<Result<(ChatKey, u64), Triggered>, Error> {
    let record = start.record(&engine.bot.wiring())?;
    engine.refresh_access().await?;
    loop {
        let mut locked = engine.lock(chat).await?;
        let user = start.user.as_ref().map_or_else(|| locked.user(), |user| user.id().into());
        let known = locked.person(&user).await?;
        let is_shared = start.user.is_none() && locked.head().kind != ChatKind::Direct;
        if !locked.admits(Some(&known)) {
            return Ok(Err(Triggered::Blocked));
        }
        if locked.head().triggers.len() >= MAX_WAITING {
            return Err(Error::TooManyTriggers(MAX_WAITING));
        }
        if let Some(key) = &start.idempotency_key {
            locked.remember(seen::TRIGGER, key, 0);
        }
        let cue = Cue::Trigger { start: record.clone(), is_shared, replaces: start.replaces };
        if start.user.is_some() {
            // They may never have written here, and what is held on them has to be found to be erased.
            locked.update_person(&known.person.sender, known.clone());
        }
        let turn = locked.turn_for(cue, known.id().clone());
        let place = (locked.chat.key.clone(), turn.number);
        locked.edit().head.triggers.push(turn);
        match locked.commit().await? {
            Committed::Done => return Ok(Ok(place)),
            Committed::Conflict(Kind::Seen) => return Ok(Err(Triggered::Duplicate)),
            Committed::Conflict(_) | Committed::Stale => {}
        }
    }
}

pub(crate) async fn outcome(
    engine: &Arc<Engine>,
    key: &ChatKey,
    number: u64,
) -> Result<Triggered, Error> {
    let chat = engine.chat(key).ok_or_else(|| Error::UnknownAccount(key.clone()))?;
    let is_pending = |locked: &Locked<'_>| {
        locked.head().triggers.iter().chain(&locked.head().sealed).any(|turn| turn.number == number)
    };
    // The copy may be from before the trigger.
    chat.doubt_among_replicas();
    if !chat.wait_while(engine, is_pending).await? {
        return Err(Error::NotRunning);
    }
    let turn = read::value(engine.store(), Key::numbered(&key.0, Kind::Turn, number)).await?;
    let (Finished { outcome, detail, .. }, _) = turn.ok_or(Error::TurnOver)?;
    Ok(match outcome {
        Ending::Consumed | Ending::Unconsumed => Triggered::Started,
        Ending::Ignored | Ending::Stopped => Triggered::Blocked,
        Ending::HandedOff => Triggered::HandedOff,
        Ending::Busy => Triggered::Busy,
        Ending::Failed => Triggered::Failed(detail),
    })
}
