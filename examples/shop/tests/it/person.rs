//! "Talk to a person", from the customer's side and from the desk.

use botmesh_spi::{EventKind, Message, Origin};
use botmesh_testing::{Peer, TestBot};
use shop::Desk;

use crate::support::*;

const BACK: &str = "You're with the bot again. How can I help?";
const EXPIRED: &str = "Nobody from the shop is here just now";

async fn handed_off() -> (TestBot, Peer, Desk) {
    let (shop, customer) = visit().await;
    chat(&customer, "can I talk to a person?", CALLED).await;
    let desk = Desk::new(shop.bot().clone());
    (shop, customer, desk)
}

#[tokio::test(start_paused = true)]
async fn a_person_reads_the_chat_replies_and_gives_it_back() {
    let (shop, customer, mut desk) = handed_off().await;
    customer.say("where is\u{1b}[2J 48812?").await;
    customer.expect_silence("1m").await;
    shop.crash().await;

    let list = desk.enter("/list").await.unwrap();
    assert_eq!(list, "1. mock/bot/customer: can I talk to a person?");
    let transcript = desk.enter("/open 1").await.unwrap();
    assert!(transcript.ends_with("\ncustomer: where is [2J 48812?"), "{transcript}");
    desk.enter("It leaves today.").await.unwrap();
    customer.expect("It leaves today.").await;
    desk.enter("/done").await.unwrap();
    customer.expect(BACK).await;
    expect_lamp(&customer, "being prepared").await;
    assert_eq!(desk.enter("/list").await.unwrap(), "Nobody is waiting.");
}

#[tokio::test(start_paused = true)]
async fn the_bot_comes_back_ten_minutes_after_the_last_reply_even_across_a_restart() {
    let (shop, customer, mut desk) = handed_off().await;
    customer.expect_silence("9m").await;
    desk.enter("/open 1").await.unwrap();
    desk.enter("One moment.").await.unwrap();
    customer.expect("One moment.").await;
    shop.crash().await;
    customer.expect_silence("599s").await;
    assert!(customer.reply().await.text().starts_with(EXPIRED));

    assert!(desk.enter("Still there?").await.unwrap().ends_with("nothing was sent."));
    expect_lamp(&customer, "being prepared").await;
}

#[tokio::test(start_paused = true)]
async fn the_customer_can_go_back_by_button_or_command() {
    let (_shop, customer, _) = handed_off().await;
    customer.tap("back-to-the-bot").await;
    customer.expect(BACK).await;
    chat(&customer, "/person", CALLED).await;
    chat(&customer, "/bot", BACK).await;
    expect_lamp(&customer, "being prepared").await;
    customer.expect_silence("1h").await;
}

#[tokio::test(start_paused = true)]
async fn asking_for_a_person_ends_a_return_and_an_offer() {
    let (_shop, customer) = visit().await;
    chat(&customer, "return the kettle", ASK_PHOTO).await;
    let offer = offer_for_the_lamp(&customer).await;
    chat(&customer, "I have no camera, get me a human", CALLED).await;
    chat(&customer, "/bot", BACK).await;
    chat(&customer, "purple", UNCLEAR).await;
    customer.tap(&offer.yes).await;
    assert!(customer.reply().await.text().starts_with("That button is out of date"));
}

#[tokio::test(start_paused = true)]
async fn a_slip_at_the_desk_reaches_no_customer() {
    let (_shop, customer, mut desk) = handed_off().await;
    for line in ["hello", "/done", "/open 1", "", "/lsit", "/open 0", "/open 2", "/open x", "hi"] {
        desk.enter(line).await.unwrap();
    }
    customer.expect_silence("1m").await;
}

async fn write_from_the_inbox(shop: &TestBot, customer: &Peer) {
    let mut event = customer.event(EventKind::Message(Message::new("staff-1", "One moment.")));
    event.origin = Origin::Agent;
    shop.transport().admit(vec![event]).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_reply_from_the_platforms_inbox_extends_the_handoff() {
    for (request, called, expired) in [
        ("can I talk to a person?", CALLED, EXPIRED),
        ("quiero hablar con una persona", "He avisado a una persona", "Ahora mismo no hay nadie"),
    ] {
        let (shop, customer) = visit().await;
        chat(&customer, request, called).await;
        customer.expect_silence("9m").await;
        write_from_the_inbox(&shop, &customer).await;
        customer.expect_silence("599s").await;
        assert_eq!(shop.bot().handoffs(None, 1).await.unwrap()[0].reason, request);
        assert!(customer.reply().await.text().starts_with(expired));
    }
}

#[tokio::test(start_paused = true)]
async fn a_message_from_the_platforms_inbox_starts_no_handoff() {
    let (shop, _, _) = handed_off().await;
    let other = shop.user("other");
    write_from_the_inbox(&shop, &other).await;
    expect_lamp(&other, "being prepared").await;
    other.expect_silence("1h").await;
}
