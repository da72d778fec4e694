//! A broadband provider's help desk. A model answers from the articles, or fetches a person.

mod articles;

use botmesh_ai::{Ai, Assistant, Tool, WithAssistant};
use botmesh_core::prelude::*;

const INSTRUCTIONS: &str = "You are the help desk of a broadband provider. Be brief. \
    Search the articles before you answer, and say only what they say.";

/// The help desk's bot, with no transport yet.
pub fn bot(store: impl Store, model: impl Into<Ai>) -> Builder {
    let assistant = Assistant::new(model)
        .instructions(INSTRUCTIONS)
        .tool(Tool::reading("search_articles", "Finds help articles", articles::search))
        .handoff("Use it if they ask for a person, or if no article helps.", "4h");
    Bot::builder(store)
        .assistant(assistant)
        // Commands come before the model, so these work when it is down.
        .command(Command::new("person").description("Talk to a person"), fetch_a_person)
        .command(Command::new("bot").description("Talk to the bot").during_handoff(), come_back)
}

async fn fetch_a_person(ctx: Ctx) -> Outcome<Delivery> {
    ctx.handoff(Handoff::new("sent /person").lasting("4h")).await?;
    Ok(ctx.reply("A person will answer here. Send /bot to come back to me.").await?)
}

async fn come_back(ctx: Ctx) -> Outcome<Delivery> {
    ctx.resume().await?;
    Ok(ctx.reply("I'm back. How can I help?").await?)
}
