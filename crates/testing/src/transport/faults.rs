//! Failed sends, and the class that tells the engine what to do about each.

use botmesh_spi::{Content, Envelope, ErrorClass, Refusal};

use super::{Fault, Platform, rig::Rig};

const TEXT: &str = "this send goes wrong";

/// A rate limit is `SlowDown` or `SlowDownAccount`, with a time to wait.
pub async fn classes_a_rate_limit(platform: impl Platform) {
    let expected = "`SlowDown` or `SlowDownAccount` with a wait above zero";
    expect_class(platform, Fault::RateLimit, expected, |class| {
        matches!(class, ErrorClass::SlowDown(wait) | ErrorClass::SlowDownAccount(wait) if !wait.is_zero())
    })
    .await;
}

/// A server error is `Retry`.
pub async fn classes_a_server_error(platform: impl Platform) {
    expect_class(platform, Fault::ServerError, "`Retry`", |class| class == ErrorClass::Retry).await;
}

/// A user who has blocked the bot is `Permanent(Unreachable)`.
pub async fn classes_a_blocked_recipient(platform: impl Platform) {
    let is_right = |class| class == ErrorClass::Permanent(Refusal::Unreachable);
    expect_class(platform, Fault::Blocked, "`Permanent(Unreachable)`", is_right).await;
}

/// A revoked token is `Unavailable`, so that sends wait for a new one.
pub async fn classes_a_bad_token(platform: impl Platform) {
    let is_right = |class| class == ErrorClass::Unavailable;
    expect_class(platform, Fault::BadToken, "`Unavailable`", is_right).await;
}

/// A lost answer is `OutcomeUnknown`, or `Retry` if the platform then drops the repeat.
pub async fn classes_a_lost_answer(platform: impl Platform) {
    let (mut rig, user) = Rig::in_chat(platform).await;
    let (known, content) = (rig.received().await.len(), Content::from(TEXT));
    let mut envelope = user.reply(&content);
    if let Some(class) = provoke(&mut rig, Fault::LostAnswer, envelope).await {
        let expected = "expected `OutcomeUnknown` for LostAnswer, or `Retry` only where the \
                        platform drops a repeat by its idempotency key";
        if class == ErrorClass::Retry {
            envelope.failures = botmesh_spi::Failures::new(ErrorClass::Retry, 1);
            let repeated = rig.attempt(envelope).await;
            repeated.unwrap_or_else(|error| panic!("{expected}: the repeat failed with {error}"));
        } else {
            assert!(class == ErrorClass::OutcomeUnknown, "{expected}, got {class:?}");
        }
        let copies = rig.received_after(known).await.len();
        assert!(copies == 1, "{expected}: after {class:?} the user has {copies} copies");
    }
    rig.stop().await;
}

async fn expect_class(
    platform: impl Platform,
    fault: Fault,
    expected: &str,
    is_right: impl Fn(ErrorClass) -> bool,
) {
    let (mut rig, user) = Rig::in_chat(platform).await;
    if let Some(class) = provoke(&mut rig, fault, user.reply(&TEXT.into())).await {
        assert!(is_right(class), "expected {expected} for {fault:?}, got {class:?}");
        assert!(
            !rig.received().await.iter().any(|text| text == TEXT),
            "`send` failed on {fault:?}, yet the user got the message: make one attempt only"
        );
    }
    rig.stop().await;
}

/// `None` if the platform has no such fault.
async fn provoke(
    rig: &mut Rig<impl Platform>,
    fault: Fault,
    envelope: Envelope<'_>,
) -> Option<ErrorClass> {
    if !rig.platform.arrange(fault).await {
        return None;
    }
    let Err(error) = rig.attempt(envelope).await else {
        panic!(
            "expected `send` to fail on {fault:?}, and it succeeded: make one attempt and return \
             its error, as waiting and retrying are the engine's"
        );
    };
    assert!(!error.to_string().is_empty(), "expected the error for {fault:?} to name its cause");
    Some(error.class())
}
