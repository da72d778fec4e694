//! What holds on all three products.

use fake_graph::{Fault, GraphError, Kind};
use futures_util::future::join_all;
use serde_json::json;

use super::*;
use crate::support::ENDLESS_WINDOW;

/// Runs a test on each product at once, each with a bot of its own.
async fn on_each(variables: &[(&str, &str)], test: impl AsyncFn(&mut Meta, Product)) {
    let run = async |product| test(&mut Meta::start(variables).await, product).await;
    join_all(PRODUCTS.map(run)).await;
}

#[tokio::test]
async fn the_handshake_gives_the_challenge_back_only_for_the_verify_token() {
    let meta = Meta::start(&[]).await;
    for product in PRODUCTS {
        let shake = async |mode: &str, token: &str| {
            let query = format!("hub.mode={mode}&hub.verify_token={token}&hub.challenge=007%2Ba");
            meta.rig.get(&format!("/webhooks/{}?{query}", name(product))).await
        };
        assert_eq!(shake("subscribe", "verify+me%20%26+more").await, (200, "007+a".into()));
        assert_eq!(shake("unsubscribe", "verify+me%20%26+more").await, (403, String::new()));
        assert_eq!(shake("subscribe", "verify+me").await, (403, String::new()));
        assert_eq!(shake("subscribe", "").await, (403, String::new()));
    }
}

#[tokio::test]
async fn the_signature_is_of_the_bytes_as_they_came() {
    on_each(&[], async |meta, product| {
        let body = body(product, [text(product, USER, "olá 😀 a/b")]);
        let escaped = webhook::to_meta_json(&body);
        let right = webhook::sign(&meta.secret, &escaped);
        let wrong = [
            webhook::sign(&meta.secret, body.to_string()),
            webhook::sign("another secret", &escaped),
            right[..right.len() - 2].to_owned(),
            "sha256=".to_owned(),
            String::new(),
        ];
        for signature in wrong {
            assert_eq!(meta.post_raw(product, escaped.clone(), &signature).await, 401);
        }
        meta.expect_only(product, USER, &[]).await;
        assert_eq!(meta.post_raw(product, escaped, &right).await, 200);
        meta.expect_only(product, USER, &["echo: olá 😀 a/b"]).await;
    })
    .await;
}

#[tokio::test]
async fn a_signed_body_that_makes_no_sense_is_acknowledged_and_costs_no_other() {
    on_each(&[], async |meta, product| {
        for raw in ["", "{", "[]", "null", r#"{"object":"user","entry":7}"#] {
            let signature = webhook::sign(&meta.secret, raw);
            assert_eq!(meta.post_raw(product, raw.into(), &signature).await, 200, "{raw}");
        }
        let junk = json!({ "id": [], "type": 7, "sender": "nobody", "message": [] });
        let (one, two) = (text(product, USER, "one"), text(product, USER, "two"));
        meta.deliver(product, [one, junk, two]).await;
        meta.expect_only(product, USER, &["echo: one", "echo: two"]).await;
    })
    .await;
}

#[tokio::test]
async fn one_body_posted_twice_at_once_and_again_after_a_restart_is_one_turn() {
    on_each(&[ENDLESS_WINDOW], async |meta, product| {
        let body = body(product, [text(product, USER, "once")]);
        tokio::join!(meta.post(product, &body), meta.post(product, &body));
        meta.rig.crash_and_resume().await;
        meta.post(product, &body).await;
        meta.expect_only(product, USER, &["echo: once"]).await;
        meta.post(product, &body).await;
        meta.expect_only(product, USER, &[]).await;
    })
    .await;
}

#[tokio::test]
async fn a_body_of_a_thousand_updates_and_three_megabytes_is_answered_whole() {
    on_each(&[("STORE", "memory")], async |meta, product| {
        let mut body =
            body(product, (0..1000).map(|n| text(product, &format!("1555{n:07}"), "hi")));
        body["padding"] = "x".repeat(2_700_000).into();
        meta.post(product, &body).await;
        meta.rig
            .expect_metric(&format!("sends_total{{transport=\"{}\"", name(product)), 1000)
            .await;
        meta.graph.assert_no_violations();
    })
    .await;
}

#[tokio::test]
async fn a_long_reply_is_split_within_each_limit_and_loses_nothing() {
    on_each(&[], async |meta, product| {
        meta.say(product, USER, "repeat 1500 é😀a").await;
        let (whole, mut received) = ("é😀a".repeat(1500), String::new());
        while received.len() < whole.len() {
            received += meta.graph.next_message(USER).await.text();
        }
        assert_eq!(received, whole);
        let parts = match product {
            Product::WhatsApp => 2,
            Product::Messenger => 3,
            Product::Instagram => 11,
        };
        assert_eq!(meta.graph.messages(USER).len(), parts);
        meta.expect_only(product, USER, &[]).await;
    })
    .await;
}

#[tokio::test]
async fn a_menu_is_native_and_its_taps_come_back() {
    on_each(&[], async |meta, product| {
        meta.say(product, USER, "menu").await;
        let menu = meta.graph.next_message(USER).await;
        assert_eq!(menu.text(), "Pick one");
        assert!(menu.body.to_string().contains(r#""blue""#), "{menu:?}");
        for id in ["tap.1", "tap.2"] {
            let reply = json!({ "type": "button_reply", "button_reply": { "id": "blue", "title": "Blue" } });
            let tap = match product {
                Product::WhatsApp => cloud::message(id, USER, "interactive", reply),
                _ => page::postback(accounts(product)[0], USER, id, "Blue", "blue"),
            };
            meta.deliver(product, [tap.clone(), tap]).await;
        }
        meta.expect_only(product, USER, &["tapped blue", "tapped blue"]).await;
    })
    .await;
}

#[tokio::test]
async fn a_flow_goes_on_after_a_kill() {
    on_each(&[], async |meta, product| {
        meta.say(product, USER, "signup").await;
        meta.expect_only(product, USER, &["Name?"]).await;
        meta.rig.crash_and_resume().await;
        meta.say(product, USER, "Zoë").await;
        // The kill may have caught the last reply before it was recorded.
        while meta.graph.next_message(USER).await.text() == "pong" {}
        meta.say(product, USER, "41").await;
        meta.expect_only(product, USER, &["Saved Zoë, 41"]).await;
    })
    .await;
}

#[tokio::test]
async fn a_slow_handler_shows_typing() {
    on_each(&[("PLAN_MS", "900")], async |meta, product| {
        meta.say(product, USER, "think").await;
        meta.expect_only(product, USER, &["echo: think"]).await;
        let first = meta.graph.wait_for_calls(Kind::Action, 1).await.remove(0);
        assert!(first.body.to_string().contains("typing"), "{first:?}");
    })
    .await;
}

#[tokio::test]
async fn passing_faults_delay_a_reply_and_keep_the_order() {
    let faults = [
        Fault::Html(502),
        GraphError::new(2).status(503).into(),
        GraphError::new(4).into(),
        GraphError::new(190).status(401).message(format!("Malformed access token {TOKEN}")).into(),
    ];
    let ride_out = |fault: Fault| async move {
        on_each(&[], async |meta, product| {
            meta.graph.fail_next(Kind::Message, fault.clone());
            meta.say(product, USER, "private words").await;
            meta.expect_only(product, USER, &["echo: private words"]).await;
            assert_eq!(meta.graph.calls_of(Kind::Message).len(), 3);
            let log = meta.rig.process().log();
            assert!(log.contains("a send failed"), "{log}");
            assert!(![TOKEN, &meta.secret, "private"].iter().any(|it| log.contains(it)), "{log}");
        })
        .await;
    };
    join_all(faults.map(ride_out)).await;
}

#[tokio::test]
async fn a_refused_part_ends_its_reply_and_repeats_nothing() {
    on_each(&[], async |meta, product| {
        meta.graph.fail_nth(Kind::Message, 2, GraphError::new(100));
        meta.say(product, USER, "repeat 9000 a").await;
        meta.graph.next_message(USER).await;
        meta.expect_only(product, USER, &[]).await;
        assert_eq!(meta.graph.calls_of(Kind::Message).len(), 3);
    })
    .await;
}

#[tokio::test]
async fn a_message_that_is_days_late_is_stored_and_its_reply_is_not_tried() {
    on_each(&[], async |meta, product| {
        let mut late = text(product, USER, "late");
        late["timestamp"] = match product {
            Product::WhatsApp => "1700000000".into(),
            _ => 1_700_000_000_000_i64.into(),
        };
        meta.deliver(product, [late]).await;
        meta.rig.process().logged("reply window has closed").await;
        meta.expect_only(product, USER, &[]).await;
        assert_eq!(meta.graph.calls_of(Kind::Message).len(), 1);
    })
    .await;
}

#[tokio::test]
async fn a_missing_or_malformed_setting_is_named() {
    for (variable, value) in [
        ("META_APP_SECRET", " "),
        ("META_VERIFY_TOKEN", ""),
        ("WHATSAPP_PHONE_NUMBER_ID", "+1 202 555 0100"),
        ("WHATSAPP_TOKEN", "a,b,c"),
        ("MESSENGER_PAGE_ID", ""),
        ("INSTAGRAM_TOKEN", "EAAG broken"),
        ("GRAPH_API_URL", "http://127.0.0.1:1/v26.0"),
        ("GRAPH_API_VERSION", "latest"),
    ] {
        let meta = Meta::prepare(&[(variable, value)]).await;
        let process = meta.rig.spawn();
        assert!(!process.exit().await.success());
        assert!(process.log().contains(variable) && !process.log().contains("EAAG"), "{variable}");
    }
}
