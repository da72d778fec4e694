//! What statuses, calls and the other fields become.

use std::collections::HashSet;

use botmesh_meta::Decoded;
use botmesh_spi::{ErrorClass, Event, EventKind, GroupChange, Progress, Refusal, Timestamp};
use fake_graph::webhook::whatsapp::{entry, envelope, status};
use serde_json::json;

use crate::rig::*;

fn progress(event: &Event) -> &Progress {
    match &event.kind {
        EventKind::Receipt(receipt) => &receipt.progress,
        other => panic!("expected a receipt, got {other:?}"),
    }
}

fn refusal(event: &Event) -> ErrorClass {
    let Progress::Failed(error) = progress(event) else { panic!("expected a failure") };
    error.class()
}

#[test]
fn each_status_of_a_message_is_a_receipt_with_its_own_id() {
    let events =
        events(&body(["sent", "delivered", "read", "played"].map(|it| status("m", PHONE, it))));
    let expected = [Progress::Sent, Progress::Delivered, Progress::Read, Progress::Read];
    assert!(events.iter().map(progress).eq(&expected));
    assert_eq!(events.iter().map(|it| &it.id).collect::<HashSet<_>>().len(), 4);
}

#[test]
fn an_event_id_is_bounded_and_survives_redelivery() {
    let id =
        |ending| event(&body([status(&format!("{}{ending}", "m".repeat(600)), PHONE, "read")])).id;
    assert!(id('a').len() < 512);
    assert_eq!(id('a'), id('a'));
    assert_ne!(id('a'), id('b'));
}

#[test]
fn a_failure_is_classed_by_its_code() {
    let failure = |code| events(&body([failed("m", PHONE, code)]));
    assert_eq!(refusal(&failure(131047)[0]), ErrorClass::Permanent(Refusal::WindowClosed));
    assert_eq!(refusal(&failure(131026)[0]), ErrorClass::Permanent(Refusal::Unreachable));
    assert_eq!(failure(131050)[1].kind, EventKind::OptOut);
    assert!(matches!(progress(&event(&body([status("m", PHONE, "failed")]))), Progress::Failed(_)));
}

#[test]
fn one_members_failure_says_nothing_of_the_group() {
    let of = |member, code| {
        with(
            failed("m", GROUP, code),
            json!({ "recipient_type": "group", "recipient_participant_id": member }),
        )
    };
    let [first, second] =
        events(&body([of(PHONE, 131026), of("12025550102", 131050)])).try_into().unwrap();
    assert_eq!(refusal(&first), ErrorClass::Permanent(Refusal::Invalid));
    assert_ne!(first.id, second.id);
    assert_eq!((&*first.chat.id, first.chat.aliases), (GROUP, vec![]));
}

#[test]
fn only_a_users_call_opens_the_window() {
    let call = |name, direction, from, to| {
        let call = json!({ "id": "c", "event": name, "direction": direction, "from": from, "to": to, "timestamp": 9 });
        let event = event(&body_of("calls", json!({ "calls": [call] })));
        assert_eq!(event.chat.id, PHONE);
        (event.kind, event.opens_window)
    };
    let opens = Some(Timestamp::from_secs(9));
    let ringing = call("connect", "USER_INITIATED", PHONE, BUSINESS);
    assert!(matches!(ringing, (EventKind::Call(it), at) if !it.ended && at == opens));
    assert!(matches!(
        call("connect", "BUSINESS_INITIATED", BUSINESS, PHONE),
        (EventKind::Other(_), None)
    ));
    let over = call("terminate", "BUSINESS_INITIATED", BUSINESS, PHONE);
    assert!(matches!(over, (EventKind::Call(it), None) if it.ended));

    let ringing = body_of("calls", json!({ "statuses": [status("c", PHONE, "RINGING")] }));
    assert!(matches!(event(&ringing).kind, EventKind::Other(it) if it.name == "call_status"));
}

#[test]
fn marketing_preferences_are_opt_outs_and_opt_ins() {
    let choice = |category, value, at| json!({ "wa_id": PHONE, "category": category, "value": value, "timestamp": at });
    let choices = [
        choice("marketing_messages", "stop", 1),
        choice("marketing_messages", "resume", 2),
        choice("marketing_messages", "stop", 3),
        choice("surveys", "stop", 4),
    ];
    let events = events(&body_of("user_preferences", json!({ "user_preferences": choices })));
    assert_eq!([&events[0].kind, &events[1].kind], [&EventKind::OptOut, &EventKind::OptIn]);
    assert_ne!(events[0].id, events[2].id);
    assert!(matches!(events[3].kind, EventKind::Other(_)));
}

#[test]
fn members_join_and_leave() {
    let groups = json!([
        { "group_id": GROUP, "type": "group_participants_add", "added_participants": [{ "user_id": USER }] },
        { "group_id": GROUP, "type": "group_participants_remove", "removed_participants": [{ "input": "+1 202 555 0101" }] },
        { "group_id": GROUP, "type": "group_join_request_created", "join_request_id": "j", "wa_id": PHONE },
    ]);
    let events = events(&body_of("group_participants_update", json!({ "groups": groups })));
    assert!(
        matches!(&events[0].kind, EventKind::Group(GroupChange::Joined(it)) if it[0].id == USER)
    );
    assert!(
        matches!(&events[1].kind, EventKind::Group(GroupChange::Left(it)) if it[0].id == PHONE)
    );
    assert!(matches!(&events[2].kind, EventKind::Other(it) if it.data["join_request_id"] == "j"));
}

#[test]
fn other_fields_are_news_and_replay_no_message() {
    let rejected =
        json!({ "field": "message_template_status_update", "value": { "event": "REJECTED" } });
    let [Decoded::News { account, news }] = &decode(&envelope([entry("2001", [rejected])]))[..]
    else {
        panic!()
    };
    assert_eq!((&**account, &news.data["event"]), ("2001", &json!("REJECTED")));

    let history =
        body_of("history", json!({ "messages": [{ "id": "m", "from": PHONE, "type": "text" }] }));
    assert!(
        matches!(&decode(&history)[..], [Decoded::News { account, .. }] if *account == NUMBER_ID)
    );
}

#[test]
fn errors_and_misdirected_posts_are_faults() {
    let errors = body_of("messages", json!({ "errors": [{ "code": 130429 }] }));
    assert!(
        matches!(&decode(&errors)[..], [Decoded::Fault(it)] if it.to_string().contains("throughput"))
    );
    let [Decoded::Fault(fault)] = &decode(&json!({ "object": "page", "entry": [] }))[..] else {
        panic!()
    };
    assert!(fault.to_string().contains("Messenger") && fault.to_string().contains("callback URL"));
}
