//! Jobs and broadcasts.

use std::{ops::AddAssign, time::Duration};

use botmesh_spi::{Button, Content, Id, Template, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Json, Wording, is_default};
use crate::cron::Cron;

/// A job. Its record belongs to its chat, if it has one, and is named by its key.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    /// Its handler's name.
    pub name: Id,
    /// What the handler is given.
    pub payload: Json,
    /// When this run was to begin. The record's own due time moves with retries and leases.
    pub at: Timestamp,
    /// Tells it apart from others that have had its key.
    pub nonce: u64,
    /// When it runs again.
    #[serde(default, skip_serializing_if = "is_default")]
    pub repeat: Option<Repeat>,
    /// Whether it stands in the program, and so goes when it is taken out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_declared: bool,
    /// The id of the user whose turn scheduled it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub user: Option<Id>,
    /// That turn's language, if it was detected.
    #[serde(default, skip_serializing_if = "is_default")]
    pub language: Option<Id>,
    /// Among replicas, the number of the lease under which it is running.
    #[serde(default, skip_serializing_if = "is_default")]
    pub holder: Option<u64>,
    /// How often this run has been started.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tries: u32,
}

/// When a [`Job`] runs again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Repeat {
    /// At this interval, which is at least a millisecond.
    Every(Duration),
    /// By the calendar.
    Cron(Cron),
}

impl Repeat {
    /// The first run after `now`, given the time of the last. Those missed in between are skipped.
    pub fn next(&self, last: Timestamp, now: Timestamp) -> Option<Timestamp> {
        match self {
            Self::Every(interval) => {
                let into_interval = now.since(last).as_millis() % interval.as_millis();
                Some(now.max(last) + (*interval - Duration::from_millis(into_interval as u64)))
            }
            Self::Cron(cron) => cron.next_after(now.max(last)),
        }
    }
}

/// A broadcast, under way or over.
#[derive(Clone, Serialize, Deserialize)]
#[expect(missing_debug_implementations, reason = "it holds a message")]
pub struct Broadcast {
    /// What it says, unless it has a phrase.
    pub content: Content,
    /// What it says in each chat's language.
    pub phrase: Option<Wording>,
    /// The buttons that it gets in each chat's language, with their labels.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub buttons: Vec<(Button, Wording)>,
    /// What goes where the reply window has closed.
    pub fallback: Option<Template>,
    /// Who it has yet to reach, or `None` once it is over.
    pub left: Option<Audience>,
    /// What became of the others.
    pub tally: Tally,
}

/// Who a [`Broadcast`] has yet to reach.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Audience {
    /// Every stored chat whose key is above this one.
    Above(Id),
    /// The chats in its numbered records.
    Listed,
}

/// How many chats a broadcast has dealt with, by what came of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// The platform accepted it.
    pub sent: u64,
    /// It was left in the chat's queue, or had been put there before a restart.
    pub queued: u64,
    /// The chat is blocked, opted out, unreachable or handed off, or a send hook stopped it.
    pub skipped: u64,
    /// It was refused, or does not fit the channel.
    pub failed: u64,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, more: Self) {
        self.sent += more.sent;
        self.queued += more.queued;
        self.skipped += more.skipped;
        self.failed += more.failed;
    }
}
