use botmesh_core::{EventKind, GroupChange, Message, prelude::*};
use botmesh_spi::Sent;
use botmesh_testing::TestBot;
use futures_util::future::join_all;

use crate::support::*;

/// A message in a direct chat whose person has these ids, newest first.
async fn say(test: &TestBot, ids: &[&str], id: &str, text: &str) {
    let mut event = test.user(ids[0]).event(EventKind::Message(Message::new(id, text)));
    event.chat.aliases = ids[1..].iter().map(|id| (*id).into()).collect();
    event.sender.as_mut().unwrap().aliases = event.chat.aliases.clone();
    test.transport().admit(vec![event]).await.unwrap();
}

async fn upgrade(test: &TestBot, old: &str, new: &str) {
    let mut event = test.member(new, "a").event(EventKind::Group(GroupChange::Moved));
    event.chat.aliases = vec![old.into()];
    test.transport().admit(vec![event]).await.unwrap();
}

async fn count(ctx: Ctx) -> Outcome<Delivery> {
    let count = ctx.profile().update("count", |count: u32| count + 1).await?;
    Ok(ctx.reply(format!("{} {count}: {}", ctx.user().id(), ctx.text())).await?)
}

#[tokio::test(start_paused = true)]
async fn a_person_stays_one_person_under_a_new_id_and_replies_go_to_it() {
    let test = TestBot::start(bot().on_message(count)).await;
    say(&test, &["phone"], "1", "one").await;
    test.user("phone").expect("phone 1: one").await;
    say(&test, &["scoped", "phone"], "2", "two").await;
    say(&test, &["phone"], "2", "two").await;
    test.crash().await;
    say(&test, &["scoped"], "1", "one").await;
    say(&test, &["scoped"], "3", "three").await;
    test.user("scoped").expect("phone 2: two\nthree").await;
    assert_eq!(rows(&test, &test.user("scoped")).await, rows(&test, &test.user("phone")).await);
}

#[tokio::test(start_paused = true)]
async fn parallel_first_messages_make_one_chat_and_one_turn() {
    let disk = Disk::default();
    disk.faults.lock().latency = time("3ms");
    let test = TestBot::start(Bot::builder(disk).on_message(count)).await;
    join_all(["1", "2", "3"].map(|id| say(&test, &["scoped", "phone"], id, "x"))).await;
    test.user("scoped").expect("scoped 1: x\nx\nx").await;
}

#[tokio::test(start_paused = true)]
async fn two_identities_with_state_merge_without_losing_or_repeating_a_message() {
    let test = TestBot::start(bot().on_message(count)).await;
    say(&test, &["phone"], "1", "one").await;
    test.advance("10ms").await;
    say(&test, &["scoped"], "2", "two").await;
    say(&test, &["scoped", "phone"], "2", "two").await;
    say(&test, &["scoped"], "3", "three").await;
    test.user("scoped").expect("phone 1: one\ntwo\nthree").await;
    test.advance("1m").await;
    assert_eq!(test.transport().delivered().len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_block_holds_for_every_id() {
    let test = TestBot::start(eager().on_message(echo)).await;
    say(&test, &["scoped"], "1", "before").await;
    test.user("scoped").expect("before").await;
    test.bot().block(test.user("phone").user()).await.unwrap();
    say(&test, &["scoped", "phone"], "2", "linked").await;
    say(&test, &["scoped"], "3", "alone").await;

    test.bot().block(test.member("group", "a").chat()).await.unwrap();
    upgrade(&test, "group", "supergroup").await;
    test.member("supergroup", "a").say("@test_bot hi").await;
    test.advance("1m").await;
    assert_eq!(test.transport().delivered().len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_group_keeps_its_state_and_its_open_turn_through_an_upgrade() {
    let count = async |ctx: Ctx| {
        let count = ctx.chat_state().update("count", |count: u32| count + 1).await?;
        Ok(ctx.reply(format!("{} {count}: {}", ctx.chat().id(), ctx.text())).await?)
    };
    let test =
        TestBot::start(bot().config(Config::new().group_mode(GroupMode::All)).on_message(count))
            .await;
    let (old, new) = (test.member("old", "a"), test.member("new", "a"));
    old.say("one").await;
    old.expect("old 1: one").await;
    old.say("two").await;
    // The new group's first message overtakes the notice.
    new.say("three").await;
    upgrade(&test, "old", "new").await;
    upgrade(&test, "old", "new").await;
    new.expect("old 2: two\nthree").await;
}

#[tokio::test(start_paused = true)]
async fn a_send_that_learns_the_real_address_joins_the_chats() {
    let test = TestBot::start(eager().on_message(echo)).await;
    let mut sent = Sent::new("1");
    sent.moved_to = Some("5531".into());
    test.transport().answer_next(Ok(sent));
    test.bot().send(&test.user("+5531").chat(), "hello").await.unwrap();
    test.user("5531").say("hi").await;
    test.user("5531").expect("hi").await;
    assert_eq!(rows(&test, &test.user("+5531")).await[1].0, "hi");
}

#[tokio::test(start_paused = true)]
async fn an_id_that_a_send_reveals_is_the_same_chat_at_the_address_that_worked() {
    let test = TestBot::start(eager().on_message(echo)).await;
    let (dialled, real) = (test.user("+5531900000001"), test.user("553100000001"));
    let mut sent = Sent::new("first");
    sent.aliases = vec!["553100000001".into()];
    test.transport().answer_next(Ok(sent));
    test.bot().profile(&dialled.user()).set("plan", &"gold").await.unwrap();
    test.bot().send(&dialled.chat(), "hello").await.unwrap();
    real.say("hi").await;
    dialled.expect("hello").await;
    dialled.expect("hi").await;
    assert_eq!(rows(&test, &real).await.len(), 3);
    let plan: Option<String> = test.bot().profile(&real.user()).get("plan").await.unwrap();
    assert_eq!(plan.as_deref(), Some("gold"));
    test.bot().erase(&real.user()).await.unwrap();
    assert_eq!(rows(&test, &dialled).await, []);
}

#[tokio::test(start_paused = true)]
async fn a_chat_can_move_back_to_an_address_that_it_had() {
    let test = TestBot::start(eager()).await;
    let (first, second) = (test.member("first", "a"), test.member("second", "a"));
    first.say("hi").await;
    upgrade(&test, "first", "second").await;
    test.bot().send(&first.chat(), "one").await.unwrap();
    second.expect("one").await;
    upgrade(&test, "second", "first").await;
    test.bot().send(&second.chat(), "two").await.unwrap();
    first.expect("two").await;
}
