//! The wait between a part falling due and its try.

use std::{sync::Arc, time::Duration};

use botmesh_internal::records::Queued;
use botmesh_spi::{Author, ChatKind, Content, MediaKind, Presence, Rate, Timestamp};

use super::{courier::Parcel, gate::Passage};
use crate::engine::{Account, chat::Locked};

/// How long a person takes to type one character.
const KEYSTROKE: Duration = Duration::from_millis(40);

/// How long a stopping bot waits on a rate for a part that the store would keep.
const PATIENCE_AT_STOP: Duration = Duration::from_secs(5);

impl Parcel<'_> {
    /// Waits for its turn, and records that a try begins unless something has come up meanwhile.
    /// Returns false if it stopped waiting because the bot is stopping.
    pub(super) async fn pace(&self, chat_ready_at: Timestamp, is_probe: bool) -> bool {
        let (engine, gate) = (self.engine, &self.chat.account.gate);
        let stopping = async {
            engine.closing.cancelled().await;
            tokio::time::sleep(PATIENCE_AT_STOP).await;
        };
        tokio::select! {
            biased;
            () = self.wait_for_turn(chat_ready_at) => {}
            () = stopping, if engine.can_leave_work() => return false,
        }
        let now = engine.now();
        let is_overdue = now >= self.deadline();
        if !is_overdue && (is_probe || !matches!(gate.pass(engine, now), Passage::ClosedUntil(_))) {
            let _unconditional =
                self.chat.record(engine, |locked| locked.begin_try(self.seq)).await;
        }
        true
    }

    async fn wait_for_turn(&self, chat_ready_at: Timestamp) {
        let account = &self.chat.account;
        self.act_human().await;
        self.wait_until(chat_ready_at).await;
        let chat = self.chat.parent.as_ref().unwrap_or(self.chat);
        self.engine.share_rate(|| chat.key.to_string(), self.rate).await;
        if let Some(rate) = account.recording_rate(&self.queued) {
            self.wait_until(account.gate.reserve_recording(rate, self.engine.now())).await;
            self.engine
                .share_rate(|| format!("recordings {}", account.owner("")), Some(rate))
                .await;
        }
        let _in_line = tokio::select! {
            biased;
            () = self.holds_up_a_reply() => None,
            place = account.gate.bulk.lock() => Some(place),
        };
        let rate = account.channel.capabilities.rates.account;
        self.wait_until(account.gate.reserve(rate, self.engine.now())).await;
        self.engine.share_rate(|| account.owner("").to_string(), rate).await;
    }

    /// Resolves once this part, or any behind it in its chat, is not bulk.
    async fn holds_up_a_reply(&self) {
        if !self.queued.bulk {
            return;
        }
        loop {
            let changed = self.chat.changed.notified();
            let has_reply = |locked: Locked<'_>| locked.outbox().iter().any(|(_, it)| !it.bulk);
            if has_reply(self.chat.lock_patiently(self.engine).await) {
                return;
            }
            changed.await;
        }
    }

    async fn wait_until(&self, at: Timestamp) {
        // Even a sleep that is over waits for the timer's next tick.
        if at > self.engine.now() {
            self.engine.sleep_until(at).await;
        }
    }

    async fn act_human(&self) {
        let (settings, outbound) = (self.engine.settings(), &self.queued.outbound);
        let (min, max) = (settings.human_delay_min, settings.human_delay_max);
        if max.is_zero() || self.tries.failures > 0 || outbound.author != Author::Bot {
            return;
        }
        let characters = outbound.content.text().map_or(0, |text| text.plain.chars().count());
        let typing = KEYSTROKE.saturating_mul(characters.try_into().unwrap_or(u32::MAX));
        let shown = self.chat.account.presence(self.engine, &self.address, Presence::Typing(""));
        tokio::join!(tokio::time::sleep(typing.clamp(min, max)), shown);
    }
}

impl Account {
    /// The rate that this part is under as audio or video, if any.
    pub(super) fn recording_rate(&self, part: &Queued) -> Option<Rate> {
        let Content::Media(media) = &part.outbound.content else { return None };
        let is_recording =
            matches!(media.kind, MediaKind::Audio | MediaKind::Voice | MediaKind::Video);
        self.channel.capabilities.rates.recordings.filter(|_| is_recording)
    }
}

impl Locked<'_> {
    /// Records a try at the first part in the outbox, which the courier may then make. The part may
    /// have been erased or cancelled while it waited.
    pub(super) fn begin_try(&mut self, seq: u64) {
        let front = self.outbox().front().filter(|(front, _)| *front == seq);
        let Some((_, part)) = front.filter(|(_, part)| self.obstacle(part).is_none()) else {
            return;
        };
        if part.asks.is_some() {
            self.note_asking(&Arc::clone(part), true);
        }
        self.edit().head.tries.in_flight = true;
        self.cleared_to_send = Some(seq);
    }

    /// Takes the chat's and the account's next turn, if both are now and no coordinator has a say.
    pub(super) fn take_turn_now(&self) -> bool {
        let (rate, now, account) = (self.rate(), self.now, &self.chat.account);
        let mut bucket = self.chat.bucket();
        let is_unlimited = rate.is_none() && account.channel.capabilities.rates.account.is_none();
        self.engine.settings().human_delay_max.is_zero()
            && (self.engine.cluster.is_none() || is_unlimited && self.will_be_ours())
            && bucket.ready_at(rate, now) <= now
            && account.gate.try_reserve(account.channel.capabilities.rates.account, now)
            && bucket.reserve(rate, now) <= now
    }

    /// How fast the bot may send in this chat.
    pub(super) fn rate(&self) -> Option<Rate> {
        let rates = &self.chat.account.channel.capabilities.rates;
        if self.head().kind == ChatKind::Direct { rates.direct } else { rates.group }
    }
}
