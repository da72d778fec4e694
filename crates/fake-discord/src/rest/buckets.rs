//! Rate limits: their counting, their headers and the 429.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use axum::response::{AppendHeaders, IntoResponse, Response};
use jiff::Timestamp;
use serde_json::json;

use super::server::respond;
use crate::{Kind, Scope};

#[derive(Debug)]
pub(crate) struct Buckets {
    limit: u32,
    window: Duration,
    /// The start of each window, and the calls in it.
    used: HashMap<(Kind, u64), (Instant, u32)>,
}

/// A bucket, as one answer reports it.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    kind: Kind,
    limit: u32,
    remaining: u32,
    reset_after: Duration,
}

impl Buckets {
    pub(crate) fn new(limit: u32, window: Duration) -> Self {
        Self { limit, window, used: HashMap::new() }
    }

    /// Counts a call. It is an error if the bucket was empty.
    pub(super) fn take(&mut self, kind: Kind, channel: u64) -> Result<Reading, Reading> {
        let (start, used) = self.used.entry((kind, channel)).or_insert((Instant::now(), 0));
        if start.elapsed() >= self.window {
            (*start, *used) = (Instant::now(), 0);
        }
        *used += 1;
        let remaining = self.limit.saturating_sub(*used);
        let reset_after = self.window.saturating_sub(start.elapsed());
        let reading = Reading { kind, limit: self.limit, remaining, reset_after };
        if *used <= self.limit { Ok(reading) } else { Err(reading) }
    }
}

impl Reading {
    pub(super) fn scripted(kind: Kind, reset_after: Duration) -> Self {
        Self { kind, limit: 5, remaining: 0, reset_after }
    }

    pub(super) fn headers(self) -> Vec<(&'static str, String)> {
        let reset = Timestamp::now().as_duration().as_secs_f64() + self.seconds();
        vec![
            ("x-ratelimit-bucket", format!("bucket-{:?}", self.kind)),
            ("x-ratelimit-limit", self.limit.to_string()),
            ("x-ratelimit-remaining", self.remaining.to_string()),
            ("x-ratelimit-reset", format!("{reset:.3}")),
            ("x-ratelimit-reset-after", format!("{:.3}", self.seconds())),
        ]
    }

    pub(super) fn refuse(self, scope: Scope) -> Response {
        let body = json!({
            "message": "You are being rate limited.", "retry_after": self.seconds(),
            "global": scope == Scope::Global,
        });
        let (name, mut headers) = match scope {
            Scope::User => ("user", self.headers()),
            // A shared limit is not the bot's own bucket, which still has room.
            Scope::Shared => ("shared", Self { remaining: self.limit - 1, ..self }.headers()),
            Scope::Global => ("global", vec![("x-ratelimit-global", "true".into())]),
            Scope::Headerless => return respond(429, &body),
        };
        headers.push(("x-ratelimit-scope", name.into()));
        headers.push(("retry-after", self.seconds().ceil().to_string()));
        (AppendHeaders(headers), respond(429, &body)).into_response()
    }

    /// Rounded up to the millisecond, so that waiting exactly this long is enough.
    fn seconds(self) -> f64 {
        self.reset_after.as_nanos().div_ceil(1_000_000) as f64 / 1000.0
    }
}
