//! `remind`, which is a stored job.

use std::time::{Duration, Instant};

use tokio::time::sleep;

use crate::support::Rig;

#[tokio::test]
async fn a_reminder_follows_its_ok_and_is_never_early() {
    let rig = Rig::start(&[]).await;
    for millis in [0, 1, 500] {
        let asked = Instant::now();
        rig.say(7, &format!("remind {millis}")).await;
        rig.expect(7, &["ok", "reminder"]).await;
        // The bot's clock counts whole milliseconds.
        let waited = rig.telegram.sent().last().unwrap().at - asked + Duration::from_millis(10);
        assert!(waited >= Duration::from_millis(millis));
        rig.expect_only(7, &[]).await;
    }
}

#[tokio::test]
async fn reminders_do_not_replace_each_other() {
    let rig = Rig::start(&[]).await;
    rig.say(7, "remind 500").await;
    rig.say(7, "remind 500").await;
    let mut replies = Vec::new();
    for _ in 0..4 {
        replies.push(rig.reply(7).await);
    }
    replies.sort();
    assert_eq!(replies, ["ok", "ok", "reminder", "reminder"]);
}

#[tokio::test]
async fn a_reminder_survives_a_kill() {
    comes_once_after(Duration::ZERO).await;
}

#[tokio::test]
async fn a_reminder_that_fell_due_during_downtime_comes_once() {
    comes_once_after(Duration::from_millis(3100)).await;
}

async fn comes_once_after(downtime: Duration) {
    let mut rig = Rig::start(&[]).await;
    rig.say(7, "remind 3000").await;
    rig.expect(7, &["ok"]).await;
    rig.expect_metric("turns_total", 1).await;
    rig.kill();
    sleep(downtime).await;
    if rig.telegram.sent().len() > 1 {
        return eprintln!("skipped: the machine was so slow that the reminder beat the kill");
    }

    rig.resume().await;
    rig.expect(7, &["reminder"]).await;
    rig.expect_only(7, &[]).await;

    rig.sends_are_recorded(2).await;
    rig.crash_and_resume().await;
    // A later job has run, so the first would have too if it were still stored.
    rig.say(8, "remind 200").await;
    rig.expect(8, &["ok", "reminder"]).await;
    rig.expect_only(7, &[]).await;
}
