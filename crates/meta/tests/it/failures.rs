//! What the engine does about each error.

use std::time::Duration;

use botmesh_core::{Connection, Refusal, Template, prelude::*};
use botmesh_meta::Request;
use botmesh_spi::ErrorClass::{self, Permanent, Retry, SlowDown, SlowDownAccount, Unavailable};
use fake_graph::{Account, GraphError, Kind};
use serde_json::json;

use crate::rig::*;

#[tokio::test]
async fn every_documented_code_has_its_class_and_advice() {
    let secs = Duration::from_secs;
    let table: [(ErrorClass, &[u32]); 12] = [
        (Retry, &[1, 2, 131000, 131016, 133004, 131057]),
        (SlowDown(secs(1)), &[131056]),
        (SlowDownAccount(secs(1)), &[130429]),
        (SlowDownAccount(secs(4)), &[4, 80007]),
        (Unavailable, &[0, 190, 3, 10, 200, 299, 131005]),
        (Permanent(Refusal::Quota), &[131048, 131049, 131064]),
        (Permanent(Refusal::WindowClosed), &[131047]),
        (Permanent(Refusal::Unreachable), &[131026]),
        (Permanent(Refusal::Unsupported), &[131051]),
        (Permanent(Refusal::TooLarge), &[132005]),
        (
            Permanent(Refusal::Account),
            &[33, 368, 130497, 131030, 131031, 131037, 131042, 131045, 133010],
        ),
        (
            Permanent(Refusal::Invalid),
            &[
                100, 131008, 131009, 131021, 131052, 131053, 135000, 131062, 131050, 130472,
                132000, 132001, 132007, 132012, 132015, 132016, 132068, 132069,
            ],
        ),
    ];
    let (rig, fields) = (Rig::start().await, json!({}));
    for (class, codes) in table {
        for &code in codes {
            rig.fake.fail_next(Kind::Lookup, GraphError::new(code).message("Meta's words"));
            let error = rig
                .whatsapp
                .call(NUMBER_ID, Request::get(&[NUMBER_ID], &fields))
                .await
                .unwrap_err();
            assert_eq!(error.class(), class, "{error}");
            assert!(!error.to_string().contains("the request failed"), "{error}");
        }
    }
}

#[tokio::test]
async fn a_vague_error_gets_only_a_few_tries() {
    let rig = Rig::start().await;
    (0..3).for_each(|_| rig.fake.fail_next(Kind::Message, GraphError::new(1)));
    rig.sent(PHONE, "hi").await;
    (0..4).for_each(|_| rig.fake.fail_next(Kind::Message, GraphError::new(1)));
    assert_eq!(rig.refusal(PHONE, "hi").await.0, Refusal::Invalid);
}

#[tokio::test]
async fn the_pair_rate_holds_up_only_its_own_chat() {
    let rig = Rig::start().await;
    rig.fake.fail_next(Kind::Message, GraphError::new(131056));
    let (slow, other) = (chat(PHONE), chat(USER));
    let meanwhile = async {
        rig.fake.wait_for_calls(Kind::Message, 1).await;
        rig.bot.send(&other, "hi").await
    };
    tokio::try_join!(rig.bot.send(&slow, "hi"), meanwhile).unwrap();
    let calls = rig.fake.calls_of(Kind::Message);
    assert_eq!(calls[1].recipient.as_deref(), Some(USER));
    assert!(calls[2].at - calls[0].at > Duration::from_millis(950));
}

#[tokio::test]
async fn a_new_token_resumes_a_paused_number() {
    let rig = Rig::start().await;
    rig.fake.add_account(Account::whatsapp(NUMBER_ID, "new-token"));
    let replace = async {
        rig.until(|it| matches!(it, Event::Connection { state: Connection::Disconnected(_), .. }))
            .await;
        rig.whatsapp.replace_token(NUMBER_ID, "new-token").unwrap();
    };
    let chat = chat(PHONE);
    let (delivery, ()) = tokio::join!(rig.bot.send(&chat, "hi"), replace);
    assert!(matches!(delivery, Ok(Delivery::Sent(_))), "{delivery:?}");
}

#[tokio::test]
async fn broadcasts_skip_only_those_who_are_gone_or_opted_out() {
    let rig = Rig::start().await;
    for (code, is_skipped) in [(131026, true), (131050, true), (130472, false), (131049, false)] {
        let (at_once, later) = (format!("12021{code}"), format!("12022{code}"));
        rig.fake.fail_next(Kind::Message, GraphError::new(code));
        rig.refusal(&at_once, Template::new("sale", "en")).await;
        assert_eq!(rig.is_skipped(&at_once).await, is_skipped, "{code} in the answer");

        let id = rig.parts(&later, Template::new("sale", "en")).await.remove(0).message_id.unwrap();
        rig.post(&body([failed(&id, &later, code)])).await;
        assert_eq!(rig.is_skipped(&later).await, is_skipped, "{code} in a status");
    }
}

#[tokio::test]
async fn an_error_repeats_neither_the_token_nor_the_text() {
    let rig = Rig::start().await;
    rig.fake
        .fail_next(Kind::Message, GraphError::new(100).details(format!("{TOKEN}: private words")));
    let (_, why) = rig.refusal(PHONE, "private words").await;
    assert!(!why.contains(TOKEN) && !why.contains("private"), "{why}");
}

#[tokio::test]
async fn failures_of_another_kind_do_not_lengthen_a_wait() {
    let rig = Rig::start().await;
    for _ in 0..5 {
        rig.fake.fail_next(Kind::Message, fake_graph::Fault::Html(502));
    }
    rig.fake.fail_next(Kind::Message, GraphError::new(130429));
    assert_eq!(rig.parts(PHONE, "hello").await.len(), 1);
}
