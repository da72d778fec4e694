//! Reminders, on the paused clock.

use std::time::Duration;

use botmesh_core::prelude::*;
use botmesh_testing::{MockTransport, TestBot};
use shop::Orders;

use crate::support::*;

const ASK: &str = "remind me in 2 hours to post the kettle";
const SET: &str = "I'll remind you in 2 hours.";
const REMINDER: &str =
    "Here is your reminder. You wrote: “remind me in 2 hours to post the kettle”";

#[tokio::test(start_paused = true)]
async fn a_reminder_comes_on_time_across_a_restart() {
    let (shop, customer) = visit().await;
    chat(&customer, ASK, SET).await;
    customer.expect_silence("1h").await;
    shop.crash().await;
    customer.expect_silence("3599s").await;
    let before = shop.transport().elapsed();
    assert!((customer.expect(REMINDER).await.at - before).as_secs() <= 1);
    customer.expect_silence("1d").await;
}

#[tokio::test(start_paused = true)]
async fn one_that_fell_due_during_downtime_comes_once() {
    let (shop, customer) = visit().await;
    chat(&customer, ASK, SET).await;
    shop.bot().abort().await;
    shop.advance("1d").await;
    shop.resume().await;
    customer.expect(REMINDER).await;
    customer.expect_silence("1d").await;
}

#[tokio::test(start_paused = true)]
async fn a_missing_or_unusable_time_is_asked_for() {
    let (_shop, customer) = visit().await;
    for text in ["remind me to cancel the lamp", "at 5pm", "90 days"] {
        chat(&customer, text, "How long from now?").await;
    }
    chat(&customer, "a minute", "I'll remind you in 1 minute.").await;
    customer.expect("Here is your reminder. You wrote: “remind me to cancel the lamp”").await;
}

#[tokio::test(start_paused = true)]
async fn a_reminder_can_be_moved_and_cancelled() {
    let (_shop, customer) = visit().await;
    chat(&customer, ASK, SET).await;
    chat(&customer, "remind me tomorrow instead", "I'll remind you in 1 day. That replaces").await;
    customer.expect_silence("3h").await;
    chat(&customer, "cancel the reminder", "All right, I won't remind you.").await;
    customer.expect_silence("2d").await;
}

async fn shop_with_a_reply_window() -> TestBot {
    let platform = MockTransport::new().with(|it| it.reply_window = Some(Duration::from_hours(24)));
    let orders = Orders::in_memory().await.unwrap().holding_the_clock();
    TestBot::start_on(platform, shop::bot(MemoryStore::new(), orders)).await
}

#[tokio::test(start_paused = true)]
async fn one_beyond_the_reply_window_is_declined_and_the_time_that_is_suggested_works() {
    let customer = shop_with_a_reply_window().await.user("customer");
    let why =
        "This app only lets me write for a day after your last message, so say “23 hours” or less.";
    let declined = format!("I can't set a reminder that far ahead. {why}");
    chat(&customer, "remind me tomorrow", &declined).await;
    chat(&customer, "at 5pm", &format!("How long from now? {why}")).await;
    chat(&customer, "2 days", &declined).await;
    chat(&customer, "23 hours", "I'll remind you in 23 hours.").await;
    customer.expect_silence("1379m").await;
    customer.expect("Here is your reminder. You wrote: “remind me tomorrow”").await;
}

#[tokio::test(start_paused = true)]
async fn a_declined_one_is_explained_in_spanish_and_leaves_the_earlier_one() {
    let customer = shop_with_a_reply_window().await.user("customer");
    let why = "Esta aplicación solo me deja escribirte durante un día desde tu último mensaje, \
               así que dime «23 horas» o menos.";
    chat(&customer, "recuérdame algo", &format!("¿Dentro de cuánto? {why}")).await;
    chat(&customer, "1 minuto", "Te lo recordaré dentro de 1 minuto.").await;
    let declined = format!("No puedo poner un recordatorio para tan tarde. {why}");
    chat(&customer, "recuérdamelo mañana", &declined).await;
    customer.expect("Aquí tienes tu recordatorio. Escribiste: «recuérdame algo»").await;
}
