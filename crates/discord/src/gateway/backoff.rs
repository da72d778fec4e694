//! Growing pauses between attempts.

use std::time::Duration;

const FIRST: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(super) struct Backoff {
    pub(super) failures: u32,
}

impl Backoff {
    /// Counts a failure, and returns how long to wait.
    pub(super) fn next(&mut self, longest: Duration) -> Duration {
        let pause = longest.min(FIRST * 2u32.pow(self.failures.min(12)));
        self.failures = self.failures.saturating_add(1);
        pause.mul_f64(0.75 + fastrand::f64() / 4.0)
    }
}
