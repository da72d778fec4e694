//! Conversations and flows.
#![expect(clippy::unit_arg, reason = "it keeps a step that only logs or sleeps to one line")]

mod answers;
mod deploys;
mod flows;
mod groups;
mod mishaps;
mod replay;
mod timeouts;
mod triggers;

use botmesh_core::{Builder, prelude::*};
use botmesh_testing::{Peer, TestBot};

use crate::support::{Log, echo};

const INTERRUPTED: &str = "Sorry, I can't continue where we left off. Please start again.";
const TIMED_OUT: &str =
    "I didn't hear back, so I've stopped here. You can start again at any time.";
const GAVE_UP: &str =
    "I couldn't understand that, so I've stopped here. You can start again at any time.";
const NEED_INTEGER: &str = "Please answer with a whole number.";
const NEED_YES_NO: &str = "Please answer yes or no.";

fn signup() -> Flow {
    flow("signup")
        .ask("name", "Name?")
        .ask("age", Question::integer("Age?"))
        .say_with(|answers| format!("Saved {}, {}", answers.text("name"), answers.text("age")))
}

/// Starts a bot that echoes what nothing else takes, and logs how conversations end.
async fn start(bot: Builder) -> (TestBot, Peer, Log) {
    let log = Log::default();
    let bot = log.listen(bot.on_message(echo), |event| match event {
        Event::ConversationEnded { name, ending, .. } => Some(format!("{name}: {ending:?}")),
        _ => None,
    });
    let test = TestBot::start(bot).await;
    let user = test.user("u");
    (test, user, log)
}

/// Says each first text, and expects the second.
async fn talk(user: &Peer, script: &[(&str, &str)]) {
    for (said, reply) in script {
        user.say(said).await;
        user.expect(reply).await;
    }
}
