//! What a transport keeps in the bot's store.

use std::sync::Arc;

use botmesh_core::prelude::*;
use botmesh_spi::{Host, Note};
use botmesh_testing::TestBot;
use bytes::Bytes;

use crate::support::*;

fn note(name: &str) -> Note<'_> {
    Note::of_account("account", name)
}

fn value(text: &'static str) -> Option<Bytes> {
    Some(text.into())
}

async fn start() -> (TestBot, Arc<dyn Host>) {
    let config = Config::new().quiet_window("0s").retention("100s");
    let test =
        TestBot::start(Bot::builder(MemoryStore::new()).config(config).on_message(echo)).await;
    let host = test.transport().host().unwrap();
    (test, host)
}

#[tokio::test(start_paused = true)]
async fn several_notes_are_saved_deleted_and_read_at_once() {
    let (_test, host) = start().await;
    host.save_all(&[(note("a"), value("1")), (note("b"), value("2"))]).await.unwrap();
    host.save_all(&[(note("a"), None), (note("c"), value("3"))]).await.unwrap();
    let found = host.load_all(&["c", "a", "b"].map(note)).await.unwrap();
    assert_eq!(found, [value("3"), None, value("2")]);
    assert_eq!(host.load(note("b")).await.unwrap(), value("2"));
    assert!(!host.is_durable());
}

#[tokio::test(start_paused = true)]
async fn forgetting_takes_every_note_with_the_prefix_and_no_other() {
    let (_test, host) = start().await;
    // More than the memory store keeps of the kinds that it bounds, and more than a page.
    let names: Vec<_> = (0..16_000).map(|number| format!("login:{number}")).collect();
    let doomed: Vec<_> = names.iter().map(|name| note(name)).collect();
    let kept = [
        note("log"),
        Note::of_account("other", "login:1"),
        Note::of_chat("account", "chat", "login:1"),
    ];
    let all: Vec<_> = doomed.iter().chain(&kept).map(|note| (*note, value("x"))).collect();
    host.save_all(&all).await.unwrap();
    assert!(host.load_all(&doomed).await.unwrap().iter().all(Option::is_some));

    host.forget(note("login:")).await.unwrap();
    assert!(host.load_all(&doomed).await.unwrap().iter().all(Option::is_none));
    assert!(host.load_all(&kept).await.unwrap().iter().all(Option::is_some));
}

#[tokio::test(start_paused = true)]
async fn an_accounts_notes_are_not_exported_erased_or_retired() {
    let (test, host) = start().await;
    let (peer, account) = (test.user("a"), test.transport().account());
    peer.say("hello").await;
    peer.expect("hello").await;
    let notes = [Note::of_account(account, "login"), Note::of_chat(account, "a", "poll")];
    host.save_all(&notes.map(|note| (note, value("x")))).await.unwrap();

    let export = test.bot().export(&peer.user()).await.unwrap().to_string();
    assert!(!export.contains("login"), "{export}");
    test.advance("200s").await;
    test.bot().erase(&peer.user()).await.unwrap();
    assert_eq!(host.load_all(&notes).await.unwrap(), [value("x"), None]);
}
