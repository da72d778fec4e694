//! Every kind of message that the web chat can show. The browser tests drive this bot.
//!
//! It needs no settings, and reads these if they are set: `LISTEN`, `QUIET_WINDOW`, `DATABASE` (a
//! SQLite file), `TITLE`, `GREETING`, `SECRET` and `ALLOW_ORIGIN`.

use std::{env, time::Duration};

use botmesh_core::{Builder, List, prelude::*};
use botmesh_store_sql::SqliteStore;
use botmesh_webchat::WebChat;

const GREETING: &str =
    "Try “buttons”, “list”, “slow”, “count 5” or “md **bold**”, or send an image.";

#[tokio::main]
async fn main() -> Outcome {
    let builder = match env::var("DATABASE") {
        Ok(path) => Bot::builder(SqliteStore::open(path).await?),
        Err(_) => Bot::builder(MemoryStore::new()),
    };
    let config = Config::new()
        .listen(setting("LISTEN", "127.0.0.1:8080"))
        .quiet_window(setting("QUIET_WINDOW", "2s"));
    let bot = with_handlers(builder).config(config).transport(web_chat()).build()?;

    bot.start().await?;
    println!("Chat at http://{}/chat", bot.local_addr().ok_or("the bot is not listening")?);
    tokio::signal::ctrl_c().await?;
    bot.stop().await;
    Ok(())
}

fn web_chat() -> WebChat {
    let mut chat =
        WebChat::new().title(setting("TITLE", "Lamp shop")).greeting(setting("GREETING", GREETING));
    if let Ok(secret) = env::var("SECRET") {
        chat = chat.secret(secret);
    }
    if let Ok(origin) = env::var("ALLOW_ORIGIN") {
        chat = chat.allow_origin(origin);
    }
    chat
}

fn with_handlers(builder: Builder) -> Builder {
    builder
        .when("buttons", async |ctx: Ctx| {
            let finishes = Buttons::new("Which finish would you like?")
                .button("brass", "Brass")
                .button("black", "Black")
                .link("https://shop.example/finishes", "Compare");
            Ok(ctx.reply(finishes).await?)
        })
        .when("list", async |ctx: Ctx| {
            let delivery = List::new("How should we send it?", "Delivery")
                .row("standard", "Standard", "Three to five days, free")
                .row("express", "Express", "Tomorrow, 6.00 GBP");
            Ok(ctx.reply(delivery).await?)
        })
        .when("slow", async |ctx: Ctx| {
            tokio::time::sleep(Duration::from_secs(2)).await;
            Ok(ctx.reply("Sorry to keep you waiting.").await?)
        })
        .when(Trigger::regex(r"^count ([0-9]{1,2})$"), async |ctx: Ctx| {
            for number in 1..=ctx.capture(1).unwrap_or_default().parse::<u8>()? {
                ctx.reply(number.to_string()).await?;
            }
            Ok(())
        })
        .when(Trigger::regex(r"(?s)^md (.+)"), async |ctx: Ctx| {
            Ok(ctx.reply(Markdown::new(ctx.capture(1).unwrap_or_default())).await?)
        })
        .when(Trigger::media(), async |ctx: Ctx| {
            for file in ctx.attachments() {
                let image = Media::image(Source::bytes(ctx.download(file).await?));
                ctx.reply(image.caption("Here it is again.")).await?;
            }
            Ok(())
        })
        .on_message(async |ctx: Ctx| {
            let answer = match ctx.tap() {
                Some(choice) => format!("You chose {choice}."),
                None => format!("You said: {}", ctx.text()),
            };
            Ok(ctx.reply(answer).await?)
        })
}

fn setting(name: &str, default: &str) -> String {
    env::var(name).unwrap_or_else(|_| default.into())
}
