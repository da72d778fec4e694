//! A model, and the limits under which it is called.

use std::{fmt, sync::Arc, time::Duration};

use botmesh_core::IntoDuration;
use parking_lot::Mutex;
use tokio::time::Instant;

use crate::{allowance::Allowance, model::Model};

/// A [`Model`] with its timeouts, retries and budgets. It is cheap to clone, and any model converts
/// into one with the defaults.
///
/// A mistaken setting fails the bot's build if an [`Assistant`](crate::Assistant) has it, and
/// otherwise each [extraction](Self::extract).
#[derive(Clone)]
#[must_use]
pub struct Ai {
    pub(crate) model: Arc<dyn Model>,
    pub(crate) timeout: Duration,
    pub(crate) stall_timeout: Duration,
    pub(crate) retries: u32,
    pub(crate) max_tokens: u32,
    pub(crate) history_budget: usize,
    pub(crate) overhears: bool,
    pub(crate) allowance: Arc<Allowance>,
    /// When the server's latest `Retry-After` ends. It holds for every chat.
    pub(crate) paused_until: Arc<Mutex<Option<Instant>>>,
    pub(crate) mistake: Option<String>,
}

impl Ai {
    /// A model with the default limits.
    pub fn new(model: impl Model) -> Self {
        Self {
            model: Arc::new(model),
            timeout: Duration::from_secs(90),
            stall_timeout: Duration::from_secs(30),
            retries: 2,
            max_tokens: 4096,
            history_budget: 12_000,
            overhears: false,
            allowance: Arc::new(Allowance::new(200, Duration::from_hours(1))),
            paused_until: Arc::default(),
            mistake: None,
        }
    }

    /// How long one answer may take, with all its requests, waits and reading tools (90 s). Keep it
    /// below the bot's `handler_timeout`, after which the engine would run the plan again.
    pub fn timeout(mut self, time: impl IntoDuration) -> Self {
        self.timeout = self.duration("timeout", time);
        self
    }

    /// How long a request may give no sign of life before it counts as failed (30 s).
    pub fn stall_timeout(mut self, time: impl IntoDuration) -> Self {
        self.stall_timeout = self.duration("stall_timeout", time);
        self
    }

    /// How many requests of one answer are made again because the model was
    /// [unavailable](crate::ErrorKind::Unavailable) (2). The engine adds no retries of its own.
    pub fn retries(self, retries: u32) -> Self {
        Self { retries, ..self }
    }

    /// The most tokens that the model may write for a request, its reasoning included (4,096).
    pub fn max_tokens(mut self, max_tokens: u32) -> Self {
        if max_tokens == 0 {
            self.mistake.get_or_insert_with(|| "max_tokens: expected at least 1".to_owned());
        }
        Self { max_tokens, ..self }
    }

    /// How many bytes of earlier messages the model is shown (12,000, or about 3,000 tokens of
    /// English). The oldest are left out first. With zero, it sees the turn alone.
    pub fn history_budget(self, bytes: usize) -> Self {
        Self { history_budget: bytes, ..self }
    }

    /// Whether the model is also shown what was said in a group and [not to the
    /// bot](botmesh_core::GroupMode) (no). It needs that to sum a discussion up, and its provider then
    /// gets the words of members who never spoke to the bot.
    pub fn overhears(self, overhears: bool) -> Self {
        Self { overhears, ..self }
    }

    /// How many requests one user can cause in a period, in all their chats (200 in 1 h). Those that
    /// fail or give way count, and an answer that has begun is finished. Each process counts for
    /// itself, in memory.
    pub fn allowance(mut self, requests: u32, period: impl IntoDuration) -> Self {
        if requests == 0 {
            self.mistake.get_or_insert_with(|| "allowance: expected at least 1".to_owned());
        }
        self.allowance = Arc::new(Allowance::new(requests, self.duration("allowance", period)));
        self
    }

    /// Keeps a mistake for later, so that a chain of calls needs no `?`.
    pub(crate) fn duration(&mut self, setting: &str, time: impl IntoDuration) -> Duration {
        const LONGEST: Duration = Duration::from_hours(365 * 24);
        let problem = match time.into_duration() {
            Ok(time) if !time.is_zero() => return time.min(LONGEST),
            Ok(_) => "expected more than zero".to_owned(),
            Err(error) => error.to_string(),
        };
        self.mistake.get_or_insert(format!("{setting}: {problem}"));
        Duration::ZERO
    }
}

impl<M: Model> From<M> for Ai {
    fn from(model: M) -> Self {
        Self::new(model)
    }
}

impl fmt::Debug for Ai {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ai").field("model", &self.model.name()).finish_non_exhaustive()
    }
}
