//! The engine's one source of time.

use std::{
    sync::{
        LazyLock,
        atomic::{AtomicI64, Ordering::Relaxed},
    },
    time::{Duration, SystemTime},
};

use botmesh_spi::Timestamp;
use tokio::time::{Instant, Sleep};

/// Less than this may be only a pause between reading two clocks.
const JUMP_MILLIS: i64 = 1000;

/// Wall time that moves with tokio's clock, so that it steps only when it is told to, and
/// tests can pause it.
#[derive(Debug)]
pub struct Clock {
    origin: Instant,
    /// What it read at its origin, in milliseconds.
    wall: AtomicI64,
    /// For one that follows the system's time, how far that was from the monotonic clock when it
    /// last caught up.
    gap: Option<AtomicI64>,
}

impl Clock {
    /// A clock that starts at the system's time.
    pub fn system() -> Self {
        Self { gap: Some(system_gap().into()), ..Self::starting_at(SystemTime::now().into()) }
    }

    /// A clock that reads `now` at this moment.
    pub fn starting_at(now: Timestamp) -> Self {
        Self { origin: Instant::now(), wall: now.as_millis().into(), gap: None }
    }

    /// The time.
    pub fn now(&self) -> Timestamp {
        self.wall() + self.origin.elapsed()
    }

    /// Makes it read `now` at this moment. Sleeps that have begun are not moved.
    pub fn set(&self, now: Timestamp) {
        self.wall.store(now.as_millis() - self.origin.elapsed().as_millis() as i64, Relaxed);
    }

    /// Moves a [`system`](Self::system) clock by as much as the system's time has jumped ahead, as it
    /// does when the machine is suspended. Following it back would hold up every deadline and paced send.
    pub fn follow_jumps(&self) {
        self.follow(system_gap());
    }

    fn follow(&self, new_gap: i64) {
        let has_jumped = |old: i64| (new_gap - old >= JUMP_MILLIS).then_some(new_gap);
        if let Some(Ok(old)) =
            self.gap.as_ref().map(|gap| gap.fetch_update(Relaxed, Relaxed, has_jumped))
        {
            self.wall.fetch_add(new_gap - old, Relaxed);
        }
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

/// This goes by the real monotonic clock, so pausing tokio's is no jump.
fn system_gap() -> i64 {
    static START: LazyLock<std::time::Instant> = LazyLock::new(std::time::Instant::now);
    let elapsed = START.elapsed().as_millis() as i64;
    Timestamp::from(SystemTime::now()).as_millis() - elapsed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn only_a_system_clock_follows_a_jump_ahead_and_only_once() {
        let (system, fixed) = (Clock::system(), Clock::starting_at(Timestamp::default()));
        let (start, gap) = (system.now().as_millis(), system.gap.as_ref().unwrap().load(Relaxed));
        tokio::time::sleep(Duration::from_secs(5)).await;
        system.follow_jumps();
        for (jumped, moved) in [(999, 0), (60_000, 60_000), (60_001, 60_000), (-2000, 60_000)] {
            system.follow(gap + jumped);
            fixed.follow(gap + jumped);
            assert_eq!(system.now().as_millis() - start, 5000 + moved);
            assert_eq!(fixed.now().as_millis(), 5000);
        }
    }
}
