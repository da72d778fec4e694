use botmesh_core::{ErrorClass, Refusal};
use fake_graph::Product::WhatsApp;
use futures_util::future::join_all;
use serde_json::json;

use super::*;
use crate::support::ENDLESS_WINDOW;

const BSUID: &str = "BR.1234567890123456";

fn with_both_ids(mut message: Value) -> Value {
    message["from_user_id"] = BSUID.into();
    message
}

#[tokio::test]
async fn every_message_of_a_nested_batch_is_answered_from_its_own_number() {
    let meta = Meta::start(&[]).await;
    let user = |place: usize| format!("1202555011{place}");
    let number = |place: usize| accounts(WhatsApp)[place / 2 % 2];
    let message = |place| text(WhatsApp, &user(place), &format!("message {place}"));
    let change = |first| cloud::change(number(first), [message(first), message(first + 1)]);
    let entry = |first| cloud::entry("1", [change(first), change(first + 2)]);
    meta.post(WhatsApp, &cloud::envelope([entry(0), entry(4)])).await;
    for place in 0..8 {
        let reply = meta.graph.next_message(&user(place)).await;
        assert_eq!(reply.text(), format!("echo: message {place}"));
        assert_eq!(reply.account.as_deref(), Some(number(place)));
    }
}

#[tokio::test]
async fn a_number_that_the_bot_does_not_serve_is_reported_and_never_answered_from_another() {
    let meta = Meta::start(&[]).await;
    let changes = ["999", "101"].map(|to| cloud::change(to, [text(WhatsApp, USER, to)]));
    meta.post(WhatsApp, &cloud::envelope([cloud::entry("1", changes)])).await;
    meta.expect_only(WhatsApp, USER, &["echo: 101"]).await;
    meta.rig.process().logged("999").await;
}

#[tokio::test]
async fn statuses_with_one_timestamp_end_as_read_in_any_order() {
    let meta = Meta::start(&[]).await;
    let orders =
        [["read", "sent", "delivered"], ["delivered", "read", "sent"], ["sent", "read", "failed"]];
    for (place, order) in orders.into_iter().enumerate() {
        meta.say(WhatsApp, USER, "hi").await;
        let id = meta.graph.next_message(USER).await.message_id.unwrap();
        let statuses = order.map(|status| cloud::status(&id, USER, status));
        match place {
            0 => meta.deliver(WhatsApp, statuses).await,
            _ => drop(join_all(statuses.map(|status| meta.deliver(WhatsApp, [status]))).await),
        }
    }
    meta.expect_only(WhatsApp, USER, &[]).await;
    let mut rows = meta.transcript(WhatsApp, USER).await;
    rows.retain(|(text, _)| text == "echo: hi");
    assert_eq!(rows, vec![("echo: hi".to_owned(), Status::Read); 3]);
}

#[tokio::test]
async fn a_failure_after_the_200_reaches_the_transcript_and_is_not_sent_again() {
    let meta = Meta::start(&[]).await;
    meta.say(WhatsApp, USER, "hi").await;
    let id = meta.graph.next_message(USER).await.message_id.unwrap();
    let mut failed = cloud::status(&id, USER, "failed");
    failed["errors"] = json!([{ "code": 131047, "title": "Re-engagement message" }]);
    meta.deliver(WhatsApp, [failed]).await;
    meta.expect_only(WhatsApp, USER, &[]).await;
    let rows = meta.transcript(WhatsApp, USER).await;
    let closed = ErrorClass::Permanent(Refusal::WindowClosed);
    let (_, status) = rows.iter().find(|(text, _)| text == "echo: hi").unwrap();
    assert!(matches!(status, Status::Failed(error) if error.class() == closed), "{rows:?}");
}

#[tokio::test]
async fn a_contact_needs_no_profile_and_a_sender_no_phone_number() {
    let meta = Meta::start(&[]).await;
    meta.deliver(WhatsApp, [json!({ "wa_id": USER }), text(WhatsApp, USER, "one")]).await;
    meta.expect_only(WhatsApp, USER, &["echo: one"]).await;
    meta.say(WhatsApp, BSUID, "two").await;
    let reply = meta.graph.next_message(BSUID).await;
    assert_eq!((&reply.body["recipient"], reply.body.get("to")), (&json!(BSUID), None));
}

#[tokio::test]
async fn a_person_is_one_user_with_and_without_their_number_and_after_changing_it() {
    let meta = Meta::start(&[]).await;
    meta.say(WhatsApp, BSUID, "count").await;
    meta.expect(BSUID, &["count 1"]).await;
    meta.deliver(WhatsApp, [with_both_ids(text(WhatsApp, USER, "count"))]).await;
    meta.say(WhatsApp, USER, "count").await;
    meta.deliver(WhatsApp, [with_both_ids(text(WhatsApp, USER, "count"))]).await;
    meta.expect(USER, &["count 2", "count 3", "count 4"]).await;

    let new = "12025550102";
    let changed = json!({ "type": "user_changed_number", "body": "changed", "wa_id": new });
    meta.deliver(WhatsApp, [cloud::message("system.1", USER, "system", changed)]).await;
    meta.say(WhatsApp, new, "count").await;
    meta.expect_only(WhatsApp, new, &["count 5"]).await;
    assert_eq!(meta.graph.messages(USER).len(), 3);
}

#[tokio::test]
async fn the_id_in_the_answer_to_a_send_is_the_same_chat() {
    let meta = Meta::start(&[]).await;
    let (dialled, real) = ("5531900000001", "553100000001");
    meta.graph.set_contact(dialled, Some(real), None);
    meta.say(WhatsApp, dialled, "signup").await;
    meta.expect_only(WhatsApp, dialled, &["Name?"]).await;
    meta.say(WhatsApp, real, "Zoë").await;
    meta.expect(real, &["Age?"]).await;
}

#[tokio::test]
async fn six_images_posted_in_parallel_by_a_new_user_are_one_turn() {
    let meta = Meta::start(&[ENDLESS_WINDOW]).await;
    let image = |n| with_both_ids(cloud::image(&format!("image.{n}"), USER, &format!("90{n}")));
    join_all((0..6).map(|n| meta.deliver(WhatsApp, [cloud::contact(USER, "New"), image(n)]))).await;
    meta.expect_only(WhatsApp, USER, &["got 6"]).await;
    assert!(meta.graph.messages(BSUID).is_empty());
}

#[tokio::test]
async fn an_edit_or_a_revoke_inside_the_window_changes_the_turn() {
    let meta = Meta::start(&[ENDLESS_WINDOW]).await;
    let edit = json!({ "original_message_id": "m.1", "message": { "type": "text", "text": { "body": "lamp" } } });
    let items = [
        cloud::text("m.1", USER, "lmap"),
        cloud::text("m.2", USER, "never mind"),
        cloud::message("m.3", USER, "edit", edit),
        cloud::message("m.4", USER, "revoke", json!({ "original_message_id": "m.2" })),
    ];
    meta.deliver(WhatsApp, items).await;
    meta.expect_only(WhatsApp, USER, &["echo: lamp"]).await;
}

#[tokio::test]
async fn what_staff_type_in_the_business_app_is_kept_and_not_answered() {
    let meta = Meta::start(&[]).await;
    let mut echo = cloud::text("typed", "12025550199", "We are on it");
    echo["to"] = USER.into();
    let mut change = cloud::change("101", []);
    (change["field"], change["value"]["message_echoes"]) =
        ("smb_message_echoes".into(), json!([echo]));
    meta.post(WhatsApp, &cloud::envelope([cloud::entry("1", [change])])).await;
    meta.expect_only(WhatsApp, USER, &[]).await;
    assert_eq!(meta.transcript(WhatsApp, USER).await[0], ("We are on it".into(), Status::Sent));
}

#[tokio::test]
async fn in_a_group_a_menu_is_numbered() {
    let meta = Meta::start(&[]).await;
    let group = "120363000000000001@g.us";
    for (said, reply) in [("menu", "Pick one\n\n1. Red\n2. Blue"), ("2", "tapped blue")] {
        let mut message = text(WhatsApp, USER, said);
        message["group_id"] = group.into();
        meta.deliver(WhatsApp, [message]).await;
        meta.expect(group, &[reply]).await;
    }
    meta.graph.assert_no_violations();
}
