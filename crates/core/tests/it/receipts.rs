use botmesh_core::{
    Broadcast, ErrorClass, EventKind, Progress, Receipt, Refusal, Status, Timestamp,
    TransportError, prelude::*,
};
use botmesh_spi::store::{Key, Kind};
use botmesh_testing::{Peer, TestBot};

use crate::support::*;

#[tokio::test(start_paused = true)]
async fn a_delivery_status_never_moves_backwards_and_a_late_failure_is_an_event() {
    let log = Log::default();
    let hook = log.clone();
    let bot = bot().on_send_error(async move |_, error| {
        hook.push(error.to_string());
        Ok(())
    });
    let test = TestBot::start(bot).await;
    let user = test.user("a");
    let receipt =
        |id: &'static str, progress| user.signal(EventKind::Receipt(Receipt::new(id, progress)));
    // This one beats the answer to its own send.
    test.transport().set_latency(time("1s"));
    let chat = user.chat();
    let (sent, ()) = tokio::join!(test.bot().send(&chat, "one"), async {
        sleep("500ms").await;
        receipt("out-1", Progress::Read).await;
    });
    sent.unwrap();
    test.bot().send(&chat, "two").await.unwrap();
    receipt("out-1", Progress::Sent).await;
    receipt("out-1", Progress::Delivered).await;
    let error = TransportError::new(ErrorClass::Retry, "undeliverable");
    receipt("out-2", Progress::Failed(error.clone())).await;
    receipt("out-2", Progress::Failed(error.clone())).await;
    assert_eq!(statuses(&test, &user).await, [Status::Read, Status::Failed(error)]);
    assert_eq!(log.settled().await, ["undeliverable"]);
}

async fn watermark(peer: &Peer, progress: Progress, through: Timestamp) {
    let mut receipt = Receipt::new("", progress);
    receipt.through = Some(through);
    peer.signal(EventKind::Receipt(receipt)).await;
}

#[tokio::test(start_paused = true)]
async fn a_watermark_covers_what_was_sent_until_then_and_never_sinks() {
    let test = TestBot::start(bot()).await;
    let (user, mut taken) = (test.user("a"), Vec::new());
    test.transport().set_latency(time("300ms"));
    for text in ["one", "two", "three"] {
        taken.push(test.bot().now());
        test.bot().send(&user.chat(), text).await.unwrap();
        test.advance("5s").await;
    }
    watermark(&user, Progress::Read, taken[0]).await;
    watermark(&user, Progress::Delivered, taken[1]).await;
    watermark(&user, Progress::Delivered, taken[0]).await;
    test.crash().await;
    assert_eq!(statuses(&test, &user).await, [Status::Read, Status::Delivered, Status::Sent]);

    watermark(&user, Progress::Read, test.bot().now() + time("1d")).await;
    test.advance("5s").await;
    test.bot().send(&user.chat(), "four").await.unwrap();
    assert_eq!(statuses(&test, &user).await[2..], [Status::Read, Status::Sent]);
}

#[tokio::test(start_paused = true)]
async fn someone_who_later_proves_unreachable_is_left_out_of_broadcasts() {
    let test = TestBot::start(bot()).await;
    let (gone, there) = (test.user("gone"), test.user("there"));
    for (peer, id, refusal) in
        [(&gone, "out-1", Refusal::Unreachable), (&there, "out-2", Refusal::Quota)]
    {
        test.bot().send(&peer.chat(), "one").await.unwrap();
        peer.expect("one").await;
        let failed = Progress::Failed(TransportError::permanent(refusal, "not delivered"));
        peer.signal(EventKind::Receipt(Receipt::new(id, failed))).await;
    }
    test.bot().broadcast("news", Broadcast::to_everyone("two")).await.unwrap();
    there.expect("two").await;
    gone.expect_silence("1m").await;
}

#[tokio::test(start_paused = true)]
async fn a_status_finds_its_chat_by_any_id_and_makes_none() {
    let disk = Disk::default();
    let test = TestBot::start(Bot::builder(disk.clone())).await;
    let status = async |chat: &str, alias: &str| {
        let mut event =
            test.user(chat).event(EventKind::Receipt(Receipt::new("out-1", Progress::Read)));
        (event.chat.aliases, event.sender) = (vec![alias.into()], None);
        test.transport().admit(vec![event]).await.unwrap();
    };
    status("x", "y").await;
    let heads = ["mock/bot/x", "mock/bot/y"].map(|chat| Key::single(&chat.into(), Kind::Chat));
    assert!(disk.get(&heads).await.unwrap().iter().all(Option::is_none));

    test.bot().send(&test.user("dialled").chat(), "one").await.unwrap();
    status("real", "dialled").await;
    assert_eq!(statuses(&test, &test.user("real")).await, [Status::Read]);
}
