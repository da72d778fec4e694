//! Turns, under way and finished.

use std::{sync::Arc, time::Duration};

use botmesh_spi::{Id, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Choice, Json, Paused, Start, is_default};

/// What is fixed about a turn that can no longer give way.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Sealed {
    /// Its id, which is unique among all chats.
    pub id: Id,
    /// Its number in the chat: the `seq` of its oldest message, or one of its own if it has none.
    pub number: u64,
    /// Whose turn it is.
    pub sender: Id,
    /// Its messages, in the order in which handlers see them.
    pub messages: Vec<u64>,
    /// What began it, if no message did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cue: Option<Arc<Cue>>,
    /// The attempt that sealed it, counted from one.
    pub attempts: u32,
    /// When that attempt began.
    pub started: Timestamp,
    /// Whether it is its sender's first.
    #[serde(skip_serializing_if = "is_default")]
    pub first_contact: bool,
    /// The choice from a numbered menu that its text stands for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub choice: Option<Choice>,
    /// Whether the before hooks have finished, which fixes its text.
    #[serde(skip_serializing_if = "is_default")]
    pub text_fixed: bool,
    /// Its text, if they rewrote it.
    #[serde(skip_serializing_if = "is_default")]
    pub rewritten: Option<String>,
    /// Its language, if the bot has several, and where that came from.
    #[serde(skip_serializing_if = "is_default")]
    pub language: Option<(Id, LanguageSource)>,
    /// Whether a person had the chat when it reached the gate.
    #[serde(skip_serializing_if = "is_default")]
    pub handed_off: bool,
    /// The routes that it has entered, in order, each with its plan's result.
    pub routes: Vec<(Id, Option<Json>)>,
    /// How many of those had its whole text, if it went on to try its newest fragment alone.
    #[serde(skip_serializing_if = "is_default")]
    pub alone_from: Option<usize>,
    /// What its conversation has planned or read, by key, or the error that it got.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub noted: Vec<(Id, Result<Json, String>)>,
    /// Whether it cancels its sender's waiting conversation.
    #[serde(skip_serializing_if = "is_default")]
    pub cancels: bool,
    /// The conversation that ended because it failed. A retry picks that up again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conversation: Option<Arc<Paused>>,
    /// How often an operator has retried it.
    #[serde(skip_serializing_if = "is_default")]
    pub retries: u32,
}

/// What begins a turn that has no message.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cue {
    /// The wait of this [participant](Paused::participant)'s conversation has run out.
    Wake(Id),
    /// The application asked for a conversation.
    Trigger {
        /// Which, and with what.
        start: Start,
        /// Whether it is for whoever is in the chat.
        is_shared: bool,
        /// Whether it ends one that is waiting.
        replaces: bool,
    },
    /// The chat has been quiet.
    Idle {
        /// For this long.
        after: Duration,
        /// The last turn's language, if that was detected.
        language: Option<Id>,
    },
}

/// Where a turn's language came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LanguageSource {
    /// A hook or a handler set it.
    Set,
    /// The profile's `lang`.
    Profile,
    /// What the platform reports of the user.
    Platform,
    /// The application's detector.
    Detector,
    /// The bot's default.
    Default,
}

/// What came of an effect other than a send, kept until its turn finishes.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// A `once` ended.
    Once {
        /// With this value, or this error.
        result: Result<Json, String>,
        /// How many of the turn's effects had been recorded before it.
        order: usize,
        /// The turn's [`retries`](Sealed::retries) then.
        #[serde(default, skip_serializing_if = "is_default")]
        retries: u32,
        /// The plain writes that its work made, by the name of the value. `None` deletes.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        writes: Vec<(Id, Option<Json>)>,
        /// When those of them that have a lifetime expire.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        expiries: Vec<(Id, Timestamp)>,
        /// The conversation that the handler had asked to start by then.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        starts: Option<Start>,
        /// Whether the handler had asked to pass by then.
        #[serde(default, skip_serializing_if = "is_default")]
        passed: bool,
    },
    /// An update was applied.
    Updated {
        /// To this value, such as `profile:count`.
        name: Id,
        /// How many of the turn's effects had been recorded before it.
        order: usize,
        /// What it was.
        old: Option<Json>,
        /// What it became.
        new: Json,
    },
    /// A change to the chat or its jobs was stored.
    Stored,
}

/// A turn that has finished.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finished {
    /// Its id.
    pub id: Id,
    /// Whose turn it was.
    pub sender: Id,
    /// Its messages.
    pub messages: Vec<u64>,
    /// How many attempts it took.
    pub attempts: u32,
    /// When the last one began.
    pub started: Timestamp,
    /// When it finished.
    pub finished: Timestamp,
    /// How it ended.
    pub outcome: Ending,
    /// The route that consumed it, or the error.
    #[serde(default, skip_serializing_if = "is_default")]
    pub detail: Id,
}

/// How a turn ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// A handler consumed it.
    Consumed,
    /// No handler did.
    Unconsumed,
    /// It was not meant for the bot.
    Ignored,
    /// A before hook stopped it.
    Stopped,
    /// A person had the chat.
    HandedOff,
    /// It was to start a conversation, and another was waiting.
    Busy,
    /// It failed, and is a dead letter.
    Failed,
}
