use botmesh_core::{EventKind, GroupChange, Message, Progress, Receipt, Status, prelude::*};
use botmesh_spi::{
    Sent,
    store::{Batch, Key, Kind},
};
use botmesh_testing::{MockTransport, TestBot};
use futures_util::future::join_all;

use crate::{privacy::Ledger, support::*};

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

fn reveals(id: &str) -> Result<Sent, botmesh_core::TransportError> {
    let mut sent = Sent::new("revealing");
    sent.aliases = vec![id.into()];
    Ok(sent)
}

#[tokio::test(start_paused = true)]
async fn what_is_sent_to_another_form_of_a_known_id_carries_on_in_the_known_chat() {
    let survey = flow("survey").ask("colour", "Colour?").say("Thanks.");
    let tapped = async |ctx: Ctx| Ok(ctx.reply(format!("{:?}", ctx.tap())).await?);
    let bot = eager().flow(survey).on_message(tapped);
    let test = TestBot::start_on(MockTransport::new().with(|it| it.buttons.clear()), bot).await;
    let known = test.user("known");
    known.say("hi").await;
    known.expect("None").await;
    test.advance("1s").await;

    test.transport().answer_next(reveals("known"));
    test.bot().trigger("survey", &test.user("one form").chat()).await.unwrap();
    test.advance("1s").await;
    known.signal(EventKind::Receipt(Receipt::new("revealing", Progress::Read))).await;
    assert_eq!(rows(&test, &known).await[2], ("Colour?".into(), Status::Read));
    known.say("red").await;
    known.expect("Thanks.").await;

    test.transport().answer_next(reveals("known"));
    let menu = Buttons::new("Again?").button("yes", "Yes");
    test.bot().send(&test.user("another form").chat(), menu).await.unwrap();
    known.say("1").await;
    known.expect(r#"Some("yes")"#).await;
}

#[tokio::test(start_paused = true)]
async fn a_reply_goes_to_the_id_that_wrote_unless_the_message_is_from_before_a_move() {
    let test = TestBot::start(eager().on_message(echo)).await;
    let (old, new, before) = (test.user("old"), test.user("new"), test.bot().now());
    old.say("one").await;
    old.expect("one").await;
    test.advance("1m").await;
    say(&test, &["new", "old"], "moved", "two").await;
    new.expect("two").await;
    test.advance("1m").await;
    for (sent_at, hearer) in [(before, &new), (test.bot().now(), &old)] {
        let mut message = Message::new("", "from the old id");
        message.sent_at = Some(sent_at);
        old.send(message).await;
        hearer.expect("from the old id").await;
    }
}

#[tokio::test(start_paused = true)]
async fn someone_whom_the_allow_list_refuses_is_stored_under_none_of_their_ids() {
    let ledger = Ledger::default();
    let test = TestBot::start(Bot::builder(ledger.clone()).on_message(echo)).await;
    test.bot().use_allow_list(true).await.unwrap();
    test.bot().allow(test.user("friend's number").user()).await.unwrap();
    say(&test, &["stranger", "stranger's number"], "1", "hi").await;
    let mut in_group =
        test.member("group", "stranger").event(EventKind::Message(Message::new("2", "hi")));
    in_group.sender.as_mut().unwrap().aliases = vec!["stranger's number".into()];
    test.transport().admit(vec![in_group]).await.unwrap();
    assert_eq!(ledger.find("stranger").await, []);

    say(&test, &["friend", "friend's number"], "3", "one").await;
    say(&test, &["friend's new id", "friend"], "4", "two").await;
    test.user("friend's new id").expect("one\ntwo").await;
}

#[tokio::test(start_paused = true)]
async fn an_id_that_points_to_a_chat_which_is_gone_begins_a_new_one() {
    let disk = Disk::default();
    let test = TestBot::start(Bot::builder(disk.clone()).on_message(echo)).await;
    say(&test, &["a", "b"], "1", "one").await;
    test.user("a").expect("one").await;
    test.bot().stop().await;
    let mut batch = Batch::default();
    batch.delete(Key::single(&"mock/bot/a".into(), Kind::Chat));
    let _unconditional = disk.write(batch).await.unwrap();
    test.resume().await;
    say(&test, &["a", "b"], "2", "two").await;
    test.user("a").expect("two").await;
}

#[tokio::test(start_paused = true)]
async fn the_answer_to_a_send_does_not_bring_back_someone_who_was_erased_meanwhile() {
    let ledger = Ledger::default();
    let test = TestBot::start(Bot::builder(ledger.clone())).await;
    let (chat, user) = (test.user("dialled").chat(), test.user("dialled").user());
    test.transport().set_latency(time("1s"));
    test.transport().answer_next(reveals("real"));
    let (_, erased) = tokio::join!(test.bot().send(&chat, "hello"), async {
        sleep("500ms").await;
        test.bot().erase(&user).await
    });
    erased.unwrap();
    test.advance("1m").await;
    assert_eq!((ledger.find("dialled").await, ledger.find("real").await), (vec![], vec![]));
}

#[tokio::test(start_paused = true)]
async fn a_blocked_groups_member_is_not_stored_unless_their_own_block_needs_their_ids() {
    let ledger = Ledger::default();
    let test = TestBot::start(Bot::builder(ledger.clone()).on_message(echo)).await;
    test.bot().block(test.member("group", "a").chat()).await.unwrap();
    test.bot().block(test.user("pest's number").user()).await.unwrap();
    for id in ["bystander", "pest"] {
        let mut event = test.member("group", id).event(EventKind::Message(Message::new(id, "hi")));
        event.sender.as_mut().unwrap().aliases = vec![format!("{id}'s number").into()];
        test.transport().admit(vec![event]).await.unwrap();
    }
    assert_eq!(ledger.find("bystander").await, []);
    test.user("pest").say("hi").await;
    assert_eq!(metric(&test, "blocked"), 3);
}
