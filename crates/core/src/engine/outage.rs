//! Waiting out a store that fails.

use std::time::Duration;

use botmesh_internal::pace::backoff;
use botmesh_spi::store::StoreError;
use futures_util::FutureExt as _;

use crate::SendError;

/// The longest wait before a failing store is tried again.
pub(super) const STORE_RETRY_MAX: Duration = Duration::from_secs(2);

/// Counts a failure, and pauses for longer the more there have been.
pub(super) async fn wait(err: &StoreError, work: &str, failures: &mut u32) {
    *failures += 1;
    if failures.is_power_of_two() {
        tracing::warn!(%err, work, failures, "the store failed; waiting for it");
    }
    let pause = backoff(*failures, Duration::from_millis(50), STORE_RETRY_MAX);
    Box::pin(tokio::time::sleep(pause)).await;
}

/// Repeats a call until the store answers.
pub(super) async fn patiently<T, Fut>(work: &str, call: impl Fn() -> Fut) -> T
where
    Fut: Future<Output = Result<T, StoreError>>,
{
    let mut failures = 0;
    loop {
        match call().await {
            Ok(value) => return value,
            Err(error) => wait(&error, work, &mut failures).await,
        }
    }
}

/// The same for a step of a send, which can also fail in other ways.
pub(crate) async fn patiently_send<T, Fut>(step: impl Fn() -> Fut) -> Result<T, SendError>
where
    Fut: Future<Output = Result<T, SendError>>,
{
    patiently("a send", || {
        step().map(|outcome| match outcome {
            Err(SendError::Store(error)) => Err(error),
            outcome => Ok(outcome),
        })
    })
    .await
}
