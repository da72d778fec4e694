use botmesh_core::{ErrorClass, Refusal, TransportError};
use serde_json::json;

use crate::support::*;

const CHAT: &str = "mock/bot/a";

#[tokio::test(start_paused = true)]
async fn a_person_takes_a_chat_keeps_it_by_replying_and_gives_it_back() {
    let test = start().await;
    let customer = test.user("a");
    customer.say("hi").await;
    customer.expect("re: hi").await;
    post(&test, "handoff", json!({ "chat": CHAT, "reason": "upset", "lasting": "1m" })).await;
    assert_eq!(get(&test, "handoffs").await["chats"][0]["handoff"]["reason"], "upset");

    let reply =
        json!({ "chat": CHAT, "text": "*Hello*", "agent": "Support", "idempotency_key": "1" });
    assert_eq!(post(&test, "send", reply.clone()).await["delivery"], "sent");
    assert_eq!(post(&test, "send", reply).await["delivery"], "duplicate");
    customer.expect("*Hello*").await;
    let row = &get(&test, "transcript?chat=mock/bot/a").await["groups"][1]["rows"][0];
    assert_eq!([&row["from"], &row["name"]], ["agent", "Support"]);
    test.advance("14m").await;
    customer.say("still there?").await;
    customer.expect_silence("30s").await;

    assert_eq!(post(&test, "resume", json!({ "chat": CHAT })).await["resumed"], true);
    assert_eq!(get(&test, "handoffs").await["chats"], json!([]));
    customer.say("thanks").await;
    customer.expect("re: thanks").await;
}

#[tokio::test(start_paused = true)]
async fn a_platforms_refusal_is_passed_on() {
    let test = start().await;
    test.user("a").say("hi").await;
    test.transport()
        .answer_next(Err(TransportError::new(ErrorClass::Permanent(Refusal::Unreachable), "gone")));
    let reply = json!({ "chat": CHAT, "text": "Hello", "agent": "Support" }).to_string();
    assert_eq!(
        call(&test, "POST", "send", &reply).await,
        (422, json!({ "error": "the send failed: gone" }))
    );
}

#[tokio::test(start_paused = true)]
async fn a_blocked_user_is_listed_and_unheard_until_unblocked() {
    let (test, user) = (start().await, json!({ "user": CHAT }));
    post(&test, "block", user.clone()).await;
    post(&test, "block", json!({ "chat": "mock/bot/team" })).await;
    assert_eq!(get(&test, "blocked").await["blocked"], json!([{ "chat": "mock/bot/team" }, user]));
    test.user("a").say("hi").await;
    test.user("a").expect_silence("1m").await;
    post(&test, "unblock", user).await;
    test.user("a").say("again").await;
    test.user("a").expect("re: again").await;
}

#[tokio::test(start_paused = true)]
async fn a_flow_is_triggered_with_its_data() {
    let test = start().await;
    let mut trigger = json!({ "chat": CHAT, "flow": "rate", "data": { "item": "the lamp" } });
    assert_eq!(post(&test, "trigger", trigger.clone()).await["outcome"], "started");
    test.user("a").expect("Rate the lamp?").await;
    assert_eq!(post(&test, "trigger", trigger.clone()).await["outcome"], "busy");
    trigger["replace"] = json!(true);
    assert_eq!(post(&test, "trigger", trigger).await["outcome"], "started");
}

#[tokio::test(start_paused = true)]
async fn dead_letters_are_paged_retried_and_discarded() {
    let test = start().await;
    for user in ["a", "b"] {
        test.user(user).say("fail").await;
        test.advance("5s").await;
    }
    let first = get(&test, "dead-letters?limit=1").await;
    let letter = &first["letters"][0];
    assert_eq!([&letter["chat"], &letter["kind"], &letter["reason"]], [CHAT, "turn", "it broke"]);
    let second =
        get(&test, &format!("dead-letters?after={}", first["next"].as_str().unwrap())).await;
    post(&test, "dead-letters/discard", json!({ "id": second["letters"][0]["id"] })).await;
    post(&test, "dead-letters/retry", json!({ "id": letter["id"] })).await;
    test.advance("5s").await;
    let left = get(&test, "dead-letters").await;
    assert_eq!(each(&left["letters"], "chat"), json!([CHAT]));
    assert_ne!(left["letters"][0]["id"], letter["id"]);
}

#[tokio::test(start_paused = true)]
async fn a_user_is_exported_and_erased() {
    let test = start().await;
    test.user("a").say("my secret").await;
    test.advance("5s").await;
    assert!(get(&test, "export?user=mock/bot/a").await.to_string().contains("my secret"));
    for found in [true, false] {
        assert_eq!(post(&test, "erase", json!({ "user": CHAT })).await["found"], found);
    }
    assert!(!get(&test, "export?user=mock/bot/a").await.to_string().contains("my secret"));
    assert_eq!(get(&test, "chats").await["chats"], json!([]));
}

#[tokio::test(start_paused = true)]
async fn how_long_a_reply_keeps_the_chat_can_be_given_as_text() {
    let keeping = |time| builder().plugin(botmesh_admin::Admin::new(TOKEN).reply_keeps_chat(time));
    let bad = keeping("soon").transport(botmesh_testing::MockTransport::new()).build();
    assert!(bad.unwrap_err().to_string().contains("reply_keeps_chat: expected a duration"));

    let test = botmesh_testing::TestBot::start(keeping("1h")).await;
    let chat = test.user("a").chat();
    test.bot().handoff(&chat, botmesh_core::Handoff::new("").lasting("1m")).await.unwrap();
    post(&test, "send", json!({ "chat": CHAT, "text": "Hello", "agent": "Support" })).await;
    let handoff = test.bot().handoffs(None, 1).await.unwrap().remove(0);
    assert_eq!(handoff.until.unwrap().since(handoff.since).as_secs(), 3600);
}
