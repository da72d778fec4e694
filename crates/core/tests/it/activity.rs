//! What observers are told.

use std::{sync::Arc, time::Duration};

use botmesh_core::{Activity, prelude::*};
use botmesh_testing::TestBot;
use parking_lot::Mutex;

use crate::support::{Log, bot, sleep};

#[tokio::test(start_paused = true)]
async fn an_observer_follows_a_turn_that_gives_way() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    let think = async |_: Turn| {
        tokio::time::sleep(Duration::from_millis(1500)).await;
        Ok(())
    };
    let bot = Bot::builder(MemoryStore::new())
        .observe(move |activity| log.lock().push(activity.clone()))
        .on_message(plan(think).act(async |ctx, ()| Ok(ctx.reply("Done.").await?)));
    let test = TestBot::start(bot).await;
    let (customer, start) = (test.user("customer"), test.bot().now());

    customer.say("one").await;
    test.advance("3s").await;
    customer.say("two").await;
    customer.expect("Done.").await;
    test.advance("1s").await;

    let describe = |activity: &Activity| match activity {
        Activity::Waiting { messages, until, .. } => {
            format!("{messages:?} wait until {:?}", until.since(start))
        }
        Activity::Began { messages, .. } => format!("{messages:?} begin"),
        Activity::GaveWay { .. } => "gave way".to_owned(),
        Activity::Ended(turn) => format!("{:?}", turn.ending),
        other => format!("{other:?}"),
    };
    let mut seen: Vec<_> = seen.lock().iter().map(describe).collect();
    seen.dedup();
    let expected = [
        r#"["in-1"] wait until 2s"#,
        r#"["in-1"] begin"#,
        "Called",
        "Returned",
        "gave way",
        r#"["in-1", "in-2"] wait until 5s"#,
        r#"["in-1", "in-2"] begin"#,
        "Called",
        "Returned",
        "Called",
        "Returned",
        r#"Consumed("catch-all")"#,
    ];
    assert_eq!(seen, expected);
}

#[tokio::test(start_paused = true)]
async fn a_members_window_is_not_reported_again_when_another_writes() {
    let log = Log::default();
    let seen = log.clone();
    let observe = move |activity: &Activity| {
        if let Activity::Waiting { messages, .. } = activity {
            seen.push(messages[0].as_str());
        }
    };
    let test = TestBot::start(bot().observe(observe)).await;
    let mut ids = Vec::new();
    for member in ["a", "b", "c"] {
        ids.push(test.member("group", member).say("hi").await.to_string());
        sleep("10ms").await;
    }
    assert_eq!(log.lines(), ids);
}
