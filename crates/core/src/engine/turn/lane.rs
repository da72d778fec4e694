//! The task that runs one chat's turns, one at a time, for as long as it has any.

use std::sync::Arc;

use botmesh_internal::{
    records::{Sealed, Suspect},
    turns::{Next, Verdict},
};
use botmesh_spi::{Status, Timestamp};
use tokio::sync::SemaphorePermit;
use tracing::Instrument as _;

use super::{Attempt, activity, attempt::Claim, pipeline, speculation::Speculation};
use crate::engine::{
    Engine, Phase,
    chat::{Chat, Locked, Worker},
};

pub(in crate::engine) async fn lane(engine: Arc<Engine>, chat: Arc<Chat>) {
    let (slot, quarantine, restarted, speculation) = Default::default();
    let mut lane = Lane { engine: &engine, chat: &chat, slot, quarantine, restarted, speculation };
    let mut cued = None;
    loop {
        let changed = chat.changed.notified();
        let mut locked = chat.lock_patiently(&engine).await;
        if engine.leaves_work() || !locked.is_ours() {
            return locked.dismiss(Worker::Lane).await;
        }
        // A store that forgets has to answer everything before the bot stops.
        let is_closing = engine.is_in(Phase::Closing);
        let now = if is_closing { Timestamp::from_millis(i64::MAX) } else { locked.now };
        let work = match locked.head().sealed.first() {
            Some(sealed) if cued.take() == Some(sealed.number) => Work::Cue(sealed.clone()),
            Some(sealed) => Work::Resume(sealed.clone()),
            None if locked.ringing_alarm(locked.now).is_some() => {
                drop(locked);
                lane.speculation = None;
                cued = Box::pin(chat.record(&engine, |locked| locked.answer_alarm()))
                    .await
                    .ok()
                    .flatten();
                continue;
            }
            None => match locked.inbox().next(now) {
                Next::Run(mut claim) => match locked.fit_to_conversation(&mut claim, !is_closing) {
                    true => Work::Begin(claim),
                    false => continue,
                },
                Next::Idle | Next::Wait(_) => {
                    let due = locked.inbox().due();
                    let alarm = if due.is_some() {
                        locked.next_alarm().map(|(at, _)| at)
                    } else {
                        locked.near_alarm()
                    };
                    let Some(wake_at) = due.into_iter().chain(alarm).min() else {
                        return locked.dismiss(Worker::Lane).await;
                    };
                    lane.release();
                    engine.bot.note(|| activity::waiting(&mut locked));
                    lane.speculate(locked, due.unwrap_or(wake_at)).await;
                    tokio::select! {
                        biased;
                        // Another replica may have stored more, and a turn is best begun with all of it.
                        () = engine.sleep_until(wake_at) => chat.doubt_among_replicas(),
                        () = changed => {}
                    }
                    continue;
                }
                Next::Cancel(claim) => {
                    let cancelled = claim.messages.iter().map(|it| &it.item.message);
                    chat.account.release_placeholders(&locked.address(), cancelled);
                    drop(locked);
                    engine.bot.note(|| activity::cancelled(&chat, &claim));
                    let _unconditional =
                        Box::pin(chat.record(&engine, |locked| cancel(locked, now))).await;
                    continue;
                }
            },
        };
        lane.work(locked, work).await;
    }
}

fn cancel(locked: &mut Locked<'_>, now: Timestamp) {
    if let Next::Cancel(claim) = locked.inbox().next(now) {
        for unread in locked.edit().inbox.take(&claim) {
            locked.file_unread(&unread, Status::Cancelled, None);
        }
    }
}

pub(super) enum Work {
    Begin(Claim),
    /// A turn with no messages, which this lane has just sealed.
    Cue(Arc<Sealed>),
    Resume(Arc<Sealed>),
}

struct Lane<'a> {
    engine: &'a Arc<Engine>,
    chat: &'a Arc<Chat>,
    slot: Option<SemaphorePermit<'a>>,
    quarantine: Option<SemaphorePermit<'a>>,
    /// The inherited turn whose restart this process has recorded.
    restarted: Option<u64>,
    speculation: Option<Box<Speculation>>,
}

impl Lane<'_> {
    fn release(&mut self) {
        (self.slot, self.quarantine) = (None, None);
    }

    /// Starts the catch-all's plan for the turn that is `due` next, if it is one that speculates.
    async fn speculate(&mut self, locked: Locked<'_>, due: Timestamp) {
        let (earlier, route) =
            (self.speculation.take(), self.engine.bot.0.wiring.load().routes.speculative.clone());
        if let Some(route) = route {
            self.speculation = Box::pin(Speculation::renew(earlier, locked, route, due)).await;
        }
    }

    /// Makes one attempt, or else does one thing that has to come first. A turn's messages are
    /// chosen when it starts, so after any wait the caller looks again.
    async fn work(&mut self, mut locked: Locked<'_>, work: Work) {
        let (engine, chat) = (self.engine, self.chat);
        let number = match &work {
            Work::Begin(claim) => claim.messages[0].seq,
            Work::Cue(sealed) | Work::Resume(sealed) => sealed.number,
        };

        // A turn's first run is not recorded, which spares every turn a write. One that an earlier
        // process left unfinished is taken to have been through one crash, and each later start is
        // counted before it happens.
        let is_inherited = Some(number) <= locked.inherited_through;
        let is_counted = self.restarted == Some(number);
        let suspect = locked.head().suspect.filter(|suspect| suspect.turn == number);
        let restarts = suspect.map_or(0, |suspect| suspect.restarts);
        let crashes = if is_inherited { restarts + u32::from(!is_counted) } else { 0 };
        let is_given_up = crashes >= engine.settings().max_crashes;

        // Repeat suspects run alone, so that a third crash has only one to blame.
        if crashes >= 2 && !is_given_up && self.quarantine.is_none() {
            drop(locked);
            self.slot = None;
            self.quarantine = engine.quarantine.acquire().await.ok();
            return;
        }
        self.slot = self.slot.take().or_else(|| engine.turn_slots.try_acquire().ok());
        if self.slot.is_none() {
            drop(locked);
            self.slot = engine.turn_slots.acquire().await.ok();
            return;
        }
        if is_inherited && !is_counted {
            drop(locked);
            let suspect = Some(Suspect { turn: number, restarts: restarts + 1 });
            let count = chat.record(engine, |locked| locked.edit().head.suspect = suspect);
            let _unconditional = Box::pin(count).await;
            self.restarted = Some(number);
            return;
        }

        let speculation = self
            .speculation
            .take()
            .filter(|it| matches!(&work, Work::Begin(claim) if it.fits(&locked, claim)));
        let attempt = Attempt::new(&mut locked, work).await;
        drop(locked);
        match attempt {
            Ok(Some(attempt)) => {
                attempt.progress.lock().speculation = speculation;
                self.attempt(attempt, is_given_up.then_some(crashes)).await
            }
            Ok(None) => {}
            Err(error) => chat.wait_out(engine, &error, &mut 4).await,
        }
        self.release();
    }

    async fn attempt(&self, attempt: Arc<Attempt>, crashes: Option<u32>) {
        let span = tracing::info_span!("turn", chat = %self.chat.key, id = %attempt.id);
        self.engine.bot.note(|| activity::began(&attempt));
        let finished = pipeline::run(&attempt, crashes).instrument(span).await;
        attempt.close();
        if finished.is_ok() {
            attempt.release_placeholders();
        }
        if let (Err(abandoned), Some(claim)) = (finished, &attempt.claim) {
            let mut locked = self.chat.lock_patiently(self.engine).await;
            let now = locked.now;
            if abandoned == pipeline::Abandoned::ForItsFragments {
                locked.signals().separate(claim);
                self.engine.bot.note(|| activity::separated(self.chat));
            } else if locked.inbox().verdict(claim) == Verdict::GiveWay {
                locked.signals().give_way(claim, now);
                self.chat.account.channel.counters.give_ways.inc();
                self.engine.bot.note(|| activity::gave_way(self.chat));
            }
        }
    }
}
