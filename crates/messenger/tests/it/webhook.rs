//! From Meta's post to the bot's answer.

use std::time::Duration;

use botmesh_core::{Event, Said};
use botmesh_messenger::{Instagram, Messenger};
use fake_graph::{
    Account, FakeGraph, Fault, Kind, Product,
    webhook::messaging::{echo, entry, envelope, event, postback, text},
};
use serde_json::json;

use crate::rig::{BOTH, PAGE, PAGE_TOKEN, PNG, PROFESSIONAL, Rig, USER, app, client};

#[tokio::test]
async fn only_meta_gets_past_the_webhook() {
    for product in BOTH {
        let rig = Rig::start(product).await;
        let query = "hub.mode=subscribe&hub.verify_token=verify-me&hub.challenge=42";
        let answer = client().get(format!("{}?{query}", rig.webhook_url())).send().await.unwrap();
        assert_eq!(answer.text().await.unwrap(), "42");
        let unsigned = client().post(rig.webhook_url()).body("{}").send().await.unwrap();
        assert_eq!(unsigned.status(), 401);
        assert!(rig.fake.calls().is_empty(), "a start makes no call");
    }
}

#[tokio::test]
async fn a_redelivered_message_or_tap_is_answered_once() {
    for product in BOTH {
        let rig = Rig::start(product).await;
        let tap = event(USER, rig.account, "postback", json!({ "payload": "go" }));
        for (event, answer) in [(text(rig.account, USER, "m", "Zoë"), "re: Zoë"), (tap, "tap: go")]
        {
            rig.post(event.clone()).await;
            rig.post(event).await;
            let call = rig.fake.next_message(USER).await;
            assert_eq!((call.text(), &call.body["messaging_type"]), (answer, &json!("RESPONSE")));
            assert_eq!(call.path, format!("/v26.0/{}/messages", rig.account));
        }
        assert_eq!(rig.say("end").await.text(), "re: end");
    }
}

#[tokio::test]
async fn each_entry_is_answered_with_its_own_token() {
    let fake = FakeGraph::start().await;
    fake.add_account(Account::messenger(PAGE, PAGE_TOKEN));
    fake.add_account(Account::messenger("1002", "second"));
    fake.add_account(Account::instagram(PROFESSIONAL, "linked").through_page("1003"));
    let pages = Messenger::new(app(), PAGE, PAGE_TOKEN).unwrap().page("1002", "second").unwrap();
    let linked = Instagram::through_page(app(), PROFESSIONAL, "linked").unwrap();
    let rig = Rig::start_with(Product::Messenger, fake, pages, linked).await;

    let entries = [PAGE, "1002"].map(|page| entry(page, [text(page, &page[2..], "m", "hi")]));
    rig.post_body(&envelope(Product::Messenger, entries)).await;
    for page in [PAGE, "1002"] {
        assert_eq!(rig.fake.next_message(&page[2..]).await.account.unwrap(), page);
    }
    let chat = botmesh_core::ChatKey::new("instagram", PROFESSIONAL, USER);
    rig.bot.send(&chat, "hi").await.unwrap();
    assert_eq!(rig.fake.next_message(USER).await.path, "/v26.0/me/messages");
}

#[tokio::test]
async fn another_products_post_names_the_callback_url() {
    let rig = Rig::start(Product::Messenger).await;
    rig.post_body(&envelope(Product::Instagram, [])).await;
    let error = rig.heard(|event| match event {
        Event::Error { error, .. } => Some(error.to_string()),
        _ => None,
    });
    let error = error.await;
    assert!(error.contains("for Instagram") && error.contains("callback URL"), "{error}");
}

#[tokio::test]
async fn only_a_persons_echo_is_stored_even_when_the_bots_is_early() {
    for product in BOTH {
        let rig = Rig::start(product).await;
        rig.fake.fail_next(Kind::Message, Fault::DelayAnswer(Duration::from_millis(300)));
        let reply = rig.say("hi").await;
        let mut ours = echo(rig.account, USER, reply.message_id.as_ref().unwrap(), reply.text());
        ours["message"]["metadata"] = reply.body["message"]["metadata"].clone();
        assert_eq!(ours["message"]["metadata"].is_string(), product == Product::Messenger);
        rig.post(ours.clone()).await;
        rig.post(echo(rig.account, USER, "m_staff", "A person here")).await;
        assert_eq!(rig.say("thanks").await.text(), "re: thanks");
        rig.post(ours).await;

        let rows = rig.bot.transcript(&rig.chat(USER), None, 20).await.unwrap();
        let agents = rows.iter().filter(|row| matches!(row.said, Said::Agent(_)));
        assert!(agents.map(|row| row.text()).eq(["A person here"]), "{rows:?}");
    }
}

#[tokio::test]
async fn a_message_on_standby_is_not_answered() {
    let rig = Rig::start(Product::Messenger).await;
    let entry = json!({ "id": PAGE, "standby": [text(PAGE, USER, "m", "for the other app")] });
    rig.post_body(&envelope(Product::Messenger, [entry])).await;
    assert_eq!(rig.say("ours").await.text(), "re: ours");
}

#[tokio::test]
async fn a_plugins_visitor_is_answered_by_their_ref() {
    let rig = Rig::start(Product::Messenger).await;
    let mut tap = postback(PAGE, USER, "m", "Start", "go");
    tap["sender"] = json!({ "user_ref": 55 });
    rig.post(tap).await;
    assert_eq!(rig.fake.next_message("55").await.body["recipient"], json!({ "user_ref": "55" }));
}

#[tokio::test]
async fn a_file_is_fetched_with_no_token_and_only_from_meta() {
    let (rig, elsewhere) = (Rig::start(Product::Instagram).await, FakeGraph::start().await);
    let answer_to = async |url: String| {
        let attachments = [json!({ "type": "image", "payload": { "url": url } })];
        let message = json!({ "mid": url, "attachments": attachments });
        rig.post(event(USER, rig.account, "message", message)).await;
        rig.fake.next_message(USER).await.text().to_owned()
    };
    assert_eq!(answer_to(rig.fake.add_file("image/png", PNG)).await, "12 bytes");
    assert_eq!(rig.fake.calls_of(Kind::Download)[0].authorization, None);
    assert!(answer_to(elsewhere.add_file("image/png", PNG)).await.contains("Meta's hosts"));
    assert!(elsewhere.calls().is_empty());
}
