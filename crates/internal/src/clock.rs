//! The engine's one source of time.

use std::{
    sync::atomic::{AtomicI64, Ordering::Relaxed},
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use botmesh_spi::Timestamp;
use tokio::time::{Instant, Sleep};

/// Wall time that moves with tokio's clock, so that it steps only when it is [set](Self::set), and
/// tests can pause it.
#[derive(Debug)]
pub struct Clock {
    origin: Instant,
    /// What it read at its origin, in milliseconds.
    wall: AtomicI64,
}

impl Clock {
    /// A clock that starts at the system's time.
    pub fn system() -> Self {
        let since_epoch = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        Self::starting_at(Timestamp::default() + since_epoch)
    }

    /// A clock that reads `now` at this moment.
    pub fn starting_at(now: Timestamp) -> Self {
        Self { origin: Instant::now(), wall: now.as_millis().into() }
    }

    /// The time.
    pub fn now(&self) -> Timestamp {
        self.wall() + self.origin.elapsed()
    }

    /// Makes it read `now` at this moment. Sleeps that have begun are not moved.
    pub fn set(&self, now: Timestamp) {
        self.wall.store(now.as_millis() - self.origin.elapsed().as_millis() as i64, Relaxed);
    }

    /// Resolves once [`now`](Self::now) has reached `at`, or after a year if that is sooner.
    pub fn sleep_until(&self, at: Timestamp) -> Sleep {
        const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);
        tokio::time::sleep_until(self.origin + at.min(self.now() + YEAR).since(self.wall()))
    }

    fn wall(&self) -> Timestamp {
        Timestamp::from_millis(self.wall.load(Relaxed))
    }
}
