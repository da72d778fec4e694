//! The clinic on a mock WhatsApp and the paused clock.

use botmesh_core::prelude::*;
use botmesh_testing::{MockTransport, Peer, TestBot};

/// Monday 7 January 2030, at noon in London.
const MONDAY_NOON: Timestamp = Timestamp::from_secs(1_894_017_600);

async fn start() -> TestBot {
    let bot = clinic::bot(MemoryStore::new()).clock_at(MONDAY_NOON);
    TestBot::start_on(MockTransport::whatsapp(), bot).await
}

/// Goes as far as the day's times, and returns them.
async fn ask_for(patient: &Peer, day: &str) -> Vec<String> {
    patient.say("book").await;
    patient.expect("What do you need?").await;
    patient.press("Check-up").await;
    patient.expect("Which day?").await;
    patient.press(day).await;
    patient.expect("What time?").await.labels()
}

async fn book(patient: &Peer, day: &str, time: &str) {
    ask_for(patient, day).await;
    patient.press(time).await;
    patient.expect(&format!("Booked: Check-up on {day} at {time}.")).await;
}

#[tokio::test(start_paused = true)]
async fn two_patients_who_tap_one_slot_do_not_both_get_it() {
    let test = start().await;
    let (first, second) = (test.user("first"), test.user("second"));
    ask_for(&first, "Thu 10 Jan").await;
    ask_for(&second, "Thu 10 Jan").await;
    tokio::join!(first.press("10:00"), second.press("10:00"));
    let mut told = [(first.reply().await, first), (second.reply().await, second)];
    told.sort_by(|a, b| a.0.text().cmp(b.0.text()));
    let [(won, _), (lost, loser)] = told;
    assert_eq!(won.text(), "Booked: Check-up on Thu 10 Jan at 10:00.");
    assert_eq!(lost.text(), "Sorry, that time has just gone.");

    loser.expect("Which day?").await;
    loser.press("Thu 10 Jan").await;
    let left = loser.expect("What time?").await.labels();
    assert_eq!(left, ["09:00", "11:00", "14:00", "15:00", "16:00"]);
}

#[tokio::test(start_paused = true)]
async fn a_booking_and_its_reminder_outlast_restarts() {
    let test = start().await;
    let patient = test.user("patient");
    ask_for(&patient, "Thu 10 Jan").await;
    test.crash().await;
    patient.press("10:00").await;
    patient.expect("Booked: Check-up on Thu 10 Jan at 10:00.").await;
    test.crash().await;
    let left = ask_for(&test.user("other"), "Thu 10 Jan").await;
    assert_eq!(left, ["09:00", "11:00", "14:00", "15:00", "16:00"]);

    patient.expect_silence("45h 55m").await;
    let template =
        Template::new("visit_reminder", "en").parameter("Check-up on Thu 10 Jan at 10:00");
    assert_eq!(patient.reply().await.content, template.into());
}

#[tokio::test(start_paused = true)]
async fn a_reminder_within_the_window_is_plain_text() {
    let test = start().await;
    let patient = test.user("patient");
    book(&patient, "Wed 9 Jan", "09:00").await;
    patient.expect_silence("20h 55m").await;
    patient
        .expect("A reminder of your Check-up on Wed 9 Jan at 09:00. Say cancel if you can't come.")
        .await;
}

#[tokio::test(start_paused = true)]
async fn cancelling_frees_the_slot_and_drops_the_reminder() {
    let test = start().await;
    let patient = test.user("patient");
    book(&patient, "Thu 10 Jan", "10:00").await;
    patient.say("hello").await;
    patient.expect("How can we help?").await;
    patient.press("Cancel").await;
    patient.expect("Cancel your Check-up on Thu 10 Jan at 10:00?").await;
    patient.press("Yes").await;
    patient.expect("It is cancelled.").await;
    book(&test.user("other"), "Thu 10 Jan", "10:00").await;
    patient.expect_silence("3d").await;
}

#[tokio::test(start_paused = true)]
async fn a_patient_has_one_visit_at_a_time() {
    let test = start().await;
    let patient = test.user("patient");
    book(&patient, "Tue 8 Jan", "09:00").await;
    patient.say("book").await;
    patient.expect("You have a visit already: Check-up on Tue 8 Jan at 09:00. To move it, say cancel first.").await;
    patient.expect_silence("1d").await;
    book(&patient, "Fri 11 Jan", "09:00").await;
}

#[tokio::test(start_paused = true)]
async fn no_reminder_goes_for_a_visit_that_passed_while_the_bot_was_down() {
    let test = start().await;
    let patient = test.user("patient");
    book(&patient, "Wed 9 Jan", "09:00").await;
    test.bot().stop().await;
    test.advance("2d").await;
    test.resume().await;
    patient.expect_silence("1h").await;
}
