//! The handle's settings.

use std::time::Duration;

use botmesh_core::prelude::*;
use botmesh_meta::{Component, LocationRequest};
use fake_graph::{
    Account,
    webhook::whatsapp::{change, entry, envelope, text},
};

use crate::rig::*;

#[tokio::test]
async fn each_number_answers_its_own_messages_with_its_own_token() {
    let rig = Rig::with(
        |it| it.number("1002", "second-token").unwrap().api_version("25").unwrap(),
        |it| it.on_message(async |ctx: Ctx| Ok(ctx.reply(ctx.text()).await?)),
    )
    .await;
    assert!(rig.fake.calls().is_empty(), "a start makes no call");
    rig.fake.add_account(Account::whatsapp("1002", "second-token"));
    let changes = [NUMBER_ID, "1002"].map(|id| change(id, [text("wamid.1", PHONE, id)]));
    rig.post(&envelope([entry("2001", changes)])).await;
    for call in rig.fake.next_messages(PHONE, 2).await {
        assert_eq!(call.path, format!("/v25.0/{}/messages", call.text()));
    }
    rig.fake.assert_no_violations();
}

#[tokio::test]
async fn the_webhook_is_served_at_its_path() {
    let rig = Rig::with(|it| it.path("/meta"), |it| it).await;
    let handshake =
        rig.url("/meta?hub.mode=subscribe&hub.verify_token=verify-token&hub.challenge=42");
    assert_eq!(rig.http.get(handshake).send().await.unwrap().text().await.unwrap(), "42");
    let unsigned = rig.http.post(rig.url("/meta")).body(body([]).to_string());
    assert_eq!(unsigned.send().await.unwrap().status(), 401);
}

#[test]
fn the_pace_never_exceeds_the_throughput() {
    for (per_second, millis) in [(20, 50), (80, 13), (1000, 1)] {
        let rates = whatsapp().messages_per_second(per_second).unwrap().capabilities().rates;
        assert_eq!(rates.account.unwrap().interval, Duration::from_millis(millis));
    }
    assert!(whatsapp().messages_per_second(0).is_err());
}

#[test]
fn debug_shows_no_secret_or_text() {
    let shown = format!(
        "{:?}",
        (whatsapp(), Component::named("a", "private"), LocationRequest::new("private"))
    );
    assert!(
        [TOKEN, SECRET, "verify-token", "private"].iter().all(|it| !shown.contains(it)),
        "{shown}"
    );
}
