//! `kill -9` at random moments while many chats are busy.

use std::cell::Cell;

use futures_util::future::join_all;

use crate::support::{
    Rig,
    load::{self, Chat, Script},
};

const CHATS: i64 = 16;
const KILLS: usize = 6;
/// The most messages that one chat sends between two kills.
const PER_ROUND: usize = 12;

#[tokio::test]
async fn single_messages_are_each_applied_once_and_in_order() {
    survive_kills("0", load::COUNTS_AND_ECHOES).await;
}

#[tokio::test]
async fn bursts_put_each_message_in_one_turn_and_in_order() {
    survive_kills("15", load::ECHOES).await;
}

async fn survive_kills(window: &str, script: Script) {
    let mut random = load::seeded();
    let mut rig = Rig::start(&[("QUIET_MS", window)]).await;
    let mut chats: Vec<_> = (1..=CHATS).map(|id| Chat::new(id, script)).collect();

    for _ in 0..KILLS {
        let kill_at = random.usize(1..chats.len() * PER_ROUND);
        load_and_kill(&rig, &mut chats, kill_at).await;
        rig.resume().await;
        // A send is repeated only once, so each recovery finishes before the next kill.
        join_all(chats.iter_mut().map(|chat| chat.recover(&rig))).await;
    }

    for chat in &chats {
        chat.finish(&rig, KILLS).await;
    }
}

/// Every chat sends as fast as it is acknowledged, and the bot dies at the given acknowledgement.
async fn load_and_kill(rig: &Rig, chats: &mut [Chat], kill_at: usize) {
    let acknowledged = &Cell::new(0);
    join_all(chats.iter_mut().map(|chat| async move {
        for _ in 0..PER_ROUND {
            let update = chat.next_update();
            let status = rig.telegram.post(&rig.webhook(), rig.secret(), &update).await;
            if status.as_ref().ok() != Some(&200) {
                assert!(acknowledged.get() >= kill_at, "a live bot answered {status:?}");
                chat.unacknowledged = Some(update);
                return;
            }
            acknowledged.set(acknowledged.get() + 1);
            if acknowledged.get() == kill_at {
                rig.kill();
            }
            if acknowledged.get() >= kill_at {
                return;
            }
        }
    }))
    .await;
}
