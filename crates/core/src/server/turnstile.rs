//! Lets work that is under way go before new requests.

use std::thread::available_parallelism;

use tokio::sync::Semaphore;

const PLACES_PER_CORE: usize = 8;

/// Without this, a flood is read to its end before any reply is finished, and by then every turn has
/// left the processor's cache. It makes nobody wait for I/O: a place is held for one round of the
/// scheduler.
pub(crate) struct Turnstile(Semaphore);

impl Default for Turnstile {
    fn default() -> Self {
        Self(Semaphore::new(PLACES_PER_CORE * available_parallelism().map_or(1, usize::from)))
    }
}

impl Turnstile {
    pub(super) async fn pass(&self) {
        let _place = self.0.acquire().await;
        tokio::task::yield_now().await;
    }
}
