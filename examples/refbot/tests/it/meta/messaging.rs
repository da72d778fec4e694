//! Messenger and Instagram.

use std::time::Duration;

use fake_graph::{Fault, GraphError, Kind};
use serde_json::json;

use super::*;

const BOTH: [Product; 2] = [Product::Messenger, Product::Instagram];

#[tokio::test]
async fn each_entry_is_answered_from_its_own_account() {
    for product in BOTH {
        let meta = Meta::start(&[]).await;
        let entry = |account: &str| {
            let says = |user| page::text(account, user, &format!("{account}.{user}"), "count");
            page::entry(account, ["1", "2"].map(says))
        };
        meta.post(product, &page::envelope(product, accounts(product).map(entry))).await;
        for user in ["1", "2"] {
            let mut replies = meta.graph.next_messages(user, 2).await;
            replies.sort_by(|a, b| a.account.cmp(&b.account));
            for (reply, account) in replies.iter().zip(accounts(product)) {
                assert_eq!((reply.text(), reply.account.as_deref()), ("count 1", Some(account)));
            }
        }
    }
}

#[tokio::test]
async fn the_bots_echoes_are_dropped_even_if_early_and_a_persons_are_kept() {
    for product in BOTH {
        let (meta, account) = (Meta::start(&[]).await, accounts(product)[0]);
        meta.graph.fail_next(Kind::Message, Fault::DelayAnswer(Duration::from_millis(300)));
        meta.say(product, USER, "hi").await;
        let sent = meta.graph.next_message(USER).await;
        let mut echo = page::echo(account, USER, sent.message_id.as_ref().unwrap(), sent.text());
        if product == Product::Messenger {
            echo["message"]["metadata"] = sent.body["message"]["metadata"].clone();
        }
        meta.deliver(product, [echo.clone()]).await;
        meta.expect_only(product, USER, &[]).await;
        meta.deliver(product, [echo, page::echo(account, USER, "typed", "We are on it")]).await;
        let rows = meta.transcript(product, USER).await;
        let count = |said: &str| rows.iter().filter(|(text, _)| text == said).count();
        assert_eq!((count("echo: hi"), count("We are on it")), (1, 1), "{rows:?}");
    }
}

#[tokio::test]
async fn standby_is_stored_and_not_answered() {
    for product in BOTH {
        let meta = Meta::start(&[]).await;
        let entry =
            json!({ "id": accounts(product)[0], "standby": [text(product, USER, "for them")] });
        meta.post(product, &page::envelope(product, [entry])).await;
        meta.expect_only(product, USER, &[]).await;
        assert_eq!(meta.transcript(product, USER).await[0], ("for them".into(), Status::Ignored));
    }
}

#[tokio::test]
async fn a_read_outranks_a_later_delivery_and_events_that_reuse_a_mid_are_no_duplicates() {
    for product in BOTH {
        let (meta, account) = (Meta::start(&[]).await, accounts(product)[0]);
        let event = |kind, content| page::event(USER, account, kind, content);
        let reaction = event("reaction", json!({ "mid": "m.1", "action": "react", "emoji": "👍" }));
        meta.deliver(product, [reaction, page::text(account, USER, "m.1", "hi")]).await;
        let id = meta.graph.next_message(USER).await.message_id;
        meta.expect_only(product, USER, &[]).await;
        let now = event("read", json!({}))["timestamp"].take();
        let read = match product {
            Product::Messenger => json!({ "watermark": now }),
            _ => json!({ "mid": id }),
        };
        let delivery = event("delivery", json!({ "mids": [id], "watermark": now }));
        meta.deliver(product, [event("read", read), delivery]).await;
        let rows = meta.transcript(product, USER).await;
        assert!(rows.contains(&("echo: hi".into(), Status::Read)), "{rows:?}");
    }
}

#[tokio::test]
async fn an_album_is_one_message() {
    for product in BOTH {
        let meta = Meta::start(&[]).await;
        let image = json!({ "type": "image", "payload": { "url": meta.graph.add_file("image/png", "png") } });
        let album = json!({ "mid": "m.1", "attachments": [image, image, image] });
        meta.deliver(product, [page::event(USER, accounts(product)[0], "message", album)]).await;
        meta.expect_only(product, USER, &["got 1"]).await;
    }
}

#[tokio::test]
async fn a_send_that_may_have_gone_out_is_not_repeated() {
    for product in BOTH {
        let meta = Meta::start(&[]).await;
        meta.graph.fail_next(Kind::Message, GraphError::new(1).subcode(1357046).status(500));
        meta.say(product, USER, "hi").await;
        meta.expect_only(product, USER, &[]).await;
        assert_eq!(meta.graph.calls_of(Kind::Message).len(), 2);
    }
}
