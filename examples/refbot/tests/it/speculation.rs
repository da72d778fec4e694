//! With `SPECULATE=1` the plan starts early, and the replies are the same.

use crate::support::{ENDLESS_WINDOW, Rig};

const SPECULATE: (&str, &str) = ("SPECULATE", "1");

#[tokio::test]
async fn a_lone_message_is_echoed_whether_the_plan_or_the_window_is_longer() {
    for (window, plan) in [("50", "300"), ("300", "50"), ("0", "50")] {
        let rig = Rig::start(&[SPECULATE, ("QUIET_MS", window), ("PLAN_MS", plan)]).await;
        for text in ["one", "two"] {
            rig.say(7, text).await;
            rig.expect(7, &[&format!("echo: {text}")]).await;
        }
        rig.expect_only(7, &[]).await;
    }
}

#[tokio::test]
async fn a_plan_for_part_of_a_burst_is_not_used() {
    for plan in ["", "300"] {
        let rig = Rig::start(&[SPECULATE, ENDLESS_WINDOW, ("PLAN_MS", plan)]).await;
        for text in ["cancel", "order 48812", "only the lamp"] {
            rig.say(7, text).await;
        }
        rig.expect_only(7, &["echo: cancel\norder 48812\nonly the lamp"]).await;
    }
}

#[tokio::test]
async fn a_turn_that_something_else_answers_is_not_echoed() {
    let rig = Rig::start(&[SPECULATE, ("QUIET_MS", "50")]).await;
    for (text, reply) in [("count", "count 1"), ("sum", "Number?"), ("done", "Total 0")] {
        rig.say(7, text).await;
        rig.expect(7, &[reply]).await;
    }
    rig.expect_only(7, &[]).await;
}

#[tokio::test]
async fn a_kill_during_the_window_loses_nothing() {
    let mut rig = Rig::start(&[SPECULATE, ENDLESS_WINDOW, ("PLAN_MS", "50")]).await;
    rig.say(7, "before").await;
    rig.crash_and_resume().await;
    rig.say(7, "after").await;
    rig.expect_only(7, &["echo: before\nafter"]).await;
}
