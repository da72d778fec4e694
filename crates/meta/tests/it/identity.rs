//! Which ids are taken for one person.

use std::time::Duration;

use botmesh_core::{Status, Template, prelude::*};
use botmesh_spi::{EventKind, GroupChange};
use fake_graph::{
    Fault, Kind,
    webhook::whatsapp::{self, contact, status, text},
};
use serde_json::{Value, json};

use crate::rig::*;

/// The address, then the aliases, which the chat and its user must agree on.
fn ids(body: &Value) -> Vec<String> {
    let event = event(body);
    let sender = event.sender.unwrap();
    assert_eq!((&sender.id, &sender.aliases), (&event.chat.id, &event.chat.aliases));
    [sender.id].iter().chain(&sender.aliases).map(ToString::to_string).collect()
}

fn from(fields: Value) -> Value {
    with(json!({ "id": "wamid.1", "type": "text", "text": { "body": "hi" } }), fields)
}

fn system(from: &str, content: Value) -> Value {
    whatsapp::message("wamid.system", from, "system", content)
}

#[test]
fn the_number_comes_first_and_the_parent_id_last() {
    let all = json!({ "from": PHONE, "from_user_id": USER, "from_parent_user_id": "US.ENT.1" });
    assert_eq!(ids(&body([from(all)])), [PHONE, USER]);
    assert_eq!(
        ids(&body([from(json!({ "from_user_id": USER, "from_parent_user_id": "US.ENT.1" }))])),
        [USER]
    );
    assert_eq!(ids(&body([from(json!({ "from_parent_user_id": "US.ENT.1" }))])), ["US.ENT.1"]);
}

#[test]
fn a_contact_adds_ids_only_to_its_own_person() {
    let both = || json!({ "wa_id": PHONE, "user_id": USER });
    let other = || json!({ "wa_id": "12025550102", "user_id": "US.2" });
    assert_eq!(ids(&body([other(), both(), text("m", USER, "hi")])), [PHONE, USER]);
    assert_eq!(ids(&body([other(), text("m", PHONE, "hi")])), [PHONE]);
    assert_eq!(ids(&body([other(), status("m", PHONE, "read")])), [PHONE]);
    let rival = json!({ "wa_id": PHONE, "user_id": "US.2" });
    assert_eq!(ids(&body([both(), rival, text("m", PHONE, "hi")])), [PHONE]);

    assert_eq!(ids(&body([both(), from(json!({}))])), [PHONE, USER]);
    let unnamed = decode(&body([both(), other(), from(json!({}))]));
    assert!(matches!(unnamed[..], [botmesh_meta::Decoded::Fault(_)]));
}

#[test]
fn a_new_number_or_user_id_is_a_move() {
    let moved = |body: Value| {
        assert_eq!(event(&body).kind, EventKind::Group(GroupChange::Moved));
        ids(&body)
    };
    for key in ["wa_id", "new_wa_id"] {
        let item = system(PHONE, json!({ "type": "user_changed_number", key: "12025550102" }));
        assert_eq!(moved(body([item])), ["12025550102", PHONE]);
    }
    let update = json!([{ "wa_id": PHONE, "user_id": { "previous": USER, "current": "US.2" } }]);
    assert_eq!(
        moved(body_of("user_id_update", json!({ "user_id_update": update }))),
        ["US.2", PHONE, USER]
    );

    // The name in the sentence is the user's to choose.
    let words = format!("User x changed from US.666 to US.2 changed from {USER} to US.2");
    let content = json!({ "type": "user_changed_user_id", "user_id": "US.2", "body": words });
    assert_eq!(
        moved(body([json!({ "id": "m", "type": "system", "system": content })])),
        ["US.2", USER]
    );

    let identity = event(&body([system(PHONE, json!({ "type": "customer_identity_changed" }))]));
    assert!(
        matches!(identity.kind, EventKind::Other(it) if it.name == "customer_identity_changed")
    );
}

#[tokio::test]
async fn a_chat_follows_its_user_to_a_new_number() {
    let rig =
        Rig::with(|it| it, |it| it.on_message(async |ctx: Ctx| Ok(ctx.reply("pong").await?))).await;
    rig.post(&body([contact(PHONE, "Zoë"), text("wamid.1", PHONE, "ping")])).await;
    rig.fake.next_message(PHONE).await;
    let change = json!({ "type": "user_changed_number", "wa_id": "12025550102" });
    rig.post(&body([system(PHONE, change)])).await;
    assert_eq!(rig.sent(PHONE, "still you?").await["to"], "12025550102");
    assert_eq!(rig.fake.calls_of(Kind::Message).len(), 2);
}

#[tokio::test]
async fn the_answer_to_a_send_joins_a_dialled_number_to_its_user() {
    let rig = Rig::start().await;
    rig.fake.set_contact("+52 55 0000 0001", Some("5215500000001"), Some("MX.1"));
    rig.sent("+52 55 0000 0001", Template::new("hello", "es")).await;
    for id in ["5215500000001", "MX.1"] {
        assert_eq!(rig.bot.transcript(&chat(id), None, 9).await.unwrap().len(), 1, "{id}");
    }
}

#[tokio::test]
async fn a_status_that_beats_the_answer_finds_its_message() {
    let (rig, dialled, wa_id) = (Rig::start().await, "+52 55 0000 0001", "5215500000001");
    rig.fake.set_contact(dialled, Some(wa_id), None);
    rig.fake.fail_next(Kind::Message, Fault::DelayAnswer(Duration::from_secs(1)));
    let overtake = async {
        let call = rig.fake.next_message(dialled).await;
        let data = json!({ "biz_opaque_callback_data": call.body["biz_opaque_callback_data"] });
        rig.post(&body([with(status(&call.message_id.unwrap(), wa_id, "read"), data)])).await;
    };
    tokio::join!(rig.sent(dialled, Template::new("hello", "es")), overtake);
    let transcript = rig.bot.transcript(&chat(dialled), None, 9).await.unwrap();
    assert_eq!(transcript[0].status, Status::Read);
}

#[test]
fn callback_data_that_is_not_ours_names_nobody() {
    for data in ["12025550102", "botmesh:", "botmesh:order 7"] {
        let item = with(status("m", PHONE, "sent"), json!({ "biz_opaque_callback_data": data }));
        assert_eq!(ids(&body([item])), [PHONE]);
    }
}

#[tokio::test]
async fn a_number_with_its_plus_is_the_same_chat_and_user_before_any_send() {
    let rig = Rig::start().await;
    rig.bot.block(UserKey::new("whatsapp", NUMBER_ID, "+12025550102")).await.unwrap();
    rig.post(&body([text("m.1", PHONE, "hi"), text("m.2", "12025550102", "hi")])).await;
    assert_eq!(rig.bot.transcript(&chat("12025550102"), None, 9).await.unwrap(), []);
    let draft = Draft::new("inside the window").or_template(Template::new("news", "en"));
    assert_eq!(rig.sent(&format!("+{PHONE}"), draft).await["type"], "text");
}

#[test]
fn a_move_that_names_no_sender_is_not_the_only_contacts() {
    let changed = json!({ "type": "user_changed_user_id", "user_id": "US.2", "body": "User A changed from US.1 to US.2" });
    let mut moved = system(PHONE, changed);
    moved.as_object_mut().unwrap().remove("from");
    assert_eq!(ids(&body([contact(PHONE, "Someone else"), moved])), ["US.2", "US.1"]);
}

#[tokio::test]
async fn a_number_without_its_country_code_is_not_taken_for_its_user() {
    let rig = Rig::start().await;
    rig.fake.set_contact("6591234567", Some("916591234567"), Some("IN.1"));
    let sent = rig.sent("6591234567", "hello").await;
    let callback = json!({ "biz_opaque_callback_data": sent["biz_opaque_callback_data"] });
    rig.post(&body([with(status("m", "916591234567", "sent"), callback)])).await;
    assert_eq!(rig.bot.transcript(&chat("916591234567"), None, 9).await.unwrap(), []);
}

async fn write(rig: &Rig, id: &str, number: &str, user: &str) {
    let item = with(text(id, number, id), json!({ "from_user_id": user }));
    rig.post(&body([item])).await;
}

async fn rows(rig: &Rig, id: &str) -> Vec<String> {
    let rows = rig.bot.transcript(&chat(id), None, 9).await.unwrap();
    rows.iter().map(|row| row.text().to_owned()).collect()
}

#[tokio::test]
async fn whoever_is_given_a_recycled_number_gets_nothing_of_its_earlier_owner() {
    let rig = Rig::start().await;
    write(&rig, "first owner", PHONE, USER).await;
    write(&rig, "second owner", PHONE, "US.2").await;
    write(&rig, "second again", PHONE, "US.2").await;
    assert_eq!(rows(&rig, PHONE).await, ["first owner"]);
    assert_eq!(rows(&rig, "US.2").await, ["second owner", "second again"]);
    let export = rig.bot.export(&UserKey::new("whatsapp", NUMBER_ID, "US.2")).await.unwrap();
    assert!(!export.to_string().contains(USER), "{export}");

    assert_eq!(rig.sent(PHONE, "for the first").await["recipient"], USER);
    rig.fake.set_contact("US.2", Some(PHONE), Some("US.2"));
    assert_eq!(rig.sent("US.2", "for the second").await["recipient"], "US.2");
    assert_eq!(rows(&rig, PHONE).await, ["first owner", "for the first"]);
}

#[tokio::test]
async fn the_answer_to_a_send_can_be_what_shows_that_a_number_was_recycled() {
    let rig = Rig::start().await;
    write(&rig, "first owner", PHONE, USER).await;
    rig.fake.set_contact(PHONE, Some(PHONE), Some("US.2"));
    assert_eq!(rig.sent(PHONE, "one").await["to"], PHONE);
    assert_eq!(rig.sent(PHONE, "two").await["recipient"], USER);
    assert!(rows(&rig, "US.2").await.is_empty());
}

#[tokio::test]
async fn a_user_who_moves_keeps_their_chat_and_leaves_their_number_to_the_next() {
    let (rig, next) = (Rig::start().await, "12025550102");
    write(&rig, "before", PHONE, USER).await;
    let change = json!({ "type": "user_changed_number", "wa_id": next, "user_id": "US.2" });
    rig.post(&body([system(PHONE, change)])).await;
    write(&rig, "after", next, "US.2").await;
    write(&rig, "someone else", PHONE, "US.3").await;
    assert_eq!(rows(&rig, next).await, ["before", "after"]);
    assert_eq!(rows(&rig, "US.3").await, ["someone else"]);
    assert_eq!(rig.sent(PHONE, "hello").await["to"], next);
}

#[tokio::test]
async fn a_user_who_moves_to_a_recycled_number_is_not_merged_with_its_earlier_owner() {
    let (rig, old) = (Rig::start().await, "12025550102");
    write(&rig, "first owner", PHONE, USER).await;
    write(&rig, "mover", old, "US.2").await;
    let change = json!({ "type": "user_changed_number", "wa_id": PHONE, "user_id": "US.3" });
    rig.post(&body([system(old, change)])).await;
    write(&rig, "moved", PHONE, "US.3").await;
    assert_eq!(rows(&rig, USER).await, ["first owner"]);
    assert_eq!(rows(&rig, old).await, ["mover", "moved"]);
}

#[tokio::test]
async fn an_earlier_owner_who_is_blocked_gives_up_the_number_too() {
    let (rig, first) = (Rig::start().await, UserKey::new("whatsapp", NUMBER_ID, USER));
    write(&rig, "first owner", PHONE, USER).await;
    rig.bot.block(first.clone()).await.unwrap();
    write(&rig, "second owner", PHONE, "US.2").await;
    write(&rig, "still blocked", USER, USER).await;
    rig.bot.unblock(first).await.unwrap();
    assert_eq!(rows(&rig, "US.2").await, ["second owner"]);
    assert_eq!(rows(&rig, USER).await, ["first owner"]);
    assert_eq!(rig.sent(USER, "for the first").await["recipient"], USER);
}

#[tokio::test]
async fn a_change_of_user_id_and_a_message_under_the_new_one_can_share_a_post() {
    let rig = Rig::start().await;
    write(&rig, "before", PHONE, USER).await;
    let words = format!("User A changed from {USER} to US.2");
    let change = json!({ "type": "user_changed_user_id", "user_id": "US.2", "body": words });
    let after = |id| with(text(id, PHONE, id), json!({ "from_user_id": "US.2" }));
    rig.post(&body([system(PHONE, change), after("one"), after("two")])).await;
    assert_eq!(rows(&rig, PHONE).await, ["before", "one", "two"]);
}
