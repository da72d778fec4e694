//! Books a table with a flow. Kill it between two answers, and it goes on where it was.

use botmesh_core::prelude::*;
use botmesh_store_sql::SqliteStore;
use botmesh_webchat::WebChat;
use serde::Deserialize;

#[tokio::main]
async fn main() -> Outcome {
    let bot = bot(SqliteStore::open("flow.db").await?);
    println!("Open http://127.0.0.1:8080/chat");
    Ok(bot.transport(WebChat::new().greeting("Say “book”.")).run().await?)
}

pub(crate) fn bot(store: impl Store) -> Builder {
    let guests = Question::integer("For how many?")
        .check(|guests| (1..=12).contains(guests), "Our tables seat 1 to 12.");

    let book = flow("book")
        .ask("name", "What name is it under?")
        .ask("guests", guests)
        .choose("place", "Where?", [("inside", "Inside"), ("terrace", "On the terrace")])
        .branch("terrace", |terrace| terrace.say("We have blankets."))
        .ask_with("sure", |answers| {
            Question::yes_no(format!("Book a table for {}?", answers.text("guests")))
        })
        .branch(false, |no| no.say("Nothing is booked.").end())
        .run("table", reserve)
        .say_with(|answers| format!("Table {} is yours.", answers.text("table")));

    Bot::builder(store).flow(book).plugin(SlashCommands::new())
}

#[derive(Deserialize)]
struct Booking {
    name: String,
    guests: u32,
    place: String,
}

/// A real one would call the booking system, with `ctx.id()` as its idempotency key.
async fn reserve(ctx: Ctx, answers: Answers) -> Outcome<u32> {
    let Booking { name, guests, place } = answers.read()?;
    println!("Booking {}: {name}, {guests} guests, {place}", ctx.id());
    Ok(7)
}
