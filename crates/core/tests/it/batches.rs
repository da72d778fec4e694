//! Events that a transport hands over together fare as they would one by one.

use botmesh_core::{EventKind, Message, Status, prelude::*};
use botmesh_spi::{Event as Inbound, HostError};
use botmesh_testing::{Peer, TestBot};

use crate::support::*;

/// A message whose id is its text.
fn saying(peer: &Peer, text: &str) -> Inbound {
    peer.event(EventKind::Message(Message::new(text, text)))
}

async fn texts(test: &TestBot, peer: &Peer) -> Vec<String> {
    rows(test, peer).await.into_iter().map(|(text, _)| text).collect()
}

#[tokio::test(start_paused = true)]
async fn a_slow_store_still_takes_a_long_batch_that_it_has_mostly_seen() {
    let (disk, config) = (Disk::default(), Config::new().quiet_window("1h"));
    let test = TestBot::start(Bot::builder(disk.clone()).config(config)).await;
    let user = test.user("a");
    let batch: Vec<_> = (0..95).map(|n| saying(&user, &n.to_string())).collect();
    test.transport().admit(batch[..90].to_vec()).await.unwrap();
    disk.faults.lock().latency = time("100ms");
    assert_eq!(test.transport().admit(batch).await, Ok(()));
    assert_eq!((rows(&test, &user).await.len(), metric(&test, "duplicate")), (95, 90));
}

#[tokio::test(start_paused = true)]
async fn a_store_that_hangs_has_the_batch_refused_after_one_wait() {
    let disk = Disk::default();
    let test = TestBot::start(Bot::builder(disk.clone())).await;
    let batch = ["a", "b", "c"].map(|id| saying(&test.member("group", id), id));
    disk.faults.lock().latency = time("1h");
    assert_eq!(test.transport().admit(batch.into()).await, Err(HostError::Store));
    assert_eq!(test.transport().elapsed(), time("8s"));
}

#[tokio::test(start_paused = true)]
async fn a_chat_keeps_its_order_under_two_ids() {
    let test = TestBot::start(bot()).await;
    let (old, new) = (test.user("old"), test.user("new"));
    let mut linking = saying(&new, "2");
    linking.chat.aliases = vec!["old".into()];
    let batch = vec![saying(&old, "1"), linking, saying(&old, "3"), saying(&new, "4")];
    test.transport().admit(batch).await.unwrap();
    assert_eq!(texts(&test, &old).await, ["1", "2", "3", "4"]);
}

#[tokio::test(start_paused = true)]
async fn an_echo_is_still_one_when_its_refused_batch_comes_again() {
    let (disk, config) = (Disk::default(), Config::new().echo_filter(true));
    let test = TestBot::start(Bot::builder(disk.clone()).config(config).on_message(echo)).await;
    let user = test.user("a");
    test.bot().send(&user.chat(), "news").await.unwrap();
    user.expect("news").await;
    let batch = vec![saying(&user, "out-1"), saying(&user, "thanks")];
    disk.faults.lock().is_down = true;
    assert_eq!(test.transport().admit(batch.clone()).await, Err(HostError::Store));
    disk.faults.lock().is_down = false;
    test.transport().admit(batch).await.unwrap();
    user.expect("thanks").await;
}

#[tokio::test(start_paused = true)]
async fn commands_edits_and_deletes_keep_their_places() {
    let log = Log::default();
    let bot = log.listen(bot(), |event| match event {
        Event::UnknownCommand { message, .. } => Some(message.text),
        _ => None,
    });
    let bot = bot.command("cancel", says("Cancelled.")).command("ping", says("pong"));
    let test = TestBot::start(bot.on_message(echo)).await;
    let user = test.user("a");
    let mut batch = vec![user.event(EventKind::Delete("overtaken".into()))];
    let said = ["dropped", "/cancel", "lmap", "overtaken", "oops", "/odd", "/ping", "last"];
    batch.extend(said.map(|text| saying(&user, text)));
    batch.push(user.event(EventKind::Edit(Message::new("lmap", "lamp"))));
    batch.push(user.event(EventKind::Delete("oops".into())));
    test.transport().admit(batch).await.unwrap();
    for text in ["Cancelled.", "lamp\n/odd", "pong", "last"] {
        user.expect(text).await;
    }
    assert_eq!(statuses(&test, &user).await[0], Status::Cancelled);
    assert_eq!(log.lines(), ["/odd"]);
}

#[tokio::test(start_paused = true)]
async fn a_blocked_member_costs_the_others_nothing() {
    let test = TestBot::start(bot()).await;
    let [a, b] = ["a", "b"].map(|id| test.member("group", id));
    test.bot().block(b.user()).await.unwrap();
    let batch = [(&a, "1"), (&b, "2"), (&b, "3"), (&a, "4"), (&a, "5")];
    test.transport().admit(batch.map(|(peer, text)| saying(peer, text)).into()).await.unwrap();
    assert_eq!(texts(&test, &a).await, ["1", "4", "5"]);
    assert_eq!(metric(&test, "blocked"), 2);
}

#[tokio::test(start_paused = true)]
async fn redelivered_until_a_failing_store_takes_it_it_is_stored_once_and_in_order() {
    for seed in 0..30 {
        let (disk, config) = (Disk::default(), Config::new().quiet_window("1h"));
        let test = TestBot::start(Bot::builder(disk.clone()).config(config)).await;
        let members = ["a", "b"].map(|id| test.member("group", id));
        let said: Vec<_> = (0..24).map(|n| n.to_string()).collect();
        let batch: Vec<_> = (0..24).map(|n| saying(&members[n / 4 % 2], &said[n])).collect();
        disk.faults.lock().chaos = Some(store_faults(seed));
        for _ in 0..1000 {
            if test.transport().admit(batch.clone()).await.is_ok() {
                break;
            }
        }
        disk.faults.lock().chaos = None;
        test.advance("1s").await;
        assert_eq!(texts(&test, &members[0]).await, said, "seed {seed}");
    }
}
