//! Messages that may have been posted, for when a retry comes after Discord has forgotten the nonce.

use std::{collections::HashMap, time::Duration};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine as _};
use botmesh_spi::Id;
use parking_lot::Mutex;
use tokio::time::Instant;

/// Discord promises "a few minutes".
const ENFORCED_FOR: Duration = Duration::from_secs(120);
/// By now the engine has given the send up.
const KEPT_FOR: Duration = Duration::from_secs(24 * 3600);

/// 22 characters, of the 25 that Discord takes.
pub(super) fn nonce(idempotency_key: u128) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(idempotency_key.to_be_bytes())
}

#[derive(Default)]
pub(crate) struct Nonces(Mutex<HashMap<String, Doubt>>);

struct Doubt {
    since: Instant,
    /// The message, once the gateway has echoed it.
    posted: Option<Id>,
}

/// What is known of earlier attempts.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Earlier {
    /// None can have posted it.
    Nothing,
    /// One may have, and Discord would drop a repeat.
    Guarded,
    /// One may have, and a repeat would be posted too.
    Unguarded,
    Posted(Id),
}

impl Nonces {
    /// Notes that an attempt begins.
    pub(super) fn begin(&self, nonce: &str) -> Earlier {
        let mut doubts = self.0.lock();
        match doubts.get(nonce) {
            Some(doubt) if doubt.since.elapsed() < ENFORCED_FOR => Earlier::Guarded,
            Some(_) => {
                let posted = doubts.remove(nonce).and_then(|doubt| doubt.posted);
                posted.map_or(Earlier::Unguarded, Earlier::Posted)
            }
            None => {
                if doubts.len() == doubts.capacity() {
                    doubts.retain(|_, doubt| doubt.since.elapsed() < KEPT_FOR);
                }
                doubts.insert(nonce.to_owned(), Doubt { since: Instant::now(), posted: None });
                Earlier::Nothing
            }
        }
    }

    pub(super) fn settle(&self, nonce: &str) {
        self.0.lock().remove(nonce);
    }

    pub(crate) fn echoed(&self, nonce: &str, message: &str) {
        if let Some(doubt) = self.0.lock().get_mut(nonce) {
            doubt.posted = Some(message.into());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_late_retry_goes_by_the_gateways_echo() {
        let nonces = Nonces::default();
        assert_eq!([nonces.begin("a"), nonces.begin("b")], [Earlier::Nothing, Earlier::Nothing]);
        nonces.echoed("a", "5");
        assert_eq!(nonces.begin("b"), Earlier::Guarded);
        tokio::time::advance(ENFORCED_FOR).await;
        assert_eq!(nonces.begin("a"), Earlier::Posted("5".into()));
        assert_eq!([nonces.begin("b"), nonces.begin("b")], [Earlier::Unguarded, Earlier::Nothing]);
    }
}
