//! Starting and stopping.

use super::{Platform, rig::Rig};

/// One transport works after each of several starts, under the same accounts.
pub async fn starts_again_after_a_stop(platform: impl Platform) {
    let mut rig = Rig::start(platform).await;
    let accounts = rig.record.accounts.lock().clone();
    assert!(!accounts.is_empty(), "expected `start` to return at least one account");
    // The first stop comes before anything has happened.
    for text in ["after the second start", "after the third start"] {
        rig.stop().await;
        rig.resume().await;
        assert_eq!(*rig.record.accounts.lock(), accounts, "expected the same accounts {text}");
        let mut user = rig.hear(text).await;
        // A platform may repeat what it was not sure that the last run had got.
        while user.message.text != text {
            user = rig.next_message("take messages in again after a stop and a start").await;
        }
        rig.expect_shown(&user, &format!("a text {text}"), text).await;
    }
    rig.stop().await;
}
