//! Conversations where there is more than one person, or more than one id.

use botmesh_core::{EventKind, Message};

use super::*;
use crate::support::bot;

#[tokio::test(start_paused = true)]
async fn each_member_has_their_own_and_answers_without_a_mention_for_two_minutes() {
    let (test, _, _) = start(bot().flow(signup())).await;
    let (a, b) = (test.member("g", "a"), test.member("g", "b"));
    talk(&a, &[("@test_bot signup", "Name?")]).await;
    b.say("chatter").await;
    b.expect_silence("10s").await;
    talk(&b, &[("signup @test_bot", "Name?"), ("B", "Age?")]).await;
    talk(&a, &[("A", "Age?")]).await;
    talk(&b, &[("2", "Saved B, 2")]).await;

    test.advance("2m").await;
    a.say("see you at 5").await;
    a.expect_silence("10s").await;
    talk(&a, &[("@test_bot 1", "Saved A, 1")]).await;
}

#[tokio::test(start_paused = true)]
async fn one_members_unread_chatter_does_not_hold_up_anothers_timeout() {
    let (test, _, _) = start(bot().flow(signup().timeout("10s"))).await;
    let (a, b) = (test.member("g", "a"), test.member("g", "b"));
    a.say("@test_bot signup").await;
    let asked = a.expect("Name?").await.at;
    test.advance("9s").await;
    b.say("chatter").await;
    assert_eq!((a.expect(TIMED_OUT).await.at - asked).as_secs(), 10);
}

#[tokio::test(start_paused = true)]
async fn a_bot_can_keep_one_for_the_whole_chat() {
    let (test, _, _) =
        start(bot().config(Config::new().one_conversation_per_chat(true)).flow(signup())).await;
    let (a, b) = (test.member("g", "a"), test.member("g", "b"));
    talk(&a, &[("@test_bot signup", "Name?")]).await;
    talk(&b, &[("B", "Age?")]).await;
    talk(&a, &[("1", "Saved B, 1")]).await;
}

#[tokio::test(start_paused = true)]
async fn it_follows_a_member_and_a_chat_that_turn_out_to_be_older_ones() {
    let (test, _, _) =
        start(bot().config(Config::new().group_mode(GroupMode::All)).flow(signup())).await;
    let (old, new) = (test.member("old group", "old id"), test.member("new group", "new id"));
    talk(&old, &[("hello", "hello")]).await;
    talk(&new, &[("signup", "Name?")]).await;
    test.advance("1s").await;

    let mut event = new.event(EventKind::Message(Message::new("link", "A")));
    event.chat.aliases.push("old group".into());
    event.sender.as_mut().unwrap().aliases.push("old id".into());
    test.transport().admit(vec![event]).await.unwrap();
    test.advance("5s").await;
    assert_eq!(test.transport().delivered().pop().unwrap().text(), "Age?");
}

#[tokio::test(start_paused = true)]
async fn an_answer_passes_in_a_group_that_takes_only_commands() {
    let config = Config::new().group_mode(GroupMode::Commands);
    let (test, _, _) = start(bot().config(config).flow(signup().command("signup"))).await;
    talk(&test.member("g", "a"), &[("/signup", "Name?"), ("A", "Age?")]).await;
}
