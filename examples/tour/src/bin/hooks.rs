//! Runs code before and after each turn, on each send, and when a handler fails.

use botmesh_core::prelude::*;
use botmesh_webchat::WebChat;

#[tokio::main]
async fn main() -> Outcome {
    let chat = WebChat::new().greeting("Say “pls help”, “fail”, “count” or “the code is hunter2”.");
    println!("Open http://127.0.0.1:8080/chat");
    Ok(bot(MemoryStore::new()).transport(chat).run().await?)
}

pub(crate) fn bot(store: impl Store) -> Builder {
    Bot::builder(store)
        .before_with_priority(1, refuse_links)
        .before(expand_slang)
        .after(count_turns)
        .on_error(explain)
        .before_send(hold_back_secrets)
        .when("please help", async |ctx: Ctx| Ok(ctx.reply("I repeat what you say.").await?))
        .when("fail", async |_: Ctx| Outcome::<()>::Err("the stock system is down".into()))
        .when("count", async |ctx: Ctx| {
            let turns: u32 = ctx.profile().get("turns").await?.unwrap_or(0);
            Ok(ctx.reply(format!("Turns so far: {turns}")).await?)
        })
        .on_message(async |ctx: Ctx| Ok(ctx.reply(format!("You said: {}", ctx.text())).await?))
}

async fn refuse_links(ctx: Ctx) -> Outcome<Next> {
    if ctx.text().contains("://") {
        ctx.reply("No links, please.").await?;
        return Ok(Next::Stop);
    }
    Ok(Next::Continue)
}

/// Triggers and handlers see the new text. The transcript keeps what was typed.
async fn expand_slang(ctx: Ctx) -> Outcome<Next> {
    Ok(match ctx.text().strip_prefix("pls ") {
        Some(rest) => Next::Rewrite(format!("please {rest}")),
        None => Next::Continue,
    })
}

async fn count_turns(ctx: Ctx) -> Outcome {
    ctx.profile().update("turns", |turns: u32| turns + 1).await?;
    Ok(())
}

/// Its reply takes the place of the built-in apology.
async fn explain(ctx: Ctx, error: Failure) -> Outcome {
    eprintln!("Turn {} failed: {error}", ctx.id());
    ctx.reply("That didn't work. Try again in a minute.").await?;
    Ok(())
}

async fn hold_back_secrets(_: ChatKey, content: Content) -> Outcome<Option<Content>> {
    let leaks = content.text().is_some_and(|text| text.plain.contains("hunter2"));
    Ok(Some(if leaks { "I can't repeat that.".into() } else { content }))
}
