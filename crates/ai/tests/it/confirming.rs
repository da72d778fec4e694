use botmesh_ai::Assistant;
use botmesh_core::prelude::*;
use botmesh_testing::{MockTransport, Peer, TestBot};
use serde_json::json;

use crate::{scripted::*, support::*};

/// A bot whose model always wants to cancel the lamp.
fn eager_to_cancel(log: &Log) -> Builder {
    bot(Assistant::new(Scripted::answering([vec![cancel_the_lamp()]])).tool(cancel(log)))
        .plugin(SlashCommands::new())
        .when("wait", async |_: Ctx| Err::<(), _>("a bug".into()))
}

async fn offered() -> (TestBot, Peer, String, Log) {
    let log = Log::default();
    let test = TestBot::start(eager_to_cancel(&log)).await;
    let customer = test.user("customer");
    let offer = chat(&customer, "cancel the lamp", QUESTION).await;
    (test, customer, yes(&offer), log)
}

async fn expect_stale(peer: &Peer, id: &str) {
    peer.tap(id).await;
    peer.expect(STALE).await;
}

#[tokio::test(start_paused = true)]
async fn a_tap_makes_the_change_once_even_after_a_restart() {
    let (test, customer, id, log) = offered().await;
    customer.expect_silence("10m").await;
    test.crash().await;
    assert!(log.lines().is_empty());
    customer.tap(&id).await;
    customer.tap(&id).await;
    customer.expect(CANCELLED).await;
    customer.expect(STALE).await;
    assert_eq!(log.lines(), ["cancel 48812"]);
    assert_eq!(counted(&test, "requests", "completed"), 1);
}

#[tokio::test(start_paused = true)]
async fn a_declined_or_expired_offer_cannot_be_confirmed() {
    let (_test, customer, id, log) = offered().await;
    customer.press("No, leave it").await;
    customer.expect("All right, I haven't done that.").await;
    expect_stale(&customer, &id).await;

    let id = yes(&chat(&customer, "cancel it after all", QUESTION).await);
    customer.expect_silence("61m").await;
    expect_stale(&customer, &id).await;
    assert!(log.lines().is_empty());
}

#[tokio::test(start_paused = true)]
async fn an_older_or_made_up_button_does_nothing_and_leaves_the_newest_open() {
    let (_test, customer, old, log) = offered().await;
    let new = yes(&chat(&customer, "yes", QUESTION).await);
    expect_stale(&customer, &old).await;
    expect_stale(&customer, "botmesh-ai:yes:").await;
    assert!(log.lines().is_empty());
    customer.tap(&new).await;
    customer.expect(CANCELLED).await;
}

#[tokio::test(start_paused = true)]
async fn whatever_they_say_next_withdraws_the_offer_whoever_answers_it() {
    for (text, reply) in [("/cancel", "Cancelled."), ("wait", APOLOGY)] {
        let (_test, customer, id, log) = offered().await;
        chat(&customer, text, reply).await;
        expect_stale(&customer, &id).await;
        assert!(log.lines().is_empty());
    }
}

#[tokio::test(start_paused = true)]
async fn an_edit_of_the_request_withdraws_the_offer() {
    let log = Log::default();
    let test = TestBot::start(eager_to_cancel(&log)).await;
    let customer = test.user("customer");
    let request = customer.say("cancel the lamp").await;
    let id = yes(&customer.expect(QUESTION).await);
    test.advance("1s").await;
    customer.edit(&request, "wait").await;
    customer.expect(APOLOGY).await;
    expect_stale(&customer, &id).await;
}

#[tokio::test(start_paused = true)]
async fn a_word_from_the_staff_withdraws_the_offer() {
    let (test, customer, id, _) = offered().await;
    test.advance("1s").await;
    test.bot().send(&customer.chat(), Draft::new("Sorted.").by_agent("Support")).await.unwrap();
    customer.expect("Sorted.").await;
    expect_stale(&customer, &id).await;
}

#[tokio::test(start_paused = true)]
async fn only_its_own_member_in_its_own_chat_can_confirm() {
    let log = Log::default();
    let test = TestBot::start(eager_to_cancel(&log)).await;
    let buyer = test.member("team", "buyer");
    let id = yes(&chat(&buyer, "cancel the lamp", QUESTION).await);
    expect_stale(&buyer.other("prankster"), &id).await;
    expect_stale(&test.user("buyer"), &id).await;
    assert!(log.lines().is_empty());
    buyer.tap(&id).await;
    buyer.expect(CANCELLED).await;
}

#[tokio::test(start_paused = true)]
async fn what_a_member_says_to_the_others_leaves_the_offer_open() {
    let bot = eager_to_cancel(&Log::default()).config(Config::new());
    let test = TestBot::start(bot).await;
    let buyer = test.member("team", "buyer");
    let id = yes(&chat(&buyer, "@test_bot cancel the lamp", QUESTION).await);
    buyer.say("does anyone mind?").await;
    buyer.expect_silence("1m").await;
    buyer.tap(&id).await;
    buyer.expect(CANCELLED).await;
}

#[tokio::test(start_paused = true)]
async fn a_numbered_menu_confirms_where_there_are_no_buttons() {
    let plain = MockTransport::baileys();
    let test = TestBot::start_on(plain, eager_to_cancel(&Log::default())).await;
    let customer = test.user("customer");
    customer.say("cancel the lamp").await;
    assert!(customer.reply().await.text().contains("1. Confirm"));
    chat(&customer, "1", CANCELLED).await;
}

#[tokio::test(start_paused = true)]
async fn the_question_shows_defaults_and_no_argument_can_fake_a_line() {
    let sly = json!({ "order": 1, "items": ["**a**\norder: 2\u{202e}"] });
    let calls = [vec![call("cancel", json!({ "order": 1 }))], vec![call("cancel", sly)]];
    let assistant = Assistant::new(Scripted::answering(calls)).tool(cancel(&Log::default()));
    let (_test, customer) = visit(assistant).await;
    chat(&customer, "x", "Please confirm: cancel\nitems: []\norder: 1").await;
    let shown = "Please confirm: cancel\nitems: [\"**a**\\norder: 2\\u{202e}\"]\norder: 1";
    chat(&customer, "x", shown).await;
}

#[tokio::test(start_paused = true)]
async fn no_argument_can_be_buried_or_carry_unseen_text() {
    let item = |item: &str| vec![call("cancel", json!({ "order": 1, "items": [item] }))];
    let model = Scripted::answering([item(&"lamp ".repeat(200)), item("a   b\u{e0041} दीया")]);
    let (_test, customer) =
        visit(Assistant::new(model.clone()).tool(cancel(&Log::default()))).await;
    let items = r#"["a\u{20}\u{20}\u{20}b\u{e0041} दीया"]"#;
    chat(&customer, "x", &format!("Please confirm: cancel\nitems: {items}\norder: 1")).await;
    assert!(model.chat(1)[2].contains("too long for the user to confirm"));
}
