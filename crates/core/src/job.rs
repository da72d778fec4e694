//! What to run, and when.

use std::{fmt, time::Duration};

use botmesh_internal::{
    cron::Cron,
    records::{self, Json, Repeat},
};
use botmesh_spi::{Id, Timestamp};
use serde::Serialize;
use serde_json::value::RawValue;

use crate::{BuildError, ChatKey, Error, IntoDuration, context::encode, wiring::Line};

/// A run of a [job handler](crate::Builder::job), to be stored until its time comes. Without a time,
/// it runs at once. However many runs fell due while the bot was down, one is made.
///
/// ```
/// # use botmesh_core::Job;
/// let once = Job::new("remind").payload("Your table is ready").after("20m");
/// let weekdays = Job::new("digest").cron("0 9 * * MON-FRI", "Europe/Madrid");
/// ```
#[derive(Clone)]
#[must_use]
pub struct Job {
    name: Id,
    payload: Json,
    first: Option<First>,
    repeat: Option<Repeat>,
    pub(crate) key: Option<Id>,
    pub(crate) chat: Option<ChatKey>,
    mistake: Option<String>,
}

#[derive(Clone, Copy)]
enum First {
    At(Timestamp),
    After(Duration),
}

impl Job {
    /// For the handler with this name, with `()` as its payload.
    pub fn new(name: &str) -> Self {
        let payload = RawValue::NULL.to_owned().into();
        Self {
            name: name.into(),
            payload,
            first: None,
            repeat: None,
            key: None,
            chat: None,
            mistake: None,
        }
    }

    /// What the handler is given.
    pub fn payload(self, payload: impl Serialize) -> Self {
        self.set(encode("the payload", &payload), |job, payload| job.payload = payload)
    }

    /// Runs at this time, or at once if it has passed.
    pub fn at(self, time: Timestamp) -> Self {
        Self { first: Some(First::At(time)), ..self }
    }

    /// Runs this long after it is scheduled.
    pub fn after(self, delay: impl IntoDuration) -> Self {
        self.set(delay.into_duration(), |job, delay| job.first = Some(First::After(delay)))
    }

    /// Repeats at this interval. The first run is after one interval, unless it is given a time.
    pub fn every(self, interval: impl IntoDuration) -> Self {
        match interval.into_duration() {
            Ok(interval) if interval.as_millis() == 0 => {
                self.refuse("expected an interval of more than zero")
            }
            interval => {
                self.set(interval, |job, interval| job.repeat = Some(Repeat::Every(interval)))
            }
        }
    }

    /// Repeats by a five-field cron expression, in an IANA time zone such as `America/New_York`.
    ///
    /// A fixed time that daylight saving skips runs just after the gap, and one that it repeats runs
    /// once.
    pub fn cron(self, expression: &str, zone: &str) -> Self {
        self.set(Cron::new(expression, zone), |job, cron| job.repeat = Some(Repeat::Cron(cron)))
    }

    /// What to cancel it by. It replaces any job of the same chat that has this key.
    pub fn key(self, key: impl Into<Id>) -> Self {
        Self { key: Some(key.into()), ..self }
    }

    /// The chat that its [replies](crate::Errand::reply) go to. One that a turn schedules has that
    /// turn's chat unless it is given another.
    pub fn chat(self, chat: &ChatKey) -> Self {
        Self { chat: Some(chat.clone()), ..self }
    }

    /// Keeps a mistake for when it is scheduled, so that a chain of calls needs no `?`.
    fn refuse(mut self, problem: impl fmt::Display) -> Self {
        self.mistake.get_or_insert(problem.to_string());
        self
    }

    fn set<T>(
        mut self,
        value: Result<T, impl fmt::Display>,
        set: impl FnOnce(&mut Self, T),
    ) -> Self {
        match value {
            Ok(value) => set(&mut self, value),
            Err(problem) => return self.refuse(problem),
        }
        self
    }

    /// Its record, if it is scheduled `now`.
    pub(crate) fn record(
        &self,
        now: Timestamp,
        has_handler: impl FnOnce(&Id) -> bool,
    ) -> Result<records::Job, Error> {
        let refuse =
            |problem: &str| Error::Job { name: self.name.clone(), problem: problem.to_owned() };
        if let Some(problem) = &self.mistake {
            return Err(refuse(problem));
        }
        if !has_handler(&self.name) {
            return Err(refuse("it has no handler: add one with `.job(..)`"));
        }
        let at = match (self.first, &self.repeat) {
            (Some(First::At(time)), _) => time,
            (Some(First::After(delay)), _) => now + delay,
            (None, Some(repeat)) => repeat.next(now, now).ok_or_else(|| refuse("it never runs"))?,
            (None, None) => now,
        };
        Ok(records::Job {
            name: self.name.clone(),
            payload: self.payload.clone(),
            at,
            nonce: fastrand::u64(..1 << 53),
            repeat: self.repeat.clone(),
            is_declared: false,
            user: None,
            language: None,
            holder: None,
            tries: 0,
        })
    }

    /// Checks the jobs that stand in the program, and gives each its name as its key if it has none.
    pub(crate) fn check_declared(
        declared: Vec<(Self, Line)>,
        has_handler: impl Fn(&Id) -> bool,
    ) -> Result<Vec<Self>, BuildError> {
        let mut jobs = Vec::<Self>::new();
        for (mut job, line) in declared {
            job.record(Timestamp::default(), &has_handler)
                .map_err(|it| BuildError::at(line, it))?;
            job.key.get_or_insert(job.name.clone());
            let problem = if job.repeat.is_none() {
                "needs `every` or `cron`; schedule a single run with `Bot::schedule`"
            } else if jobs.iter().any(|other| (&other.chat, &other.key) == (&job.chat, &job.key)) {
                "is scheduled already; give each schedule its own `key`"
            } else {
                jobs.push(job);
                continue;
            };
            return Err(BuildError::at(line, format_args!("the job {:?} {problem}", job.name)));
        }
        Ok(jobs)
    }
}

impl fmt::Debug for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job")
            .field("name", &self.name)
            .field("key", &self.key)
            .finish_non_exhaustive()
    }
}
