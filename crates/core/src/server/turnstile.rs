//! Lets work that is under way go before new requests.

use tokio::{runtime::Handle, sync::Semaphore};

const PLACES: usize = 8;

/// Without this, a flood is read to its end before any reply is finished, and by then every turn
/// has left the processor's cache. It makes nobody wait for I/O: a place is held for one round of
/// the scheduler.
pub(crate) struct Turnstile(Semaphore);

impl Default for Turnstile {
    fn default() -> Self {
        Self(Semaphore::new(PLACES))
    }
}

impl Turnstile {
    pub(super) async fn pass(&self) {
        // With several workers, one that a handler has blocked could be holding every place.
        if Handle::current().metrics().num_workers() == 1 {
            let _place = self.0.acquire().await;
            tokio::task::yield_now().await;
        }
    }
}
