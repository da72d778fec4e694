use botmesh_core::{EventKind, Message, Status, prelude::*};
use botmesh_testing::TestBot;

use crate::support::*;

async fn marked(ctx: Ctx) -> Outcome<Delivery> {
    Ok(ctx.reply(format!("{}{}", if ctx.is_edit() { "edit: " } else { "" }, ctx.text())).await?)
}

#[tokio::test(start_paused = true)]
async fn an_edit_of_an_unread_message_replaces_it_and_is_newer_input() {
    let test = TestBot::start(bot().on_message(slow_echo("1s"))).await;
    let user = test.user("a");
    let first = user.say("order 4881").await;
    user.say("please").await;
    test.advance("2500ms").await;
    user.edit(&first, "order 48812").await;
    test.advance("2500ms").await;
    user.edit(&first, "order 48812").await;
    assert_eq!(user.expect("order 48812\nplease").await.at, time("5500ms"));
    user.expect_silence("1m").await;
}

#[tokio::test(start_paused = true)]
async fn a_delete_removes_an_unread_message_even_mid_plan() {
    let test = TestBot::start(bot().on_message(slow_echo("1s"))).await;
    let user = test.user("a");
    let (first, second) = (user.say("oops").await, user.say("hello").await);
    test.advance("2500ms").await;
    user.signal(EventKind::Delete(first)).await;
    user.expect("hello").await;
    user.signal(EventKind::Delete(second)).await;

    let only = user.say("oops again").await;
    test.advance("2500ms").await;
    user.signal(EventKind::Delete(only)).await;
    user.expect_silence("1m").await;
    assert_eq!(
        statuses(&test, &user).await,
        [Status::Deleted, Status::Taken, Status::Sent, Status::Deleted]
    );
}

#[tokio::test(start_paused = true)]
async fn a_delete_drops_even_a_plan_that_cannot_give_way() {
    let config = Config::new().max_give_ways(0);
    let test = TestBot::start(bot().config(config).on_message(slow_echo("1s"))).await;
    let user = test.user("a");
    let (_, second) = (user.say("hello").await, user.say("cancel my order").await);
    test.advance("2500ms").await;
    user.signal(EventKind::Delete(second)).await;
    user.expect("hello").await;
    assert_eq!(statuses(&test, &user).await[..2], [Status::Taken, Status::Deleted]);
}

#[tokio::test(start_paused = true)]
async fn an_edit_of_an_answered_message_is_its_own_turn_but_never_a_command() {
    let test = TestBot::start(bot().command("ping", says("pong")).on_message(marked)).await;
    let user = test.user("a");
    let id = user.say("/ping").await;
    user.expect("pong").await;
    user.edit(&id, "/ping").await;
    user.expect_silence("1m").await;

    user.say("meanwhile").await;
    user.edit(&id, "/ping me").await;
    user.edit(&id, "/ping me").await;
    user.expect("meanwhile").await;
    user.expect("edit: /ping me").await;
    user.expect_silence("1m").await;
}

#[tokio::test(start_paused = true)]
async fn edits_with_revisions_can_go_back_to_an_earlier_text_and_are_not_replayed() {
    let test = TestBot::start(eager().on_message(marked)).await;
    let user = test.user("a");
    let id = user.say("a").await;
    user.expect("a").await;
    let edit = async |revision: &str, text: &str| {
        let mut event = user.event(EventKind::Edit(Message::new(&id, text)));
        event.id = revision.into();
        test.transport().admit(vec![event]).await.unwrap();
    };
    for (revision, text) in [("1", "b"), ("2", "a"), ("3", "b")] {
        edit(revision, text).await;
        user.expect(&format!("edit: {text}")).await;
    }
    edit("2", "a").await;
    edit("4", "b").await;
    user.expect_silence("1m").await;
}

#[tokio::test(start_paused = true)]
async fn an_edit_under_a_plan_that_cannot_give_way_follows_as_its_own_turn() {
    let test = TestBot::start(eager().on_message(slow_echo("1s"))).await;
    let user = test.user("a");
    let id = user.say("lmap").await;
    test.advance("500ms").await;
    user.edit(&id, "lamp").await;
    user.expect("lmap").await;
    user.expect("lamp").await;
}

#[tokio::test(start_paused = true)]
async fn fixing_a_typo_in_an_unread_command_runs_it() {
    let test = TestBot::start(bot().command("ping", says("pong")).on_message(echo)).await;
    let user = test.user("a");
    let id = user.say("/pign").await;
    user.edit(&id, "/ping").await;
    user.expect("pong").await;
}

#[tokio::test(start_paused = true)]
async fn an_edit_that_overtakes_its_original_does_not_cost_the_original() {
    let user = TestBot::start(bot().on_message(marked)).await.user("a");
    user.edit(&"1".into(), "new").await;
    user.expect("edit: new").await;
    user.send(Message::new("1", "old")).await;
    user.expect("old").await;
}

#[tokio::test(start_paused = true)]
async fn an_edit_or_a_delete_can_overtake_its_message() {
    use botmesh_core::{EventKind, Message};

    let test = TestBot::start(bot().on_message(echo)).await;
    let user = test.user("a");
    user.edit(&"1".into(), "lamp").await;
    user.signal(EventKind::Delete("2".into())).await;
    user.send(Message::new("1", "lmap")).await;
    user.send(Message::new("2", "never mind")).await;
    user.expect("lamp").await;
    user.expect_silence("1m").await;
}

#[tokio::test(start_paused = true)]
async fn only_its_author_can_edit_a_message() {
    let config = Config::new().group_mode(GroupMode::All);
    let test = TestBot::start(bot().config(config).on_message(echo)).await;
    let (author, other) = (test.member("group", "a"), test.member("group", "b"));
    let id = author.say("keep my order").await;
    other.edit(&id, "cancel my order").await;
    author.expect("keep my order").await;
    other.edit(&id, "cancel it now").await;
    author.expect_silence("1m").await;
}

#[tokio::test(start_paused = true)]
async fn an_edit_with_no_revision_is_known_by_a_key_that_does_not_hold_its_text() {
    let ledger = crate::privacy::Ledger::default();
    let test = TestBot::start(Bot::builder(ledger.clone()).on_message(marked)).await;
    let user = test.user("a");
    let id = user.say("first").await;
    user.expect("first").await;
    for text in ["private one", "private two"] {
        user.edit(&id, text).await;
        user.expect(&format!("edit: {text}")).await;
    }
    user.edit(&id, "private one").await;
    user.expect_silence("1m").await;
    assert_eq!(metric(&test, "duplicate"), 1);
    let holders: Vec<_> = ledger.find("private").await.into_iter().map(|(kind, _)| kind).collect();
    assert_eq!(holders, [botmesh_spi::store::Kind::Message; 4]);
}

#[tokio::test(start_paused = true)]
async fn an_edit_of_an_answered_message_reaches_the_matchers() {
    let user = TestBot::start(bot().when("menu", marked).on_message(says("no"))).await.user("a");
    let id = user.say("mneu").await;
    user.expect("no").await;
    user.edit(&id, "menu").await;
    user.expect("edit: menu").await;
}

#[tokio::test(start_paused = true)]
async fn a_delete_finds_a_message_whose_write_landed_after_the_chat_was_read() {
    let store = MemoryStore::new();
    let test = TestBot::start(Bot::builder(store.clone()).on_message(echo)).await;
    let user = test.user("a");
    user.say("hello").await;
    user.expect("hello").await;
    test.advance("100ms").await;

    // Another process stands in for a write that had seemed to fail.
    let late = TestBot::start(Bot::builder(store)).await;
    let message = botmesh_core::Message::new("late", "never mind");
    late.user("a").signal(botmesh_core::EventKind::Message(message)).await;
    late.bot().abort().await;

    user.delete(&"late".into()).await;
    user.expect_silence("1m").await;
}
