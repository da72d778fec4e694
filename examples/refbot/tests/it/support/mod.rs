//! A bot process, its fake platform, and the means to wait for either.

pub(crate) mod load;
mod process;
mod rig;

use std::time::{Duration, Instant};

pub(crate) use rig::Rig;

/// How long anything is waited for. Only a failing test waits this long.
pub(crate) const PATIENCE: Duration = Duration::from_secs(30);

/// A window that no test outlasts, so that only a command or a tap closes a turn.
pub(crate) const ENDLESS_WINDOW: (&str, &str) = ("QUIET_MS", "600000");

/// Polls until `probe` finds something, or patience runs out.
pub(crate) async fn eventually<T>(mut probe: impl AsyncFnMut() -> Option<T>) -> Option<T> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        let found = probe().await;
        if found.is_some() || Instant::now() > deadline {
            return found;
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}
