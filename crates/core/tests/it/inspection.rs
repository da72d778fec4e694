//! Looking at what is stored for a user in a chat.

use botmesh_core::prelude::*;
use botmesh_testing::TestBot;

#[tokio::test(start_paused = true)]
async fn a_damaged_record_is_named_and_holds_up_its_own_chat_alone() {
    use botmesh_spi::store::{Batch, Body, Key, Kind, Record, Store as _};

    let (store, mut batch) = (MemoryStore::new(), Batch::default());
    batch.put(Record::new(Key::single(&"mock/bot/a".into(), Kind::Chat), Body::from_json("7")));
    let _ = store.write(batch).await.unwrap();
    let test = TestBot::start(Bot::builder(store).on_message(crate::support::echo)).await;
    let (damaged, other) = (test.user("a"), test.user("b"));
    let message = botmesh_core::Message::new("1", "hello");
    let event = damaged.event(botmesh_core::EventKind::Message(message));
    assert!(test.transport().admit(vec![event]).await.is_err());
    let error = test.bot().reply_window(&damaged.chat()).await.unwrap_err().to_string();
    assert!(error.contains(r#"the record `chat` 0 of "mock/bot/a" is damaged"#), "{error}");
    other.say("hello").await;
    other.expect("hello").await;
}

#[tokio::test(start_paused = true)]
async fn each_member_has_their_own_conversation_and_expired_values_are_gone() {
    let bot = Bot::builder(MemoryStore::new()).flow(flow("signup").ask("name", "Name?"));
    let test = TestBot::start(bot).await;
    let (first, second) = (test.member("team", "first"), test.member("team", "second"));
    let profile = test.bot().profile(&first.user());
    profile.set("plan", "free").await.unwrap();
    profile.lasting("1s").set("code", &1234).await.unwrap();

    first.say("@test_bot signup").await;
    first.expect("Name?").await;
    test.advance("1s").await;

    let found = test.bot().inspect(&first.chat(), &first.user()).await.unwrap();
    assert_eq!(Vec::from_iter(found.profile), [("plan".into(), "free".into())]);
    let waiting = found.conversation.unwrap();
    assert_eq!((&*waiting.name, waiting.question.as_deref()), ("signup", Some("name")));
    let found = test.bot().inspect(&second.chat(), &second.user()).await.unwrap();
    assert!(found.conversation.is_none() && found.profile.is_empty());
}
