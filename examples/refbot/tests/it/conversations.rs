//! The `signup` flow and the `sum` conversation.

use fake_telegram::Update;

use crate::support::{ENDLESS_WINDOW, Rig};

pub(crate) const SIGNUP: &[(&str, &str)] =
    &[("signup", "Name?"), ("Pat", "Age?"), ("41", "Saved Pat, 41")];

/// No two sets of these numbers have one total, so a lost or doubled answer shows.
pub(crate) const SUM: &[(&str, &str)] = &[
    ("sum", "Number?"),
    ("1", "Number?"),
    ("20", "Number?"),
    ("300", "Number?"),
    ("done", "Total 321"),
];

const NOT_A_NUMBER: &str = "Age must be a number.";

#[derive(Clone, Copy, PartialEq)]
enum Kill {
    OnceAcknowledged,
    OnceAnswered,
}

async fn talk(rig: &Rig, steps: &[(&str, &str)]) {
    for (text, reply) in steps {
        rig.say(7, text).await;
        rig.expect(7, &[reply]).await;
    }
}

async fn talk_with_kills(steps: &[(&str, &str)], kill: Kill) {
    for window in ["0", "50"] {
        let mut rig = Rig::start(&[("QUIET_MS", window)]).await;
        for &(text, reply) in steps {
            rig.say(7, text).await;
            if kill == Kill::OnceAcknowledged {
                rig.crash_and_resume().await;
            }
            let mut heard = rig.reply(7).await;
            // That kill may have caught the last step's pong in flight.
            if kill == Kill::OnceAcknowledged && heard == "pong" {
                heard = rig.reply(7).await;
            }
            assert_eq!(heard, reply, "in {:?}", rig.telegram.texts(7));
            if kill == Kill::OnceAnswered {
                rig.crash_and_resume().await;
            }
            rig.expect_at_most_a_repeat(7, reply).await;
        }
        rig.say(7, "5").await;
        rig.expect_only(7, &["echo: 5"]).await;
    }
}

#[tokio::test]
async fn the_flow_survives_a_kill_after_every_acknowledgement() {
    talk_with_kills(SIGNUP, Kill::OnceAcknowledged).await;
}

#[tokio::test]
async fn the_flow_survives_a_kill_after_every_reply() {
    talk_with_kills(SIGNUP, Kill::OnceAnswered).await;
}

#[tokio::test]
async fn the_sum_survives_a_kill_after_every_acknowledgement() {
    talk_with_kills(SUM, Kill::OnceAcknowledged).await;
}

#[tokio::test]
async fn the_sum_survives_a_kill_after_every_reply() {
    talk_with_kills(SUM, Kill::OnceAnswered).await;
}

#[tokio::test]
async fn each_message_of_a_burst_is_an_answer_to_the_sum() {
    let rig = Rig::start(&[ENDLESS_WINDOW]).await;
    rig.say(7, "sum").await;
    rig.expect_only(7, &["Number?"]).await;
    for text in ["1", "2", "3", "done"] {
        rig.say(7, text).await;
    }
    rig.expect_only(7, &["Number?", "Number?", "Number?", "Total 6"]).await;
}

#[tokio::test]
async fn a_burst_to_the_sum_is_answered_when_its_window_closes() {
    let rig = Rig::start(&[("QUIET_MS", "1000")]).await;
    talk(&rig, &SUM[..1]).await;
    for text in ["1", "2", "3", "done"] {
        rig.say(7, text).await;
    }
    rig.expect(7, &["Number?", "Number?", "Number?", "Total 6"]).await;
    rig.expect_only(7, &[]).await;
}

#[tokio::test]
async fn the_sum_adds_only_integers() {
    let rig = Rig::start(&[]).await;
    for text in ["sum", "5", "seven", "2.5", "-2", "menu"] {
        talk(&rig, &[(text, "Number?")]).await;
    }
    talk(&rig, &[("done", "Total 3"), ("sum", "Number?"), ("done", "Total 0")]).await;
}

#[tokio::test]
async fn an_age_that_is_no_integer_is_asked_for_again() {
    let rig = Rig::start(&[]).await;
    for age in ["forty", "41.5", "1,500", "99999999999999999999"] {
        talk(&rig, &SIGNUP[..2]).await;
        rig.say(7, age).await;
        rig.expect_only(7, &[NOT_A_NUMBER]).await;
        talk(&rig, &SIGNUP[2..]).await;
    }
}

#[tokio::test]
async fn a_photo_is_no_age() {
    let rig = Rig::start(&[]).await;
    talk(&rig, &SIGNUP[..2]).await;
    rig.deliver(&Update::photo(7, "photo")).await;
    rig.expect_only(7, &[NOT_A_NUMBER]).await;
}

#[tokio::test]
async fn the_third_bad_age_ends_the_flow() {
    let rig = Rig::start(&[]).await;
    let stopped =
        "I couldn't understand that, so I've stopped here. You can start again at any time.";
    talk(&rig, &SIGNUP[..2]).await;
    talk(&rig, &[("a", NOT_A_NUMBER), ("b", NOT_A_NUMBER), ("c", stopped), ("41", "echo: 41")])
        .await;
}

#[tokio::test]
async fn cancel_ends_either_and_says_nothing_else() {
    let rig = Rig::start(&[]).await;
    for steps in [&SIGNUP[..1], &SIGNUP[..2], &SUM[..2]] {
        talk(&rig, steps).await;
        rig.say(7, "/cancel").await;
        rig.say(7, "41").await;
        rig.expect_only(7, &["Cancelled.", "echo: 41"]).await;
    }
}

#[tokio::test]
async fn cancel_takes_an_unread_answer_with_it() {
    let rig = Rig::start(&[ENDLESS_WINDOW]).await;
    rig.say(7, "signup").await;
    rig.expect_only(7, &["Name?"]).await;
    rig.say(7, "Pat").await;
    rig.say(7, "/cancel").await;
    rig.expect_only(7, &["Cancelled."]).await;
}
