//! `kill -9` at random moments while many chats are busy.

use std::cell::Cell;

use fake_telegram::{FakeTelegram, Update};
use futures_util::future::join_all;

use crate::support::{Rig, eventually};

const CHATS: i64 = 16;
const KILLS: usize = 6;
/// The most messages that one chat sends between two kills.
const PER_ROUND: usize = 12;

/// What a chat says as its nth message, and the line that it expects back.
type Script = fn(usize) -> (String, String);

#[tokio::test]
async fn single_messages_are_each_applied_once_and_in_order() {
    survive_kills("0", |nth| match nth % 2 {
        0 => ("count".into(), format!("count {}", nth / 2 + 1)),
        _ => (format!("m{nth}"), format!("m{nth}")),
    })
    .await;
}

#[tokio::test]
async fn bursts_put_each_message_in_one_turn_and_in_order() {
    survive_kills("15", |nth| (format!("m{nth}"), format!("m{nth}"))).await;
}

async fn survive_kills(window: &str, script: Script) {
    let seed = std::env::var("SEED").map_or(fastrand::u64(..), |seed| seed.parse().unwrap());
    println!("SEED={seed}");
    let mut random = fastrand::Rng::with_seed(seed);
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
        rig.say(chat.id, "/ping").await;
        let ends_in_pong = || rig.telegram.texts(chat.id).pop().filter(|text| text == "pong");
        eventually(async || ends_in_pong()).await.expect("a pong");
        let mut expected = chat.expected.clone();
        expected.push("pong".into());
        assert_eq!(chat.heard(&rig.telegram), expected, "in chat {}", chat.id);

        let replies = rig.telegram.texts(chat.id);
        let repeats = replies.windows(2).filter(|pair| pair[0] == pair[1]).count();
        assert!(repeats <= KILLS, "more than the send in flight was repeated: {replies:?}");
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

struct Chat {
    id: i64,
    script: Script,
    expected: Vec<String>,
    unacknowledged: Option<Update>,
}

impl Chat {
    fn new(id: i64, script: Script) -> Self {
        Self { id, script, expected: Vec::new(), unacknowledged: None }
    }

    fn next_update(&mut self) -> Update {
        let (text, line) = (self.script)(self.expected.len());
        self.expected.push(line);
        Update::text(self.id, &text)
    }

    /// Redelivers as Telegram would, and waits until every message has been answered.
    async fn recover(&mut self, rig: &Rig) {
        if let Some(update) = self.unacknowledged.take() {
            rig.deliver(&update).await;
        }
        eventually(async || (self.heard(&rig.telegram).len() >= self.expected.len()).then_some(()))
            .await;
        assert_eq!(self.heard(&rig.telegram), self.expected, "in chat {}", self.id);
    }

    /// The lines of its replies. A reply that was in flight at a kill may have come twice.
    fn heard(&self, telegram: &FakeTelegram) -> Vec<String> {
        let mut replies = telegram.texts(self.id);
        replies.dedup();
        let lines = replies.iter().flat_map(|reply| reply.trim_start_matches("echo: ").lines());
        lines.map(String::from).collect()
    }
}
