//! The limits that Discord has said are used up. It bans an address that keeps running into them.

use std::{collections::HashMap, time::Duration};

use parking_lot::Mutex;
use reqwest::header::HeaderMap;
use tokio::time::Instant;

use super::{Failure, failure::seconds_in};

const GLOBAL: &str = "global";

/// When each bucket opens again.
#[derive(Default)]
pub(super) struct Holds(Mutex<HashMap<String, Instant>>);

impl Holds {
    pub(super) fn check(&self, bucket: &str, counts_globally: bool) -> Result<(), Failure> {
        let (holds, now) = (self.0.lock(), Instant::now());
        let wait = |name| holds.get(name).filter(|until| **until > now).map(|until| *until - now);
        match (wait(GLOBAL).filter(|_| counts_globally), wait(bucket)) {
            (Some(wait), _) => Err(Failure::Limited { wait, is_global: true }),
            (None, Some(wait)) => Err(Failure::Limited { wait, is_global: false }),
            (None, None) => Ok(()),
        }
    }

    pub(super) fn heed(&self, bucket: &str, headers: &HeaderMap) {
        if headers.get("x-ratelimit-remaining").is_some_and(|left| left == "0")
            && let Some(wait) = seconds_in(headers, "x-ratelimit-reset-after")
        {
            self.hold(Some(bucket), wait);
        }
    }

    /// Closes one bucket, or with `None` all that count towards the global limit.
    pub(super) fn hold(&self, bucket: Option<&str>, wait: Duration) {
        let (mut holds, now) = (self.0.lock(), Instant::now());
        if holds.len() == holds.capacity() {
            holds.retain(|_, until| *until > now);
        }
        let until = holds.entry(bucket.unwrap_or(GLOBAL).to_owned()).or_insert(now);
        *until = (now + wait).max(*until);
    }
}
