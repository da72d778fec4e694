//! The engine's one source of time.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use botmesh_spi::Timestamp;
use tokio::time::{Instant, Sleep};

/// Wall time that moves with tokio's clock, so that it never steps back and tests can pause it.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    origin: Instant,
    wall: Timestamp,
}

impl Clock {
    /// A clock that starts at the system's time.
    pub fn system() -> Self {
        let since_epoch = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        Self::starting_at(Timestamp::default() + since_epoch)
    }

    /// A clock that reads `now` at this moment.
    pub fn starting_at(now: Timestamp) -> Self {
        Self { origin: Instant::now(), wall: now }
    }

    /// The time.
    pub fn now(&self) -> Timestamp {
        self.wall + self.origin.elapsed()
    }

    /// Resolves once [`now`](Self::now) has reached `at`, or after a year if that is sooner.
    pub fn sleep_until(&self, at: Timestamp) -> Sleep {
        const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);
        tokio::time::sleep_until(self.origin + at.min(self.now() + YEAR).since(self.wall))
    }
}
