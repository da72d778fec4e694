//! A guessing game, as a conversation with a loop. Kill it mid-game, and the number is the same.

use std::cmp::Ordering;

use botmesh_core::prelude::*;
use botmesh_store_sql::SqliteStore;
use botmesh_webchat::WebChat;

#[tokio::main]
async fn main() -> Outcome {
    let bot = bot(SqliteStore::open("conversation.db").await?);
    println!("Open http://127.0.0.1:8080/chat");
    Ok(bot.transport(WebChat::new().greeting("Say “play”.")).run().await?)
}

pub(crate) fn bot(store: impl Store) -> Builder {
    Bot::builder(store).conversation(conversation("play", play)).plugin(SlashCommands::new())
}

async fn play(mut c: Conversation) -> Outcome {
    let round: u32 = c.data()?.unwrap_or(1);
    // This function runs from its start for each answer. Outside `once`, the number would change.
    let secret = c.once("secret", async |_| Ok(fastrand::i64(1..=100))).await?;

    let mut prompt = format!("Round {round}. Guess my number, from 1 to 100.");
    for tries in 1.. {
        match c.ask("guess", Question::integer(&prompt)).await.cmp(&secret) {
            Ordering::Less => prompt = "Higher.".into(),
            Ordering::Greater => prompt = "Lower.".into(),
            Ordering::Equal => {
                c.say(format!("Right, on try {tries}!")).await;
                break;
            }
        }
    }

    if c.ask("again", Question::yes_no("Play again?")).await {
        // Starts over with an empty record, so that there is no limit to the rounds.
        return c.checkpoint(round + 1);
    }
    c.say("Thanks for playing.").await;
    Ok(())
}
