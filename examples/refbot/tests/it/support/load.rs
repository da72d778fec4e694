//! Busy chats that know what they should have heard.

use fake_telegram::{FakeTelegram, Update};

use super::{Rig, eventually};

/// What a chat says as its nth message, and the line that it expects back.
pub(crate) type Script = fn(usize) -> (String, String);

/// Holds however the messages are grouped into turns.
pub(crate) const ECHOES: Script = |nth| (format!("m{nth}"), format!("m{nth}"));

/// Needs each message to be a turn.
pub(crate) const COUNTS_AND_ECHOES: Script = |nth| match nth % 2 {
    0 => ("count".into(), format!("count {}", nth / 2 + 1)),
    _ => ECHOES(nth),
};

/// Random choices that the variable `SEED` repeats.
pub(crate) fn seeded() -> fastrand::Rng {
    let seed = std::env::var("SEED").map_or(fastrand::u64(..), |seed| seed.parse().unwrap());
    println!("SEED={seed}");
    fastrand::Rng::with_seed(seed)
}

pub(crate) struct Chat {
    id: i64,
    script: Script,
    expected: Vec<String>,
    pub(crate) unacknowledged: Option<Update>,
}

impl Chat {
    pub(crate) fn new(id: i64, script: Script) -> Self {
        Self { id, script, expected: Vec::new(), unacknowledged: None }
    }

    pub(crate) fn next_update(&mut self) -> Update {
        let (text, line) = (self.script)(self.expected.len());
        self.expected.push(line);
        Update::text(self.id, &text)
    }

    /// Redelivers as Telegram would, and waits until every message has been answered.
    pub(crate) async fn recover(&mut self, rig: &Rig) {
        if let Some(update) = self.unacknowledged.take() {
            rig.deliver(&update).await;
        }
        eventually(async || (self.heard(&rig.telegram).len() >= self.expected.len()).then_some(()))
            .await;
        assert_eq!(self.heard(&rig.telegram), self.expected, "in chat {}", self.id);
    }

    /// Checks that nothing more is on its way, and that each interruption repeated one send at most.
    pub(crate) async fn finish(&self, rig: &Rig, interruptions: usize) {
        rig.say(self.id, "/ping").await;
        let ends_in_pong = || rig.telegram.texts(self.id).pop().filter(|text| text == "pong");
        eventually(async || ends_in_pong()).await.expect("a pong");
        let mut expected = self.expected.clone();
        expected.push("pong".into());
        assert_eq!(self.heard(&rig.telegram), expected, "in chat {}", self.id);

        let replies = rig.telegram.texts(self.id);
        let repeats = replies.windows(2).filter(|pair| pair[0] == pair[1]).count();
        assert!(repeats <= interruptions, "more than the send in flight was repeated: {replies:?}");
    }

    /// The lines of its replies. A reply that was in flight at a kill may have come twice.
    fn heard(&self, telegram: &FakeTelegram) -> Vec<String> {
        let mut replies = telegram.texts(self.id);
        replies.dedup();
        let lines = replies.iter().flat_map(|reply| reply.trim_start_matches("echo: ").lines());
        lines.map(String::from).collect()
    }
}
