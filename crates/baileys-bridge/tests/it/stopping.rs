//! What a graceful stop still sends and keeps, and when the next replica takes the login.

use std::{sync::Arc, time::Duration};

use botmesh_core::{Builder, Config, Ctx};
use botmesh_spi::{
    Blob, Id,
    store::{Batch, Body, Key, Kind, Record, Store as _},
};
use botmesh_testing::MemoryCoordinator;
use tokio::{
    sync::Notify,
    time::{self, sleep},
};

use crate::{fake::*, rig::*};

/// An echo that holds back its answer to "slow".
#[derive(Clone, Default)]
struct Gate {
    entered: Log<()>,
    open: Arc<Notify>,
}

impl Gate {
    fn echo(&self, bot: Builder) -> Builder {
        let gate = self.clone();
        bot.on_message(async move |ctx: Ctx| {
            if ctx.text() == "slow" {
                gate.entered.push(());
                gate.open.notified().await;
            }
            Ok(ctx.reply(ctx.text()).await?)
        })
    }
}

async fn pretend_another_is_stopping(disk: &Disk) {
    let key = Key::named(&Id::of(chat("")), Kind::Note, "stopping");
    let mut batch = Batch::default();
    batch.put(Record::new(key, Body::new(Blob("3".into()))));
    let _ = disk.write(batch).await.unwrap();
}

#[tokio::test]
async fn a_turn_that_ends_during_a_stop_is_answered_and_what_comes_meanwhile_is_kept() {
    let gate = Gate::default();
    let Rig { fake, bot, .. } = &Rig::with(|bot| gate.echo(bot)).await;
    fake.say("1", "slow");
    gate.entered.at_least(1).await;
    tokio::join!(bot.stop(), async {
        sleep(Duration::from_secs(1)).await;
        fake.say("2", "meanwhile");
        fake.saw(2, "acknowledged").await;
        gate.open.notify_one();
    });
    fake.saw(1, "exit").await;
    assert_eq!(fake.texts(0).await, ["slow"]);
    bot.start().await.unwrap();
    assert_eq!(fake.texts(2).await, ["slow", "meanwhile"]);
}

#[tokio::test]
async fn the_next_replica_connects_only_after_the_last_sends() {
    let (fake, disk, heard) = (Fake::start().await, Disk::default(), Heard::default());
    let (coordinator, gate) = (MemoryCoordinator::new(), Gate::default());
    let [first, second] = [(); 2].map(|()| {
        let builder = heard.builder(&disk, fake.baileys()).coordinator(coordinator.connection());
        gate.echo(builder).build().unwrap()
    });
    first.start().await.unwrap();
    heard.connected(1).await;
    second.start().await.unwrap();
    fake.say("1", "slow");
    gate.entered.at_least(1).await;
    tokio::join!(first.stop(), async {
        sleep(Duration::from_secs(6)).await;
        assert_eq!(fake.saw(0, "process").await.len(), 1);
        fake.say("2", "meanwhile");
        fake.saw(2, "acknowledged").await;
        gate.open.notify_one();
    });
    assert_eq!(fake.texts(2).await, ["slow", "meanwhile"]);
}

#[tokio::test]
async fn a_stopping_bot_that_cannot_reach_the_store_gives_up_the_login() {
    let gate = Gate::default();
    let Rig { fake, bot, disk, .. } = &Rig::with(|bot| gate.echo(bot)).await;
    fake.say("1", "slow");
    gate.entered.at_least(1).await;
    tokio::join!(bot.stop(), async {
        sleep(Duration::from_secs(1)).await;
        disk.set_down(true);
        let exit = time::timeout(Duration::from_secs(14), fake.saw(1, "exit")).await;
        assert!(exit.is_ok());
        disk.set_down(false);
        gate.open.notify_one();
        skip(30).await;
    });
}

#[tokio::test]
async fn a_bot_that_was_killed_while_stopping_holds_the_login_only_for_a_while() {
    let (fake, disk, heard) = (Fake::start().await, Disk::default(), Heard::default());
    pretend_another_is_stopping(&disk).await;
    let bot = heard.builder(&disk, fake.baileys()).build().unwrap();
    bot.start().await.unwrap();
    sleep(Duration::from_secs(4)).await;
    assert!(fake.saw(0, "process").await.is_empty());
    skip(15).await;
    heard.connected(1).await;
}

#[tokio::test]
async fn events_left_from_a_stop_wait_for_room_but_the_connection_does_not() {
    let gate = Gate::default();
    let Rig { fake, bot, heard, disk, .. } = &Rig::with(|bot| gate.echo(bot)).await;
    fake.say("1", "slow");
    fake.say("2", "slow");
    fake.say("3", "stored");
    fake.saw(3, "acknowledged").await;
    // A key write waits for the events before it.
    fake.have("map", serde_json::json!({ "lid": "1", "phone": "2" })).await;
    gate.entered.at_least(1).await;
    tokio::join!(bot.stop(), async {
        fake.say("4", "left");
        fake.saw(4, "acknowledged").await;
        gate.open.notify_one();
    });

    // The backlog fills while the login is held.
    pretend_another_is_stopping(disk).await;
    let config = Config::new().quiet_window("0s").pacing(false).max_backlog(1);
    let next = gate.echo(heard.builder(disk, fake.baileys()).config(config)).build().unwrap();
    next.start().await.unwrap();
    gate.entered.at_least(2).await;
    skip(16).await;
    heard.connected(2).await;
    fake.say("5", "new");
    gate.open.notify_one();
    assert_eq!(fake.texts(5).await, ["slow", "slow", "stored", "left", "new"]);
}

#[tokio::test]
async fn erasing_a_user_deletes_what_they_wrote_during_the_last_stop() {
    let gate = Gate::default();
    let Rig { fake, bot, disk, .. } = &Rig::with(|bot| gate.echo(bot)).await;
    fake.say("1", "slow");
    gate.entered.at_least(1).await;
    tokio::join!(bot.stop(), async {
        sleep(Duration::from_secs(1)).await;
        fake.say("2", "erased");
        let key = serde_json::json!({ "id": "3", "remoteJid": "777@lid" });
        fake.deliver(key, serde_json::json!({ "conversation": "another's" }));
        fake.saw(3, "acknowledged").await;
        gate.open.notify_one();
    });

    // Nothing is admitted while the login is held.
    pretend_another_is_stopping(disk).await;
    bot.start().await.unwrap();
    bot.erase(&botmesh_core::UserKey::new("baileys", "my-bot", PHONE)).await.unwrap();
    skip(16).await;
    assert_eq!(fake.texts(2).await, ["slow", "another's"]);
    assert_eq!(bot.transcript(&chat(LID), None, 9).await.unwrap(), []);
}
