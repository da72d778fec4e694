//! When a send may go: rate limits and retry delays.

use std::time::Duration;

use botmesh_spi::{Rate, Timestamp};

/// A token bucket, kept as the time at which it will be full again.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bucket {
    full_at: Timestamp,
}

impl Bucket {
    /// The earliest time, from `now` on, at which there is a token.
    pub fn ready_at(&self, rate: Option<Rate>, now: Timestamp) -> Timestamp {
        let Some(rate) = rate else { return now };
        let spare = rate.interval * rate.burst.saturating_sub(1);
        now + self.full_at.since(now).saturating_sub(spare)
    }

    /// Takes the next token, and returns the time at which it may be used.
    pub fn reserve(&mut self, rate: Option<Rate>, now: Timestamp) -> Timestamp {
        let at = self.ready_at(rate, now);
        if let Some(rate) = rate {
            self.full_at = self.full_at.max(at) + rate.interval;
        }
        at
    }
}

/// The delay after this many failures in a row: `min` doubling up to `max`, with up to a quarter of
/// jitter so that chats that failed together do not retry together.
pub fn backoff(failures: u32, min: Duration, max: Duration) -> Duration {
    let doubled = min.saturating_mul(1 << failures.saturating_sub(1).min(20));
    let jitter = fastrand::f64() / 4.0;
    if doubled < max {
        doubled.mul_f64(1.0 + jitter).min(max)
    } else {
        max.mul_f64(1.0 - jitter).max(min)
    }
}
