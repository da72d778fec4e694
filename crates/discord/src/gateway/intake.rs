//! Hands a shard's buffered events to the engine, and records how far that has got.

use std::{collections::BTreeSet, time::Duration};

use botmesh_spi::{Event, EventKind, HostError};
use tokio::{
    sync::mpsc,
    time::{Instant, sleep, sleep_until, timeout},
};
use twilight_gateway::ShardId;

use super::{
    Gateway,
    backoff::Backoff,
    bookmark::{Bookmark, Saved},
};
use crate::{Decoded, notes::Notes};

const BATCH: usize = 100;
/// After a crash, up to this much is replayed and dropped as duplicates.
const SAVE_INTERVAL: Duration = Duration::from_secs(2);
const LAST_SAVE_TIMEOUT: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// No poll is open for longer.
const VOTE_LIFETIME: Duration = Duration::from_secs(32 * 24 * 3600);

/// A frame that has been read.
pub(super) struct Item {
    pub(super) decoded: Decoded,
    pub(super) is_replay: bool,
    pub(super) place: Option<Bookmark>,
}

pub(super) struct Intake<'a> {
    gateway: &'a Gateway<'a>,
    shard: ShardId,
    admitted: Saved,
    stored: Saved,
}

impl<'a> Intake<'a> {
    pub(super) fn new(gateway: &'a Gateway<'a>, shard: ShardId, saved: Saved) -> Self {
        Self { gateway, shard, admitted: saved.clone(), stored: saved }
    }

    pub(super) async fn run(mut self, mut buffer: mpsc::Receiver<Item>) {
        // What is left in the buffer lies past the bookmark, so the next process is sent it again.
        self.gateway.until_closing(self.take_in(&mut buffer)).await;
        let _ = timeout(LAST_SAVE_TIMEOUT, self.save()).await;
    }

    async fn take_in(&mut self, buffer: &mut mpsc::Receiver<Item>) {
        let (mut batch, mut next_save) = (Vec::new(), Instant::now());
        loop {
            let is_behind = self.admitted.bookmark != self.stored.bookmark;
            tokio::select! {
                biased;
                () = sleep_until(next_save), if is_behind => {
                    self.save().await;
                    next_save = Instant::now() + SAVE_INTERVAL;
                }
                count = buffer.recv_many(&mut batch, BATCH) => {
                    if count == 0 {
                        return;
                    }
                    self.admit_patiently(&batch).await;
                    batch.drain(..).for_each(|item| self.pass(item));
                }
            }
        }
    }

    async fn admit_patiently(&mut self, batch: &[Item]) {
        // A new session is saved before its events, so that even an early crash can resume it.
        let session = |place: &Option<Bookmark>| place.as_ref().map(|it| it.session.clone());
        if matches!(batch[0].decoded, Decoded::Ignored(_))
            && session(&batch[0].place) != session(&self.stored.bookmark)
        {
            self.admitted.bookmark.clone_from(&batch[0].place);
            self.save().await;
        }
        let (mut backoff, mut events) = (Backoff::default(), Vec::new());
        for item in batch {
            while self.prepare(item, &mut events).await.is_err() {
                sleep(backoff.next(LONGEST_PAUSE)).await;
            }
        }
        for event in &mut events {
            self.gateway.place_in_channel(event).await;
        }
        while !events.is_empty()
            && let Err(err) = self.gateway.host.admit(events.clone()).await
        {
            tracing::debug!(%err, "keeping Discord's events until the bot takes them");
            sleep(backoff.next(LONGEST_PAUSE)).await;
        }
    }

    /// Adds an item's events, once what they need is in the store.
    async fn prepare(&self, item: &Item, events: &mut Vec<Event>) -> Result<(), HostError> {
        let Gateway { session, host, .. } = self.gateway;
        match &item.decoded {
            Decoded::Events(more) => events.extend_from_slice(more),
            Decoded::Interaction(interaction) => {
                session.remember(&***host, interaction, item.is_replay).await?;
                events.push(interaction.event.clone());
            }
            Decoded::Vote { event, is_added } => events.push(self.tally(event, *is_added).await?),
            Decoded::Role(_) | Decoded::Ignored(_) => {}
        }
        Ok(())
    }

    /// Discord tells of one option at a time, and the engine wants the voter's whole choice.
    async fn tally(&self, event: &Event, is_added: bool) -> Result<Event, HostError> {
        let (mut event, notes) = (event.clone(), self.gateway.session.notes(&**self.gateway.host));
        if let (EventKind::PollVote(vote), Some(voter)) = (&mut event.kind, &event.sender) {
            let notes = Notes { user: Some(&voter.id), ..notes };
            let name = format!("vote:{}", vote.target);
            let mut chosen: BTreeSet<usize> = notes.load(&name).await?.unwrap_or_default();
            chosen.retain(|option| !vote.options.contains(option));
            chosen.extend(vote.options.iter().filter(|_| is_added));
            notes.save(&name, &chosen, Some(VOTE_LIFETIME)).await?;
            vote.options = chosen.into_iter().collect();
        }
        Ok(event)
    }

    fn pass(&mut self, item: Item) {
        if let Decoded::Role(role) = item.decoded {
            self.admitted.roles.insert(role);
        }
        self.admitted.bookmark = item.place;
    }

    async fn save(&mut self) {
        let notes = self.gateway.session.notes(&**self.gateway.host);
        if let Err(err) = self.admitted.save(notes, self.shard, &mut self.stored).await {
            tracing::debug!(%err, "the place in Discord's session was not saved");
        }
    }
}
