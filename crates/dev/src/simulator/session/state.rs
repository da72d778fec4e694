//! Shows what the bot has stored for the current user and chat, and for all chats.

use std::collections::BTreeMap;

use botmesh_core::Outcome;
use botmesh_spi::{Id, Timestamp};
use serde_json::Value;

use super::Session;
use crate::console::{self, Line};

impl Session<'_> {
    pub(super) async fn show_state(&self) -> Outcome {
        let found = self.bot.inspect(&self.seat.chat_key(), &self.seat.user_key()).await?;
        let left = |until: Timestamp| console::span(until.since(self.bot.now()));
        let conversation = found.conversation.map(|it| match it.question {
            Some(key) => format!("{} waits for {key}, for another {}", it.name, left(it.until)),
            None => format!("{} sleeps for another {}", it.name, left(it.until)),
        });
        let handoff = found.handoff.map(|it| match it.until {
            Some(until) => format!("{}, for another {}", it.reason, left(until)),
            None => it.reason,
        });
        let jobs = found.jobs.iter().map(|(name, at)| format!("{name} in {}", left(*at)));
        let skipped = Some(self.seat.skipped).filter(|it| !it.is_zero()).map(console::span);

        self.show_rows("profile", values(found.profile));
        self.show_rows("chat state", values(found.state));
        self.show_rows("shared state", values(found.shared));
        self.show_rows("conversation", conversation);
        self.show_rows("handoff", handoff);
        self.show_rows("jobs", jobs);
        self.show_rows("time skipped", skipped);
        Ok(())
    }

    fn show_rows(&self, heading: &str, rows: impl IntoIterator<Item = String>) {
        let rows = rows.into_iter().collect::<Vec<_>>().join("\n");
        let rows = if rows.is_empty() { "none" } else { &rows };
        let rows = rows.replace('\n', &format!("\n{:16}", ""));
        self.show(Line::Plain(format!("  {heading:14}{rows}")));
    }
}

fn values(values: BTreeMap<Id, Value>) -> impl Iterator<Item = String> {
    values.into_iter().map(|(key, value)| format!("{key} = {value}"))
}
