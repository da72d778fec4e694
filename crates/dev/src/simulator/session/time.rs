//! Letting time pass without waiting for it.
//!
//! The clock jumps from one due time to the next, so that things happen in their order. While the
//! application's code is waiting for something, which may be the network, the clock runs instead.

use std::time::Duration;

use botmesh_core::{ChatSummary, Outcome};
use botmesh_spi::{
    Status, Timestamp,
    store::{DueQuery, Kind},
};

use super::Session;
use crate::console::{self, Line};

/// Keeps each jump within the range of tokio's timers. Answers are not waited for any longer.
const YEAR: Duration = Duration::from_hours(365 * 24);

const TICK: Duration = Duration::from_millis(1);

#[derive(Clone, Copy, PartialEq)]
enum Goal {
    /// The whole span.
    Time,
    /// No more of it than it takes to answer every message.
    Answers,
}

impl Session<'_> {
    pub(super) async fn skip(&mut self, span: Duration) -> Outcome {
        self.pass(span, Goal::Time).await?;
        self.show(Line::Note(format!("{} later", console::span(span))));
        Ok(())
    }

    pub(super) async fn wait(&mut self) -> Outcome {
        self.pass(YEAR, Goal::Answers).await
    }

    /// Lets the bot do what is due now. A script also waits for the handlers that this starts.
    pub(super) async fn catch_up(&mut self) {
        if self.console.is_script() {
            self.await_handlers(self.bot.now() + YEAR).await;
        } else {
            self.clock.run();
            self.clock.idle().await;
        }
    }

    async fn pass(&mut self, span: Duration, goal: Goal) -> Outcome {
        let passed = self.jump_through(self.bot.now() + span, goal).await;
        // A script's clock stands still between its lines, so it does not matter how fast they come.
        if !self.console.is_script() {
            self.clock.run();
        }
        passed
    }

    async fn jump_through(&mut self, end: Timestamp, goal: Goal) -> Outcome {
        let mut nudge = TICK;
        loop {
            self.await_handlers(end).await;
            let now = self.bot.now();
            if now >= end || goal == Goal::Answers && !self.has_unanswered().await? {
                return Ok(());
            }
            let due = self.due_times(end).await?;
            let next = due.iter().copied().filter(|at| *at > now).fold(end, Timestamp::min);
            let mut jump = next.since(now).min(YEAR);
            // What is overdue waits for a timer that the store does not know of, such as the next poll.
            if due.iter().any(|at| *at <= now) {
                (jump, nudge) = (jump.min(nudge), (nudge * 2).min(YEAR));
            } else {
                nudge = TICK;
            }
            // Saved first, so that the clock cannot go back if the process is killed.
            self.seat.skipped += jump;
            self.seat.save()?;
            self.clock.jump(jump).await;
        }
    }

    /// Returns with the clock stopped, once none of the application's code is running or at `end`.
    async fn await_handlers(&mut self, end: Timestamp) {
        let mut calls = self.narrator.calls.subscribe();
        loop {
            self.clock.stop().await;
            self.clock.idle().await;
            let left = end.since(self.bot.now());
            if *calls.borrow() == 0 || left.is_zero() {
                return;
            }
            self.clock.run();
            let _ = tokio::time::timeout(left, calls.wait_for(|calls| *calls == 0)).await;
        }
    }

    async fn due_times(&self, end: Timestamp) -> Outcome<Vec<Timestamp>> {
        let mut times = self.narrator.deadlines(self.bot.now());
        for kind in [Kind::Chat, Kind::Job] {
            let due = self.store.due(&DueQuery::new(kind, end, 1000)).await?;
            times.extend(due.iter().map(|due| due.at));
        }
        Ok(times)
    }

    /// Whether any chat has a message that is unread, or one that has yet to go out.
    async fn has_unanswered(&self) -> Outcome<bool> {
        for ChatSummary { chat, .. } in self.bot.chats(None, None, 10_000).await? {
            let rows = self.bot.transcript(&chat, None, 1000).await?;
            if rows.iter().any(|row| row.status == Status::Unread)
                || !self.bot.queued(&chat, 1).await?.is_empty()
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
