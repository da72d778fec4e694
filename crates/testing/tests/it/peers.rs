//! What a test's users can do, and what a failure shows.

use botmesh_core::{MediaKind, prelude::*};
use botmesh_testing::{MockTransport, TestBot};

use crate::sample_bot::{builder, start};

#[tokio::test(start_paused = true)]
async fn files_places_calls_and_reactions_reach_the_bot() {
    let user = start().await.user("a");
    user.attach(MediaKind::Image, "12345", "").await;
    user.expect("5 bytes").await;
    user.attach(MediaKind::Document, "123", "").await;
    user.expect("3 bytes").await;
    user.locate(51.5, -0.12).await;
    let reply = user.expect("51.5 north").await;
    user.react(&reply.id, "👍").await;
    user.expect("👍 on out-3").await;
    user.call().await;
    user.expect_silence("1m").await;
    user.video_call().await;
    user.expect("No video, please").await;
}

#[tokio::test(start_paused = true)]
async fn edits_deletes_and_typing_shape_the_turn() {
    let user = start().await.user("a");
    let (first, second) = (user.say("one").await, user.say("two").await);
    user.edit(&first, "three").await;
    user.delete(&second).await;
    user.expect_silence("1s").await;
    user.start_typing().await;
    user.expect_silence("1500ms").await;
    user.stop_typing().await;
    assert_eq!(user.expect("three").await.at.as_millis(), 2500);
}

#[tokio::test(start_paused = true)]
async fn a_label_presses_the_newest_button_and_another_member_can_press_it() {
    let member = start().await.member("team", "a");
    for _ in 0..2 {
        member.say("@test_bot menu").await;
        member.expect("Tea?").await;
    }
    member.other("b").press("Yes").await;
    member.expect("tap on out-2").await;
}

#[tokio::test(start_paused = true)]
async fn a_preset_has_its_channels_name_and_its_limits_in_groups() {
    let config = Config::new().transport_quiet_window("whatsapp", "5s");
    let test = TestBot::start_on(
        MockTransport::whatsapp(),
        builder().config(config).when("ask", async |ctx: Ctx| {
            Ok(ctx.reply(Buttons::new("Tea?").button("y", "Yes")).await?)
        }),
    )
    .await;
    let (user, member) = (test.user("a"), test.member("team", "a"));
    user.say("ask").await;
    member.say("@test_bot ask").await;
    assert_eq!(user.expect("Tea?").await.at.as_secs(), 5);
    assert!(member.reply().await.text().contains("1. Yes"));
    assert_eq!(test.bot().transcript(&user.chat(), None, 9).await.unwrap().len(), 2);
}

#[tokio::test(start_paused = true)]
#[should_panic(expected = r#"expected "bye", got "6 bytes"
0s        a: manu
0s        a edits: menu
2s        bot: Tea?
          [Yes]
          [Menu] https://example.com
2s        a sends image: look
          | here
4s        bot: 6 bytes
"#)]
async fn a_wrong_reply_prints_its_own_chat() {
    let test = start().await;
    let user = test.user("a");
    test.user("b").say("elsewhere").await;
    user.edit(&user.say("manu").await, "menu").await;
    user.reply().await;
    user.attach(MediaKind::Image, "a file", "look\nhere").await;
    user.expect("bye").await;
}

#[tokio::test(start_paused = true)]
#[should_panic(expected = "expected silence, got \"one\"")]
async fn a_reply_breaks_silence() {
    let user = start().await.user("a");
    user.say("one").await;
    user.expect_silence("3s").await;
}

#[tokio::test(start_paused = true)]
#[should_panic(expected = "there is no button \"Menu\"\n0s        a: menu")]
async fn a_link_cannot_be_pressed() {
    let user = start().await.user("a");
    user.say("menu").await;
    user.reply().await;
    user.press("Menu").await;
}

#[tokio::test(start_paused = true)]
async fn settings_may_name_a_transport_that_only_production_adds() {
    let config = Config::new().transport_quiet_window("our-sms", "5s");
    let user = TestBot::start(builder().config(config)).await.user("a");
    user.say("one").await;
    assert_eq!(user.expect("one").await.at.as_secs(), 2);
}

#[tokio::test(start_paused = true)]
#[should_panic(expected = "# A turn was consumed by no handler\n# A turn failed: no such order\n")]
async fn a_failure_says_why_turns_went_unanswered() {
    let fail = async |_: Ctx| Err::<(), _>("no such order".into());
    let test = TestBot::start(Bot::builder(MemoryStore::new()).when("cancel", fail)).await;
    let user = test.user("a");
    user.say("cancle").await;
    test.user("b").say("cancel").await;
    test.advance("3s").await;
    user.say("cancel").await;
    user.expect("Cancelled.").await;
}

#[tokio::test(start_paused = true)]
async fn a_failed_expectation_names_its_line() {
    let hello = async |ctx: Ctx| Ok(ctx.reply(Buttons::new("Hello").button("a", "A")).await?);
    let peer = TestBot::start(Bot::builder(MemoryStore::new()).on_message(hello)).await.user("a");
    peer.say("hi").await;
    assert_eq!(peer.reply().await.labels(), ["A"]);

    let (line, failed) = (line!(), tokio::spawn(async move { peer.expect("More").await }));
    let message = failed.await.unwrap_err().into_panic().downcast::<String>().unwrap();
    assert!(message.starts_with(&format!("{}:{line}:", file!())), "{message}");
}
