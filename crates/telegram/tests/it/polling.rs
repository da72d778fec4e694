use std::time::Duration;

use botmesh_spi::Connection;
use fake_telegram::{Call, Fault, Update};
use serde_json::json;
use teloxide_core::requests::Requester;

use crate::rig::Rig;

fn offsets(polls: &[Call]) -> Vec<Option<i64>> {
    polls.iter().map(|poll| poll.params["offset"].as_i64()).collect()
}

#[tokio::test]
async fn a_bad_update_costs_its_batch_nothing_and_is_not_fetched_again() {
    let rig = Rig::polling().await;
    let bad = Update::new("message", json!("no chat"));
    for update in [&Update::text(7, "one"), &bad, &Update::text(7, "two"), &bad] {
        rig.fake.queue(update);
    }
    let polls = rig.receive_during(rig.fake.wait_for_calls("getUpdates", 2)).await;
    assert_eq!(offsets(&polls), [None, Some(5)]);
    assert!(polls.iter().all(|poll| poll.params["allowed_updates"][0] == "message"));
    let record = rig.record.borrow();
    assert_eq!((record.texts(), record.reports.len()), (vec!["one", "two"], 2));
}

#[tokio::test]
async fn a_broken_character_costs_its_batch_nothing() {
    let rig = Rig::polling().await;
    let updates = format!("{},{}", Update::text(7, "HALF"), Update::text(7, "whole"));
    let body = format!(r#"{{"ok":true,"result":[{updates}]}}"#).replace("HALF", r"\ud83d");
    rig.fake.fail_next("getUpdates", Fault::Body(body));
    rig.receive_during(rig.until(|record| record.texts() == ["\u{FFFD}", "whole"])).await;
}

#[tokio::test]
async fn a_failed_poll_is_repeated_at_the_same_offset_after_a_growing_pause() {
    let rig = Rig::polling().await;
    rig.fake.queue(&Update::text(7, "one"));
    for fault in [Fault::Delay(Duration::ZERO), Fault::LoseAnswer, Fault::Html(502)] {
        rig.fake.fail_next("getUpdates", fault);
    }
    rig.receive_during(async {
        rig.until(|record| record.texts() == ["one"]).await;
        rig.fake.queue(&Update::text(7, "two"));
        rig.until(|record| record.texts() == ["one", "two"]).await;
    })
    .await;
    let polls = rig.fake.calls_to("getUpdates");
    assert_eq!(offsets(&polls[..4]), [None, Some(2), Some(2), Some(2)]);
    assert!(polls[2].at - polls[1].at >= Duration::from_millis(500));
    assert!(polls[3].at - polls[2].at >= Duration::from_secs(1));
    assert_eq!(rig.record.borrow().connections, [], "sends may still work");
}

#[tokio::test]
async fn the_offset_waits_for_the_store() {
    let rig = Rig::polling().await;
    rig.record.send_modify(|record| record.outages = 1);
    rig.fake.queue(&Update::text(7, "one"));
    let polls = rig.receive_during(rig.fake.wait_for_calls("getUpdates", 3)).await;
    assert_eq!(offsets(&polls), [None, None, Some(2)]);
    assert_eq!(rig.record.borrow().texts(), ["one"]);
}

#[tokio::test]
async fn closing_confirms_what_was_stored() {
    let rig = Rig::polling().await;
    rig.fake.queue(&Update::text(7, "one"));
    rig.fake.fail_next("getUpdates", Fault::Delay(Duration::ZERO));
    rig.fake.fail_next("getUpdates", Fault::Hang);
    rig.receive_during(async {
        rig.fake.wait_for_calls("getUpdates", 2).await;
        rig.fake.queue(&Update::text(7, "for the next start"));
        assert_eq!(rig.fake.unconfirmed(), 2);
    })
    .await;
    assert_eq!(rig.fake.unconfirmed(), 1);
    assert_eq!(rig.record.borrow().texts(), ["one"]);
}

#[tokio::test]
async fn a_webhook_in_the_way_is_deleted_and_its_backlog_kept() {
    let rig = Rig::polling().await;
    rig.fake.set_webhook("https://bot.example/old");
    rig.fake.queue(&Update::text(7, "one"));
    rig.receive_during(rig.until(|record| record.texts() == ["one"])).await;
    assert_eq!(rig.fake.calls_to("deleteWebhook")[0].params, json!({}));
}

#[tokio::test]
async fn a_second_poller_is_reported_and_outlasted() {
    let rig = Rig::polling().await;
    rig.receive_during(async {
        rig.fake.wait_for_calls("getUpdates", 1).await;
        rig.telegram.client().get_updates().await.unwrap();
        rig.until(|record| !record.reports.is_empty()).await;
        rig.fake.queue(&Update::text(7, "one"));
        rig.until(|record| record.texts() == ["one"]).await;
    })
    .await;
    assert!(rig.record.borrow().reports[0].to_string().contains("another program"));
    assert!(rig.fake.calls_to("deleteWebhook").is_empty());
}

#[tokio::test]
async fn a_server_that_answers_at_once_is_not_polled_in_a_tight_loop() {
    let rig = Rig::polling().await;
    for _ in 0..4 {
        rig.fake.fail_next("getUpdates", Fault::Body(r#"{"ok":true,"result":[]}"#.into()));
    }
    let polls = rig.receive_during(rig.fake.wait_for_calls("getUpdates", 4)).await;
    assert!(polls[3].at - polls[0].at >= Duration::from_millis(400));
}

#[tokio::test]
async fn a_revoked_token_pauses_the_account_until_it_is_replaced() {
    let rig = Rig::polling().await;
    rig.receive_during(async {
        rig.fake.change_token("4242:second");
        rig.until(|record| matches!(record.connections[..], [Connection::Disconnected(_), ..]))
            .await;
        rig.telegram.clone().replace_token("4242:second").await.unwrap();
        rig.fake.queue(&Update::text(7, "one"));
        rig.until(|record| record.texts() == ["one"]).await;
    })
    .await;
    assert_eq!(rig.record.borrow().connections.last(), Some(&Connection::Connected));
}
