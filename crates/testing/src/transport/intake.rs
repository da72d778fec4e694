//! Messages on their way in: their ids, their text, and when they are acknowledged.

use std::{pin::pin, time::Duration};

use botmesh_spi::{ChatKind, Id, MessageKind, Transport, web::Request};
use http::{HeaderName, HeaderValue, StatusCode, header};
use tokio::time::timeout;

use super::{
    Platform,
    filler::AWKWARD,
    rig::{Admission, Heard, Rig, within},
};

/// How long a transport is given to acknowledge too early.
const HOLD: Duration = Duration::from_millis(300);

/// A text comes as a message from a user, with the ids that the engine needs to store it.
pub async fn describes_a_message_as_the_contract_asks(platform: impl Platform) {
    let (rig, Heard { event, message }) = Rig::in_chat(platform).await;
    let accounts = rig.record.accounts.lock().clone();
    assert!(
        accounts.iter().any(|account| account.id == event.account),
        "expected an account that `start` returned, {accounts:?}, got {:?}",
        event.account
    );
    let sender = event.sender.as_ref().expect("a message needs a sender");
    let ids = [("message", &message.id), ("chat", &event.chat.id), ("sender", &sender.id)];
    let aliases = event.chat.aliases.iter().chain(&sender.aliases).map(|id| ("alias", id));
    for (whose, id) in ids.into_iter().chain(aliases) {
        assert!((1..=512).contains(&id.len()), "expected a {whose} id of 1 to 512 bytes: {id:?}");
    }
    assert!(!event.standby && !sender.is_bot, "the bot would not answer this: {event:?}");
    assert_eq!(message.kind(), MessageKind::Text, "expected a plain text to have no parts");
    assert_eq!(
        [event.chat.kind, rig.transport.chat_kind(&event.chat.id)],
        [ChatKind::Direct; 2],
        "expected both the event and `chat_kind` to call the user's chat direct"
    );
    let parent = rig.transport.parent_chat(&event.chat.id);
    let grandparent = parent.and_then(|parent| rig.transport.parent_chat(parent));
    assert_eq!(grandparent, None, "expected `parent_chat` to give a chat with no parent");
    rig.stop().await;
}

/// The engine knows a repeated message by its account, chat and id.
pub async fn keeps_ids_under_redelivery(platform: impl Platform) {
    let mut rig = Rig::start(platform).await;
    let arrival = rig.say("hello").await;
    let first = rig.take_in(&arrival).await;
    expect_same_ids(&first, &rig.hear_again(&arrival).await, "on redelivery");
    rig.stop().await;
}

/// A new process gives an old message its old ids, and a new message a new one.
pub async fn keeps_ids_across_a_restart(platform: impl Platform) {
    let (mut rig, oldest) = Rig::in_chat(platform).await;
    let arrival = rig.say("hello").await;
    let first = rig.take_in(&arrival).await;
    let mut rig = rig.restart().await;
    expect_same_ids(&first, &rig.hear_again(&arrival).await, "after a restart");
    let later = rig.hear("hello").await;
    expect_apart(&oldest, &later);
    expect_apart(&first, &later);
    rig.stop().await;
}

/// Saying the same thing twice makes two messages in one chat.
pub async fn tells_equal_messages_apart(platform: impl Platform) {
    let mut rig = Rig::start(platform).await;
    expect_apart(&rig.hear("yes").await, &rig.hear("yes").await);
    rig.stop().await;
}

/// The bot gets the very characters that the user wrote.
pub async fn receives_awkward_text_unchanged(platform: impl Platform) {
    let mut rig = Rig::start(platform).await;
    for (what, text) in AWKWARD {
        let heard = rig.hear(text).await.message.text;
        assert!(
            heard == text,
            "{what} was changed on its way in: expected {text:?}, got {heard:?}"
        );
    }
    rig.stop().await;
}

/// A webhook answers 401 to missing and to wrong credentials, and admits nothing.
pub async fn refuses_a_request_without_credentials(platform: impl Platform) {
    let mut rig = Rig::start(platform).await;
    let arrival = rig.say("hello").await;
    if let Some(request) = &arrival.0 {
        for (what, request) in [("no", forge(request, |_| None)), ("wrong", forge(request, spoil))]
        {
            let status = rig.server().serve(request).await.status();
            assert!(
                status == StatusCode::UNAUTHORIZED,
                "expected 401 for a request with {what} credentials, got {status}: check the secret \
                 or signature before anything else"
            );
            let admitted = rig.record.take_event();
            assert!(admitted.is_none(), "a request with {what} credentials admitted {admitted:?}");
        }
    }
    rig.take_in(&arrival).await;
    rig.stop().await;
}

/// A webhook does not answer while `admit` has yet to return.
pub async fn acknowledges_only_what_is_admitted(platform: impl Platform) {
    let mut rig = Rig::start(platform).await;
    if let Some(request) = rig.say("hello").await.0 {
        rig.record.set_admission(Admission::Held);
        let server = rig.server();
        let mut answer = pin!(server.serve(request));
        if let Ok(early) = timeout(HOLD, &mut answer).await {
            panic!(
                "the webhook answered {} before `Host::admit` had returned, so a crash would lose \
                 the message: await `admit` first",
                early.status()
            );
        }
        rig.record.set_admission(Admission::Open);
        let status = answer.await.status();
        assert!(status.is_success(), "expected 200 once `Host::admit` succeeded, got {status}");
    }
    rig.next_message("pass it to `Host::admit`").await;
    rig.stop().await;
}

/// When `admit` fails a webhook answers 503, and a connection brings the message again by itself.
pub async fn loses_nothing_when_admission_fails(platform: impl Platform) {
    let (mut rig, _) = Rig::in_chat(platform).await;
    rig.record.set_admission(Admission::Failing);
    let arrival = rig.say("keep this").await;
    let heard = if let Some(request) = &arrival.0 {
        let status = rig.server().serve(request.clone()).await.status();
        assert!(
            status == StatusCode::SERVICE_UNAVAILABLE,
            "expected 503 when `Host::admit` fails, so that the platform tries again, got {status}"
        );
        rig.record.set_admission(Admission::Open);
        rig.take_in(&arrival).await
    } else {
        within("`receive` to call `Host::admit`", rig.record.first_refusal()).await;
        rig.record.set_admission(Admission::Open);
        rig.next_message("after `Host::admit` fails, fetch or offer the same events again").await
    };
    assert_eq!(heard.message.text, "keep this", "expected the message that had been refused");
    rig.stop().await;
}

/// The account, chat and sender.
fn place(heard: &Heard) -> (&Id, &Id, Option<&Id>) {
    let event = &heard.event;
    (&event.account, &event.chat.id, event.sender.as_ref().map(|sender| &sender.id))
}

fn expect_same_ids(first: &Heard, again: &Heard, when: &str) {
    let [first, again] = [first, again].map(|heard| (place(heard), &heard.message.id));
    assert!(
        first == again,
        "a message's ids changed {when}, so it would be answered twice: expected {first:?}, got \
         {again:?}. Take them from the platform's message, not from its delivery, a counter or a clock"
    );
}

fn expect_apart(one: &Heard, other: &Heard) {
    assert_eq!(place(one), place(other), "expected one user to keep one account, chat and sender");
    assert!(
        one.message.id != other.message.id,
        "two messages share the id {:?}, so the second would be dropped as a duplicate: use the \
         platform's own id",
        one.message.id
    );
}

/// Which header holds the credentials is not known, so each one that could is changed.
fn forge(request: &Request, change: fn(&HeaderValue) -> Option<HeaderValue>) -> Request {
    const HARMLESS: [HeaderName; 3] = [header::CONTENT_TYPE, header::CONTENT_LENGTH, header::HOST];
    let mut forged = request.clone();
    *forged.uri_mut() = request.uri().path().parse().expect("a path is a URI");
    let headers = request.headers().iter().filter_map(|(name, value)| {
        let value = if HARMLESS.contains(name) { value.clone() } else { change(value)? };
        Some((name.clone(), value))
    });
    *forged.headers_mut() = headers.collect();
    forged
}

/// Keeps the value well formed, whether it is hexadecimal, Base64 or plain.
fn spoil(value: &HeaderValue) -> Option<HeaderValue> {
    let mut bytes = value.as_bytes().to_vec();
    // The last digit of Base64 can have bits that mean nothing.
    let digit = bytes.iter_mut().filter(|byte| byte.is_ascii_alphanumeric()).nth_back(1)?;
    *digit = if *digit == b'0' { b'1' } else { b'0' };
    HeaderValue::from_bytes(&bytes).ok()
}
