//! The quiz on a mock Telegram and the paused clock.

use std::time::Duration;

use botmesh_core::prelude::*;
use botmesh_testing::{MockTransport, Peer, TestBot};

/// A quiz at its first question, with the player who started it and another.
async fn start() -> (TestBot, Peer, Peer) {
    let bot = quiz::bot(MemoryStore::new(), Duration::from_secs(20));
    let test = TestBot::start_on(MockTransport::telegram(), bot).await;
    let red = test.member("club", "red").named("Red");
    let blue = red.other("blue").named("Blue");
    red.say("/quiz").await;
    red.expect("1. Which planet is largest?").await;
    (test, red, blue)
}

#[tokio::test(start_paused = true)]
async fn scores_and_the_clock_outlast_a_restart() {
    let (test, red, blue) = start().await;
    red.press("Jupiter").await;
    blue.press("Mars").await;
    red.expect_silence("12s").await;
    test.crash().await;
    red.expect_silence("7s").await;
    let board = red.expect("It was Jupiter.\nRed: 1\nBlue: 0").await;
    assert_eq!(board.at.as_secs(), 20);

    red.expect("2. Which metal is Fe?").await;
    blue.press("Iron").await;
    red.expect("It was Iron.\nBlue: 1\nRed: 1").await;
    red.expect("3. Where is Lima?").await;
    blue.press("Peru").await;
    red.expect("It was Peru.\nBlue: 2\nRed: 1").await;
    red.expect("That's all. Send /quiz to play again.").await;
}

#[tokio::test(start_paused = true)]
async fn an_answer_in_the_last_second_counts() {
    let (test, red, blue) = start().await;
    test.advance("19s").await;
    red.press("Jupiter").await;
    blue.press("Jupiter").await;
    red.expect("It was Jupiter.\nBlue: 1\nRed: 1").await;
}

#[tokio::test(start_paused = true)]
async fn second_and_late_answers_do_not_count() {
    let (_test, red, blue) = start().await;
    red.press("Mars").await;
    red.press("Jupiter").await;
    red.expect("It was Jupiter.\nRed: 0").await;
    red.expect("2. Which metal is Fe?").await;
    blue.press("Jupiter").await;
    red.expect("It was Iron.\nRed: 0").await;
}

#[tokio::test(start_paused = true)]
async fn a_group_plays_one_quiz_at_a_time() {
    let (test, red, blue) = start().await;
    for player in [&red, &blue] {
        player.say("/quiz").await;
        player.expect("A quiz is under way.").await;
    }
    let elsewhere = test.member("other club", "red");
    elsewhere.say("/quiz").await;
    elsewhere.expect("1. Which planet is largest?").await;

    while red.reply().await.text() != "That's all. Send /quiz to play again." {}
    blue.say("/quiz").await;
    blue.expect("1. Which planet is largest?").await;
    blue.expect("It was Jupiter.\nNobody has answered.").await;
}

#[tokio::test(start_paused = true)]
async fn a_quiz_is_not_taken_up_again_after_a_long_downtime() {
    let (test, red, _) = start().await;
    test.bot().stop().await;
    test.advance("2h").await;
    test.resume().await;
    red.expect_silence("1m").await;
    red.say("/quiz").await;
    red.expect("1. Which planet is largest?").await;
}
