//! Gives a chat to a person: you, at the terminal.

use botmesh_core::prelude::*;
use botmesh_webchat::WebChat;

#[tokio::main]
async fn main() -> Outcome {
    let chat = WebChat::new().greeting("Say “agent”, then answer from the terminal.");
    let bot = bot(MemoryStore::new()).transport(chat).build()?;
    println!("Open http://127.0.0.1:8080/chat");

    let (desk, runtime) = (bot.clone(), tokio::runtime::Handle::current());
    std::thread::spawn(move || {
        for line in std::io::stdin().lines().map_while(Result::ok) {
            if let Err(error) = runtime.block_on(answer(&desk, &line)) {
                eprintln!("{error}");
            }
        }
    });
    Ok(bot.run().await?)
}

pub(crate) fn bot(store: impl Store) -> Builder {
    Bot::builder(store)
        .when("agent", async |ctx: Ctx| {
            ctx.handoff(Handoff::new("asked for a person").lasting("30m")).await?;
            Ok(ctx.reply("A person will answer here. Send /bot to come back to me.").await?)
        })
        .command(Command::new("bot").during_handoff(), async |ctx: Ctx| {
            ctx.resume().await?;
            Ok(ctx.reply("I'm back.").await?)
        })
        .on_message(async |ctx: Ctx| Ok(ctx.reply("I'm a bot. Say “agent” for a person.").await?))
        // Hooks still run while a person has the chat, so this is where to pass its messages on.
        .after(async |ctx: Ctx| {
            if ctx.is_handed_off() {
                println!("{}: {:?}", ctx.chat(), ctx.text());
            }
            Ok(())
        })
        .on_event(async |_, event| {
            if let Event::HandedOff(it) = event {
                println!("{} {}. Type a reply, or /done.", it.chat, it.reason);
            }
            Ok(())
        })
}

/// Sends a line to the chat that has waited longest, or gives that chat back.
pub(crate) async fn answer(bot: &Bot, line: &str) -> Outcome {
    let waiting = bot.handoffs(None, 100).await?;
    let chat = &waiting.iter().min_by_key(|it| it.since).ok_or("Nobody is waiting.")?.chat;
    if line == "/done" {
        bot.resume(chat).await?;
    } else {
        bot.send(chat, Draft::new(line).by_agent("Support")).await?;
    }
    Ok(())
}
