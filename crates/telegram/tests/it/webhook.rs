use std::time::Duration;

use botmesh_spi::{Poll, Transport, web::Route};
use botmesh_telegram::Webhook;
use fake_telegram::{Fault, Update};
use serde_json::json;
use tokio::time::timeout;

use crate::rig::{GROUP, Rig, SECRET};

#[tokio::test]
async fn only_a_post_with_the_secret_is_read() {
    let rig = Rig::webhook().await;
    let update = Update::text(7, "hi");
    for secret in [None, Some(""), Some("webhook-secre"), Some("webhook-secreT")] {
        assert_eq!(rig.request("POST", secret, update.to_string()).await, 401);
    }
    assert_eq!(rig.request("GET", Some(SECRET), update.to_string()).await, 405);
    assert_eq!(rig.post(&update).await, 200);
    assert_eq!(rig.record.borrow().texts(), ["hi"]);
}

#[tokio::test]
async fn an_update_that_was_not_stored_is_not_acknowledged() {
    let rig = Rig::webhook().await;
    let update = Update::text(7, "hi");
    rig.record.send_modify(|record| record.outages = 1);
    assert_eq!([rig.post(&update).await, rig.post(&update).await], [503, 200]);
    rig.telegram.stop().await;
    assert_eq!(rig.post(&update).await, 503);
}

#[tokio::test]
async fn an_unreadable_body_is_acknowledged_and_reported_but_an_unknown_kind_is_no_error() {
    let rig = Rig::webhook().await;
    assert_eq!(rig.post("{not json").await, 200);
    assert_eq!(rig.post(Update::new("novelty", json!({}))).await, 200);
    let record = rig.record.borrow();
    assert_eq!((record.events.len(), record.reports.len()), (0, 1));
}

#[tokio::test]
async fn a_tap_is_answered_without_holding_up_the_acknowledgement() {
    let rig = Rig::webhook().await;
    rig.fake.fail_next("answerCallbackQuery", Fault::Hang);
    let posted = timeout(Duration::from_secs(5), rig.post(Update::tap(7, "red").with("id", "31")));
    assert_eq!(posted.await, Ok(200));
    let answers = rig.fake.wait_for_calls("answerCallbackQuery", 1).await;
    assert_eq!(answers[0].params, json!({ "callback_query_id": "31" }));
}

#[tokio::test]
async fn a_stop_lets_the_answer_to_a_tap_go_out() {
    let rig = Rig::webhook().await;
    rig.post(Update::tap(7, "red")).await;
    rig.telegram.stop().await;
    assert_eq!(rig.fake.calls_to("answerCallbackQuery").len(), 1);
}

#[tokio::test]
async fn a_vote_finds_its_polls_chat_even_after_a_restart() {
    let rig = Rig::webhook().await;
    let topic = format!("{GROUP}/topic:3");
    rig.fake.add_topic(GROUP, 3);
    let sent = rig.send(&topic, Poll::new("Tea?", ["Yes", "No"])).await.unwrap();
    let poll = rig.fake.next_sent().await;
    assert_eq!(poll.params["is_anonymous"], false);
    rig.telegram.stop().await;
    rig.start().await.unwrap();

    let vote = |poll: String| {
        Update::new(
            "poll_answer",
            json!({ "poll_id": poll, "user": { "id": 9 }, "option_ids": [1] }),
        )
    };
    let ours = vote(format!("poll-{}", poll.message_id.unwrap()));
    rig.record.send_modify(|record| record.outages = 1);
    assert_eq!([rig.post(&ours).await, rig.post(&ours).await], [503, 200]);
    assert_eq!(rig.post(vote("unknown".into())).await, 200);

    let expected = json!([{
        "account": "4242",
        "chat": { "id": topic, "kind": "group" },
        "sender": { "id": "9" },
        "id": ours.to_json()["update_id"].to_string(),
        "kind": { "poll_vote": { "target": sent.id, "options": [1] } },
    }]);
    assert_eq!(json!(rig.record.borrow().events), expected);
}

#[tokio::test]
async fn what_finds_a_poll_in_a_direct_chat_is_kept_where_erasing_its_user_deletes_it() {
    let rig = Rig::webhook().await;
    rig.send("7", Poll::new("Tea?", ["Yes", "No"])).await.unwrap();
    let poll = format!("poll-{}", rig.fake.next_sent().await.message_id.unwrap());
    let vote = json!({ "poll_id": poll, "user": { "id": 7 }, "option_ids": [1] });
    assert_eq!(rig.post(Update::new("poll_answer", vote)).await, 200);

    let record = rig.record.borrow();
    assert_eq!(Vec::from_iter(record.events.iter().map(|it| it.chat.id.as_str())), ["7"]);
    assert_eq!(Vec::from_iter(record.notes.keys().map(|(chat, _)| chat.as_deref())), [Some("7")]);
}

#[tokio::test]
async fn a_webhook_is_registered_only_if_it_has_a_public_url() {
    assert_eq!(Rig::webhook().await.fake.webhook(), None);

    for (given, registered) in [
        ("https://bot.example/", "https://bot.example/second"),
        ("https://bot.example/proxied", "https://bot.example/proxied"),
    ] {
        let webhook = Webhook::new(SECRET).unwrap().path("second").public_url(given).unwrap();
        let rig = Rig::unstarted(|telegram| telegram.webhook(webhook)).await;
        rig.start().await.unwrap();
        assert_eq!(rig.telegram.routes(), [Route::Exact("/second".into())]);
        assert_eq!(rig.fake.webhook().as_deref(), Some(registered));
        let params = rig.last_call().params;
        assert_eq!(params["secret_token"], SECRET);
        assert!(params["allowed_updates"].as_array().unwrap().contains(&json!("message_reaction")));
    }
}

#[test]
fn a_webhook_needs_a_secret_that_telegram_can_send() {
    for secret in ["", " ", "two words", &"x".repeat(257)] {
        assert!(Webhook::new(secret).is_err(), "{secret}");
    }
}
