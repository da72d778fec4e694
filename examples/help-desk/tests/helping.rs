//! Two replicas of the help desk on a mock Telegram and the paused clock.

use botmesh_ai::model::{self, Chunk, Message, Request, ToolCall};
use botmesh_core::prelude::*;
use botmesh_testing::{MemoryCoordinator, MockTransport, TestBot};
use serde_json::json;

/// Searches for the customer's last word. It repeats what it finds, or else hands off.
fn search(request: &Request) -> Chunk {
    match request.messages.last() {
        Some(Message::User(text)) => {
            let word = text.split_whitespace().last();
            Chunk::Call(ToolCall::new("1", "search_articles", json!({ "word": word })))
        }
        Some(Message::Results(results)) => match &results[0].content {
            Ok(found) => Chunk::Text(serde_json::from_str::<Vec<String>>(found).unwrap().join(" ")),
            Err(why) => Chunk::Call(ToolCall::new("2", "hand_off", json!({ "reason": why }))),
        },
        other => panic!("nothing to answer: {other:?}"),
    }
}

async fn start() -> (TestBot, TestBot) {
    let (store, coordinator) = (MemoryStore::new(), MemoryCoordinator::new());
    let replica =
        || help_desk::bot(store.clone(), model::from_fn(search)).coordinator(coordinator.clone());
    let first = TestBot::start_on(MockTransport::telegram(), replica()).await;
    let second = first.replica(replica()).await;
    (first, second)
}

const PASSWORD: &str = "The wifi password is on the card under the router.";

#[tokio::test(start_paused = true)]
async fn fragments_that_reach_both_replicas_get_one_answer() {
    let (first, second) = start().await;
    first.user("customer").say("where is my").await;
    second.user("customer").say("password").await;
    first.user("customer").expect(PASSWORD).await;
    first.user("customer").expect_silence("1m").await;
}

#[tokio::test(start_paused = true)]
async fn a_question_is_answered_although_its_replica_dies() {
    let (first, second) = start().await;
    first.user("customer").say("password").await;
    first.bot().abort().await;
    second.user("customer").expect(PASSWORD).await;
}

#[tokio::test(start_paused = true)]
async fn a_handoff_holds_on_both_replicas_and_across_a_restart() -> Outcome {
    let (first, second) = start().await;
    let customer = first.user("customer");
    customer.say("I want a refund").await;
    customer.expect("I've asked a person to take over. They will answer here.").await;
    assert_eq!(second.bot().handoffs(None, 10).await?[0].reason, "no article has that word");

    first.crash().await;
    customer.say("password").await;
    second.user("customer").say("password").await;
    customer.expect_silence("1m").await;

    second.user("customer").say("/bot").await;
    customer.expect("I'm back. How can I help?").await;
    customer.say("password").await;
    customer.expect(PASSWORD).await;
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn a_command_fetches_a_person() {
    let (first, _second) = start().await;
    let customer = first.user("customer");
    customer.say("/person").await;
    customer.expect("A person will answer here. Send /bot to come back to me.").await;
    customer.say("password").await;
    customer.expect_silence("1m").await;
}
