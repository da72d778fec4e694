//! Starting, and changing the token.

use std::time::Duration;

use botmesh_spi::{Command, Connection, ErrorClass, Transport};
use botmesh_telegram::Telegram;
use fake_telegram::{BOT_USERNAME, Fault};
use serde_json::json;
use teloxide_core::requests::Requester;

use crate::rig::Rig;

#[tokio::test]
async fn the_account_is_whatever_telegram_says_of_the_token() {
    let mut rig = Rig::unstarted(|telegram| telegram).await;
    rig.fake.change_token("shapeless");
    rig.telegram = Telegram::new(" shapeless\n").api_url(format!(" {}/ ", rig.fake.url())).unwrap();
    let accounts = rig.start().await.unwrap();
    assert_eq!((&*accounts[0].id, accounts[0].handle.as_deref()), ("4242", Some(BOT_USERNAME)));

    rig.fake
        .fail_next("getMe", Fault::Body(r#"{"ok":true,"result":{"id":1,"username":2}}"#.into()));
    assert_eq!(rig.start().await.unwrap()[0].id, "1");
}

#[tokio::test]
async fn a_start_rides_out_a_brief_fault_but_not_a_bad_token() {
    let rig = Rig::unstarted(|telegram| telegram).await;
    rig.fake.fail_next("getMe", Fault::Html(502));
    rig.fake.fail_next("getMe", Fault::Disconnect);
    rig.start().await.unwrap();

    rig.fake.change_token("other");
    assert_eq!(rig.start().await.unwrap_err().class(), ErrorClass::Unavailable);
    assert_eq!(rig.fake.calls().len(), 4);
}

#[tokio::test]
async fn the_menu_lists_the_commands_that_telegram_takes() {
    let rig = Rig::unstarted(|telegram| telegram).await;
    let commands = [("ping", ""), ("año", "Year"), ("help", &"é".repeat(300))];
    rig.telegram
        .start(&rig.host, &commands.map(|(name, what)| Command::new(name, what)))
        .await
        .unwrap();
    let expected = json!([
        { "command": "ping", "description": "ping" },
        { "command": "help", "description": "é".repeat(256) },
    ]);
    assert_eq!(rig.last_call().params["commands"], expected);
    assert_eq!(rig.record.borrow().reports, []);
}

#[tokio::test]
async fn a_refused_menu_is_reported_and_the_bot_starts() {
    let rig = Rig::unstarted(|telegram| telegram).await;
    rig.fake.fail_next("setMyCommands", Fault::TooManyRequests(900));
    rig.telegram.start(&rig.host, &[Command::new("ping", "")]).await.unwrap();
    assert_eq!(rig.record.borrow().reports.len(), 1);
}

#[tokio::test]
async fn a_token_is_replaced_only_by_a_good_one_of_the_same_bot() {
    let rig = Rig::webhook().await;
    assert!(rig.telegram.replace_token("mistyped").await.is_err());
    rig.fake.fail_next("getMe", Fault::Body(r#"{"ok":true,"result":{"id":1}}"#.into()));
    assert!(rig.telegram.replace_token("1:another-bot").await.is_err());
    rig.send("7", "the old one still works").await.unwrap();

    rig.fake.change_token("4242:second");
    rig.telegram.clone().replace_token("4242:second").await.unwrap();
    rig.send("7", "and now the new one").await.unwrap();
    assert_eq!(rig.telegram.client().get_me().await.unwrap().username(), BOT_USERNAME);
    assert_eq!(rig.record.borrow().connections, [Connection::Connected]);
}

#[test]
fn a_group_never_gets_more_than_twenty_sends_in_a_minute() {
    let rate = Telegram::new("unused").capabilities().rates.group.unwrap();
    let earned = Duration::from_secs(60).as_millis() / rate.interval.as_millis();
    assert_eq!(u128::from(rate.burst) + earned, 20);
}
