//! Reminders, on the paused clock.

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
