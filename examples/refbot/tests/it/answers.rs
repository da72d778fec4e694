//! Each row of the README's table of answers.

use fake_telegram::Update;
use serde_json::json;

use crate::support::{ENDLESS_WINDOW, Rig};

pub(crate) const APOLOGY: &str = "Sorry, something went wrong. Please try again.";

#[tokio::test]
async fn ping_skips_the_window_in_any_letter_case() {
    let rig = Rig::start(&[ENDLESS_WINDOW]).await;
    for command in ["/ping", "/PING", "/ping@fake_bot"] {
        rig.say(7, command).await;
        rig.expect(7, &["pong"]).await;
    }
}

#[tokio::test]
async fn cancel_drops_unread_messages() {
    let rig = Rig::start(&[ENDLESS_WINDOW]).await;
    rig.say(7, "send me a piano").await;
    rig.say(7, "/cancel").await;
    rig.expect_only(7, &["Cancelled."]).await;
}

#[tokio::test]
async fn cancel_drops_a_running_plan() {
    let rig = Rig::start(&[("QUIET_MS", "50"), ("PLAN_MS", "600000")]).await;
    rig.say(7, "send me a piano").await;
    rig.handler_is_running().await;
    rig.say(7, "/cancel").await;
    rig.expect_only(7, &["Cancelled."]).await;
}

#[tokio::test]
async fn count_follows_the_user_across_chats() {
    let rig = Rig::start(&[]).await;
    for (chat, user, reply) in
        [(7, 7, "count 1"), (7, 7, "count 2"), (-100, 7, "count 3"), (-100, 8, "count 1")]
    {
        rig.deliver(&Update::text(chat, "count").by(user)).await;
        rig.expect(chat, &[reply]).await;
    }
}

#[tokio::test]
async fn menu_has_two_buttons_and_each_tap_is_answered() {
    let rig = Rig::start(&[]).await;
    rig.say(7, "menu").await;
    rig.expect(7, &["Pick one"]).await;
    assert_eq!(rig.telegram.sent()[0].buttons(), [("Red", "red"), ("Blue", "blue")]);

    for id in ["red", "red", "blue"] {
        rig.deliver(&Update::tap(7, id)).await;
    }
    rig.expect_only(7, &["tapped red", "tapped red", "tapped blue"]).await;
    rig.telegram.wait_for_calls("answerCallbackQuery", 3).await;
}

#[tokio::test]
async fn repeat_is_one_reply() {
    let rig = Rig::start(&[]).await;
    rig.say(7, "repeat 3 a b").await;
    rig.expect_only(7, &["a ba ba b"]).await;
}

#[tokio::test]
async fn steps_pauses_between_its_replies() {
    let rig = Rig::start(&[]).await;
    rig.say(7, "steps 200").await;
    rig.expect_only(7, &["one", "two"]).await;
    let sent = rig.telegram.sent();
    assert!((sent[1].at - sent[0].at).as_millis() >= 200);
}

#[tokio::test]
async fn a_panic_or_an_error_costs_only_its_turn() {
    let rig = Rig::start(&[]).await;
    for text in ["panic", "repeat 99999999 too much", "still there?"] {
        rig.say(7, text).await;
    }
    rig.expect_only(7, &[APOLOGY, APOLOGY, "echo: still there?"]).await;
}

#[tokio::test]
async fn routes_match_the_whole_turn() {
    let rig = Rig::start(&[("ROUTES", "3")]).await;
    for text in ["kw0", " KW2 ", "kw3", "kw1 please"] {
        rig.say(7, text).await;
    }
    rig.expect_only(7, &["route 0", "route 2", "echo: kw3", "echo: kw1 please"]).await;
}

#[tokio::test]
async fn other_text_is_echoed_as_plain_text() {
    let rig = Rig::start(&[]).await;
    rig.say(7, "*a* <b>b</b> [c](d)").await;
    rig.say(7, "/unknown").await;
    rig.expect_only(7, &["echo: *a* <b>b</b> [c](d)", "echo: /unknown"]).await;
    let params = &rig.telegram.sent()[0].params;
    assert!(params["parse_mode"].is_null() && params["entities"].is_null(), "{params}");
}

#[tokio::test]
async fn text_survives_entities_of_any_type() {
    let rig = Rig::start(&[]).await;
    for entity in [
        json!({ "type": "date_time", "offset": 0, "length": 4, "unix_time": 1 }),
        json!({ "type": "not_invented_yet", "offset": 0, "length": 4 }),
        json!({ "type": "mention", "offset": 90, "length": 4 }),
    ] {
        rig.deliver(&Update::text(7, "noon suits me").with("entities", [entity])).await;
        rig.expect(7, &["echo: noon suits me"]).await;
    }
}

#[tokio::test]
async fn a_turn_without_text_is_counted() {
    let rig = Rig::start(&[]).await;
    rig.deliver(&Update::photo(7, "photo")).await;
    rig.deliver(&Update::message(7).with("not_invented_yet", json!({}))).await;
    rig.expect_only(7, &["got 1", "got 1"]).await;
}
